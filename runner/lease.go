package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"loopgate/runner/internal/workspace"
	"loopgate/state"
)

// handOverWait bounds the wait for a workspace that another run of the queue is about to give up.
const handOverWait = 30 * time.Second

// lease finds a run a workspace in the pool. A queue gets a new one only while its others are all being worked in.
func (p *Project) lease(ctx context.Context, taker state.Started) (string, error) {
	reclaim := p.reclaimFor(ctx, taker)
	for start := time.Now(); ; time.Sleep(attendEvery / 4) {
		working, soonFree := p.line().Working(), false
		dir, err := p.pool().Lease(ctx, taker.ID, func(owner string, insist bool) (func(), bool) {
			done, ok := reclaim(owner, insist)
			if !ok && insist && taker.Queue != "" && !slices.Contains(working, owner) {
				run, err := p.Store.Load(owner)
				soonFree = soonFree || err == nil && run.Queue == taker.Queue && run.Outer == ""
			}
			return done, ok
		}, func() bool { return !soonFree || time.Since(start) > handOverWait })
		if err = cmp.Or(err, ctx.Err()); dir != "" || err != nil {
			return dir, err
		}
	}
}

func (p *Project) reclaimFor(ctx context.Context, taker state.Started) workspace.Reclaim {
	return p.reclaim(ctx, func(run *state.Run, insist bool) bool {
		if insist {
			return run.Queue != "" && run.Queue == taker.Queue && run.Outer == ""
		}
		return run.Status.Finished() && !p.mayBeEdited(run, taker)
	})
}

// mayBeEdited picks out a run with no pass that can still be resumed, so a person may be at work on its files. That is
// the spec's latest for good, and any other for a day, or failed tasks would fill the disk.
func (p *Project) mayBeEdited(run *state.Run, taker state.Started) bool {
	if run.Status != state.NoPass || run.NoMaker || run.Outer != "" || run.SameWork(taker) || p.Store.Successor(run) != "" {
		return false
	}
	latest, _ := p.Store.Latest(run.Spec.Slug)
	return latest == run.ID || time.Since(run.UpdatedAt) < 24*time.Hour
}

// reclaim takes a workspace from a run that no process is using and that can spare it, and first saves edits by hand.
func (p *Project) reclaim(ctx context.Context, spares func(run *state.Run, insist bool) bool) workspace.Reclaim {
	return func(owner string, insist bool) (done func(), ok bool) {
		lock, err := p.Store.LockUnless(ctx, owner, func(time.Duration, state.Holder) bool { return true })
		if err != nil {
			return nil, false
		}
		_, _ = p.Store.Resolve(owner) // puts back a journal that `git clean` took
		s, err := p.openLocked(lock, owner)
		if err != nil {
			return func() {}, errors.Is(err, fs.ErrNotExist) || errors.Is(err, state.ErrNoStart) || errors.Is(err, state.ErrForeign)
		}
		if !spares(s.run, insist) || s.rescueIdle(ctx) != nil || (insist && s.giveUpWorkspace() != nil) {
			s.close()
			return nil, false
		}
		return s.close, true
	}
}

func (s *session) giveUpWorkspace() error {
	said := "another run of the queue now uses this one's workspace, and no work was lost"
	if s.run.Current() != nil && s.run.Current().Edited {
		said += "; your edits there were saved, and are checked before anything lands"
	}
	return errors.Join(s.notice("%s", said), s.record(state.Leased{}))
}

func (s *session) hasWorkspace() bool {
	return s.run.InPlace || s.pool().Owner(s.run.Workspace) == s.run.ID
}

// openSite opens the run's workspace for as long as the session lasts. A run that has none leases one.
func (s *session) openSite(ctx context.Context) (err error) {
	if s.site != nil {
		return nil
	}
	if !s.hasWorkspace() {
		dir, err := s.lease(ctx, s.run.Started)
		if err == nil {
			err = s.record(state.Leased{Workspace: dir})
		}
		if err != nil {
			return err
		}
	}
	if s.site, err = s.pool().Open(ctx, s.run.Started, s.lock); errors.Is(err, workspace.ErrInUse) {
		return pause(state.BySetup, err.Error(), "wait for it to stop")
	}
	return err
}

// setAside moves a workspace that git cannot read to where no run or clean-up touches it, and says so.
func (s *session) setAside(cause error) (string, error) {
	if s.run.InPlace {
		return "its last edits are in your checkout only", nil
	}
	aside := filepath.Join(filepath.Dir(filepath.Dir(s.Cache)), "unsaved", filepath.Base(s.Cache), s.run.ID)
	if err := errors.Join(os.MkdirAll(filepath.Dir(aside), 0o700), os.Rename(s.run.Workspace, aside)); err != nil {
		return "", fmt.Errorf("keep the work of %s: %w", s.run.ID, errors.Join(cause, err))
	}
	return fmt.Sprintf("its last edits could not be stored (%s), and are in %s", s.secrets.Mask(cause.Error()), aside), nil
}
