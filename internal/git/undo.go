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
	if err == nil && l.Mode == LandApply && !reached[undoing] {
		err = r.refuseIfPutAway(ctx, l, reverse)
	}
	if err == nil {
		err = r.noteWhatStays(ctx, l, &reverse)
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

// heldIn lists the paths that a commit or tree has just as these edits leave them, and HEAD has not.
func (r *Repo) heldIn(ctx context.Context, place string, head Head, edits []edit) ([]string, error) {
	targets := map[entry]bool{}
	for _, e := range edits {
		targets[e.to] = true
	}
	own, err := r.edits(ctx, head.Commit, place)
	return pathsOf(slices.DeleteFunc(own, func(e edit) bool { return !targets[e.to] })), err
}

// refuseIfPutAway fails if applied files are now in the stash, or only on the branch that they were applied to. They
// would come back from there, and the landing could not be undone again.
func (r *Repo) refuseIfPutAway(ctx context.Context, l, reverse Landing) error {
	applied, err := r.edits(ctx, l.Files.From, l.Files.To)
	if err != nil {
		return err
	}
	reverted, err := r.edits(ctx, reverse.Files.From, reverse.Files.To)
	if err != nil {
		return err
	}
	present := setOf(pathsOf(reverted))
	missing := slices.DeleteFunc(applied, func(e edit) bool { return present[e.path()] })
	if len(missing) == 0 {
		return nil
	}
	const stashed = "in your stash; pop or drop that first"
	for _, place := range []struct{ rev, advice string }{
		{"refs/stash", stashed},
		{"refs/stash^3", stashed}, // its untracked files
		{"refs/heads/" + l.Head.Branch, "on " + l.Head.Branch + "; switch back first"},
	} {
		commit, err := r.Resolve(ctx, place.rev)
		if err != nil {
			return err
		} else if commit == "" {
			continue
		}
		if held, err := r.heldIn(ctx, commit, reverse.Head, missing); err != nil {
			return err
		} else if len(held) > 0 {
			return fmt.Errorf("%w: the change to %s is not in your files but %s", errCannotUndo, text.Few(held), place.advice)
		}
	}
	return nil
}

// noteWhatStays says where the user has put the change themselves, since an undo leaves that alone.
func (r *Repo) noteWhatStays(ctx context.Context, l Landing, reverse *Landing) error {
	if l.Mode == LandBranch {
		merged, err := r.Contains(ctx, reverse.Head.Commit, l.Commit)
		if merged {
			reverse.note("The branch was merged into %s, where the change stays: `git revert %.10s` takes it out.", reverse.Head.name(), l.Commit)
		}
		return err
	}
	applied, err := r.edits(ctx, l.Files.From, l.Files.To)
	if err != nil || l.Mode != LandApply || len(applied) == 0 {
		return err
	}
	index, err := r.stagedTree(ctx)
	if err != nil {
		return err
	}
	staged, err := r.heldIn(ctx, index, reverse.Head, applied)
	if len(staged) > 0 {
		reverse.note("The change to %s is still staged, so your next commit would hold it: `git restore --staged` takes it out.", text.Few(staged))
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
