package runner

import (
	"context"
	"errors"

	"loopgate/agents"
	"loopgate/internal/atomicfile"
	"loopgate/state"
)

// call runs one agent once. A failure comes back as an *agents.Failure, with its spend on record.
func (e *Engine) call(ctx context.Context, role state.Role, prompt string, schema []byte) (agents.Reply, error) {
	called := e.nextCall(role)
	if called.Agent == ChatAgent {
		return e.takeAnswer()
	}
	path := func(file string) string { return e.Store.CallPath(e.run.ID, called.Number, file) }
	if err := atomicfile.WriteUnsynced(path(state.PromptFile), []byte(e.secrets.Mask(prompt)), 0o600); err != nil {
		return agents.Reply{}, err
	}
	turn, err := e.site.beginTurn(called.Agent, state.PhaseLock{
		Slug: e.run.Spec.Slug, Phase: string(role), Autonomy: string(e.run.Spec.Autonomy), Run: e.run.ID,
	}, len(e.run.Rounds))
	if err != nil {
		return agents.Reply{}, err
	}
	defer turn.end()
	withdraw, err := e.handOut(role)
	if err != nil {
		return agents.Reply{}, err
	}
	defer withdraw()
	log, err := openCallLog(path(state.TranscriptFile), path(state.RawFile), e.secrets)
	if err != nil {
		return agents.Reply{}, err
	}
	defer log.close()
	turn.Prompt, turn.Schema, turn.Raw, turn.BudgetUSD = prompt, schema, log.raw, e.dollarsLeft()
	turn.Timeout, turn.Idle = e.run.Spec.Timeouts.Phase, e.run.Spec.Timeouts.Idle
	for _, check := range e.run.Checks() {
		turn.Checks = append(turn.Checks, check.Run)
	}
	if err := e.record(called); err != nil {
		return agents.Reply{}, err
	}

	var reply agents.Reply
	callErr := e.attend(ctx, func(ctx context.Context, inTurn func(func() error)) (err error) {
		reply, err = turn.take(ctx, func(event agents.Event) {
			inTurn(func() error { return e.hear(called, log, event) })
		})
		return err
	})
	e.show(called, log.flush())
	return reply, e.returned(reply, callErr)
}

func (e *Engine) nextCall(role state.Role) state.Called {
	return state.Called{Number: len(e.run.Calls) + 1, Role: role, Agent: agentName(e.run, role), Notes: len(e.run.Notes)}
}

func (e *Engine) hear(called state.Called, log *callLog, event agents.Event) error {
	if event.Kind != agents.UsageSoFar {
		e.show(called, log.add(event))
		return nil
	}
	if event.Quota != nil {
		e.quota = event.Quota
	}
	if usage := usageOf(event.Usage); usage != (state.Usage{}) && usage != e.lastCall().Usage {
		return e.record(state.Used{Usage: usage})
	}
	return nil
}

func (e *Engine) show(called state.Called, outputs []state.Output) {
	for _, output := range outputs {
		if e.observer.Output != nil {
			e.observer.Output(called, output)
		}
	}
}

func (e *Engine) returned(reply agents.Reply, callErr error) error {
	if reply.Quota != nil {
		e.quota = reply.Quota
	}
	if callErr == nil {
		e.failures = 0
	}
	returned := state.Returned{Usage: usageOf(reply.Usage)}
	if returned.Usage == (state.Usage{}) {
		returned.Usage = e.lastCall().Usage
	}
	if failure := (*agents.Failure)(nil); errors.As(callErr, &failure) {
		returned.Failure, returned.Kind = failure.Message, string(failure.Kind)
	} else if callErr != nil {
		returned.Failure = "stopped"
	}
	e.uncapped = e.ready[e.lastCall().Agent].ReportsCost && returned.Usage.Tokens > 0 && !returned.Usage.HasCost
	if err := e.record(returned); err != nil {
		return err
	}
	return callErr
}

func (s *session) lastCall() state.Call {
	if len(s.run.Calls) == 0 {
		return state.Call{}
	}
	return s.run.Calls[len(s.run.Calls)-1]
}

func usageOf(u agents.Usage) state.Usage {
	return state.Usage{Tokens: max(0, u.Input+u.Output), USD: max(0, u.USD), HasTokens: u.HasTokens, HasCost: u.HasCost}
}
