package git

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"loopgate/internal/text"
)

// errCannotUndo means that Undo would lose later work. Nothing was touched.
var errCannotUndo = errors.New("cannot undo")

func laterWork(paths []string) error {
	return fmt.Errorf("%w: later changes to %s are in the way, so nothing was touched; revert or move them first", errCannotUndo, text.Few(paths))
}

// Undo takes a landing back and keeps the edits made since. A commit is dropped if it is still the unpushed tip,
// and reverted otherwise. Like Apply, it may be called again. The note is for the user.
func (r *Repo) Undo(ctx context.Context, l Landing) (note string, err error) {
	release, err := r.lockLandings(ctx)
	if err != nil {
		return "", err
	}
	defer release()
	reached, err := r.stages(ctx, l)
	if err != nil || reached[undone] {
		return "", err
	}
	if reached[undoing] {
		r.clearStaleLocks(l, l.Head.Commit)
	}
	reverse := Landing{Mode: LandApply}
	if reverse.Head, err = r.Head(ctx); err != nil {
		return "", err
	}
	var branchTip string
	switch l.Mode {
	case LandBranch:
		branchTip, err = r.removableBranch(ctx, l)
	case LandCommit:
		err = r.planUncommit(ctx, l, &reverse)
	}
	if err == nil {
		err = r.planUnwrite(ctx, l, &reverse)
	}
	if err != nil {
		return "", err
	}
	ctx = context.WithoutCancel(ctx)
	if err := r.unwrite(ctx, l, &reverse); err != nil {
		return "", err
	}
	if branchTip != "" {
		if err := r.git().run(ctx, "update-ref", "-d", "refs/heads/"+l.Branch, branchTip); err != nil {
			return "", err
		}
	}
	return reverse.Note, r.mark(ctx, l, undone)
}

// unwrite applies the reverse of a landing, with the originals of the files that go back to just what they were.
func (r *Repo) unwrite(ctx context.Context, l Landing, reverse *Landing) error {
	replaced, err := r.edits(ctx, l.Files.To, l.Files.From)
	if err != nil {
		return err
	}
	edits, err := r.edits(ctx, reverse.Files.From, reverse.Files.To)
	if err != nil {
		return err
	}
	filtered, err := r.filtered(ctx, edits)
	if err != nil {
		return err
	}
	kept, keep := r.originalsOf(l, byLanding), r.originalsOf(l, byUndo)
	restoreFolders := kept.lostFolders(r.Root, edits)
	begin := func() error { return r.mark(ctx, l, undoing) }
	if err := r.applyToCheckout(ctx, *reverse, writing{begin: begin, keep: keep, exact: kept.of(targetsOf(replaced))}); err != nil {
		return err
	}
	restoreFolders()
	reverse.note("%s", keep.keptNote(filtered))
	return nil
}

func (r *Repo) planUnwrite(ctx context.Context, l Landing, reverse *Landing) error {
	if l.Files.From == l.Files.To {
		return nil
	}
	if err := r.ReadyToLand(ctx); err != nil {
		return err
	}
	now, err := r.sinceLanding(ctx, l.Files)
	if err != nil {
		return err
	}
	tree, conflicts, err := r.merge(ctx, l.Files.To, now.Tree, l.Files.From)
	if err == nil && len(conflicts) == 0 {
		reverse.Files = Shift{now.Tree, tree}
		conflicts, err = r.obstacles(ctx, reverse.Files)
	}
	if err == nil && len(conflicts) > 0 {
		return laterWork(conflicts)
	}
	return err
}

// sinceLanding takes a snapshot with the landed tree as parent, so that a landed file counts even if it is ignored by now.
func (r *Repo) sinceLanding(ctx context.Context, files Shift) (Snapshot, error) {
	parent, err := r.store(ctx, "landed", files.To)
	if err != nil {
		return Snapshot{}, err
	}
	return r.InPlace().Snapshot(ctx, parent, "")
}

func (r *Repo) planUncommit(ctx context.Context, l Landing, reverse *Landing) error {
	if err := r.ReadyToLand(ctx); err != nil {
		return err
	}
	head := reverse.Head
	if head == l.Head {
		return nil // the commit is already off the branch
	}
	present, err := r.Contains(ctx, head.Commit, l.Commit)
	if err != nil {
		return err
	}
	if !present {
		return fmt.Errorf("%w: commit %.12s is not in the history of HEAD; switch back to %s, or use `git revert` if the commit was rewritten", errCannotUndo, l.Commit, l.Head.name())
	}
	tree, conflicts, err := r.merge(ctx, l.Commit, head.Commit, l.Head.Commit)
	if err == nil && len(conflicts) == 0 {
		reverse.Index, conflicts, err = r.planIndex(ctx, head.Commit, tree)
	}
	if err != nil {
		return err
	}
	if len(conflicts) > 0 {
		return laterWork(conflicts)
	}
	pushed, err := r.git().text(ctx, "for-each-ref", "--count=1", "--contains", l.Commit, "refs/remotes")
	if err != nil {
		return err
	}
	reverse.Mode = LandCommit
	if head.Commit == l.Commit && head.Branch == l.Branch && pushed == "" {
		reverse.Commit = l.Head.Commit
		return nil
	}
	edits, err := r.edits(ctx, head.Commit, tree)
	if err != nil || len(edits) == 0 {
		reverse.Commit = head.Commit
		return err
	}
	subject, err := r.git().text(ctx, "log", "-1", "--no-show-signature", "--format=%s", l.Commit, "--")
	if err != nil {
		return err
	}
	reverse.Commit, err = r.author(ctx, reverse, fmt.Sprintf("Revert \"%s\"\n\nThis reverts commit %s.", subject, l.Commit), tree, head.Commit)
	return err
}

// removableBranch returns the tip of the landing's branch, or "" if it is gone already.
func (r *Repo) removableBranch(ctx context.Context, l Landing) (string, error) {
	tip, err := r.Resolve(ctx, "refs/heads/"+l.Branch)
	if err != nil || tip == "" {
		return "", err
	}
	if tip != l.Commit {
		return "", fmt.Errorf("%w: the branch %s has changed since it was made; delete it yourself if you no longer want it", errCannotUndo, l.Branch)
	}
	worktrees, err := r.git().records(ctx, "worktree", "list", "--porcelain", "-z")
	if slices.Contains(worktrees, "branch refs/heads/"+l.Branch) {
		return "", fmt.Errorf("%w: the branch %s is checked out; switch to another first", errCannotUndo, l.Branch)
	}
	return tip, err
}
