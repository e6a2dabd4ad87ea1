package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"loopgate/agents"
	"loopgate/specs"
	"loopgate/state"
)

// turn is one call to an agent, under a phase lock. Every agent that loopgate starts is started by one.
type turn struct {
	agents.Request
	agent agents.Agent
	site  *worksite
}

// beginTurn readies the worksite for a call. The caller adds the prompt and the bounds, and ends the turn.
func (w *worksite) beginTurn(name string, lock state.PhaseLock, round int) (*turn, error) {
	agent, err := agents.Resolve(name, w.config.Agents)
	if err != nil {
		return nil, &Refusal{err}
	}
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find the loopgate binary for the hook: %w", err)
	}
	w.looked, lock.PID = false, os.Getpid()
	t := &turn{agent: agent, site: w, Request: agents.Request{
		Dir: w.Dir, Scratch: w.path("scratch"), Edits: !lock.ReadOnly(), Hook: []string{self, "hook"}, Hold: w.hold,
		Guarded: w.confine.ReadOnly, Writable: w.confine.Writable,
	}}
	t.end() // a killed process may have left one
	// The hook reads the copy in the store, which the agent cannot write. Hooks that the user installed read the other.
	if err = errors.Join(os.MkdirAll(t.Scratch, 0o700), lock.Write(w.lockCopy), lock.Write(state.PhaseLockPath(w.Dir))); err == nil {
		t.Env, err = w.agentRoutes(t.Scratch)
	}
	if err != nil {
		t.end()
		return nil, err
	}
	t.Env = append(t.Env, "LOOPGATE_RUN="+lock.Run, "LOOPGATE_ROLE="+lock.Phase, "LOOPGATE_ROUND="+strconv.Itoa(round), "LOOPGATE_LOCK="+w.lockCopy)
	return t, nil
}

func (t *turn) take(ctx context.Context, emit func(agents.Event)) (agents.Reply, error) {
	began := time.Now()
	reply, err := t.agent.Call(ctx, t.Request, emit)
	if mendErr := t.site.mendRoutes(began); mendErr != nil {
		return reply, mendErr
	}
	return reply, t.site.maskFailure(err)
}

func (t *turn) end() {
	_ = os.Remove(t.site.lockCopy)
	t.site.clearPhaseLock()
	_ = os.RemoveAll(t.Scratch)
}

// maskFailure is needed because a failure quotes what the agent printed.
func (w *worksite) maskFailure(err error) error {
	if failure, is := errors.AsType[*agents.Failure](err); is {
		failure.Message = w.secrets.Mask(failure.Message)
	}
	return err
}

// question is a read-only turn outside any run, so no journal records it.
type question struct {
	agent, role, prompt string
	schema              []byte
	startsFrom          string // where preflight looks for a custom agent's script
	timeout             time.Duration
	budgetUSD           float64
	emit                func(agents.Event)
}

// ask reports whether the agent got as far as being called.
func (w *worksite) ask(ctx context.Context, q question) (reply agents.Reply, called bool, err error) {
	turn, err := w.beginTurn(q.agent, state.PhaseLock{Slug: q.role, Phase: q.role, Autonomy: string(specs.L1), Run: q.role}, 1)
	if err != nil {
		return reply, false, err
	}
	defer turn.end()
	if _, err := turn.agent.Preflight(ctx, q.startsFrom); err != nil {
		return reply, false, w.maskFailure(err)
	}
	turn.Prompt, turn.Schema, turn.Timeout, turn.BudgetUSD = q.prompt, q.schema, cmp.Or(q.timeout, asideTimeout), q.budgetUSD
	reply, err = turn.take(ctx, q.emit)
	return reply, true, err
}
