package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/atomicfile"
	"loopgate/internal/text"
)

// LandPR lands as a transaction. Plan does not take it, since it needs more than git.
const LandPR LandMode = "pr"

// Tip returns the commit of a local branch, or "" if there is no such branch.
func (r *Repo) Tip(ctx context.Context, branch string) (string, error) {
	return r.Resolve(ctx, "refs/heads/"+branch)
}

// Subjects lists the subjects of the commits that tip has and others lack, oldest first and without merges.
func (r *Repo) Subjects(ctx context.Context, tip string, others ...string) ([]string, error) {
	return r.git().lines(ctx, slices.Concat(
		[]string{"log", "--no-merges", "--reverse", "--no-show-signature", "--format=- %s", tip, "--not"}, others, []string{"--"})...)
}

// RecentSubjects lists the subjects of the last commits up to tip, newest first. It leaves out merges, and the commits
// of lessons, whose words may have been taken back.
func (r *Repo) RecentSubjects(ctx context.Context, tip string, count int) ([]string, error) {
	if tip == "" {
		return nil, nil
	}
	return r.git().lines(ctx, "log", "--no-merges", "--invert-grep", "--grep=^Loopgate-Lesson", "--no-show-signature",
		"--encoding=UTF-8", "--format=%s", fmt.Sprint("-", count), tip, "--")
}

// Carry returns the tree of onto with the change between two commits added. It touches no file.
func (r *Repo) Carry(ctx context.Context, from, to, onto string) (tree string, conflicts []string, err error) {
	return r.merge(ctx, from, onto, to)
}

// Replay returns the tree that a rebase of tip onto base gives, or "" if that conflicts. It touches no file.
func (r *Repo) Replay(ctx context.Context, tip, base string) (string, error) {
	commits, err := r.git().lines(ctx, "rev-list", "--reverse", "--topo-order", "--no-merges", "--min-parents=1", tip, "--not", base, "--")
	if err != nil {
		return "", err
	}
	tree, err := r.Tree(ctx, base)
	for _, commit := range commits {
		var conflicts []string
		if tree, conflicts, err = r.Carry(ctx, commit+"^", commit, tree); err != nil || len(conflicts) > 0 {
			return "", err
		}
	}
	return tree, err
}

// Commit makes a commit of the user's on no branch. A parent that another one contains is left out.
func (r *Repo) Commit(ctx context.Context, message, tree string, parents ...string) (commit, note string, err error) {
	if len(parents) > 1 {
		needed, err := r.git().lines(ctx, append([]string{"merge-base", "--independent"}, parents...)...)
		if err != nil {
			return "", "", err
		}
		slices.SortFunc(needed, func(a, b string) int { return slices.Index(parents, a) - slices.Index(parents, b) })
		parents = needed
	}
	var l Landing
	commit, err = r.author(ctx, &l, message, tree, parents...)
	return commit, l.Note, err
}

// Pin stores a tree as a snapshot on top of parent, and keeps it at refs/loopgate/<ref>.
func (r *Repo) Pin(ctx context.Context, ref, tree, parent string) (string, error) {
	commit, err := r.store(ctx, "loopgate snapshot "+ref, tree, parent)
	if err != nil {
		return "", err
	}
	return commit, r.Keep(ctx, ref, commit)
}

