package runner

import (
	"cmp"
	"context"
	"errors"
	"time"

	"loopgate/runner/internal/queue"
	"loopgate/specs"
	"loopgate/state"
)

// A run takes a job before any other turn, so nothing that a working run waits for is held by one that is queued.

// placeKey marks a context as that of the run whose place in the line it holds.
type placeKey struct{}

// termsFor leaves the config's limit off a run that a person or a chat is waiting for: one with no maker of its own.
func termsFor(o Options, config specs.Config) state.Terms {
	if o.Chat || o.NoMaker || o.Land == state.LandByPolicy {
		config.Jobs = 0
	}
	o.terms.Jobs = cmp.Or(o.terms.Jobs, o.Jobs, config.Jobs)
	return o.terms
}

func (p *Project) line() queue.Line { return queue.LineOf(p.Repo.CommonDir) }

// takePlace gives the run its place in the line. A run that another one drives, or pays for, works on that one's job.
func (e *Engine) takePlace(ctx context.Context) context.Context {
	switch place, _ := ctx.Value(placeKey{}).(*queue.Place); {
	case e.run.Outer != "" || place != nil && place.Run != e.run.ID:
		return ctx
	case place != nil:
		e.place = place
	default:
		e.place = e.line().Place(e.run)
	}
	return context.WithValue(ctx, placeKey{}, e.place)
}

func (e *Engine) leavePlace() {
	if e.place != nil {
		e.place.Leave()
	}
}

func (e *Engine) hasJob() bool { return e.place == nil || e.place.Working() }

// tryJob takes a job if one is free. If none is, a run of a queue leaves its workspace to those that have one.
func (e *Engine) tryJob(ctx context.Context) error {
	if e.hasJob() {
		return nil
	}
	if err := e.place.Try(ctx); err != nil || e.hasJob() || e.run.Queue == "" || e.run.InPlace || !e.hasWorkspace() {
		return err
	}
	dir := e.run.Workspace
	if e.site != nil {
		e.site.Close()
		e.site = nil
	}
	if err := e.record(state.Leased{}); err != nil {
		return err
	}
	return e.pool().Free(ctx, dir)
}

// awaitJob has the run queued until it may work. Meanwhile it takes requests.
func (e *Engine) awaitJob(ctx context.Context) error {
	for {
		if err := e.tryJob(ctx); err != nil {
			return err
		}
		if queued := e.run.Phase == state.PhaseQueued; e.hasJob() && queued {
			return e.record(state.Entered{Phase: state.PhaseSetup})
		} else if e.hasJob() {
			return nil
		} else if !queued {
			if err := e.record(state.Entered{Phase: state.PhaseQueued}); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(e.place.Interval()):
		}
		if err := errors.Join(ctx.Err(), e.takeRequests(), e.pauseIfAsked()); err != nil {
			return err
		}
	}
}

// beginWork spares a run that cannot call its maker the cost of a workspace and a baseline. An approved run waits for
// no job yet, since most landings need none.
func (e *Engine) beginWork(ctx context.Context) error {
	if e.run.Approved {
		return e.tryJob(ctx)
	}
	if err := e.awaitJob(ctx); err != nil || e.books == nil || len(e.run.Rounds) > 0 {
		return err
	}
	if err := e.books.Read(0); err != nil {
		return err
	}
	if limit := e.books.Limit(e.run.ID, e.run.Spec.Maker); limit.Pause != nil && !e.run.Racing() {
		return &halt{*limit.Pause}
	}
	return e.queueSpent(true)
}
