package runner

import (
	"cmp"
	"context"
	"errors"
	"io"

	"loopgate/agents"
	"loopgate/runner/internal/workspace"
	"loopgate/specs"
	"loopgate/state"
)

// question is one call to an agent. The workspace fills in where it runs.
type question struct {
	agents.Request
	agent   string
	lock    state.PhaseLock
	round   int
	handout func(io.Writer) error
}

// takeTurn runs the agent.
type takeTurn func(ctx context.Context, emit func(agents.Event)) (agents.Reply, error)

// ask is the only way to start an agent. It hands the turn to pay, which takes it and records what it spent: in the
// run's journal or, outside a run, as a charge.
func ask(w *workspace.Workspace, q question, pay func(takeTurn) (agents.Reply, error)) (agents.Reply, error) {
	agent, err := agents.Resolve(q.agent, w.Config.Agents)
	if err != nil {
		return agents.Reply{}, &Refusal{err}
	}
	turn, err := w.BeginTurn(q.Request, q.lock, q.round, q.handout)
	if err != nil {
		return agents.Reply{}, err
	}
	defer turn.End()
	return pay(func(ctx context.Context, emit func(agents.Event)) (agents.Reply, error) {
		return turn.Take(ctx, agent, emit)
	})
}

// askOutsideRun asks an agent that may only read, and reports whether it got as far as being called.
func (p *Project) askOutsideRun(ctx context.Context, w *workspace.Workspace, name string, role state.Role,
	request agents.Request, emit func(state.Output)) (reply agents.Reply, called bool, err error) {
	agent, err := agents.Resolve(name, w.Config.Agents)
	if err != nil {
		return reply, false, &Refusal{err}
	}
	if _, err := agent.PreflightWith(ctx, p.Repo.Root, w.Config.Env); err != nil {
		return reply, false, w.MaskFailure(err)
	}
	if request.Checkout, err = p.checkoutOutsideRun(ctx, state.Started{Spec: specs.Spec{Checker: name}, Config: w.Config}); err != nil {
		return reply, false, err
	}
	request.Timeout = cmp.Or(request.Timeout, asideTimeout)
	lock := state.PhaseLock{Slug: string(role), Phase: string(role), Autonomy: string(specs.L1), Run: string(role)}
	reply, err = ask(w, question{Request: request, agent: name, lock: lock, round: 1}, func(take takeTurn) (agents.Reply, error) {
		var soFar agents.Usage // all that is known of a call that is cut off
		reply, err := take(ctx, func(event agents.Event) {
			if event.Kind == agents.UsageSoFar {
				soFar = cmp.Or(event.Usage, soFar)
			} else if emit != nil {
				emit(outputOf(event, w.Secrets))
			}
		})
		called, reply.Usage = true, cmp.Or(reply.Usage, soFar)
		// A reply that was paid for is worth more than its figure.
		if chargeErr := p.Store.Charge(role, usageOf(reply.Usage)); err != nil {
			return reply, errors.Join(err, chargeErr)
		}
		return reply, nil
	})
	return reply, called, err
}

// Consult asks an agent one question about a read-only copy of the repository. The reply is its structured output if
// there is one, else its final message. It is untrusted text.
func (p *Project) Consult(ctx context.Context, name, role, prompt string, schema []byte, emit func(state.Output)) (reply string, err error) {
	err = p.aside(ctx, specs.Spec{}, func(w *workspace.Workspace, _ string) error {
		defer p.busy("waiting for " + name)()
		answer, _, err := p.askOutsideRun(ctx, w, name, state.Role(role), agents.Request{Prompt: prompt, Schema: schema}, emit)
		reply = w.Secrets.Mask(cmp.Or(string(answer.Structured), answer.Text))
		return err
	})
	return reply, err
}
