package runner

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"loopgate/runner/internal/workspace"
	"loopgate/specs"
	"loopgate/state"
)

// The baseline is how the checks did before any change. Results that are known for the same tree serve for as long as
// the work is green. Once it is red, blame depends on the baseline, so then that runs for real.

func (e *Engine) baseline(ctx context.Context) error {
	before := e.run.Tip
	if len(e.run.Rounds) == 0 && len(e.run.HandEdits) > 0 { // what they break is no old failure
		before = e.run.Base
	}
	checked, err := e.checkOrReuse(ctx, before)
	if err != nil {
		return err
	}
	if err := e.noteRedBefore(checked.Results); err != nil {
		return err
	}
	if err := e.pauseForWorkspace(ctx, checked.Results); err != nil {
		return err
	}
	if err := e.pauseIfUnreachable(checked.Results); err != nil {
		return err
	}
	if err := e.noteUnusedKnownFailures(checked); err != nil {
		return err
	}
	return e.record(checked)
}

func (e *Engine) noteRedBefore(results []state.CheckResult) error {
	if red := state.Red(results); len(red) > 0 && e.run.Spec.Autonomy.Edits() {
		return e.notice("red before any change: %s", strings.Join(red, ", "))
	}
	return nil
}

// sharesResults is false where a pass or a score rests on the baseline itself, and in place, where the checks see the
// user's ignored files.
func (e *Engine) sharesResults() bool {
	spec := e.run.Spec
	scores := spec.Scored() || spec.Measured || slices.ContainsFunc(e.run.Checks(), func(check specs.Check) bool { return check.Score.Reader != "" })
	return spec.Autonomy.Edits() && !scores && !e.run.InPlace && len(keyChecks(e.run.Checks())) > 0
}

// keyChecks are those that every check of a tree runs, a landing's too, and whose files the tree holds.
func keyChecks(list []specs.Check) []specs.Check {
	return slices.DeleteFunc(slices.Clone(list), func(check specs.Check) bool { return check.Optional || check.Holdout != "" })
}

func (e *Engine) circumstances(ctx context.Context, w *workspace.Workspace, snapshot string) (string, error) {
	tree, err := e.Repo.Tree(ctx, snapshot)
	if err != nil {
		return "", err
	}
	return w.Circumstances(tree, keyChecks(e.run.Checks()))
}

func (e *Engine) checkOrReuse(ctx context.Context, snapshot string) (checked state.Checked, err error) {
	if !e.sharesResults() {
		return e.checkSnapshot(ctx, e.site, snapshot, e.run.Checks())
	}
	if err := e.site.Restore(ctx, snapshot); err != nil {
		return checked, err
	}
	circumstances, err := e.circumstances(ctx, e.site, snapshot)
	if err != nil {
		return checked, err
	}
	if known, usable := e.known(ctx, circumstances); usable {
		return e.reuse(ctx, snapshot, known)
	}
	done, err := e.awaitCheckTurn(ctx)
	if err != nil {
		return checked, err
	}
	defer done()
	if known, usable := e.known(ctx, circumstances); usable { // from the run that had the turn
		return e.reuse(ctx, snapshot, known)
	}
	return e.checkRestored(ctx, e.site, snapshot, snapshot, e.run.Checks())
}

// known gives red results only to an ordinary run, since a policy may refuse to start on them.
func (e *Engine) known(ctx context.Context, circumstances string) (state.KnownChecks, bool) {
	known, found := e.Store.Known(circumstances, time.Now())
	if !found || e.run.Policy != "" && len(state.Red(known.Checked.Results)) > 0 {
		return known, false
	}
	after := known.Checked.After
	return known, after == "" || e.Repo.Keep(ctx, e.run.ID+"/baseline", after) == nil // git may have pruned it
}

