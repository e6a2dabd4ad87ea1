package runner

import (
	"context"
	"fmt"
	"slices"

	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

// A check that is red and then green on one tree is flaky. It costs no maker's round, and its pass proves little.

const flakyKind = "flaky"

func flaky(check, what string) state.Flag {
	return state.Flag{Kind: flakyKind, Text: fmt.Sprintf("the check %s is flaky: %s failed and then passed on the same files", check, what)}
}

// rerunNewFailures runs each check once more whose failure is new, where a maker would be paid for it. The second
// result counts.
func (e *Engine) rerunNewFailures(snapshot string, list []specs.Check, results []state.CheckResult,
	run func([]specs.Check) ([]state.CheckResult, error)) (flags []state.Flag, err error) {
	if e.run.Phase != state.PhaseLand && (e.run.Phase != state.PhaseChecks || snapshot != e.run.Tip) {
		return nil, nil
	}
	for i, first := range results {
		if first.Passed || first.Optional || first.TimedOut || first.Score != nil || !e.failsNewly(first) {
			continue
		}
		if results[i], err = only(run(list[i : i+1])); err != nil {
			return nil, err
		}
		if flipped := state.CompareTests(first.Tests, results[i].Tests).NewlyPassing; len(flipped) > 0 {
			flags = append(flags, flaky(first.Name, text.Few(state.TestNames(flipped))))
		} else if results[i].Passed {
			flags = append(flags, flaky(first.Name, "it"))
		}
	}
	return flags, nil
}

// failsNewly compares a red result with the last time that its check ran.
func (e *Engine) failsNewly(result state.CheckResult) bool {
	last, ran := e.run.BaselineOf(result.Name)
	for _, round := range e.run.Rounds {
		if earlier, has := state.Named(round.Checks, result.Name); has && round.Checked {
			last, ran = earlier, true
		}
	}
	failed := last.Tests.Outcomes()
	return ran && (last.Passed || slices.ContainsFunc(result.Tests.Failures(), func(test state.Test) bool {
		return failed[test.Name] != state.TestFailed && !test.Broken
	}))
}

// flakyBefore finds the checks that pass now and were red on this very tree, and keeps the run's earlier such flags.
func (e *Engine) flakyBefore(ctx context.Context, checked state.Checked) (flags []state.Flag, err error) {
	add := func(flag state.Flag) {
		if flag.Kind == flakyKind && !slices.Contains(flags, flag) && !slices.Contains(checked.Flags, flag) {
			flags = append(flags, flag)
		}
	}
	for _, round := range slices.Concat([]state.Round{{CheckedOn: e.run.Base, Checks: e.run.Baseline.Results}}, e.run.Rounds) {
		for _, flag := range round.Suspect {
			add(flag)
		}
		for _, name := range state.Red(round.Checks) {
			if now, _ := state.Named(checked.Results, name); !now.Passed || round.CheckedOn == "" {
				continue
			}
			if same, err := e.Repo.Same(ctx, round.CheckedOn, e.run.Tip); err != nil {
				return nil, err
			} else if same {
				add(flaky(name, "it"))
			}
		}
	}
	return flags, nil
}
