package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"loopgate/agents"
	"loopgate/runner/checks"
	"loopgate/specs"
	"loopgate/state"
)

const (
	asideSlug    = ".aside" // no spec can have this name
	asideTimeout = 10 * time.Minute
)

// aside lends work a private copy of the user's tree, outside any run.
func (p *Project) aside(ctx context.Context, spec specs.Spec, work func(b *bench, snapshot string) error) error {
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
	var b *bench
	snapshot, err := p.Repo.Snapshot(ctx, "")
	if err == nil {
		b, err = p.newBench(ctx, run, lock)
	}
	if err == nil {
		err = b.restore(ctx, snapshot.Commit)
	}
	if done(); err != nil {
		return err
	}
	return work(b, snapshot.Commit)
}

// Consult asks an agent one question about a read-only copy of the repository. The reply is its structured output if
// there is one, else its final message. It is untrusted text.
func (p *Project) Consult(ctx context.Context, name, role, prompt string, schema []byte, emit func(state.Output)) (reply string, err error) {
	err = p.aside(ctx, specs.Spec{}, func(b *bench, _ string) error {
		agent, err := agents.Resolve(name, b.config.Agents)
		if err != nil {
			return err
		}
		if _, err := agent.Preflight(ctx, p.Repo.Root); err != nil {
			return err
		}
		request, unlock, err := b.request(state.PhaseLock{Slug: role, Phase: role, Autonomy: string(specs.L1), Run: role, PID: os.Getpid()}, 1)
		if err != nil {
			return err
		}
		defer unlock()
		defer p.busy("waiting for " + name)()
		request.Prompt, request.Schema, request.Timeout = prompt, schema, asideTimeout
		answer, err := agent.Call(ctx, request, func(event agents.Event) {
			if emit != nil && event.Kind != agents.UsageSoFar {
				emit(outputOf(event, b.secrets))
			}
		})
		reply = b.secrets.Mask(cmp.Or(string(answer.Structured), answer.Text))
		return err
	})
	return reply, err
}

// SetupFailed means that a check was not tried, since the setup before it failed.
type SetupFailed struct{ state.CheckResult }

func (e *SetupFailed) Error() string {
	return fmt.Sprintf("setup (%s) %s: %s", e.Command, e.Outcome(), e.Output)
}

// TryCheck runs a check as a run would: in a private copy of the user's tree, after setup.
func (p *Project) TryCheck(ctx context.Context, check specs.Check) (state.CheckResult, error) {
	return p.TryCheckOf(ctx, specs.Spec{Checks: []specs.Check{check}}, check)
}

// TryCheckOf is TryCheck for one of a spec's checks. Like a run of that spec, it refuses commands from the branch.
func (p *Project) TryCheckOf(ctx context.Context, spec specs.Spec, check specs.Check) (result state.CheckResult, err error) {
	err = p.aside(ctx, spec, func(b *bench, snapshot string) error {
		place := b.place("try", cmp.Or(spec.Timeouts.Check, asideTimeout))
		err := b.setUpAside(ctx, place, snapshot)
		if err == nil {
			result, err = checks.Run(ctx, place, check)
		}
		return err
	})
	return result, err
}
