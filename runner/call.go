package runner

import (
	"context"
	"errors"

	"loopgate/agents"
	"loopgate/internal/atomicfile"
	"loopgate/presets"
	"loopgate/runner/internal/workspace"
	"loopgate/state"
)

// call asks the agent of a role once, within the run's bounds. A failure comes back as an *agents.Failure.
func (e *Engine) call(ctx context.Context, w *workspace.Workspace, role state.Role, prompt string, schema []byte) (agents.Reply, error) {
	called := e.nextCall(role)
	if called.Agent == ChatAgent {
		return e.takeAnswer()
	}
	checks, howToRun, err := e.checksIn(w)
	if err != nil {
		return agents.Reply{}, err
	}
	prompt = howToRun + prompt
	recorded, err := e.claimShare(ctx, &called)
	if err != nil {
		return agents.Reply{}, err
	}
	defer recorded()
	path := func(file string) string { return e.Store.CallPath(e.run.ID, called.Number, file) }
	if err := atomicfile.WriteUnsynced(path(state.PromptFile), []byte(e.secrets.Mask(prompt)), 0o600); err != nil {
		return agents.Reply{}, err
	}
	log, err := openCallLog(path(state.TranscriptFile), path(state.RawFile), e.secrets)
	if err != nil {
		return agents.Reply{}, err
	}
	defer log.close()
	q := question{
		agent: called.Agent, round: len(e.run.Rounds),
		lock: state.PhaseLock{Slug: e.run.Spec.Slug, Phase: string(role), Autonomy: string(e.run.Spec.Autonomy), Run: e.run.ID},
		Request: agents.Request{
			Prompt: prompt, Schema: schema, Checks: checks, Raw: log.raw, BudgetUSD: e.dollarsFor(),
			Timeout: e.run.Spec.Timeouts.Phase, Idle: e.run.Spec.Timeouts.Idle, Effort: effortOf(e.run, role),
		},
	}
	if q.Checkout, err = e.checkout(ctx); err != nil {
		return agents.Reply{}, err
	}
	q.Commands = w == e.site && role.Side() == state.Checker && e.mayProve()
	if briefer, is := e.policy.(Briefer); is {
		q.handout = briefer.Handout(e, role)
	}
	return ask(w, q, func(take takeTurn) (reply agents.Reply, err error) {
		if err := e.record(called); err != nil {
			return reply, err
		}
		recorded()
		err = e.attend(ctx, func(ctx context.Context, inTurn func(func() error)) (err error) {
			reply, err = take(ctx, func(event agents.Event) {
				inTurn(func() error { return e.hear(called, log, event) })
			})
			return err
		})
		e.show(called, log.flush())
		return reply, e.returned(called, reply, err)
	})
}

// checksIn lists the check commands that an agent may run in a workspace. Where one has another form there, it also
// gives the part of the prompt that says so.
func (e *Engine) checksIn(w *workspace.Workspace) (commands []string, howToRun string, err error) {
	for _, check := range e.run.Checks() {
		commands = append(commands, check.Run)
	}
	moved, err := w.MovedChecks(commands)
	if err != nil || moved == nil {
		return commands, "", err
	}
	for _, check := range moved {
		commands = append(commands, check.Here)
	}
	howToRun, err = presets.Prompt("moved-checks", e.run.Prompts, moved)
	return commands, howToRun, err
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
		return e.record(state.Used{Call: called.Number, Usage: usage})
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

func (e *Engine) returned(called state.Called, reply agents.Reply, callErr error) error {
	if reply.Quota != nil {
		e.quota = reply.Quota
	}
	if callErr == nil {
		e.failures = 0
	}
	returned := state.Returned{Call: called.Number, Usage: usageOf(reply.Usage)}
	if returned.Usage == (state.Usage{}) {
		returned.Usage = e.lastCall().Usage
	}
	if failure := (*agents.Failure)(nil); errors.As(callErr, &failure) {
		returned.Failure, returned.Kind = failure.Message, string(failure.Kind)
	} else if callErr != nil {
		returned.Failure = "stopped"
	}
	e.uncapped = e.ready[called.Agent].ReportsCost && returned.Usage.Tokens > 0 && !returned.Usage.HasCost
	if !hasHistory(e.run) {
		e.warn(e.Store.Charge(called.Role, returned.Usage))
	}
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
	return state.Usage{Tokens: max(0, u.Input+u.Output), Cached: u.Cached, USD: max(0, u.USD), HasTokens: u.HasTokens, HasCost: u.HasCost}
}
