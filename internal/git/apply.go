package git

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"loopgate/internal/text"
)

// ErrMoved means that the checkout is no longer as Plan found it. Nothing of the landing is left applied: plan again.
var ErrMoved = errors.New("the checkout changed since the landing was planned")

// stage is how far a landing has come. It is kept as a ref, so that a call after a kill knows what it is looking at.
type stage string

const (
	planned stage = "planned"
	started stage = "started"
	landed  stage = "landed"
	undoing stage = "undoing"
	undone  stage = "undone"
)

func (l Landing) stageRef(s stage) string { return l.Ref + "/landing-" + string(s) }

func (r *Repo) mark(ctx context.Context, l Landing, s stage) error {
	return r.Keep(ctx, l.stageRef(s), l.ID)
}

// stages returns those that the landing has reached.
func (r *Repo) stages(ctx context.Context, l Landing) (map[stage]bool, error) {
	if l.ID == "" {
		return nil, errors.New("this landing was never planned")
	}
	refs, err := r.git().lines(ctx, "for-each-ref", "--format=%(objectname) %(refname)", ownRefs+l.Ref)
	reached := map[stage]bool{}
	for _, s := range []stage{started, landed, undoing, undone} {
		reached[s] = slices.Contains(refs, l.ID+" "+ownRefs+l.stageRef(s))
	}
	return reached, err
}

// Apply carries out a plan. It may be called again after being killed at any point, and after it has finished.
func (r *Repo) Apply(ctx context.Context, l Landing) error {
	release, err := r.lockLandings(ctx)
	if err != nil {
		return err
	}
	defer release()
	reached, err := r.stages(ctx, l)
	if err != nil || reached[landed] {
		return err
	}
	// Once begun, finishing is quicker and safer than stopping halfway.
	ctx = context.WithoutCancel(ctx)
	if reached[started] {
		r.clearStaleLocks(l, l.Commit)
	}
	begin := func() error { return r.mark(ctx, l, started) }
	if l.Mode == LandBranch {
		err = r.createBranch(ctx, l, begin)
	} else {
		err = r.applyToCheckout(ctx, l, reached[started], begin)
	}
	if err != nil {
		return err
	}
	return r.mark(ctx, l, landed)
}

func (r *Repo) createBranch(ctx context.Context, l Landing, begin func() error) error {
	tip, err := r.Resolve(ctx, "refs/heads/"+l.Branch)
	if err != nil {
		return err
	}
	if tip != "" {
		if ours, err := r.Contains(ctx, tip, l.Commit); ours || err != nil {
			return err
		}
		return fmt.Errorf("%w: a branch %s now exists", ErrMoved, l.Branch)
	}
	if err := begin(); err != nil {
		return err
	}
	return r.git().run(ctx, "update-ref", "-m", "loopgate: land", "refs/heads/"+l.Branch, l.Commit, "")
}

// applyToCheckout writes the files, then the index, then HEAD. A commit that is in place proves the rest was done.
func (r *Repo) applyToCheckout(ctx context.Context, l Landing, resumed bool, begin func() error) error {
	head, err := r.Head(ctx)
	if err != nil {
		return err
	}
	if l.Mode == LandCommit && resumed {
		tip := head.Commit
		if l.Branch != "" {
			if tip, err = r.Resolve(ctx, "refs/heads/"+l.Branch); err != nil {
				return err
			}
		}
		if done, err := r.Contains(ctx, tip, l.Commit); done || err != nil {
			return err
		}
	}
	if l.InPlace {
		l.Files = Shift{}
	}
	if l.Mode == LandCommit {
		if err := r.Ready(ctx); err != nil {
			return err
		}
	}
	files, err := r.compareFiles(ctx, l.Files)
	if err != nil {
		return err
	}
	moved, err := r.movedInIndex(ctx, l.Index)
	if err != nil {
		return err
	}
	moved = append(moved, files.blocked...)
	if !resumed {
		moved = append(moved, pathsOf(files.done)...)
	}
	// Files that were all written before a kill have landed, whatever has become of HEAD since.
	if head != l.Head && (l.Mode == LandCommit || len(files.pending) > 0) {
		moved = append(moved, "HEAD")
	}
	if len(moved) > 0 {
		if resumed {
			if err := r.takeBack(ctx, l, head, files); err != nil {
				return err
			}
		}
		return fmt.Errorf("%w: %s", ErrMoved, text.Few(moved))
	}
	if l.Mode == LandCommit {
		if err := r.awaitIndex(); err != nil {
			return err
		}
	}
	if err := begin(); err != nil {
		return err
	}
	if err := r.writeFiles(ctx, l.Files.To, files.pending, files.seen); err != nil || l.Mode != LandCommit {
		return err
	}
	if err := r.shiftIndex(ctx, l.Index); err != nil {
		return err
	}
	if l.Commit == l.Head.Commit {
		return nil
	}
	if l.Commit == "" {
		return r.git().run(ctx, "update-ref", "-d", "HEAD", l.Head.Commit)
	}
	return r.git().run(ctx, "update-ref", "-m", "loopgate: commit", "HEAD", l.Commit, l.Head.Commit)
}

// takeBack reverts the part of an interrupted landing that was written and that the user has not touched since.
func (r *Repo) takeBack(ctx context.Context, l Landing, head Head, files progress) error {
	if head == l.Head {
		if err := r.shiftIndex(ctx, Shift{l.Index.To, l.Index.From}); err != nil {
			return err
		}
	}
	// What the user has committed in the meantime is theirs now.
	committed, err := r.edits(ctx, l.Head.Commit, head.Commit)
	if err != nil {
		return err
	}
	theirs := setOf(pathsOf(committed))
	var reverse []edit
	for _, e := range files.done {
		if !theirs[e.path()] {
			reverse = append(reverse, edit{e.to, e.from})
		}
	}
	reverse, _ = r.unobstructed(reverse)
	return r.writeFiles(ctx, l.Files.From, reverse, files.seen)
}

func (r *Repo) movedInIndex(ctx context.Context, shift Shift) ([]string, error) {
	edits, err := r.edits(ctx, shift.From, shift.To)
	if err != nil || len(edits) == 0 {
		return nil, err
	}
	staged, err := r.git().list(ctx)
	return pathsOf(slices.DeleteFunc(edits, func(e edit) bool {
		now := staged.find(e.path()).entry
		return now == e.from || now == e.to || e.from.absent() && r.onlyIntended(now)
	})), err
}
