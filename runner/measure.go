package runner

import (
	"cmp"
	"context"
	"errors"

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
	return spec, p.aside(ctx, spec, func(b *bench, snapshot string) error {
		b.config.Setup = run.Config.Setup
		place := b.place("try", spec.Timeouts.Check)
		if err := b.setUpAside(ctx, place, snapshot); err != nil {
			return err
		}
		for _, batch := range checks.Batches(spec.Checks) {
			var names []string
			for _, check := range batch {
				names = append(names, check.Name)
			}
			done := p.busy("running " + listed(names))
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

func (b *bench) setUpAside(ctx context.Context, place checks.Place, snapshot string) error {
	setup, done, err := b.dueSetup(ctx, snapshot)
	if err != nil || setup == nil {
		return err
	}
	defer b.project.busy("running setup (" + b.secrets.Mask(setup.Run) + ")")()
	if result, err := checks.Run(ctx, place, *setup); err != nil {
		return err
	} else if !result.Passed {
		return &SetupFailed{result}
	}
	// As in a run, what setup wrote and git does not ignore is undone.
	return cmp.Or(b.restore(ctx, snapshot), done())
}

// Validate finds what would stop a spec from starting under this config, short of the state of the repository.
func Validate(root string, spec specs.Spec, config specs.Config) error {
	run := state.Started{Spec: spec, Config: config}
	chooseChecks(&run, root)
	if err := cmp.Or(applyOptions(&run, Options{}), scorable(run.Spec)); err != nil {
		return &specs.Error{File: cmp.Or(spec.Path, spec.Slug), Message: err.Error()}
	}
	return nil
}

func scorable(spec specs.Spec) error {
	if spec.Scored() && len(spec.Checks) == 0 {
		return errors.New("the spec has a target and no check to score; add one, such as {run: go test -json ./..., score: go-test}")
	}
	return nil
}