// reuse sets the workspace up, and runs only the checks that have no known result.
func (e *Engine) reuse(ctx context.Context, snapshot string, known state.KnownChecks) (checked state.Checked, err error) {
	isKnown := func(check specs.Check) bool {
		result, ran := state.Named(known.Checked.Results, check.Name)
		return ran && result.Command == check.Run && result.Optional == check.Optional && check.Holdout == ""
	}
	var ran state.Checked
	if rest := slices.DeleteFunc(slices.Clone(e.run.Checks()), isKnown); len(rest) > 0 {
		ran, err = e.checkRestored(ctx, e.site, snapshot, snapshot, rest)
	} else {
		_, err = e.setUp(ctx, e.site, snapshot, false) // a failure before the first round is a pause
	}
	if err != nil {
		return checked, err
	}
	checked = state.Checked{
		After: cmp.Or(known.Checked.After, ran.After), Litter: slices.Concat(known.Checked.Litter, ran.Litter),
		Skipped: slices.Concat(known.Checked.Skipped, ran.Skipped), Reused: &state.Reused{Run: known.Run, At: known.At, Snapshot: snapshot},
	}
	for _, check := range e.run.Checks() {
		result, _ := state.Named(ran.Results, check.Name)
		if isKnown(check) {
			result, _ = state.Named(known.Checked.Results, check.Name)
			checked.Reused.Checks = append(checked.Reused.Checks, check.Name)
			if err := e.keepTests(result); err != nil {
				return checked, err
			}
		}
		checked.Results = append(checked.Results, result)
	}
	return checked, e.site.ExpectLeftovers(known.Ignored, known.Caches)
}

// keepKnown offers later runs the checks of a tree that they may start from: a baseline, or work that may land.
func (e *Engine) keepKnown(ctx context.Context, w *workspace.Workspace, snapshot string, list []specs.Check, checked state.Checked) error {
	isBaseline := e.run.Phase == state.PhaseBaseline
	sameCommand := func(a, b specs.Check) bool { return a.Run == b.Run }
	if !e.sharesResults() || !slices.EqualFunc(keyChecks(list), keyChecks(e.run.Checks()), sameCommand) {
		return nil
	}
	circumstances, err := e.circumstances(ctx, w, snapshot)
	if err != nil {
		return err
	}
	ignored, caches, dispensable := w.ChecksLeftovers()
	if !dispensable || len(checked.Flags) > 0 || !isBaseline && len(state.Red(checked.Results)) > 0 ||
		slices.ContainsFunc(checked.Results, func(result state.CheckResult) bool { return mayBeMended(ctx, w, result) }) {
		return e.Store.ForgetKnown(circumstances)
	}
	checked.Results = slices.Clone(checked.Results)
	for i, result := range checked.Results {
		if checked.Results[i].Waived = false; result.Tests != nil {
			checked.Results[i].Tests = new(*result.Tests)
			checked.Results[i].Tests.TestNews = state.TestNews{}
		}
	}
	return e.Store.KeepKnown(circumstances, state.KnownChecks{Run: e.run.ID, At: time.Now(), Checked: checked, Ignored: ignored, Caches: caches})
}

// mayBeMended reports a failure that a user is likely to mend outside the tree, and then to start again.
func mayBeMended(ctx context.Context, w *workspace.Workspace, result state.CheckResult) bool {
	if result.Passed || result.HeldOut {
		return false
	}
	return result.TimedOut || result.LacksProgram() || w.SuspectsPath(result) || len(w.Hints(ctx, result)) > 0 ||
		slices.ContainsFunc(result.Tests.Failures(), func(test state.Test) bool { return test.Broken })
}

// confirmBaseline runs a reused baseline for real if a round's results depend on it: they are red, or they have tests
// where it has none to compare.
func (e *Engine) confirmBaseline(ctx context.Context, results []state.CheckResult) error {
	if !e.run.BaselineReused() || len(state.Red(results)) == 0 && !slices.ContainsFunc(results, func(result state.CheckResult) bool {
		before, _ := e.run.BaselineOf(result.Name)
		return !before.Passed && before.Tests == nil && result.Tests != nil
	}) {
		return nil
	}
	if err := e.record(state.Entered{Phase: state.PhaseBaseline}); err != nil {
		return err
	}
	var rerun state.Checked
	err := e.experiment(ctx, func(w *workspace.Workspace) (err error) {
		rerun, err = e.checkSnapshot(ctx, w, e.run.Baseline.Reused.Snapshot, e.run.Spec.Checks)
		return err
	})
	if err != nil {
		return err
	}
	if err := e.noteRedBefore(rerun.Results); err != nil {
		return err
	}
	return e.record(state.BaselineRerun{Results: rerun.Results}, state.Entered{Phase: state.PhaseChecks})
}
