package runner

import (
	"cmp"
	"context"
	"fmt"

	"loopgate/internal/text"
	"loopgate/runner/checks"
	"loopgate/specs"
	"loopgate/state"
)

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
	return spec, p.aside(ctx, spec, func(w *worksite, snapshot string) error {
		w.config.Setup = run.Config.Setup
		place := w.place("try", spec.Timeouts.Check)
		if err := w.setUpAside(ctx, place, snapshot); err != nil {
			return err
		}
		for _, batch := range checks.Batches(spec.Checks) {
			var names []string
			for _, check := range batch {
				names = append(names, check.Name)
			}
			done := p.busy("running " + text.Few(names))
			results, err := checks.Together(ctx, place, batch)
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

func (w *worksite) setUpAside(ctx context.Context, place checks.Place, snapshot string) error {
	setup, done, err := w.dueSetup(ctx, snapshot)
	if err != nil || setup == nil {
		return err
	}
	defer w.project.busy("running setup (" + w.secrets.Mask(setup.Run) + ")")()
	if result, err := checks.Run(ctx, place, *setup); err != nil {
		return err
	} else if !result.Passed {
		return &SetupFailed{result}
	}
	// As in a run, what setup wrote and git does not ignore is undone.
	return cmp.Or(w.restore(ctx, snapshot), done())
}

// TryCheck runs a check as a run would: in a private copy of the user's tree, after setup.
func (p *Project) TryCheck(ctx context.Context, check specs.Check) (state.CheckResult, error) {
	return p.TryCheckOf(ctx, specs.Spec{Checks: []specs.Check{check}}, check)
}

// TryCheckOf is TryCheck for one of a spec's checks. Like a run of that spec, it refuses commands from the branch.
func (p *Project) TryCheckOf(ctx context.Context, spec specs.Spec, check specs.Check) (result state.CheckResult, err error) {
	err = p.aside(ctx, spec, func(w *worksite, snapshot string) error {
		place := w.place("try", cmp.Or(spec.Timeouts.Check, asideTimeout))
		err := w.setUpAside(ctx, place, snapshot)
		if err == nil {
			result, err = checks.Run(ctx, place, check)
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
