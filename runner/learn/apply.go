package learn

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/atomicfile"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state/vault"
)

// edit is a vetted change to a target as it is on disk now.
type edit struct {
	target
	line          string
	before, after []byte // nil for no file
	perm          fs.FileMode
}

func (e edit) needless() bool {
	return bytes.Equal(e.before, e.after) && (e.before == nil) == (e.after == nil)
}

// plan is the only way to an edit that adds a line, and holds it to every rule.
func (l *Learner) plan(name, line string) (e edit, err error) {
	if e.target, err = proposal(name, line); err != nil {
		return e, err
	}
	if e.line = line; e.kind == indexKind {
		return e, l.planIndex(&e)
	}
	e.target = e.in(l.project.Repo.Root)
	if e.before, e.perm, err = e.read(l.project.Repo.Root); err != nil {
		return e, err
	}
	e.after, err = e.adding().Edit(e.before)
	return e, err
}

func (e edit) adding() git.Rewrite {
	return git.Rewrite{Path: e.path, Edit: func(before []byte) ([]byte, error) {
		after, err := e.add(before, e.line)
		if err != nil {
			return nil, err
		}
		return after, e.vetEdit(before, after, e.line)
	}}
}

const mostStanding = 10

// planIndex shows only this project's part of the index, since the gate's diff is kept in the project's repository.
func (l *Learner) planIndex(e *edit) error {
	approved, err := l.vault.ApprovedLessons(l.scope)
	lines := []string{"## Standing lessons\n"}
	for _, lesson := range slices.Backward(approved) {
		if lesson.Target == indexTarget {
			lines = append(lines, "- "+lesson.Text+"\n")
		}
	}
	e.before = []byte(strings.Join(lines, ""))
	if e.after = e.before; !e.holds(e.before, e.line) {
		if len(lines) > mostStanding {
			return fmt.Errorf("the index has %d standing lessons for this project already; revert one first", mostStanding)
		}
		e.after = slices.Concat(e.before, []byte("- "+e.line+"\n"))
	}
	return err
}

// inPlace confirms that an applied lesson's line is where agents will read it.
func (l *Learner) inPlace(lesson vault.Lesson) bool {
	t, err := targetOf(lesson.Target)
	if err == nil && t.kind == indexKind {
		index, _ := l.vault.Read(vault.IndexFile)
		return strings.Contains(index, lesson.Change)
	}
	content, _, _ := t.read(l.project.Repo.Root)
	return err == nil && t.holds(content, lesson.Change)
}

// shownAs is the path under which the gate shows an edit.
func (e edit) shownAs() string {
	if e.kind == indexKind {
		return "your vault/" + vault.IndexFile
	}
	return e.path
}

// snapshots stores the target before and after an edit on top of base, as plain text for the gate's diff.
func (l *Learner) snapshots(ctx context.Context, base string, e edit) (before, after string, err error) {
	with := func(commit string, content []byte) (string, error) {
		decoded, _ := specs.DecodeText(content)
		return l.project.Repo.With(ctx, commit, e.shownAs(), decoded)
	}
	if before = base; e.before != nil {
		if before, err = with(base, e.before); err != nil {
			return "", "", err
		}
	}
	after, err = with(before, e.after)
	return before, after, err
}

// promise says what approving an edit will do.
func (l *Learner) promise(ctx context.Context, e edit) (string, error) {
	if e.kind == indexKind {
		return "Approving adds that line to your vault's index, as one commit there.", nil
	}
	why, err := l.project.Repo.WhyNotCommit(ctx, e.adding())
	if why != "" {
		return fmt.Sprintf("Approving adds that line to %s and to working memory. The file is not committed, since %s; the vault's commit records the lesson.", e.path, why), err
	}
	return fmt.Sprintf("Approving commits that line alone to %s, and adds it to working memory.", e.path), err
}

// carryOut makes a rewrite in git where it can be a commit of its own, and then on disk. After a kill it goes on.
func (l *Learner) carryOut(ctx context.Context, t target, w git.Rewrite, message string) (commit, note string, err error) {
	repo := l.project.Repo
	why, err := repo.WhyNotCommit(ctx, w)
	if note = "not committed, since " + why; err == nil && why == "" {
		commit, note, err = repo.CommitRewrite(ctx, w, message)
	}
	if err != nil {
		return "", "", err
	}
	e, file := edit{target: t}, filepath.Join(repo.Root, t.path)
	if e.before, e.perm, err = t.read(repo.Root); err == nil {
		e.after, err = w.Edit(e.before)
	}
	switch {
	case err != nil || e.needless():
	case e.after == nil:
		err = os.Remove(file)
	default:
		err = atomicfile.Write(file, e.after, e.perm)
	}
	return commit, note, err
}

// apply adds an approved line, and records that. It returns where the line went, in words.
func (l *Learner) apply(ctx context.Context, c candidate, e edit, by string) (string, error) {
	var commit, note string
	if e.kind != indexKind {
		message := fmt.Sprintf("%s\n\n%s\n\nMet in %s: %s.\n\nLoopgate-Lesson: %s\n",
			text.Head("Learn: "+c.Change, 72), c.Text, Witnesses(c.Runs), strings.Join(c.Runs, ", "), c.ID)
		var err error
		if commit, note, err = l.carryOut(ctx, e.target, e.adding(), message); err != nil {
			return "", err
		}
	}
	inVault, err := l.amend(ctx, "Apply lesson "+c.ID, c.ID, func(change *vault.Change, lesson *vault.Lesson) error {
		lesson.Status, lesson.Reason, lesson.Created = vault.Applied, note, c.Creates
		lesson.AppliedAt, lesson.AppliedBy, lesson.Commit, lesson.RevertedAt = time.Now(), by, commit, time.Time{}
		if e.kind == indexKind {
			return change.AddStandingLesson(c.Change, l.scope, false)
		}
		return nil
	})
	return whereItWent(e.path, commit, inVault, note), err
}

func whereItWent(path, commit, inVault, note string) string {
	where := path
	if commit != "" {
		where += fmt.Sprintf(", commit %.10s", commit)
	} else if inVault != "" {
		where += fmt.Sprintf(", vault commit %.10s", inVault)
	}
	return strings.TrimSuffix(where+"; "+note, "; ")
}

var errNoLesson = errors.New("its note is gone, or cannot be read")

func find(lessons []vault.Lesson, id string) (*vault.Lesson, error) {
	at := slices.IndexFunc(lessons, func(lesson vault.Lesson) bool { return strings.EqualFold(lesson.ID, id) })
	if at < 0 {
		return nil, errNoLesson
	}
	return &lessons[at], nil
}

func (l *Learner) lesson(id string) (*vault.Lesson, error) {
	lessons, _, err := l.vault.Lessons(l.scope)
	if err != nil {
		return nil, err
	}
	return find(l.withAdopted(lessons), id)
}

// amend changes one lesson as one commit in the vault.
func (l *Learner) amend(ctx context.Context, subject, id string, change func(*vault.Change, *vault.Lesson) error) (string, error) {
	return l.vault.Update(ctx, subject, func(c *vault.Change) error {
		lessons, err := c.Lessons(l.scope)
		if err != nil {
			return err
		}
		lesson, err := find(l.withAdopted(lessons), id)
		if err == nil {
			err = change(c, lesson)
		}
		if err != nil {
			return err
		}
		return c.SaveLesson(l.scope, *lesson)
	})
}
