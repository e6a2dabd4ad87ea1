package runner

import (
	"context"
	"errors"
	"sync"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/proc"
	"loopgate/state"
)

// headStart is the look that Start took at a reused workspace. It spares the run's first restore another.
type headStart struct {
	workspace *git.Workspace
	lastEvent time.Time // of the run, as Start left it
}

// lookAtBoth stores the user's tree as a run's base, and meanwhile sees to the workspace that the spec's finished run
// left, if there is one. Ahead is that workspace, if it has been looked over.
func (p *Project) lookAtBoth(ctx context.Context, started state.Started, finished *session) (base git.Snapshot, ahead *git.Workspace, err error) {
	var beside sync.WaitGroup
	var unsaved error
	if finished != nil {
		beside.Go(func() {
			finished.summarise()
			if ahead, unsaved = finished.rescueAndLook(ctx); ahead == nil && unsaved == nil && !started.InPlace {
				ahead = p.Repo.LookAhead(ctx, started.Workspace)
			}
		})
	}
	beside.Go(func() { proc.Sandbox() }) // its first answer takes a trial
	base, err = p.Repo.Snapshot(ctx, started.ID+"/base")
	if beside.Wait(); unsaved != nil {
		return base, nil, errors.Join(unsaved, p.Repo.Forget(context.WithoutCancel(ctx), started.ID))
	}
	return base, ahead, err
}

// takeHeadStart gives nothing if the run has moved on: the lock was free after Start, and another process may have used it.
func (s *session) takeHeadStart() *git.Workspace {
	if s.headStarts == nil {
		return nil
	}
	stored, _ := s.headStarts.LoadAndDelete(s.run.ID)
	if h, is := stored.(headStart); is && h.lastEvent.Equal(s.run.UpdatedAt) && h.workspace.Dir == s.run.Workspace {
		return h.workspace
	}
	return nil
}
