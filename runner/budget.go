package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"loopgate/specs"
	"loopgate/state"
)

func outOfBudget(format string, args ...any) error {
	return &halt{state.Ended{Status: state.NoPass, Limit: state.OutOfBudget, Text: fmt.Sprintf(format, args...)}}
}

// closeIfSpent hands a spent budget to a policy that is a Closer. Any other outcome of a step passes through.
func (e *Engine) closeIfSpent(ctx context.Context, err error) error {
	var stop *halt
	closer, closes := e.policy.(Closer)
	if !closes || e.run.Approved || !errors.As(err, &stop) {
		return err
	}
	spent, ends := stop.event.(state.Ended)
	if !ends || spent.Limit != state.OutOfBudget {
		return err
	}
	e.untimed = true
	defer func() { e.untimed = false }()
	return closer.Close(ctx, e, spent)
}

// afford stops the run before a phase that its budget does not cover. Only agents cost money and quota.
func (e *Engine) afford(ctx context.Context, callsAgent bool) error {
	if err := e.outOfTime(); err != nil || !callsAgent {
		return err
	}
	if limit := e.caps().Quota; limit > 0 && e.quota != nil && e.quota.Used >= limit {
		fix := "resume once the window has reset"
		if !e.quota.ResetsAt.IsZero() {
			fix += ", at " + e.quota.ResetsAt.Local().Format("Mon 15:04")
		}
		fix += "; resuming sooner spends one more call"
		return e.shareLimit(e.lastCall().Agent, pause(state.ByAgent, fmt.Sprintf("%.0f%% of the subscription window is used, and budget.quota is %.0f%%",
			100*e.quota.Used, 100*limit), fix))
	}
	if call := e.lastCall(); e.caps().USD > 0 && call.Usage.Tokens > 0 && !call.Usage.HasCost && e.ready[call.Agent].ReportsCost {
		why := fmt.Sprintf("call %d was cut off after %s tokens, before %s reported its cost, so budget.usd cannot count it",
			call.Number, state.Count(call.Usage.Tokens), call.Agent)
		if e.uncapped {
			return pause(state.ByAgent, why, "resume to go on without counting it; a budget in tokens or time does count such calls")
		}
		if err := e.notice("%s", why); err != nil {
			return err
		}
	}
	if e.account.mayBeSpent(e.run.ID) {
		if err := e.Await(ctx, func() bool { return !e.account.mayBeSpent(e.run.ID) }); err != nil {
			return err
		}
	}
	return e.account.overspent()
}

func (e *Engine) outOfTime() error {
	if limit := e.run.Budget.Time; limit > 0 && !e.untimed && e.run.Elapsed(time.Now()) >= limit {
		return outOfBudget("the time budget of %s ran out", limit)
	}
	return e.queueSpent(false)
}

// deadlineSlack lets the engine find a spent time budget first, if it is awake.
const deadlineSlack = time.Second

// workDeadline is when supervisors end this run's agents and checks by themselves, as they must if this process is
// suspended. A run with no parent leaves it in the account, where it binds the children too. Zero is never.
func (e *Engine) workDeadline() (deadline time.Time) {
	if limit, from := e.run.Budget.Time, time.Now(); limit > 0 && !e.untimed {
		if e.run.Wait != nil && e.run.Wait.Until.After(from) {
			from = e.run.Wait.Until
		}
		deadline = from.Add(limit - e.run.Elapsed(from) + deadlineSlack)
	}
	e.account.mutex.Lock()
	defer e.account.mutex.Unlock()
	if parents := e.account.deadline; e.run.Outer == "" {
		e.account.deadline = deadline
	} else if !parents.IsZero() && (deadline.IsZero() || parents.Before(deadline)) {
		return parents
	}
	return deadline
}

// account is the dollars and tokens of a run, which its children share. They use it from their own goroutines.
type account struct {
	budget   specs.Budget
	mutex    sync.Mutex
	shares   map[string]share // by run
	deadline time.Time        // see workDeadline
	rivals   int              // how many candidates a race has, while they work
}

// share is one run's part in an account.
type share struct {
	spend    state.Spend
	after    int // see state.ChildSpent
	calling  bool
	lastCall state.Usage
}

type accountKey struct{}

// accountOf opens a run's account. A child has its parent's, even when it is driven by itself.
func (p *Project) accountOf(ctx context.Context, run *state.Run) *account {
	if shared, is := ctx.Value(accountKey{}).(*account); is && run.Outer != "" {
		return shared
	}
	owner := run
	if run.Outer != "" {
		if parent, err := p.Store.Load(run.Outer); err == nil {
			owner = parent
		}
	}
	a := &account{budget: owner.Budget, shares: map[string]share{owner.ID: {spend: owner.OwnSpend(0)}}}
	for id, child := range owner.Children {
		s := share{spend: state.Spend{Usage: child.Usage, Unpriced: child.Unpriced}, after: child.After}
		if now, err := p.Store.Load(id); err == nil { // it may have gone on since
			s.spend = now.OwnSpend(s.after)
		}
		a.shares[id] = s
	}
	return a
}

// post brings a run's share up to date.
func (a *account) post(run *state.Run) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	s := a.shares[run.ID]
	s.spend, s.calling = run.OwnSpend(s.after), false
	if n := len(run.Calls); n > 0 && run.Calls[n-1].EndedAt.IsZero() {
		s.calling = run.Status == state.Running
	} else if n > 0 {
		s.lastCall = run.Calls[n-1].Usage
	}
	a.shares[run.ID] = s
}

func (a *account) all() map[string]share {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return maps.Clone(a.shares)
}

func (a *account) spent() (spend state.Spend) {
	for _, s := range a.all() {
		spend = spend.Plus(s.spend)
	}
	return spend
}

// roundingSlack makes ten calls at $0.10 reach a cap of $1.
const roundingSlack = 1e-9

func (a *account) exceededBy(spend state.Spend) error {
	switch budget := a.budget; {
	case budget.USD > 0 && spend.USD >= budget.USD-roundingSlack:
		return outOfBudget("the budget of %s ran out, with %s spent", state.Dollars(budget.USD), spend.Cost())
	case budget.Tokens > 0 && spend.Counted() >= budget.Tokens:
		return outOfBudget("the budget of %s tokens ran out, with %s used%s", state.Count(budget.Tokens), state.Count(spend.Counted()), spend.CacheNote())
	}
	return nil
}

func (a *account) overspent() error { return a.exceededBy(a.spent()) }

// mayBeSpent reports whether the calls that other runs have under way will use up the budget, if each costs what this
// run's last one did. Waiting for them keeps many runs from passing the cap by a call each.
func (a *account) mayBeSpent(run string) bool {
	shares, expected := a.all(), a.spent()
	for id, s := range shares {
		if s.calling && id != run {
			expected = expected.Plus(state.Spend{Usage: shares[run].lastCall})
		}
	}
	return a.overspent() == nil && a.exceededBy(expected) != nil
}

// dollarsLeft is the most that one call may spend, or zero if there is no cap. Runs that call at once split it.
func (a *account) dollarsLeft(run string) float64 {
	callers := 1.0
	for id, s := range a.all() {
		if s.calling && id != run {
			callers++
		}
	}
	left := max(0, a.budget.USD-a.spent().USD)
	if fair, racing := a.fairShare(run, left); racing {
		return min(fair, left)
	}
	return left / callers
}

// add opens a child's share, which leaves out its first so many calls.
func (a *account) add(run string, after int) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.shares[run] = share{after: after}
}
