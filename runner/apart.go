package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"loopgate/agents"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/presets"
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
	w, err := p.apartSite(caller.Config, q)
	if err != nil {
		return Answered{}, err
	}
	defer w.dismantle()
	reply, called, err := w.ask(ctx, question{
		agent: caller.Agent, role: string(q.Role), prompt: w.secrets.Mask(q.Prompt), schema: q.Schema, startsFrom: w.Dir,
		timeout: caller.Timeout, budgetUSD: caller.BudgetUSD,
	})
	if !called {
		return Answered{}, err
	}
	return w.answered(reply, q), err
}

// AskApart is Ask for an agent that is not to see the workspace.
func (e *Engine) AskApart(ctx context.Context, q Apart) (answered Answered, ok bool, err error) {
	if err := e.afford(true); err != nil {
		return answered, false, err
	}
	w, err := e.apartSite(e.run.Config, q)
	if err != nil {
		return answered, false, err
	}
	defer w.dismantle()
	own := e.site
	e.site, w.hold, own.looked = w, own.hold, false
	reply, err := e.call(ctx, q.Role, e.secrets.Mask(q.Prompt), q.Schema)
	e.site = own
	if err = errors.Join(err, e.guardJournal(q.Role)); err != nil {
		return answered, false, e.failed(ctx, q.Role, err)
	}
	return w.answered(reply, q), true, nil
}

func (p *Project) apartSite(config specs.Config, q Apart) (*worksite, error) {
	area, err := os.MkdirTemp("", "loopgate-apart-")
	if err != nil {
		return nil, err
	}
	w := &worksite{
		Workspace: &git.Workspace{Dir: filepath.Join(area, "work")}, project: p, config: config, area: area,
		lockCopy: filepath.Join(area, "lock", "phase-lock.json"), secrets: p.Secrets(config),
	}
	w.config.Agents = anchored(config.Agents, p.Repo.Root)
	w.confine.ReadOnly = slices.Concat([]string{p.Repo.Root, p.Repo.CommonDir, filepath.Dir(w.lockCopy)}, q.Guarded)
	w.confine.Writable = []string{area}
	err = os.Mkdir(w.Dir, 0o700)
	for name, content := range q.Files {
		path := filepath.Join(w.Dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, w.masked(content), 0o400))
	}
	if err != nil {
		w.dismantle()
		return nil, err
	}
	return w, nil
}

// anchored makes a custom agent that is a script in the project start from any folder.
func anchored(custom map[string]specs.CustomAgent, root string) map[string]specs.CustomAgent {
	custom = maps.Clone(custom)
	for name, agent := range custom {
		agent.Command = slices.Clone(agent.Command)
		for i, word := range agent.Command {
			onPath := i == 0 && filepath.Base(word) == word
			if info, err := os.Stat(filepath.Join(root, word)); err == nil && info.Mode().IsRegular() && !onPath && !filepath.IsAbs(word) {
				agent.Command[i] = filepath.Join(root, word)
			}
		}
		custom[name] = agent
	}
	return custom
}

func (w *worksite) masked(content []byte) []byte { return []byte(w.secrets.Mask(string(content))) }

func (w *worksite) dismantle() { _ = removeTree(w.area) }

func (w *worksite) answered(reply agents.Reply, q Apart) Answered {
	answered := Answered{Called: true, Text: w.secrets.Mask(text.Clean(cmp.Or(string(reply.Structured), reply.Text))), Usage: usageOf(reply.Usage)}
	for name, content := range q.Files {
		path, given := filepath.Join(w.Dir, name), w.masked(content)
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(given)) {
			answered.Meddled = true
		} else if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, given) {
			answered.Meddled = true
		}
	}
	return answered
}
