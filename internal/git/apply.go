package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"loopgate/internal/text"
)

// ErrMoved means that the checkout is no longer as Plan found it. Nothing of the landing is left applied: plan again.
var ErrMoved = errors.New("the checkout changed since the landing was planned")

// errHalfLanded goes with the only errors of Apply that may leave something applied. Calling it again goes on from there.
var errHalfLanded = errors.New("part of the landing may be in your checkout")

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
		err = r.applyToCheckout(ctx, l, writing{resumed: reached[started], begin: begin, keep: r.originalsOf(l, byLanding)})
	}
	if err == nil {
		return r.mark(ctx, l, landed)
	} else if !errors.Is(err, errHalfLanded) {
		r.unlockOwnRef(ownRefs + l.stageRef(started))
		err = errors.Join(err, r.git().run(ctx, "update-ref", "-d", ownRefs+l.stageRef(started)))
	}
	return err
}

// Begun reports whether any of a landing may be in the checkout. If not, the plan can be dropped.
func (r *Repo) Begun(ctx context.Context, l Landing) (bool, error) {
	reached, err := r.stages(ctx, l)
	return reached[started] || reached[landed], err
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

// writing is what tells a landing from an undo, which is a landing of the reverse change.
type writing struct {
	resumed bool
	begin   func() error       // called before the first write
	keep    originals          // for what it replaces
	exact   func(entry) string // the original of an entry, if there is one
}

// applyToCheckout writes the files, then the index, then HEAD. If any of that fails, it takes back the rest.
func (r *Repo) applyToCheckout(ctx context.Context, l Landing, w writing) error {
	if l.InPlace {
		l.Files = Shift{}
	}
	if w.exact == nil {
		w.exact = func(entry) string { return "" }
	}
	files, done, err := r.prepare(ctx, l, w.resumed)
	if done {
		return w.begin()
	} else if err == nil {
		if err = w.keep.keep(r.Root, files.pending); err == nil {
			err = w.begin()
		}
		if err == nil {
			w.resumed, err = true, r.write(ctx, l, files, w)
		}
	}
	if err != nil && w.resumed {
		if failed := r.takeBack(ctx, l, w.keep); failed != nil {
			return fmt.Errorf("%w: %s, and taking it back failed: %w", errHalfLanded, err.Error(), failed)
		}
	}
	return err
}

// prepare finds what is left to write, and fails unless all of it can be. A commit that is in place proves the rest done.
func (r *Repo) prepare(ctx context.Context, l Landing, resumed bool) (files progress, done bool, err error) {
	head, err := r.Head(ctx)
	if err == nil && l.Mode == LandCommit && resumed {
		done, err = r.isCommitted(ctx, l, head)
	}
	if err == nil && !done {
		files, err = r.compareFiles(ctx, l.Files)
	}
	// Files that were all written before a kill have landed, whatever has become of HEAD since.
	if err != nil || done || l.Mode != LandCommit && len(files.pending)+len(files.blocked) == 0 && (resumed || len(files.done) == 0) {
		return files, err == nil, err
	}
	if err := r.ReadyToLand(ctx); err != nil {
		return files, false, err
	}
	moved, err := r.movedInIndex(ctx, l.Index)
	if moved = append(moved, files.blocked...); !resumed {
		moved = append(moved, pathsOf(files.done)...)
	}
	if head != l.Head {
		moved = append(moved, "HEAD")
	}
	if err == nil && len(moved) > 0 {
		err = fmt.Errorf("%w: %s", ErrMoved, text.Few(moved))
	}
	if err == nil && l.Mode == LandCommit {
		err = r.awaitIndex()
	}
	return files, false, cmp.Or(err, r.unwritable(files.pending))
}

func (r *Repo) isCommitted(ctx context.Context, l Landing, head Head) (_ bool, err error) {
	tip := head.Commit
	if l.Branch != "" {
		if tip, err = r.Tip(ctx, l.Branch); err != nil {
			return false, err
		}
	}
	return r.Contains(ctx, tip, l.Commit)
}

func (r *Repo) write(ctx context.Context, l Landing, files progress, w writing) error {
	if err := r.writeFiles(ctx, l.Files.To, files.pending, files.seen, w.exact); err != nil {
		return err
	}
	if err := r.shiftIndex(ctx, l.Index, nil); err != nil {
		return err
	}
	if head, err := r.Head(ctx); err != nil || head != l.Head {
		return cmp.Or(err, fmt.Errorf("%w: HEAD", ErrMoved))
	}
	switch {
	case l.Mode != LandCommit || l.Commit == l.Head.Commit:
		return nil
	case l.Commit == "":
		return r.git().run(ctx, "update-ref", "-d", "HEAD", l.Head.Commit)
	}
	return r.git().run(ctx, "update-ref", "-m", "loopgate: commit", "HEAD", l.Commit, l.Head.Commit)
}

// takeBack reverts the part of an unfinished landing that was written and that the user has not touched since.
func (r *Repo) takeBack(ctx context.Context, l Landing, kept originals) error {
	head, err := r.Head(ctx)
	if err != nil {
		return err
	}
	// What the user has committed in the meantime is theirs now.
	committed, err := r.edits(ctx, l.Head.Commit, head.Commit)
	if err != nil {
		return err
	}
	theirs := setOf(pathsOf(committed))
	files, err := r.compareFiles(ctx, l.Files)
	if err != nil {
		return err
	}
	var reverse []edit
	for _, e := range files.done {
		if !theirs[e.path()] {
			reverse = append(reverse, edit{e.to, e.from})
		}
	}
	reverse, _ = r.unobstructed(reverse)
	defer kept.lostFolders(r.Root, reverse)()
	err = r.writeFiles(ctx, l.Files.From, reverse, files.seen, kept.of(targetsOf(reverse)))
	return errors.Join(err, r.shiftIndex(ctx, Shift{l.Index.To, l.Index.From}, theirs))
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
