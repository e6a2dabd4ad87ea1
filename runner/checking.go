package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/checks"
	"loopgate/specs"
	"loopgate/state"
)

func (e *Engine) baseline(ctx context.Context) error {
	checked, err := e.checkTip(ctx)
	if err != nil {
		return err
	}
	if red := state.Red(checked.Results); len(red) > 0 && e.run.Spec.Autonomy.Edits() {
		if err := e.notice("red before any change: %s", strings.Join(red, ", ")); err != nil {
			return err
		}
	}
	return e.record(checked)
}

func (e *Engine) check(ctx context.Context) error {
	if !e.run.Spec.Autonomy.Edits() {
		return e.record(state.Checked{Results: e.run.Baseline.Results}) // the tree is still the baseline's
	}
	checked, err := e.checkTip(ctx)
	if err == nil {
		err = e.record(checked)
	}
	if err != nil || len(e.run.Rounds) != 1 {
		return err
	}
	// No number of rounds mends a mistyped check. One is allowed, since the maker may be meant to bring the program.
	for _, result := range checked.Results {
		if baseline, _ := e.run.BaselineOf(result.Name); !result.Optional && lacksProgram(result) && lacksProgram(baseline) {
			return pause(state.BySetup, fmt.Sprintf("the check %s cannot start: %s", result.Name, text.Line(text.Ends(result.Output, 300))),
				fmt.Sprintf("install the program, or mend the check and start afresh with `loopgate run %s --restart`", e.run.Spec.Slug))
		}
	}
	return nil
}

func lacksProgram(result state.CheckResult) bool {
	const notFound = 127
	return result.ExitCode == notFound && strings.Contains(result.Output, "not found") && !strings.Contains(result.Output, "./")
}

// checkTip runs the checks on the run's newest snapshot, and sweeps up after them.
func (e *Engine) checkTip(ctx context.Context) (state.Checked, error) {
	var checked state.Checked
	before, err := e.readySite(ctx)
	if err != nil {
		return checked, err
	}
	if failure, err := e.setUp(ctx); err != nil || failure != nil {
		return state.Checked{Results: failure}, err
	}
	if checked.Results, err = e.runChecks(ctx, e.run.Checks()); err != nil {
		return checked, err
	}
	checked.Flags = doubtFlags(checked.Results)
	after, err := e.look(ctx, e.site)
	if err == nil {
		err = e.site.learnIgnored(after)
	}
	if err != nil {
		return checked, err
	}
	checked.Skipped = after.Hidden
	for _, skipped := range after.Skipped {
		checked.Skipped = append(checked.Skipped, skipped.Path)
	}
	changes, err := e.Repo.Changes(ctx, before, after.Commit)
	if err != nil || len(changes) == 0 {
		return checked, err
	}
	made, err := e.Repo.Changes(ctx, e.run.Base, e.run.Tip)
	if err != nil {
		return checked, err
	}
	inChange := map[string]bool{}
	for _, change := range made {
		inChange[change.Path] = true
	}
	var rewritten []string
	for _, change := range changes[:min(len(changes), mostLitter)] {
		checked.Litter = append(checked.Litter, change.Path)
		if change.Status != 'A' && (inChange[change.Path] || !e.rewrittenAtBaseline(change.Path)) {
			rewritten = append(rewritten, change.Path)
		}
	}
	if len(rewritten) > 0 && e.run.Current() != nil {
		checked.Flags = append(checked.Flags, state.Flag{Kind: "rewritten", Text: "the checks changed " + text.Few(rewritten) + ", so what they tested may not be what lands"})
	}
	return checked, e.site.restore(ctx, before)
}

func (e *Engine) rewrittenAtBaseline(path string) bool {
	return e.run.Baseline != nil && slices.Contains(e.run.Baseline.Litter, path)
}

// setUp runs the setup command if it is due. When a maker's change has broken it, that is a red check.
func (e *Engine) setUp(ctx context.Context) (failure []state.CheckResult, err error) {
	patched, err := e.site.dropPatched()
	if err == nil && len(patched) > 0 {
		err = e.notice("an agent changed %s, which setup made and which cannot land, so setup runs afresh", text.Few(patched))
	}
	if err != nil {
		return nil, err
	}
	setup, done, err := e.site.dueSetup(ctx, e.run.Tip)
	if err != nil || setup == nil {
		return nil, err
	}
	results, err := e.runChecks(ctx, []specs.Check{*setup})
	switch {
	case err != nil:
		return nil, err
	case !results[0].Passed && e.run.Current() != nil:
		return results, nil
	case !results[0].Passed:
		return nil, pause(state.BySetup, fmt.Sprintf("setup (%s) %s:\n%s", setup.Run, results[0].Outcome(), text.Ends(results[0].Output, longestRemark)),
			fmt.Sprintf("fix the cause; if that means changing the config, start afresh with `loopgate run %s`", e.run.Spec.Slug))
	}
	if err := e.tidyAfterSetup(ctx); err != nil {
		return nil, err
	}
	return nil, done()
}

func (e *Engine) tidyAfterSetup(ctx context.Context) error {
	after, err := e.look(ctx, e.site)
	if err != nil {
		return err
	}
	changes, err := e.Repo.Changes(ctx, e.run.Tip, after.Commit)
	if err = errors.Join(err, e.site.learnIgnored(after), e.site.learnInstalled(after)); err != nil || len(changes) == 0 {
		return err
	}
	return errors.Join(
		e.notice("setup wrote %s, which git does not ignore, so it is undone before each phase; add it to .gitignore", changes[0].Path),
		e.site.restore(ctx, e.run.Tip))
}

func (e *Engine) runChecks(ctx context.Context, list []specs.Check) ([]state.CheckResult, error) {
	place := e.site.place(e.run.ID, e.run.Spec.Timeouts.Check)
	place.Standard = e.run.Standard
	defer e.site.markChecked()
	results := make([]state.CheckResult, 0, len(list))
	for _, batch := range checks.Batches(list) {
		for _, check := range batch {
			if err := e.record(state.CheckBegan{Name: check.Name}); err != nil {
				return nil, err
			}
		}
		var ended []state.CheckResult
		err := e.attend(ctx, func(ctx context.Context, _ func(func() error)) (err error) {
			ended, err = checks.Together(ctx, place, batch)
			return err
		})
		for i := 0; i < len(ended) && err == nil; i++ {
			err = e.checkEnded(ended[i])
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
