package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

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
	e.closing = true
	defer func() { e.closing = false }()
	return closer.Close(ctx, e, spent)
}

// afford stops the run before a phase that its budget does not cover. Only agents cost money and quota.
func (e *Engine) afford(callsAgent bool) error {
	if err := e.outOfTime(); err != nil || !callsAgent {
		return err
	}
	if limit := e.run.Budget.Quota; limit > 0 && e.quota != nil && e.quota.Used >= limit {
		fix := "resume once the window has reset"
		if !e.quota.ResetsAt.IsZero() {
			fix += ", at " + e.quota.ResetsAt.Local().Format("Mon 15:04")
		}
		fix += "; resuming sooner spends one more call"
		return pause(state.ByAgent, fmt.Sprintf("%.0f%% of the subscription window is used, and budget.quota is %.0f%%",
			100*e.quota.Used, 100*limit), fix)
	}
	if call := e.lastCall(); e.run.Budget.USD > 0 && call.Usage.Tokens > 0 && !call.Usage.HasCost && e.ready[call.Agent].ReportsCost {
		why := fmt.Sprintf("call %d was cut off after %s tokens, before %s reported its cost, so budget.usd cannot count it",
			call.Number, state.Count(call.Usage.Tokens), call.Agent)
		if e.uncapped {
			return pause(state.ByAgent, why, "resume to go on without counting it; a budget in tokens or time does count such calls")
		}
		if err := e.notice("%s", why); err != nil {
			return err
		}
	}
	return e.overspent()
}

func (e *Engine) outOfTime() error {
	if limit := e.run.Budget.Time; limit > 0 && !e.closing && e.run.Elapsed(time.Now()) >= limit {
		return outOfBudget("the time budget of %s ran out", limit)
	}
	return nil
}

func (e *Engine) overspent() error {
	budget, spend := e.run.Budget, e.run.Spend()
	switch {
	case budget.USD > 0 && spend.USD >= budget.USD-roundingSlack:
		return outOfBudget("the budget of %s ran out, with %s spent", state.Dollars(budget.USD), spend.Cost())
	case budget.Tokens > 0 && spend.Tokens >= budget.Tokens:
		return outOfBudget("the budget of %s tokens ran out, with %s used", state.Count(budget.Tokens), state.Count(spend.Tokens))
	}
	return nil
}

// roundingSlack makes ten calls at $0.10 reach a cap of $1.
const roundingSlack = 1e-9

// dollarsLeft is zero when there is no cap.
func (e *Engine) dollarsLeft() float64 {
	return max(0, e.run.Budget.USD-e.run.Spend().USD)
}
