package runner

import (
	"cmp"
	"context"
	"errors"
	"time"

	"loopgate/agents"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner/internal/workspace"
	"loopgate/specs"
	"loopgate/state"
)

// Apart is a question for an agent that starts in a fresh folder, which holds Files and nothing of the project.
type Apart struct {
	Role    state.Role
	Prompt  string
	Schema  []byte
	Files   map[string][]byte // by relative path
	Guarded []string          // folders that it cannot write to, besides the project
}

// Answered is an agent's reply to an Apart.
type Answered struct {
	Text    string // its structured output, else its final message; untrusted, with secrets masked
	Called  bool   // false if the agent could not be started
	Usage   state.Usage
	Meddled bool // it changed or deleted one of the files
}

// Caller is who answers an Apart outside any run, and within what bounds.
type Caller struct {
	Agent     string
	Config    specs.Config
	BudgetUSD float64 // zero is no cap
	Timeout   time.Duration
}

// Trusted returns the config and the prompt overrides. Like a run, it refuses those that came with the branch.
func (p *Project) Trusted(ctx context.Context) (specs.Config, map[string]string, error) {
	config, configErr := specs.LoadConfig(p.Repo.Root)
	prompts, promptsErr := presets.PromptOverrides(p.Repo.Root)
	head, err := p.Repo.Head(ctx)
	if err = cmp.Or(configErr, promptsErr, err); err == nil {
		err = p.vet(ctx, state.Started{Config: config, Prompts: prompts, Head: head}, Options{})
	}
	return config, prompts, err
}

// AskApart asks outside any run. The usage is filled in even if the call failed.
func (p *Project) AskApart(ctx context.Context, caller Caller, q Apart) (Answered, error) {
	w, err := p.pool().Apart(caller.Config, q.Files, q.Guarded)
	if err != nil {
		return Answered{}, err
	}
	defer w.Remove()
	request := agents.Request{Prompt: w.Secrets.Mask(q.Prompt), Schema: q.Schema, Timeout: caller.Timeout, BudgetUSD: caller.BudgetUSD}
	reply, called, err := p.askOutsideRun(ctx, w.Workspace, caller.Agent, q.Role, request, nil)
	if !called {
		return Answered{}, err
	}
	return answerOf(w, reply), err
}

// AskApart is Ask for an agent that is not to see the workspace.
func (e *Engine) AskApart(ctx context.Context, q Apart) (answered Answered, ok bool, err error) {
	if err := e.afford(ctx, true); err != nil {
		return answered, false, err
	}
	w, err := e.pool().Apart(e.run.Config, q.Files, q.Guarded, e.lock.File)
	if err != nil {
		return answered, false, err
	}
	defer w.Remove()
	reply, err := e.call(ctx, w.Workspace, q.Role, e.secrets.Mask(q.Prompt), q.Schema)
	if err = errors.Join(err, e.guardJournal(q.Role)); err != nil {
		return answered, false, e.failed(ctx, q.Role, err)
	}
	return answerOf(w, reply), true, nil
}

func answerOf(w *workspace.Apart, reply agents.Reply) Answered {
	said := w.Secrets.Mask(text.Clean(cmp.Or(string(reply.Structured), reply.Text)))
	return Answered{Called: true, Text: said, Usage: usageOf(reply.Usage), Meddled: w.Changed()}
}
