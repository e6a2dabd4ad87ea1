package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopgate/agents"
	"loopgate/state"
)

// How many failed calls in a row stop the run.
const (
	mostCrashes  = 3
	mostFailures = 5
)

const (
	firstBackoff   = time.Second
	unknownLimit   = time.Minute // the first wait for a limit with no readable reset
	pastResetSlack = time.Second
	longestWait    = 12 * time.Hour
)

// failed decides what follows a call that gave no reply. After a nil error the policy asks for the same phase again.
func (e *Engine) failed(ctx context.Context, role state.Role, err error) error {
	var failure *agents.Failure
	if !errors.As(err, &failure) {
		return err
	}
	e.failures++
	backoff := firstBackoff << e.failures
	stop := pause(state.ByAgent, fmt.Sprintf("the %s failed %d times in a row: %s", role, e.failures, failure.Message), failure.Fix)
	switch failure.Kind {
	case agents.Timeout:
		e.failures = 0
		return e.record(state.RoundFailed{Why: strings.TrimSuffix(fmt.Sprintf("the %s timed out; %s", role, failure.Fix), "; ")})
	case agents.OverBudget:
		if e.share.USD > 0 {
			return e.usedShare(role, failure.Message)
		}
		return outOfBudget("the budget of %s ran out: %s", state.Dollars(e.account.budget.USD), failure.Message)
	case agents.Crashed:
		if e.failures < mostCrashes {
			return e.wait(backoff/2, failure)
		}
	case agents.FullContext:
		if e.failures < mostCrashes {
			return e.notice("the %s filled its context, so a fresh call goes on from the files as they are", role)
		}
		stop = pause(state.ByAgent, fmt.Sprintf("the %s filled its context %d times in a row: %s", role, e.failures, failure.Message),
			"narrow the goal, make the commands that it runs print less, or resume with a model that has a larger context")
	case agents.Transient:
		if e.failures < mostFailures {
			return e.wait(backoff, failure)
		}
	case agents.Limit:
		if switched, err := e.fallBack(ctx, role, failure); switched || err != nil {
			return err
		}
		return e.shareLimit(agentName(e.run, role), e.awaitReset(failure, backoff, stop))
	default:
		stop = pause(state.ByAgent, failure.Message, failure.Fix)
	}
	if switched, err := e.fallBack(ctx, role, failure); switched || err != nil {
		return err
	}
	return stop
}

func (e *Engine) awaitReset(failure *agents.Failure, backoff time.Duration, stop error) error {
	wait := max(time.Until(failure.ResetAt)+pastResetSlack, backoff)
	if failure.ResetAt.IsZero() {
		wait = unknownLimit << (2 * (e.failures - 1))
	}
	switch {
	case e.failures >= mostFailures:
		return stop
	case wait > longestWait:
		return pause(state.ByAgent, failure.Message, "the limit resets "+failure.ResetAt.Local().Format("Mon 2 Jan 15:04"))
	}
	return e.wait(wait, failure)
}

func (e *Engine) wait(pause time.Duration, failure *agents.Failure) error {
	return e.record(state.Waiting{Until: time.Now().Add(pause).UTC(), Why: failure.Message})
}

// fallBack hands a role to the spec's fallback agent for the rest of the run, if there is one that can take it.
func (e *Engine) fallBack(ctx context.Context, role state.Role, failure *agents.Failure) (bool, error) {
	fallback, name := e.run.Spec.Fallback, agentName(e.run, role)
	if slices.Contains([]string{"", name}, fallback) {
		return false, nil
	}
	if err := e.preflight(ctx, fallback); err != nil {
		return false, e.notice("the fallback agent %s is not ready either", fallback)
	}
	change := state.Extended{Maker: fallback}
	if role.Side() == state.Checker {
		change = state.Extended{Checker: fallback}
	}
	e.failures = 0
	return true, errors.Join(e.notice("%s takes over as %s from %s: %s", fallback, role, name, failure.Message), e.record(change))
}
