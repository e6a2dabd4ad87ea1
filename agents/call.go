package agents

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"time"

	"loopgate/agents/internal/transport"
	"loopgate/internal/proc"
	"loopgate/internal/text"
)

// Request is one call to an agent, which starts with a fresh context.
type Request struct {
	Prompt, Dir string
	Checkout    Checkout // whose settings the agent gets; for a maker, Dir by default
	Scratch     string   // an empty private folder for this call, outside Dir
	Edits       bool     // an editing maker; otherwise the agent may only read and run Checks
	Commands    bool     // a role that does not edit may run any command, and not only Checks
	Checks      []string // the shell commands of the project's checks
	Schema      []byte   // JSON schema of the structured reply, or nil
	Env         []string // added to the inherited environment
	Hook        []string // argv of the guard hook, to which "--agent NAME" is added; nil is no hook
	Guarded     []string // trees that the kernel keeps the agent from writing
	Writable    []string // exceptions inside Guarded
	Hidden      []string // trees that it cannot read either
	Effort      string   // how hard the model is to think, as in specs.Effort; see Agent.TakesEffort
	BudgetUSD   float64  // what is left, passed down where the CLI takes a cap; zero is none

	Timeout, Idle time.Duration
	Hold          []*os.File // kept open until the agent's last descendant is gone
	Raw           io.Writer  // gets stdout and stderr as they come; its errors are ignored
}

// checksVariable lists, as JSON, the commands that the hook always lets run.
const checksVariable = "LOOPGATE_CHECKS"

// invocation is how to start a CLI for one call, and how to talk with it.
type invocation struct {
	argv       []string
	env, unset []string
	stdin      *transport.Input
	decoder    func(*transcript) transport.Decoder // reads stdout, and reports to the transcript
	writable   []string                            // folders in Scratch that the CLI writes to
	ownSandbox bool                                // the CLI confines its own commands, and cannot do so inside our confinement
}

// option adds a flag with its value, unless that is empty.
func (inv *invocation) option(flag, value string) {
	if value != "" {
		inv.argv = append(inv.argv, flag, value)
	}
}

// Call runs the agent to its end, passing each event to emit, never concurrently. The error is a *Failure, or the
// context's if that was cancelled. The reply's Usage, Quota and Refused are filled in either way.
func (a Agent) Call(ctx context.Context, req Request, emit func(Event)) (Reply, error) {
	if err := ctx.Err(); err != nil {
		return Reply{}, err
	}
	// The call's files go when it ends: they include copies of the user's settings.
	scratch, err := os.MkdirTemp(req.Scratch, "agent-")
	if err != nil {
		return Reply{}, a.explain(&Failure{Kind: Setup, Message: "cannot prepare the call: " + err.Error(), Fix: "free some disk space"})
	}
	defer os.RemoveAll(scratch)
	if req.Scratch = scratch; req.Edits && req.Checkout.Root == "" {
		req.Checkout.Root = req.Dir
	}
	inv, err := a.cli.prepare(a.Model, req)
	if err != nil {
		return Reply{}, a.explain(failf(Setup, "cannot prepare the call: %v", err))
	}
	if cli, takes := a.cli.(effortful); takes && req.Effort != "" {
		cli.setEffort(req.Effort, &inv)
	}
	events := &gatherer{emit: emit}
	t := newTranscript(events.add)
	t.wantsStructured, t.budgetUSD = req.Schema != nil, req.BudgetUSD
	stdout, stderr := inv.decoder(t), &diagnostics{t: t, kept: text.NewWindow(maxToolResult)}
	command := transport.Command{
		Argv: inv.argv, Dir: req.Dir, Env: slices.Concat(req.Env, inv.env), Unset: append(inv.unset, checksVariable),
		Stdin: inv.stdin, Stdout: flushing{stdout, events}, Stderr: flushing{stderr, events}, Raw: req.Raw,
		Timeout: req.Timeout, Idle: req.Idle, Done: t.done, Hold: req.Hold,
	}
	if req.Timeout > 0 { // which is then the only bound on a command
		command.Busy = t.tools.busy.Load
	}
	if req.Dir != "" {
		command.Env = append(command.Env, "PWD="+req.Dir)
	}
	if req.Hook != nil && len(req.Checks) > 0 {
		command.Env = append(command.Env, checksVariable+"="+string(encode(req.Checks)))
	}
	if len(req.Guarded)+len(req.Hidden) > 0 && !inv.ownSandbox {
		command.Confine = &proc.Confinement{ReadOnly: req.Guarded, Writable: slices.Concat(req.Writable, inv.writable), Hidden: req.Hidden}
	}
	result, err := transport.Run(ctx, command)
	stray := stdout.End(result)
	t.endMessage()
	events.flush()

	spent := Reply{Usage: t.reply.Usage, Quota: t.reply.Quota, Refused: t.reply.Refused}
	switch {
	case ctx.Err() != nil:
		return spent, ctx.Err()
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission):
		return spent, a.explain(failf(Missing, "cannot start: %v", err))
	case err != nil:
		return spent, a.explain(failf(Crashed, "cannot run: %v", err))
	}
	if failure := t.judge(req, result, stderr.String(), stray); failure != nil {
		return spent, a.explain(failure)
	}
	return t.reply, nil
}

