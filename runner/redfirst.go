package runner

import (
	"context"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/integrity"
	"loopgate/runner/internal/pass"
	"loopgate/runner/internal/workspace"
	"loopgate/specs"
	"loopgate/state"
)

// proveRed runs the new tests against the old code. Where it cannot tell, it flags the change for a person.
func (e *Engine) proveRed(ctx context.Context) error {
	changes, err := e.Repo.Changes(ctx, e.run.Base, e.run.Tip)
	if err != nil {
		return err
	}
	tests, err := integrity.NewTests(e.integrityInput(ctx, changes, e.run.Tip))
	if err != nil {
		return err
	}
	required := pass.Required(e.run)
	switch {
	case len(required) == 0:
		return e.record(unproved("there is no required check to run the new tests with"))
	case len(tests.Files) == 0 && len(tests.Inline) > 0:
		return e.record(unproved("the new tests sit beside the code in " + text.Few(tests.Inline) + ", so they cannot be run without it"))
	case len(tests.Files) == 0 && len(state.Red(e.run.Baseline.Results)) > 0:
		return e.record(unproved("no test was added, though a check that was red is now green"))
	case len(tests.Files) == 0:
		return e.record(state.Proved{Text: "red first: the change adds no test, and it needs one that fails on the old code"})
	}
	results, err := e.runOnOldCode(ctx, tests.Files, required)
	if err != nil {
		return err
	}
	proved := weighRed(e.run, tests, results)
	proved.Results = results
	return e.record(proved)
}

func (e *Engine) runOnOldCode(ctx context.Context, testFiles []string, required []specs.Check) (results []state.CheckResult, err error) {
	old, err := e.Repo.Overlay(ctx, e.run.Base, e.run.Tip, testFiles)
	if err != nil {
		return nil, err
	}
	err = e.withPrivateSite(ctx, func(w *workspace.Workspace) error {
		// Checks that are red for want of the checkout's surroundings prove nothing, so they are first tried on the new code.
		if e.run.InPlace {
			if onNew, err := e.checkSnapshot(ctx, w, e.run.Tip, required); err != nil || len(state.Red(onNew.Results)) > 0 {
				return err
			}
		}
		onOld, err := e.checkSnapshot(ctx, w, old, required)
		if results = onOld.Results; err != nil || e.run.InPlace {
			return err
		}
		if err := w.Restore(ctx, e.run.Tip); err != nil {
			return err
		}
		_, err = e.setUp(ctx, w, e.run.Tip, false) // for the checker's own test runs
		return err
	})
	return results, err
}

func weighRed(run *state.Run, tests integrity.Tests, results []state.CheckResult) state.Proved {
	if len(results) == 0 {
		return unproved("the checks do not pass outside the checkout, so the old code could not be tried")
	}
	for _, result := range results {
		baseline, _ := run.BaselineOf(result.Name)
		namesNewTest := slices.ContainsFunc(tests.Names, func(name string) bool {
			return strings.Contains(result.Output, name) && !strings.Contains(baseline.Output, name)
		})
		if !result.Passed && (baseline.Passed || namesNewTest) {
			return state.Proved{Held: true, Text: "red first: with " + text.Few(tests.Files) + " on the old code, " + result.Name + " " + result.Outcome()}
		}
	}
	switch {
	case len(state.Red(results)) > 0:
		return unproved("the checks fail on the old code, but they did so before the new tests too")
	case len(tests.Inline) > 0:
		return unproved("some new tests sit beside the code in " + text.Few(tests.Inline) + ", and the others pass on the old code")
	}
	return state.Proved{Text: "red first: the new tests (" + text.Few(tests.Files) + ") pass on the old code, so they prove nothing"}
}

func unproved(why string) state.Proved {
	text := "red first is not proved: " + why
	return state.Proved{Held: true, Text: text, Flags: []state.Flag{{Kind: "red-first", Text: text}}}
}
