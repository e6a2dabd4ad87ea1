package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"loopgate/internal/git"
	"loopgate/internal/proc"
	"loopgate/internal/text"
	"loopgate/runner/checks"
	"loopgate/runner/internal/workspace"
	"loopgate/specs"
	"loopgate/state"
)

func (e *Engine) check(ctx context.Context) error {
	if !e.run.Spec.Autonomy.Edits() {
		return e.record(state.Checked{Results: e.run.Baseline.Results}) // the tree is still the baseline's
	}
	checked, err := e.checkSnapshot(ctx, e.site, e.run.Tip, e.run.Checks())
	if err != nil {
		return err
	}
	if err := e.confirmBaseline(ctx, checked.Results); err != nil {
		return err
	}
	checked.Results = e.run.MarkWaived(checked.Results)
	gone, err := e.flagGoneTests(ctx, checked.Results)
	if err != nil {
		return err
	}
	checked.Flags = append(checked.Flags, gone...)
	flaky, err := e.flakyBefore(ctx, checked)
	if checked.Flags = append(checked.Flags, flaky...); err == nil {
		err = e.record(checked)
	}
	if err != nil || len(e.run.Rounds) != 1 {
		return err
	}
	// No number of rounds mends a mistyped check. One is allowed, since the maker may be meant to bring the program.
	for _, result := range checked.Results {
		if baseline, _ := e.run.BaselineOf(result.Name); !result.Optional && result.LacksProgram() && baseline.LacksProgram() {
			return pause(state.BySetup, fmt.Sprintf("the check %s cannot start: %s", result.Name, text.Line(text.Ends(result.Output, 300))),
				fmt.Sprintf("install the program, or mend the check and %s", e.startAfresh()))
		}
	}
	return e.pauseForWorkspace(ctx, checked.Results)
}

// checkSnapshot runs checks on a snapshot, as on a fresh checkout of it, and undoes what they change.
func (e *Engine) checkSnapshot(ctx context.Context, w *workspace.Workspace, snapshot string, list []specs.Check) (checked state.Checked, err error) {
	done, err := e.awaitCheckTurn(ctx) // first, since a checkout may change during the wait
	if err != nil {
		return checked, err
	}
	defer done()
	before := snapshot
	if w.InPlace {
		before, err = e.restoreTip(ctx)
	} else {
		err = w.Restore(ctx, snapshot)
	}
	if err != nil {
		return checked, err
	}
	return e.checkRestored(ctx, w, snapshot, before, list)
}

// checkRestored is for a workspace that holds before, which is the snapshot unless the run is in place.
func (e *Engine) checkRestored(ctx context.Context, w *workspace.Workspace, snapshot, before string, list []specs.Check) (checked state.Checked, err error) {
	done, err := e.awaitCheckTurn(ctx) // one for setup and all the checks
	if err != nil {
		return checked, err
	}
	defer done()
	if failure, err := e.setUp(ctx, w, snapshot, false); err != nil {
		return checked, err
	} else if failure != nil {
		return state.Checked{Results: []state.CheckResult{*failure}}, nil
	}
	view, err := w.View(ctx, before, e.landRequest(e.run.Land, snapshot).Message)
	if err != nil {
		return checked, err
	}
	run := func(list []specs.Check) ([]state.CheckResult, error) {
		return e.runChecks(ctx, view.Together, w.Place(e.run.ID, e.run.Spec.Timeouts.Check), list)
	}
	if checked.Results, err = run(list); err == nil {
		checked.Flags, err = e.rerunNewFailures(snapshot, list, checked.Results, run)
	}
	if err = cmp.Or(err, view.Close(ctx), e.doubtSharedService(w, checked.Results)); err != nil {
		return checked, err
	}
	after, err := w.Snapshot(ctx, snapshot, "")
	if err == nil {
		err = w.AfterChecks(after)
	}
	if err != nil {
		return checked, err
	}
	if e.run.Phase != state.PhaseBaseline && e.run.Baseline != nil {
		checked.Results = e.run.MarkWaived(checked.Results)
	}
	checked.Flags, checked.Skipped = append(checked.Flags, doubtFlags(checked.Results)...), after.Hidden
	for _, skipped := range after.Skipped {
		checked.Skipped = append(checked.Skipped, skipped.Path)
	}
	written, err := e.Repo.Changes(ctx, before, after.Commit)
	if err != nil {
		return checked, err
	}
	for _, change := range written[:min(len(written), mostLitter)] {
		checked.Litter = append(checked.Litter, change.Path)
	}
	known := checked
	if len(written) > 0 {
		known.After = after.Commit
	}
	e.warn(e.keepKnown(ctx, w, snapshot, list, known)) // it only saves time
	if len(written) == 0 {
		return checked, nil
	}
	if e.run.Baseline == nil {
		checked.After, err = after.Commit, e.Repo.Keep(ctx, e.run.ID+"/baseline", after.Commit)
	} else {
		var flags []state.Flag
		flags, err = e.flagDropped(ctx, snapshot, after.Commit, written)
		checked.Flags = append(checked.Flags, flags...)
	}
	return checked, errors.Join(err, w.Restore(ctx, before))
}

