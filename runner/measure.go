package runner

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"loopgate/internal/proc"
	"loopgate/internal/text"
	"loopgate/runner/checks"
	"loopgate/runner/internal/workspace"
	"loopgate/specs"
	"loopgate/state"
)

const (
	asideTimeout = 10 * time.Minute
	asideRun     = "try" // stands for the id of a run
)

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
	included, err := workspace.Included(ctx, p.Repo)
	if err != nil {
		return err
	}
	run.Config.Copy = append(run.Config.Copy, included...)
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
		return p.checkAside(ctx, w, snapshot, spec.Checks, spec.Timeouts.Check, true, each)
	})
}

// checkAside runs setup and checks in a private copy of the user's tree, and says if that place is why one fails.
// With inFull it tells which checks are running, and what held-out ones print.
func (p *Project) checkAside(ctx context.Context, w *workspace.Workspace, snapshot string, list []specs.Check, timeout time.Duration,
	inFull bool, each func(state.CheckResult)) error {
	var waited func()
	turn, err := p.takeCheckTurn(ctx, w.Config, "a check outside any run", func(holder string) {
		if waited == nil {
			waited = p.busy("waiting for " + holder + ", which is at its checks")
		}
	})
	if waited != nil {
		waited()
	}
	if err != nil {
		return err
	} else if turn != nil {
		defer turn.Release()
	}
	place := holding(w.Place(asideRun, timeout), turn)
	var view *workspace.View
	for _, batch := range checks.Batches(list) {
		if view == nil || w.ServiceDown() {
			if view, err = p.viewAside(ctx, w, place, snapshot); err != nil {
				return err
			}
		}
		var names []string
		for _, check := range batch {
			names = append(names, check.Name)
		}
		done := func() {}
		if view.Reveal = inFull; inFull {
			done = p.busy("running " + text.Few(names))
		}
		results, err := view.Together(ctx, place, batch)
		shared := w.UsesOthersService()
		for i := 0; i < len(results) && err == nil; i++ {
			result := &results[i]
			if shared {
				result.Doubts = append(result.Doubts, sharedService)
			}
			if result.Passed || batch[i].Holdout != "" {
				continue
			}
			if result.Hints = w.Hints(ctx, *result); result.Hints == nil && w.SuspectsPath(*result) {
				result.Hints = w.TryPlainPath(ctx, asideRun, snapshot, batch[i], timeout)
			}
		}
		if done(); err != nil {
			return err
		}
		for _, result := range results {
			each(result)
		}
	}
	return nil
}

// viewAside readies a private copy of the user's tree for checks.
func (p *Project) viewAside(ctx context.Context, w *workspace.Workspace, place checks.Place, snapshot string) (*workspace.View, error) {
	outcome, err := w.SetUp(ctx, workspace.Setup{Snapshot: snapshot, Run: func(setup specs.Check, service *proc.Service) (state.CheckResult, error) {
		defer p.busy("running setup (" + w.Secrets.Mask(setup.Run) + ")")()
		return checks.Run(ctx, place.Keeping(service), setup)
	}})
	if failure := outcome.Failure; failure != nil {
		failure.Hints = w.Hints(ctx, *failure)
		return nil, &SetupFailed{*failure}
	} else if err != nil {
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
		return p.checkAside(ctx, w, snapshot, []specs.Check{check}, cmp.Or(spec.Timeouts.Check, asideTimeout), false, func(r state.CheckResult) { result = r })
	})
	return result, err
}

// SetupFailed means that a check was not tried, since the setup before it failed.
type SetupFailed struct{ state.CheckResult }

func (e *SetupFailed) Error() string {
	message := fmt.Sprintf("setup (%s) %s: %s", e.Command, e.Outcome(), e.Output)
	for _, hint := range e.Hints {
		message += "\n" + hint.Text + "; " + hint.Fix
	}
	return message
}
