package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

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
	agent, err := agents.Resolve(called.Agent, e.bench.config.Agents)
	if err != nil {
		return agents.Reply{}, err
	}
	path := func(file string) string { return e.Store.CallPath(e.run.ID, called.Number, file) }
	if err := atomicfile.WriteUnsynced(path(state.PromptFile), []byte(e.secrets.Mask(prompt)), 0o600); err != nil {
		return agents.Reply{}, err
	}
	request, unlock, err := e.bench.request(state.PhaseLock{
		Slug: e.run.Spec.Slug, Phase: string(role), Autonomy: string(e.run.Spec.Autonomy), Run: e.run.ID, PID: os.Getpid(),
	}, len(e.run.Rounds))
	if err != nil {
		return agents.Reply{}, err
	}
	defer unlock()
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
	request.Prompt, request.Schema, request.Raw, request.BudgetUSD = prompt, schema, log.raw, e.dollarsLeft()
	request.Timeout, request.Idle = e.run.Spec.Timeouts.Phase, e.run.Spec.Timeouts.Idle
	for _, check := range e.run.Checks() {
		request.Checks = append(request.Checks, check.Run)
	}
	if err := e.record(called); err != nil {
		return agents.Reply{}, err
	}

	var reply agents.Reply
	callErr := e.attend(ctx, func(ctx context.Context, inTurn func(func() error)) (err error) {
		reply, err = agent.Call(ctx, request, func(event agents.Event) {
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
		failure.Message = e.secrets.Mask(failure.Message)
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

// request sets the bench up for one call under a phase lock, which unlock takes away.
func (b *bench) request(lock state.PhaseLock, round int) (request agents.Request, unlock func(), err error) {
	b.looked = false
	self, err := os.Executable()
	if err != nil {
		return request, nil, fmt.Errorf("find the loopgate binary for the hook: %w", err)
	}
	// The hook reads the copy in the store, which the agent cannot write. Hooks that the user installed read the other.
	guarded, visible := b.lockCopy, state.PhaseLockPath(b.Dir)
	scratch := b.path("scratch")
	unlock = func() {
		_ = os.Remove(guarded)
		b.clearPhaseLock()
		_ = os.RemoveAll(scratch)
	}
	unlock()
	if err := errors.Join(os.MkdirAll(scratch, 0o700), lock.Write(guarded), lock.Write(visible)); err != nil {
		unlock()
		return request, nil, err
	}
	routes, err := b.agentRoutes(scratch)
	if err != nil {
		unlock()
		return request, nil, err
	}
	return agents.Request{
		Dir: b.Dir, Scratch: scratch, Edits: !lock.ReadOnly(), Hook: []string{self, "hook"}, Hold: b.hold,
		Guarded: b.confine.ReadOnly, Writable: b.confine.Writable,
		Env: append(routes,
			"LOOPGATE_RUN="+lock.Run, "LOOPGATE_ROLE="+lock.Phase, "LOOPGATE_ROUND="+strconv.Itoa(round),
			"LOOPGATE_LOCK="+guarded,
		),
	}, unlock, nil
}
