package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"loopgate/agents"
	"loopgate/internal/atomicfile"
	"loopgate/internal/text"
	"loopgate/state"
)

// ChatAgent stands for the agent chat that started a run. The engine pauses for its turns instead of starting a CLI.
const ChatAgent = "chat"

func awaitsChat(run *state.Run) bool { return run.Pause != nil && run.Pause.Cause == state.ByChat }

// Turn says which role the chat is to play now, and what that role is told.
func (p *Project) Turn(run *state.Run) (role state.Role, prompt string, waiting bool) {
	if !awaitsChat(run) || len(run.Calls) == 0 {
		return "", "", false
	}
	call := run.Calls[len(run.Calls)-1]
	content, err := os.ReadFile(p.Store.CallPath(run.ID, call.Number, state.PromptFile))
	return call.Role, string(content), err == nil
}

// Answer hands in the chat's reply for its turn, and drives the run on.
func (p *Project) Answer(ctx context.Context, id, reply string, observer *Observer) (*state.Run, error) {
	run, err := p.Store.Load(id)
	switch {
	case err != nil:
		return nil, err
	case !awaitsChat(run):
		return nil, refuse("run %s is not waiting for a reply: its state is %s", id, run.State())
	case strings.TrimSpace(reply) == "":
		return nil, refuse("the reply is empty; send it on stdin")
	}
	return p.drive(ctx, id, observer, reply)
}

// handOver pauses for the chat's turn, unless its reply is here. It then returns the tree as the turn found it.
func (e *Engine) handOver(role state.Role, prompt, before string) (string, error) {
	call := e.lastCall()
	open := e.calling() && call.Agent == ChatAgent && call.Role == role && call.Round == len(e.run.Rounds)
	if open && e.answer != "" {
		return call.Before, nil
	}
	if !open {
		call.Called = e.nextCall(role)
		call.Before = before
	}
	var commands []string // the chat reads its prompt from this file, and runs them
	for _, check := range e.run.Checks() {
		commands = append(commands, check.Run)
	}
	err := atomicfile.Write(e.Store.CallPath(e.run.ID, call.Number, state.PromptFile), []byte(e.secrets.Sparing(commands...).Mask(prompt)), 0o600)
	if err == nil && !open {
		err = e.record(call.Called)
	}
	// No process stays behind to own this lock, so it lapses by age.
	lock := state.PhaseLock{Slug: e.run.Spec.Slug, Phase: string(role), Autonomy: string(e.run.Spec.Autonomy), Run: e.run.ID}
	if err = errors.Join(err, lock.Write(state.PhaseLockPath(e.Repo.Root))); err != nil {
		return "", err
	}
	return "", pause(state.ByChat, fmt.Sprintf("it is the chat's turn as %s", role), "")
}

func (e *Engine) takeAnswer() (agents.Reply, error) {
	reply, call := agents.Reply{Text: text.Clean(e.answer)}, e.lastCall()
	e.answer = ""
	e.site.ClearPhaseLock()
	path := func(file string) string { return e.Store.CallPath(e.run.ID, call.Number, file) }
	if log, err := openCallLog(path(state.TranscriptFile), path(state.RawFile), e.secrets); err == nil {
		log.add(agents.Event{Kind: agents.Text, Text: reply.Text + "\n"})
		log.close()
	}
	return reply, e.record(state.Returned{Call: call.Number})
}
