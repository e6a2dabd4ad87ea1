package research

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"loopgate/runner"
	"loopgate/state"
)

// Drive is runner.Project.Drive for any run. With the first island of a search it drives the others too, so that they
// start, pause and end with it. Of those, the observer hears only their results and warnings.
func Drive(ctx context.Context, p *runner.Project, id string, observer *runner.Observer) (*state.Run, error) {
	if !strings.HasPrefix(state.SlugOf(id), slugPrefix) {
		return p.Drive(ctx, id, observer)
	}
	crewCtx, stop := context.WithCancel(ctx)
	defer stop()
	c := &crew{project: p, stops: map[string]context.CancelFunc{}}
	if observer != nil {
		c.observer = *observer
	}
	lead := c.hears(func(state.Payload) bool { return true })
	hear := lead.Event
	lead.Event = func(run *state.Run, event state.Event) {
		switch event.Data.(type) {
		case state.Resumed: // only now is it certain that no other process drives this search
			c.launch(crewCtx, run)
		case state.PauseAsked:
			c.pause(crewCtx)
		}
		hear(run, event)
	}
	lead.Output = func(call state.Called, output state.Output) {
		c.inTurn(c.observer.Output != nil, func() { c.observer.Output(call, output) })
	}
	run, err := p.Drive(ctx, id, lead)
	switch {
	case err != nil:
		stop()
	case run.Ending != nil && run.Ending.Limit == state.OutOfBudget: // each has a share of its own to spend
	case run.Pause != nil && run.Pause.Cause == state.ByRequest && run.Pause.Text != runner.Stopped: // they finish their phases
	default:
		stop()
	}
	c.running.Wait()
	if err == nil && run.Policy == Kind && (run.Status.Finished() || (run.Gate != nil && run.Gate.Kind == state.Review)) {
		err = EndIslands(context.WithoutCancel(ctx), p, id)
	}
	return run, err
}

// crew is the islands that one process drives beside the first.
type crew struct {
	project  *runner.Project
	observer runner.Observer
	stops    map[string]context.CancelFunc // by run
	running  sync.WaitGroup
	turn     sync.Mutex
}

func (c *crew) inTurn(heard bool, tell func()) {
	if heard {
		c.turn.Lock()
		defer c.turn.Unlock()
		tell()
	}
}

func (c *crew) hears(wanted func(state.Payload) bool) *runner.Observer {
	return &runner.Observer{
		Event: func(run *state.Run, event state.Event) {
			c.inTurn(c.observer.Event != nil && wanted(event.Data), func() { c.observer.Event(run, event) })
		},
		Warn: func(text string) { c.inTurn(c.observer.Warn != nil, func() { c.observer.Warn(text) }) },
	}
}

func (c *crew) launch(ctx context.Context, lead *state.Run) {
	frozen, err := paramsOf(lead)
	if err != nil || frozen.Island != 1 || lead.Approved {
		return
	}
	observer := c.hears(func(data state.Payload) bool {
		mark, is := data.(state.Marked)
		return is && mark.Kind == markResult
	})
	for _, other := range frozen.others(c.project.Store) {
		id := other.follower.Run.ID
		ctx, stop := context.WithCancel(ctx)
		c.stops[id] = stop
		c.running.Go(func() {
			run, err := c.project.Drive(ctx, id, observer)
			if err == nil && run.Pause != nil && run.Pause.Cause != state.ByRequest {
				err = errors.New(run.Reason())
			}
			if err != nil && ctx.Err() == nil {
				observer.Warn(fmt.Sprintf("island %d has stopped: %v", other.Island, err))
			}
		})
	}
}

func (c *crew) pause(ctx context.Context) {
	for id, stop := range c.stops {
		c.running.Go(func() {
			if c.project.Store.Holder(state.SlugOf(id)).Run != id || c.project.Pause(ctx, id, false) != nil {
				stop() // it has not started, or has ended
			}
		})
	}
}

// EndIslands abandons the unfinished islands that a run leads, if it leads any. Their solutions stay in the archive.
func EndIslands(ctx context.Context, p *runner.Project, id string) error {
	if latest, _ := p.Store.Latest(state.SlugOf(id)); latest != id {
		return nil
	}
	return endIslands(ctx, p, state.SlugOf(id), 1)
}

func endIslands(ctx context.Context, p *runner.Project, slug string, spared int) error {
	ids, err := p.Store.IDs()
	seen := map[string]bool{}
	for _, id := range ids {
		var number int
		suffix, related := strings.CutPrefix(state.SlugOf(id), slug+".island-")
		if _, _ = fmt.Sscan(suffix, &number); !related || number <= spared || seen[suffix] {
			continue
		}
		seen[suffix] = true
		if run, loadErr := p.Store.Load(id); loadErr == nil && run.Policy == Kind && !run.Status.Finished() {
			err = errors.Join(err, p.Abandon(ctx, id))
		}
	}
	return err
}
