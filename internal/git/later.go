package git

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"loopgate/internal/text"
)

// PlanLateCommit works out a commit of what a landing wrote into the working tree, and of nothing else there.
// Applying the plan writes no file.
func (r *Repo) PlanLateCommit(ctx context.Context, applied Landing, message string) (Landing, error) {
	if err := r.ReadyToLand(ctx); err != nil {
		return Landing{}, err
	}
	if err := r.stillApplied(ctx, applied.Files); err != nil {
		return Landing{}, err
	}
	head, err := r.Head(ctx)
	if err != nil {
		return Landing{}, err
	}
	l := Landing{Ref: applied.Ref + "/commit", Head: head, Files: applied.Files, InPlace: true}
	tangled, err := r.separate(ctx, LandRequest{Base: applied.Files.From, Result: applied.Files.To, Message: message}, &l)
	switch {
	case err != nil:
		return Landing{}, err
	case len(tangled) > 0:
		return Landing{}, fmt.Errorf("the change cannot be separated from your own work in %s; commit it with git", text.Few(tangled))
	case l.Commit == "":
		return Landing{}, errors.New("the change adds nothing to HEAD, so it seems to be committed already")
	}
	return l, r.seal(ctx, &l)
}

// stillApplied fails if some of a change has been taken out of the working tree. Lines edited since count as there.
func (r *Repo) stillApplied(ctx context.Context, files Shift) error {
	now, err := r.sinceLanding(ctx, files)
	if err != nil {
		return err
	}
	again, edited, err := r.merge(ctx, files.From, now.Tree, files.To)
	if err != nil {
		return err
	}
	edits, err := r.edits(ctx, now.Tree, again)
	var missing []string
	for conflicts := setOf(edited); len(edits) > 0; edits = edits[1:] {
		if !conflicts[edits[0].path()] {
			missing = append(missing, edits[0].path())
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("the change to %s is no longer all in your files; commit what you kept with git", text.Few(missing))
	}
	return err
}

// CheckNewBranch says why a branch cannot be made under exactly this name.
func (r *Repo) CheckNewBranch(ctx context.Context, name string) error {
	if name == "" || name == "@" || strings.HasPrefix(name, "refs/") {
		return fmt.Errorf("%q is not a valid branch name; give one such as fix/empty-input", name)
	}
	free, err := r.freeBranch(ctx, name)
	if err != nil || free == name {
		return err
	}
	if head, err := r.Head(ctx); err != nil {
		return err
	} else if head.Branch == name {
		return fmt.Errorf("the branch %s is checked out; land as a commit to add to it, or choose a new name", name)
	}
	if tip, err := r.Tip(ctx, name); err != nil {
		return err
	} else if tip != "" {
		return fmt.Errorf("the branch %s exists already; choose a new name, such as %s", name, free)
	}
	return fmt.Errorf("git cannot keep a branch %s beside one that you have; choose another name, such as %s", name, free)
}
