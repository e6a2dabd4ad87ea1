package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"loopgate/internal/git"
	"loopgate/state"
)

const (
	attendEvery = 200 * time.Millisecond
	tickEvery   = 15 * time.Second
	// Agents report their last usage just before their result. One that has only now passed a cap gets this long to
	// hand in what has been paid for.
	overspendGrace = 2 * time.Second
)

const pausedOnRequest = "paused on request"

// Stopped is the text of a pause that did not wait for its phase to end.
const Stopped = pausedOnRequest + ", at once"

// attend runs slow work, and meanwhile takes requests and watches the budget. The work must not touch the run: it
// passes inTurn whatever needs the journal or the observer.
func (e *Engine) attend(ctx context.Context, work func(ctx context.Context, inTurn func(func() error)) error) error {
	if deadline := e.workDeadline(); !deadline.IsZero() && e.run.Wait == nil {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline))
		defer cancel()
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// A lock, since handing each event of a flood to this goroutine would wake a thread for it.
	var mutex sync.Mutex
	inTurn := func(turn func() error) {
		mutex.Lock()
		defer mutex.Unlock()
		if err := turn(); err != nil {
			stop(err)
		}
	}
	done := make(chan error, 1)
	go func() { done <- work(ctx, inTurn) }()
	ticker := time.NewTicker(attendEvery)
	defer ticker.Stop()
	lastWithin := time.Now()
	for {
		select {
		case now := <-ticker.C:
			inTurn(func() error {
				err := errors.Join(e.takeRequests(), e.hearChildren(), e.outOfTime(), e.tick())
				if over := cmp.Or(e.account.overspent(), e.queueSpent(e.calling())); over == nil || !e.calling() {
					lastWithin = now
				} else if now.Sub(lastWithin) > overspendGrace {
					return over
				}
				return err
			})
		case err := <-done:
			switch cause := context.Cause(ctx); {
			case err == nil || cause == nil:
				return err
			case errors.Is(cause, context.DeadlineExceeded):
				// A child waits for its parent, which stops it unless there is time left after all.
				return cmp.Or(e.outOfTime(), error(&halt{state.Waiting{Until: time.Now().Add(deadlineSlack).UTC(), Why: "the time budget ran out"}}))
			default:
				return cause
			}
		}
	}
}

func (e *Engine) calling() bool {
	return len(e.run.Calls) > 0 && e.run.Calls[len(e.run.Calls)-1].EndedAt.IsZero()
}

func (e *Engine) tick() error {
	if e.run.Wait != nil || time.Since(e.run.UpdatedAt) < tickEvery {
		return nil
	}
	return e.record(state.Ticked{})
}

// takeRequests records what other processes have asked. Taking a request out of the inbox is the sender's receipt.
func (e *Engine) takeRequests() error {
	for _, request := range e.Store.Requests(e.run.ID) {
		var err error
		switch request.Kind {
		case state.AskNote:
			if e.run.Approved && e.run.Land != git.LandPR { // no agent is left to get it; its sender is told so
				continue
			}
			if !slices.ContainsFunc(e.run.Notes, func(n state.Note) bool { return n.ID == request.ID }) {
				err = e.record(state.Noted{ID: request.ID, Text: request.Text})
			}
		case state.AskWaive:
			err = e.write(state.Decided{Action: state.Waive, Failure: request.Text})
		case state.AskPause, state.AskStop:
			err = e.record(state.PauseAsked{})
			e.pauseChildren()
		}
		if err != nil {
			return err
		}
		e.Store.Remove(e.run.ID, request.ID)
		switch {
		case request.Kind == state.AskStop:
			return pause(state.ByRequest, Stopped, "")
		case request.Kind == state.AskPause && e.run.Wait != nil:
			return e.pauseIfAsked()
		}
	}
	return nil
}

// countDown polls the wall clock, which unlike a timer goes on while a laptop sleeps.
func (e *Engine) countDown(ctx context.Context) error {
	until := e.run.Wait.Until.Round(0)
	if deadline := e.run.Deadline; deadline != nil && !deadline.IsZero() && deadline.Before(until) && e.run.Phase == state.PhaseMaker {
		until = deadline.Round(0) // no maker starts after it
	}
	err := e.attend(ctx, func(ctx context.Context, _ func(func() error)) error {
		for time.Now().Before(until) {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(min(time.Second, time.Until(until))):
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return e.record(state.Entered{Phase: e.run.Phase})
}

func (e *Engine) pauseIfAsked() error {
	if e.run.PauseAsked {
		return pause(state.ByRequest, pausedOnRequest, "")
	}
	return nil
}