// judge decides whether a finished call failed. An exit status can only count against it.
func (t *transcript) judge(req Request, result proc.Result, stderr, stray string) *Failure {
	switch {
	case t.concluded && t.failure == nil && (result.Ending != proc.Exited || result.ExitCode == 0):
		return nil
	case !t.concluded && result.Ending == proc.TimedOut:
		return &Failure{Kind: Timeout, Message: "still working after " + req.Timeout.String() + t.tools.waitingFor(), Fix: "raise timeouts.phase or narrow the goal"}
	case !t.concluded && result.Ending == proc.WentIdle:
		return &Failure{Kind: Timeout, Message: "silent for " + req.Idle.String(), Fix: "raise timeouts.idle if its commands take longer"}
	}
	failure := t.cause(result, stderr, stray)
	if failure.Kind == FullContext && !t.tools.worked {
		failure.Kind = Setup // the prompt alone is too long, and would be again
	}
	if t.rejected && failure.Kind != Billing && failure.Kind != OverBudget {
		failure.Kind = Limit
		if at := t.reply.Quota.ResetsAt; !at.IsZero() {
			failure.ResetAt = at
		}
	}
	return failure
}

// cause explains a failed call by the first evidence that it knows: the result, error events, stderr, stdout.
func (t *transcript) cause(result proc.Result, stderr, stray string) *Failure {
	if t.failure != nil && t.failure.Kind != Crashed {
		return t.failure
	}
	for _, evidence := range []string{t.lastError, stderr, stray} {
		if failure := t.classify(evidence); failure.Kind != Crashed {
			return failure
		}
	}
	if t.failure != nil {
		return t.failure
	}
	failure := failf(Crashed, "exited with status %d", result.ExitCode)
	if result.ExitCode == 0 {
		failure.Message = "ended without a result"
	}
	if detail := cmp.Or(t.lastError, stderr, stray); detail != "" {
		failure.Message += ": " + detail
	}
	return failure
}

// flushing sends out the text that each write has brought.
type flushing struct {
	next   io.Writer
	events *gatherer
}

func (f flushing) Write(p []byte) (int, error) {
	defer f.events.flush()
	return f.next.Write(p)
}

// gatherer joins the fragments of text that one read brought, which delays none of them. Each event costs its
// receiver a write to the transcript and another to the screen.
type gatherer struct {
	emit func(Event) // may be nil
	text []byte
}

func (g *gatherer) add(event Event) {
	if event.Kind != Text || len(g.text)+len(event.Text) > maxEventText {
		g.flush()
	}
	switch {
	case g.emit == nil:
	case event.Kind == Text:
		g.text = append(g.text, event.Text...)
	default:
		g.emit(event)
	}
}

func (g *gatherer) flush() {
	if len(g.text) > 0 {
		g.emit(Event{Kind: Text, Text: string(g.text)})
		g.text = g.text[:0]
	}
}
