package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state/vault"
)

// Reversion is a lesson taken back.
type Reversion struct {
	ID          string `json:"id"`
	Target      string `json:"target"`
	Commit      string `json:"commit"` // in the project; empty if it needed none
	VaultCommit string `json:"vaultCommit"`
	Note        string `json:"note,omitempty"`
}

func (r Reversion) String() string {
	return fmt.Sprintf("reverted %s (%s)", r.ID, whereItWent(r.Target, r.Commit, r.VaultCommit, r.Note))
}

// Revert takes an applied lesson's line out of its target and of working memory, and keeps every other edit.
func (l *Learner) Revert(ctx context.Context, id string) (Reversion, error) {
	lesson, err := l.lesson(id)
	switch {
	case errors.Is(err, errNoLesson):
		return Reversion{}, refuse("this project has no lesson %q; `loopgate memory lessons` lists them", id)
	case err != nil:
		return Reversion{}, err
	case lesson.Status != vault.Applied:
		return Reversion{}, refuse("lesson %s is %s, so there is nothing to take back", lesson.ID, lesson.Status)
	}
	// What the user approved is in that list; the note may have been reworded since.
	approved, err := l.vault.ApprovedLessons(l.scope)
	if listed, missing := find(approved, id); missing == nil {
		lesson.Target, lesson.Change = listed.Target, listed.Text
	}
	t, targetErr := targetOf(lesson.Target)
	if err = cmp.Or(err, targetErr); err != nil {
		return Reversion{}, refuse("lesson %s cannot be taken back: %w", lesson.ID, err)
	}
	ctx = context.WithoutCancel(ctx)
	done := Reversion{ID: lesson.ID, Target: lesson.Target}
	if t.kind != indexKind {
		if done.Commit, done.Note, err = l.takeOut(ctx, t, *lesson); err != nil {
			return done, err
		}
	}
	done.VaultCommit, err = l.amend(ctx, "Revert lesson "+lesson.ID, id, func(c *vault.Change, noted *vault.Lesson) error {
		noted.Status, noted.Reason, noted.RevertedAt = vault.Reverted, "you took it back", time.Now()
		if t.kind == indexKind {
			return c.RemoveStandingLesson(lesson.Change, l.scope)
		}
		return nil
	})
	return done, err
}

func (l *Learner) takeOut(ctx context.Context, t target, lesson vault.Lesson) (commit, note string, err error) {
	t = t.in(l.project.Repo.Root)
	content, _, err := t.read(l.project.Repo.Root)
	if errors.Is(err, fs.ErrNotExist) {
		return "", "the file is gone", nil
	} else if err == nil && t.kind == specKind {
		_, err = specs.Parse(t.path, content)
	}
	if err = cmp.Or(err, l.project.Repo.Ready(ctx)); err != nil {
		return "", "", refuse("lesson %s was not taken back: %w", lesson.ID, err)
	}
	message := fmt.Sprintf("%s\n\nLoopgate-Lesson-Reverted: %s\n", text.Head("Unlearn: "+lesson.Change, 72), lesson.ID)
	commit, note, err = l.carryOut(ctx, t, git.Rewrite{Path: t.path, Edit: func(before []byte) ([]byte, error) {
		return t.remove(before, lesson.Change, lesson.Created)
	}}, message)
	if commit == "" && !t.holds(content, lesson.Change) {
		note = "its line was gone already; if you reworded it, remove that by hand"
	}
	return commit, note, err
}
