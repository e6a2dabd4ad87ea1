package runner

import (
	"cmp"
	"context"
	"time"

	"loopgate/agents"
	"loopgate/specs"
	"loopgate/state"
)

const (
	asideSlug    = ".aside" // no spec can have this name
	asideTimeout = 10 * time.Minute
)

// aside lends work a private copy of the user's tree, outside any run.
func (p *Project) aside(ctx context.Context, spec specs.Spec, work func(w *worksite, snapshot string) error) error {
	spec.Slug = asideSlug
	run := state.Started{Spec: spec, Workspace: p.workspaceDir(asideSlug)}
	var err error
	if run.Config, err = specs.LoadConfig(p.Repo.Root); err != nil {
		return err
	}
	if run.Head, err = p.Repo.Head(ctx); err != nil {
		return err
	}
	if err := cmp.Or(p.vet(ctx, run, Options{}), p.Store.Prepare()); err != nil {
		return err
	}
	run.Config.Setup = cmp.Or(run.Config.Setup, run.Config.GuessSetup(p.Repo.Root, spec.Checks))
	lock, err := p.Store.Lock(ctx, asideSlug)
	if err != nil {
		return err
	}
	defer lock.Release()
	done := p.busy("preparing a workspace")
	var w *worksite
	snapshot, err := p.Repo.Snapshot(ctx, "")
	if err == nil {
		w, err = p.newSite(ctx, run, lock)
	}
	if err == nil {
		err = w.restore(ctx, snapshot.Commit)
	}
	if done(); err != nil {
		return err
	}
	return work(w, snapshot.Commit)
}

// Consult asks an agent one question about a read-only copy of the repository. The reply is its structured output if
// there is one, else its final message. It is untrusted text.
func (p *Project) Consult(ctx context.Context, name, role, prompt string, schema []byte, emit func(state.Output)) (reply string, err error) {
	err = p.aside(ctx, specs.Spec{}, func(w *worksite, _ string) error {
		defer p.busy("waiting for " + name)()
		hear := func(event agents.Event) {
			if emit != nil && event.Kind != agents.UsageSoFar {
				emit(outputOf(event, w.secrets))
			}
		}
		answer, _, err := w.ask(ctx, question{agent: name, role: role, prompt: prompt, schema: schema, startsFrom: p.Repo.Root, emit: hear})
		reply = w.secrets.Mask(cmp.Or(string(answer.Structured), answer.Text))
		return err
	})
	return reply, err
}
