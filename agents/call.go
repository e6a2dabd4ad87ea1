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
	"strings"
	"sync"
	"time"

	"loopgate/internal/proc"
)

// Request is one call to an agent, which starts with a fresh context.
type Request struct {
	Prompt, Dir string
	Scratch     string   // an empty private folder for this call, outside Dir
	Edits       bool     // an editing maker; otherwise the agent may only read and run Checks
	Checks      []string // the shell commands of the project's checks
	Schema      []byte   // JSON schema of the structured reply, or nil
	Env         []string // added to the inherited environment
	Hook        []string // argv of the guard hook, to which "--agent NAME" is added; nil is no hook
	Guarded     []string // trees that the kernel keeps the agent from writing
	Writable    []string // exceptions inside Guarded
	BudgetUSD   float64  // what is left, passed down where the CLI takes a cap; zero is none

	Timeout, Idle time.Duration
	Hold          []*os.File // kept open until the agent's last descendant is gone
	Raw           io.Writer  // gets stdout and stderr as they come; its errors are ignored
}

// checksVariable lists, as JSON, the commands that the hook always lets run.
const checksVariable = "LOOPGATE_CHECKS"

// invocation is how to start a CLI for one call.
type invocation struct {
	argv       []string
	env, unset []string
	stdin      string
	writable   []string // folders in Scratch that the CLI writes to
	ownSandbox bool     // the CLI confines its own commands, and cannot do so inside our confinement
}

// decoder reads one call's stdout.
type decoder interface {
	io.Writer
	// end is called after the last Write, and returns what stdout held that may explain a failure.
	end(result proc.Result) string
}

// Call runs the agent to its end, passing each event to emit, never concurrently. The error is a *Failure, or the
// context's if that was cancelled. Reply.Usage and Reply.Quota are filled in either way.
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
	req.Scratch = scratch
	inv, err := a.cli.prepare(a.Model, req)
	if err != nil {
		return Reply{}, a.explain(failf(Setup, "cannot prepare the call: %v", err))
	}
	events := &gatherer{emit: emit}
	t := newTranscript(events.add)
	t.wantsStructured, t.budgetUSD = req.Schema != nil, req.BudgetUSD
	stdout, stderr := a.cli.decoder(t), newDiagnostics(t)
	var mu sync.Mutex
	// A pipe would be cheaper to read than a terminal, but on one Gemini and Claude drop what a slow reader has left.
	command := proc.Command{
		Argv: inv.argv, Dir: req.Dir, Env: environment(inv, req), PTY: true,
		Stdin:  strings.NewReader(inv.stdin),
		Stdout: tap{&mu, req.Raw, stdout, events}, Stderr: tap{&mu, req.Raw, stderr, events},
		Timeout: req.Timeout, Idle: req.Idle, Done: t.done, Hold: req.Hold,
	}
	if len(req.Guarded) > 0 && !inv.ownSandbox {
		command.Confine = &proc.Confinement{ReadOnly: req.Guarded, Writable: slices.Concat(req.Writable, inv.writable)}
	}
	result, err := proc.Run(ctx, command)
	stray := stdout.end(result)
	t.endMessage()
	events.flush()

	spent := Reply{Usage: t.reply.Usage, Quota: t.reply.Quota}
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
		return &Failure{Kind: Timeout, Message: "still working after " + req.Timeout.String(), Fix: "raise timeouts.phase or narrow the goal"}
	case !t.concluded && result.Ending == proc.WentIdle:
		return &Failure{Kind: Timeout, Message: "silent for " + req.Idle.String(), Fix: "raise timeouts.idle if its commands take longer"}
	}
	failure := t.cause(result, stderr, stray)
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

// environment is ours with the call's changes. Variables that point git elsewhere are dropped: inherited from a
// git hook, they would aim the agent's git at the user's repository.
func environment(inv invocation, req Request) []string {
	added := slices.Concat(req.Env, inv.env)
	if req.Dir != "" {
		added = append(added, "PWD="+req.Dir)
	}
	if req.Hook != nil && len(req.Checks) > 0 {
		added = append(added, checksVariable+"="+string(encode(req.Checks)))
	}
	dropped := append([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", checksVariable}, inv.unset...)
	for _, entry := range added {
		name, _, _ := strings.Cut(entry, "=")
		dropped = append(dropped, name)
	}
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(dropped, name)
	})
	return append(inherited, added...)
}

// tap copies a stream to the raw log and to its reader, one stream at a time.
type tap struct {
	mu        *sync.Mutex
	raw, next io.Writer
	events    *gatherer
}

func (t tap) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.raw != nil {
		_, _ = t.raw.Write(p) // a full disk must not end the agent's work
	}
	defer t.events.flush()
	return t.next.Write(p)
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
