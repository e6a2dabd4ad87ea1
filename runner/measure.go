package runner

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"loopgate/internal/text"
	"loopgate/runner/checks"
	"loopgate/runner/internal/workspace"
	"loopgate/specs"
	"loopgate/state"
)

const asideTimeout = 10 * time.Minute

// aside lends work a private copy of the user's tree, outside any run.
func (p *Project) aside(ctx context.Context, spec specs.Spec, work func(w *workspace.Workspace, snapshot string) error) (err error) {
	spec.Slug = ""
	run := state.Started{Spec: spec}
	if run.Config, err = specs.LoadConfig(p.Repo.Root); err != nil {
		return err
	}
	if run.Head, err = p.Repo.Head(ctx); err != nil {
		return err
	}
	if err := cmp.Or(p.vet(ctx, run, Options{}), p.freezeHoldouts(&run), p.Store.Prepare()); err != nil {
		return err
	}
	run.Config.Setup = cmp.Or(run.Config.Setup, run.Config.GuessSetup(p.Repo.Root, spec.Checks))
	w, err := p.pool().OpenAside(ctx, run)
	if err != nil {
		return err
	}
	defer w.Close()
	done := p.busy("preparing a workspace")
	snapshot, err := p.Repo.Snapshot(ctx, "")
	if err == nil {
		err = w.Restore(ctx, snapshot.Commit)
	}
	if done(); err != nil {
		return err
	}
	return work(w, snapshot.Commit)
}

// Measure runs a spec's checks once, as a run's baseline would: in a private copy of the user's tree, after setup.
// It returns the spec with the checks that it chose, and hands over each result as it comes.
func (p *Project) Measure(ctx context.Context, spec specs.Spec, trust bool, each func(state.CheckResult)) (specs.Spec, error) {
	run := state.Started{Spec: spec}
	var err error
	if run.Config, err = specs.LoadConfig(p.Repo.Root); err != nil {
		return spec, &Refusal{err}
	}
	if run.Head, err = p.Repo.Head(ctx); err != nil {
		return spec, err
	}
	if chooseChecks(&run, p.Repo.Root); len(run.Spec.Checks) == 0 {
		return spec, refuse("there are no checks to run; set checks in .loops/config.yaml, or name a spec that has some")
	}
	spec = run.Spec
	if err := cmp.Or(p.refuseAgents(), p.vet(ctx, run, Options{Trust: trust})); err != nil {
		return spec, &Refusal{err}
	}
	return spec, p.aside(ctx, spec, func(w *workspace.Workspace, snapshot string) error {
		w.Config.Setup = run.Config.Setup
		place := w.Place("try", spec.Timeouts.Check)
		view, err := p.viewAside(ctx, w, place, snapshot)
		if err != nil {
			return err
		}
		view.Reveal = true
		for _, batch := range checks.Batches(spec.Checks) {
			var names []string
			for _, check := range batch {
				names = append(names, check.Name)
			}
			done := p.busy("running " + text.Few(names))
			results, err := view.Together(ctx, place, batch)
			if done(); err != nil {
				return err
			}
			for _, result := range results {
				each(result)
			}
		}
		return nil
	})
}

func (p *Project) setUpAside(ctx context.Context, w *workspace.Workspace, place checks.Place, snapshot string) error {
	outcome, err := w.SetUp(ctx, workspace.Setup{Snapshot: snapshot, Run: func(setup specs.Check) (state.CheckResult, error) {
		defer p.busy("running setup (" + w.Secrets.Mask(setup.Run) + ")")()
		return checks.Run(ctx, place, setup)
	}})
	if outcome.Failure != nil {
		return &SetupFailed{*outcome.Failure}
	}
	return err
}

// viewAside readies a private copy of the user's tree for checks.
func (p *Project) viewAside(ctx context.Context, w *workspace.Workspace, place checks.Place, snapshot string) (*workspace.View, error) {
	if err := p.setUpAside(ctx, w, place, snapshot); err != nil {
		return nil, err
	}
	return w.View(ctx, snapshot, "chore: check the uncommitted work")
}

// TryCheck runs a check as a run would: in a private copy of the user's tree, after setup.
func (p *Project) TryCheck(ctx context.Context, check specs.Check) (state.CheckResult, error) {
	return p.TryCheckOf(ctx, specs.Spec{Checks: []specs.Check{check}}, check)
}

// TryCheckOf is TryCheck for one of a spec's checks. Like a run of that spec, it refuses commands from the branch.
func (p *Project) TryCheckOf(ctx context.Context, spec specs.Spec, check specs.Check) (result state.CheckResult, err error) {
	err = p.aside(ctx, spec, func(w *workspace.Workspace, snapshot string) error {
		place := w.Place("try", cmp.Or(spec.Timeouts.Check, asideTimeout))
		view, err := p.viewAside(ctx, w, place, snapshot)
		if err == nil {
			result, err = only(view.Together(ctx, place, []specs.Check{check}))
		}
		return err
	})
	return result, err
}

// SetupFailed means that a check was not tried, since the setup before it failed.
type SetupFailed struct{ state.CheckResult }

func (e *SetupFailed) Error() string {
	return fmt.Sprintf("setup (%s) %s: %s", e.Command, e.Outcome(), e.Output)
}
