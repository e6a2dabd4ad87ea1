package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"loopgate/runner/internal/workspace"
	"loopgate/specs"
	"loopgate/state"
)

// This file keeps a run from paying for rounds when the workspace, and not the work, is why a check is red.

const sharedService = "another run's setup has a service running and this one's has none, so they may have reached that one; " +
	"give each its own port with ${LOOPGATE_SLOT} under env"

// reviveService gives an agent the service that setup had started before the run last came to rest.
func (e *Engine) reviveService(ctx context.Context, phase state.Phase) error {
	if phase != state.PhaseMaker && phase != state.PhaseChecker || !e.site.ServiceDown() {
		return nil
	}
	snapshot := e.run.Tip
	if e.run.Spec.Measured { // see Isolate
		snapshot = e.run.Base
	}
	if err := e.site.Restore(ctx, snapshot); err != nil {
		return err
	}
	_, err := e.setUp(ctx, e.site, snapshot, false) // if the work has broken it, the checks will say so
	return err
}

// doubtSharedService marks the results of checks that may have tested another run's code.
func (e *Engine) doubtSharedService(w *workspace.Workspace, results []state.CheckResult) error {
	if len(results) == 0 || !w.UsesOthersService() {
		return nil
	}
	for i := range results {
		results[i].Doubts = append(results[i].Doubts, sharedService)
	}
	return e.notice("%s%s", state.DoubtLead, sharedService)
}

// pauseForWorkspace stops a run whose required checks are red because of the workspace. It does so once for each cause,
// so a person who knows better can resume.
func (e *Engine) pauseForWorkspace(ctx context.Context, results []state.CheckResult) error {
	if e.run.Baseline == nil {
		known := state.Run{Started: e.run.Started, Baseline: &state.Checked{Results: results}}
		results = known.MarkWaived(results)
	}
	var causes, fixes []string
	for _, check := range e.run.Checks() {
		i := slices.IndexFunc(results, func(r state.CheckResult) bool { return r.Name == check.Name && !r.Passed && !r.Optional && !r.Waived })
		if i < 0 || check.Holdout != "" { // the output of such a check is not kept
			continue
		}
		hints, err := e.diagnose(ctx, check, results[i])
		if err != nil {
			return err
		}
		for _, hint := range hints {
			told := len(e.run.Notices)
			if err := e.notice("%s; %s", hint.Text, hint.Fix); err != nil {
				return err
			} else if len(e.run.Notices) > told {
				causes, fixes = append(causes, fmt.Sprintf("%s is red in the workspace, where %s", check.Name, hint.Text)), append(fixes, hint.Fix)
			}
		}
	}
	if len(causes) == 0 || !e.run.Spec.Autonomy.Edits() {
		return nil
	}
	return pause(state.BySetup, strings.Join(causes, "\n"), fmt.Sprintf(
		"%s; then %s, or resume to go on as it is", strings.Join(slices.Compact(fixes), "; "), e.startAfresh()))
}

func (e *Engine) diagnose(ctx context.Context, check specs.Check, result state.CheckResult) (hints []state.Hint, err error) {
	// A maker that breaks a green check can make it print anything, so then only a trial counts.
	if before, ran := e.run.BaselineOf(check.Name); !ran || !before.Passed {
		hints = e.site.Hints(ctx, result)
	}
	if len(hints) > 0 || !e.site.SuspectsPath(result) {
		return hints, nil
	}
	done, err := e.awaitCheckTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	run, tip, timeout := e.run.ID, e.run.Tip, e.run.Spec.Timeouts.Check
	err = e.Patiently(ctx, func(ctx context.Context) error {
		hints = e.site.TryPlainPath(ctx, run, tip, check, timeout)
		return ctx.Err()
	})
	return hints, err
}

// setupFix is for a setup that fails before any change.
func setupFix(ctx context.Context, w *workspace.Workspace, failure state.CheckResult) string {
	var fixes []string
	for _, hint := range w.Hints(ctx, failure) {
		fixes = append(fixes, hint.Text+": "+hint.Fix)
	}
	if fixes == nil {
		return "fix the cause"
	}
	return strings.Join(fixes, "; ")
}

// IgnoredInputs has a hint for each of a spec's inputs that its agents would not find.
func (p *Project) IgnoredInputs(ctx context.Context, spec specs.Spec, config specs.Config) []state.Hint {
	return p.pool().IgnoredInputs(ctx, spec.Inputs, config)
}

// Surroundings gives the dot folder above the workspaces, if any, and whether setup left a service running when a check
// was last tried.
func (p *Project) Surroundings() (dotFolder string, serves bool) {
	return p.pool().DotFolder(), p.pool().AsideServes()
}
