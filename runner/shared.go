package runner

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"loopgate/runner/internal/queue"
	"loopgate/specs"
	"loopgate/state"
)

// This file holds a run to what it shares with the other runs of its queue: one budget, and the agents' usage limits.

const (
	// shareLock is held from working out a call's share of the budget until the journal has it.
	shareLock = ".share"
	// booksAge is how far behind the other runs' figures may be while this one works.
	booksAge = time.Second
)

// shared is a run's part in its queue. It is empty for a run that is in none.
type shared struct {
	books     *queue.Books
	queueCaps specs.Budget
	jobs      int
	share     queue.Share // of the latest call, if that was its cap
}

// sharedOf gives a child run its parent's.
func (p *Project) sharedOf(run *state.Run) shared {
	if run.Outer != "" {
		if parent, err := p.Store.Load(run.Outer); err == nil {
			run = parent
		}
	}
	if run.Queue == "" {
		return shared{}
	}
	return shared{books: queue.BooksOf(p.Store, run.Queue), queueCaps: run.QueueCaps(), jobs: run.Terms.Jobs * max(1, len(run.Makers))}
}

// caps says which caps bind the run at all, as its own or as its queue's.
func (e *Engine) caps() specs.Budget {
	caps := Overlay(e.account.budget, e.queueCaps)
	if caps.Quota = e.run.Budget.Quota; caps.Quota == 0 || e.queueCaps.Quota > 0 && e.queueCaps.Quota < caps.Quota {
		caps.Quota = e.queueCaps.Quota
	}
	return caps
}

// queueSpent ends the run if its queue is out of time or, for an agent's call, of dollars or tokens.
func (e *Engine) queueSpent(callsAgent bool) error {
	caps := e.queueCaps
	if !callsAgent {
		caps = specs.Budget{Time: caps.Time}
	}
	if caps == (specs.Budget{}) {
		return nil
	}
	if err := e.books.Read(booksAge); err != nil {
		return err
	}
	spend, worked := e.books.Spent()
	if caps.Time > 0 && worked >= caps.Time && !e.untimed {
		return outOfBudget("the time budget of %s ran out for the whole queue", caps.Time)
	}
	if stop, is := errors.AsType[*halt]((&account{budget: caps}).exceededBy(spend)); is {
		return outOfBudget("%s by the whole queue", stop.event.(state.Ended).Text)
	}
	return nil
}

// claimShare clears a call with the queue, and sets its dollars aside. Call recorded once the journal has the call.
func (e *Engine) claimShare(ctx context.Context, called *state.Called) (recorded func(), err error) {
	for e.share = (queue.Share{}); e.books != nil; {
		lock, err := e.Store.Lock(ctx, shareLock)
		if err != nil {
			return nil, err
		}
		if err = e.books.Read(0); err == nil {
			err = cmp.Or(e.queueSpent(true), e.heedLimit(called.Agent))
		}
		if share, ok := e.books.Share(e.queueCaps, e.jobs); ok && err == nil {
			e.share, called.Share = share, share.USD
			return sync.OnceFunc(lock.Release), nil
		}
		lock.Release()
		if err == nil {
			err = e.Await(ctx, func() bool {
				failed := e.books.Read(attendEvery) != nil
				_, ok := e.books.Share(e.queueCaps, e.jobs)
				return ok || failed
			})
		}
		if err != nil {
			return nil, err
		}
	}
	return func() {}, nil
}

// dollarsFor is the cap of the call whose share was claimed last: the lower of that, and what the run has left.
func (e *Engine) dollarsFor() float64 {
	own := e.account.dollarsLeft(e.run.ID)
	if own > 0 && own < e.share.USD {
		e.share = queue.Share{}
	}
	return cmp.Or(e.share.USD, own)
}

// usedShare follows a call that stopped at its share. While the queue has more, a fresh call goes on.
func (e *Engine) usedShare(role state.Role, why string) error {
	if e.share.Last || e.failures >= mostFailures {
		return outOfBudget("the budget of %s ran out for the whole queue: %s", state.Dollars(e.queueCaps.USD), why)
	}
	return e.notice("the %s used up one call's share of the queue's budget, so a fresh call goes on from the files as they are", role)
}

func (e *Engine) heedLimit(agent string) error {
	switch limit := e.books.Limit(e.run.ID, agent); {
	case limit.Pause != nil:
		return &halt{*limit.Pause}
	case limit.Wait != nil:
		return &halt{*limit.Wait}
	}
	return nil
}

// shareLimit tells the queue of the wait or the pause that an agent's usage limit has led to, and passes it on.
func (e *Engine) shareLimit(agent string, outcome error) error {
	limited := state.Limited{Agent: agent}
	if stop, is := errors.AsType[*halt](outcome); is {
		if paused, is := stop.event.(state.Paused); is {
			limited.Pause = &paused
		}
	} else if outcome == nil {
		limited.Wait = e.run.Wait
	}
	if e.books == nil || limited.Wait == nil && limited.Pause == nil {
		return outcome
	}
	return errors.Join(outcome, e.record(limited))
}