// flagDropped names the source that checks wrote, which was tested and will not land. What they wrote in just the
// same way before any change has nothing to do with the run.
func (e *Engine) flagDropped(ctx context.Context, snapshot, after string, written []git.Change) ([]state.Flag, error) {
	baseline := e.run.Baseline
	differs, err := e.Repo.Changes(ctx, cmp.Or(baseline.After, e.run.Base), after)
	if err != nil {
		return nil, err
	}
	made, err := e.Repo.Changes(ctx, e.run.Base, snapshot)
	isNew := map[string]bool{}
	for _, change := range slices.Concat(differs, made) {
		isNew[change.Path], isNew[change.OldPath] = true, true
	}
	dropped := unexplained(slices.DeleteFunc(written, func(change git.Change) bool {
		// A project that does not keep a file which its checks always write is not meant to get it.
		return !isNew[change.Path] || (change.Status == 'A' && len(unexplained([]git.Change{change}, baseline.Litter)) == 0)
	}), nil)
	if len(dropped) == 0 {
		return nil, err
	}
	return []state.Flag{{Kind: "rewritten", Text: "the checks changed " + text.Few(dropped) + ", so what they tested may not be what lands"}}, err
}

// doubtFlags keeps a pass that may be about other code from landing unseen.
func doubtFlags(results []state.CheckResult) (flags []state.Flag) {
	for _, result := range results {
		for _, doubt := range result.Doubts {
			if flag := (state.Flag{Kind: "other-code", Text: state.DoubtLead + doubt}); !slices.Contains(flags, flag) {
				flags = append(flags, flag)
			}
		}
	}
	return flags
}

// setUp runs the setup command if it is due. When a maker's change has broken it, that is a red check.
func (e *Engine) setUp(ctx context.Context, w *workspace.Workspace, snapshot string, thorough bool) (failure *state.CheckResult, err error) {
	outcome, err := w.SetUp(ctx, workspace.Setup{Snapshot: snapshot, Thorough: thorough, Run: func(setup specs.Check, service *proc.Service) (state.CheckResult, error) {
		return only(e.runChecks(ctx, checks.Together, w.Place(e.run.ID, e.run.Spec.Timeouts.Check).Keeping(service), []specs.Check{setup}))
	}})
	switch {
	case err != nil:
	case outcome.Patched != "" && thorough:
		err = e.notice("an agent or a command changed what setup made, so setup runs again each time that happens")
	case outcome.Patched != "":
		err = e.notice("an agent changed %s, which setup made and which cannot land, so setup runs afresh", outcome.Patched)
	}
	if err == nil && outcome.Unignored != "" {
		err = e.notice("setup wrote %s, which git does not ignore, so it is undone before each phase; add it to .gitignore", outcome.Unignored)
	}
	if failure = outcome.Failure; err == nil && failure != nil && e.run.Current() == nil {
		err = pause(state.BySetup, fmt.Sprintf("setup (%s) %s:\n%s", failure.Command, failure.Outcome(), text.Ends(failure.Output, longestRemark)),
			fmt.Sprintf("%s; if that means changing the config, start afresh with `loopgate run %s`", setupFix(ctx, w, *failure), e.run.Spec.Slug+sameTask(e.run)))
	}
	return failure, err
}

func only(results []state.CheckResult, err error) (state.CheckResult, error) {
	if err != nil {
		return state.CheckResult{}, err
	}
	return results[0], nil
}

// withPrivateSite gives work a workspace that it may fill with any snapshot. For a run in place, that is not its own.
func (e *Engine) withPrivateSite(ctx context.Context, work func(w *workspace.Workspace) error) error {
	if !e.run.InPlace {
		if err := e.openSite(ctx); err != nil {
			return err
		}
		return work(e.site)
	}
	w, err := e.pool().OpenAside(ctx, e.run.Started)
	if err != nil {
		return err
	}
	defer w.Close()
	return work(w)
}

type batchRunner func(context.Context, checks.Place, []specs.Check) ([]state.CheckResult, error)

func (e *Engine) runChecks(ctx context.Context, together batchRunner, place checks.Place, list []specs.Check) ([]state.CheckResult, error) {
	done, err := e.awaitCheckTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	place = holding(place, e.checkTurn)
	place.Standard = e.run.Standard
	results := make([]state.CheckResult, 0, len(list))
	for _, batch := range checks.Batches(list) {
		for _, check := range batch {
			if err := e.record(state.CheckBegan{Name: check.Name}); err != nil {
				return nil, err
			}
		}
		var ended []state.CheckResult
		err := e.attend(ctx, func(ctx context.Context, _ func(func() error)) (err error) {
			ended, err = together(ctx, place, batch)
			return err
		})
		for i := 0; i < len(ended) && err == nil; i++ {
			if err = e.keepTests(ended[i]); err == nil {
				err = e.checkEnded(ended[i])
			}
		}
		if err != nil {
			return nil, err
		}
		results = append(results, ended...)
	}
	return results, nil
}

// checkEnded records a result, and says at once if it is in doubt.
func (s *session) checkEnded(result state.CheckResult) error {
	err := s.record(state.CheckEnded{Result: result})
	for i := 0; i < len(result.Doubts) && err == nil; i++ {
		err = s.notice("%s%s", state.DoubtLead, result.Doubts[i])
	}
	return err
}
