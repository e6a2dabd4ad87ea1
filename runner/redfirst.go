package runner

import (
	"context"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/integrity"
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
	required := slices.DeleteFunc(slices.Clone(e.run.Spec.Checks), func(c specs.Check) bool { return c.Optional })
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

func (e *Engine) runOnOldCode(ctx context.Context, testFiles []string, required []specs.Check) ([]state.CheckResult, error) {
	old, err := e.Repo.Overlay(ctx, e.run.Base, e.run.Tip, testFiles)
	if err != nil {
		return nil, err
	}
	if e.run.InPlace {
		return e.runAside(ctx, old, required)
	}
	if err := e.site.restore(ctx, old); err != nil {
		return nil, err
	}
	results, err := e.runChecks(ctx, required)
	if err != nil {
		return nil, err
	}
	return results, e.site.restore(ctx, e.run.Tip)
}

// runAside uses the private workspace, since a run in place may not rewind the checkout. Checks that are red there
// for want of the checkout's surroundings prove nothing, so they are first tried on the new code.
func (e *Engine) runAside(ctx context.Context, old string, required []specs.Check) ([]state.CheckResult, error) {
	private := e.run.Started
	private.InPlace, private.Workspace = false, e.workspaceDir(private.Spec.Slug)
	aside, err := e.newSite(ctx, private, e.lock)
	if err != nil {
		return nil, err
	}
	defer func(checkout *worksite) { e.site = checkout }(e.site)
	e.site = aside
	if err := aside.restore(ctx, e.run.Tip); err != nil {
		return nil, err
	}
	if failure, err := e.setUp(ctx); err != nil || failure != nil {
		return nil, err
	}
	if results, err := e.runChecks(ctx, required); err != nil || len(state.Red(results)) > 0 {
		return nil, err
	}
	if err := aside.restore(ctx, old); err != nil {
		return nil, err
	}
	return e.runChecks(ctx, required)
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