// Uncommitted lists the paths outside .loops/ that differ from HEAD, untracked files included.
func (r *Repo) Uncommitted(ctx context.Context) ([]string, error) {
	records, err := r.git().records(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	var paths []string
	for _, record := range records {
		if len(record) > 3 && !inLoops(record[3:]) {
			paths = append(paths, record[3:])
		}
	}
	return paths, err
}

// Tracks reports whether a path is a tracked file, or a folder that holds one.
func (r *Repo) Tracks(ctx context.Context, path string) (bool, error) {
	var out capped
	out.limit = 1
	err := r.git().stream(ctx, &out, "ls-files", "--", literal(path))
	return len(out.data) > 0, err
}

// checkoutOf returns the worktree that has a branch checked out, or nil.
func (r *Repo) checkoutOf(ctx context.Context, branch string) (*Repo, error) {
	dir, err := r.git().text(ctx, "for-each-ref", "--format=%(worktreepath)", "refs/heads/"+branch)
	if err != nil || strings.TrimSpace(dir) == "" || !exists(dir) {
		return nil, err
	}
	return Open(ctx, dir)
}

// Advance moves a branch from one commit to another, or makes it if from is empty. Where it is checked out, the files
// follow. It returns ErrMoved if the branch is at neither commit, and may be called again after a kill.
func (r *Repo) Advance(ctx context.Context, branch, from, to string) error {
	switch tip, err := r.Tip(ctx, branch); {
	case err != nil || tip == to:
		return err
	case tip != from:
		return fmt.Errorf("%w: %s has moved", ErrMoved, branch)
	}
	checkout, err := r.checkoutOf(ctx, branch)
	if err != nil {
		return err
	}
	if checkout != nil {
		return checkout.follow(ctx, Head{from, branch}, to, to)
	}
	r.clearStaleLocks(Landing{Branch: branch}, to)
	return r.git().run(ctx, "update-ref", "-m", "loopgate: transaction", "refs/heads/"+branch, to, from)
}

// Switch checks a branch out, and takes uncommitted work along. It may be called again after a kill.
func (r *Repo) Switch(ctx context.Context, branch string) error {
	head, err := r.Head(ctx)
	if err != nil || head.Branch == branch {
		return err
	}
	if other, err := r.checkoutOf(ctx, branch); err != nil {
		return err
	} else if other != nil {
		return fmt.Errorf("%s is checked out in %s", branch, other.Root)
	}
	tip, err := r.mustResolve(ctx, "refs/heads/"+branch)
	if err == nil {
		err = r.follow(ctx, head, tip, head.Commit)
	}
	if err != nil {
		return err
	}
	// `git switch -` reads this very wording.
	why := fmt.Sprintf("checkout: moving from %s to %s", head.name(), branch)
	return r.git().run(context.WithoutCancel(ctx), "symbolic-ref", "-m", why, "HEAD", "refs/heads/"+branch)
}

// follow takes the files and index from head to target, and leaves HEAD at commit. It refuses to write a file that
// holds uncommitted work. One that is as in target already counts as done, so no plan needs to outlive a kill.
func (r *Repo) follow(ctx context.Context, head Head, target, commit string) error {
	edits, err := r.edits(ctx, head.Commit, target)
	if err = errors.Join(err, r.ReadyToLand(ctx)); err != nil {
		return err
	}
	now, err := r.Snapshot(ctx, "")
	if err != nil {
		return err
	}
	l := Landing{Mode: LandCommit, Branch: head.Branch, Commit: commit, Head: head, Files: Shift{From: now.Tree}}
	if l.Files.To, err = r.amend(ctx, now.Tree, targetsOf(edits)); err != nil {
		return err
	}
	pending, err := r.edits(ctx, l.Files.From, l.Files.To)
	if err != nil {
		return err
	}
	expected := map[edit]bool{}
	for _, e := range edits {
		expected[e] = true
	}
	blocked := pathsOf(slices.DeleteFunc(pending, func(e edit) bool { return expected[e] }))
	if len(blocked) == 0 {
		if l.Index, blocked, err = r.planIndex(ctx, head.Commit, target); err != nil {
			return err
		}
	}
	if len(blocked) == 0 {
		if blocked, err = r.loopsAsOnDisk(ctx, &l, edits); err != nil {
			return err
		}
	}
	if len(blocked) == 0 {
		if blocked, err = r.obstacles(ctx, l.Files); err != nil {
			return err
		}
	}
	if len(blocked) > 0 {
		return fmt.Errorf("uncommitted work in %s is in the way in %s: commit or stash it", text.Few(blocked), r.Root)
	}
	if err := r.seal(ctx, &l); err != nil {
		return err
	}
	return errors.Join(r.Apply(ctx, l), r.Forget(context.WithoutCancel(ctx), l.Ref))
}

// loopsAsOnDisk allows for a snapshot's .loops/ being HEAD's: a file there may have been written before a kill.
func (r *Repo) loopsAsOnDisk(ctx context.Context, l *Landing, edits []edit) (blocked []string, err error) {
	if !slices.ContainsFunc(edits, func(e edit) bool { return inLoops(e.path()) }) {
		return nil, nil
	}
	files, err := r.compareFiles(ctx, l.Files)
	if err == nil {
		l.Files.From, err = r.amend(ctx, l.Files.From, targetsOf(files.done))
	}
	return files.blocked, err
}

// DeleteBranch deletes a branch if it is still at commit and checked out nowhere, and reports whether it is gone.
func (r *Repo) DeleteBranch(ctx context.Context, branch, commit string) (bool, error) {
	if tip, err := r.Tip(ctx, branch); err != nil || tip != commit || tip == "" {
		return tip == "", err
	}
	if checkout, err := r.checkoutOf(ctx, branch); err != nil || checkout != nil {
		return false, err
	}
	err := r.git().run(ctx, "update-ref", "-d", "refs/heads/"+branch, commit)
	return err == nil, err
}

func (r *Repo) protectedPath() string { return filepath.Join(r.CommonDir, "loopgate", "protected") }

// Protected names the branch that takes changes only as transactions, or is "" while they are off.
func (r *Repo) Protected() string {
	branch, _ := os.ReadFile(r.protectedPath())
	return strings.TrimSpace(string(branch))
}

// Protect sets the answer of Protected, for all worktrees.
func (r *Repo) Protect(branch string) error {
	if branch == "" {
		return os.RemoveAll(r.protectedPath())
	}
	return atomicfile.Write(r.protectedPath(), []byte(branch+"\n"), 0o644)
}
