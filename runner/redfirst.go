package runner

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"loopgate/internal/fspath"
	"loopgate/internal/text"
	"loopgate/runner/integrity"
	"loopgate/runner/internal/evidence"
	"loopgate/runner/internal/pass"
	"loopgate/runner/internal/workspace"
	"loopgate/specs"
	"loopgate/state"
)

// proveRed looks for a new test that fails on the old code, passes on the new, and runs changed code. Where it cannot
// tell, it flags the change for a person.
func (e *Engine) proveRed(ctx context.Context) error {
	changes, err := e.Repo.Changes(ctx, e.run.Base, e.run.Tip)
	if err != nil {
		return err
	}
	tests, err := integrity.NewTests(e.integrityInput(ctx, changes, e.run.Tip))
	if err != nil {
		return err
	}
	list := slices.DeleteFunc(pass.Required(e.run), func(check specs.Check) bool { return check.Holdout != "" })
	if testing := evidence.TestChecks(list, e.run.Current().Checks); len(testing) > 0 {
		list = testing
	}
	switch {
	case len(list) == 0:
		return e.record(unproved("there is no required check to run the new tests with"))
	case len(tests.Files) == 0 && len(tests.Inline) > 0:
		return e.record(unproved("the new tests sit beside the code in " + text.Few(tests.Inline) + ", so they cannot be run without it"))
	case len(tests.Files) == 0 && len(state.Red(e.run.Baseline.Results)) > 0:
		return e.record(unproved("no test was added, though a check that was red is now green"))
	case len(tests.Files) == 0:
		return e.record(state.Proved{Text: "red first: the change adds no test, and it needs one that fails on the old code"})
	}
	change := evidence.Change{Files: pathsOf(changes), Before: e.reader(ctx, e.run.Base), After: e.reader(ctx, e.run.Tip)}
	var proved state.Proved
	err = e.experiment(ctx, func(w *workspace.Workspace) (err error) {
		proved, err = e.tryOldCode(ctx, w, change, tests, list)
		return err
	})
	if err != nil {
		return err
	}
	return e.record(proved)
}

func (e *Engine) tryOldCode(ctx context.Context, w *workspace.Workspace, change evidence.Change, tests integrity.Tests, list []specs.Check) (state.Proved, error) {
	if travels, err := e.passesIn(ctx, w, list); !travels || err != nil {
		return unproved(onlyInCheckout + ", so the old code could not be tried"), err
	}
	old, err := e.Repo.Overlay(ctx, e.run.Base, e.run.Tip, tests.Files)
	if err != nil {
		return state.Proved{}, err
	}
	onOld, err := e.checkNarrowed(ctx, w, old, evidence.Only(list, tests.Files, change.After), list)
	if err != nil {
		return state.Proved{}, err
	}
	proved, lead := notRed(tests, onOld.Results), "red first: with "+text.Few(tests.Files)+" on the old code, "
	for _, check := range list {
		result, ran := state.Named(onOld.Results, check.Name)
		baseline, _ := e.run.BaselineOf(check.Name)
		onNew, _ := state.Named(e.run.Current().Checks, check.Name)
		red, found := evidence.FindRed(result, baseline, onNew, tests.Names)
		if !ran || !found {
			continue
		}
		if proved, err = e.traceRed(ctx, w, change, check, red, lead+red.Text); err != nil {
			return proved, err
		}
		if proved.Detail = red.Detail; proved.Held && len(proved.Flags) == 0 {
			break
		}
	}
	for _, result := range onOld.Results {
		result.Tests = nil // the journal has them already
		proved.Results = append(proved.Results, result)
	}
	return proved, nil
}

// notRed is the outcome if no new test both fails on the old code and passes on the new.
func notRed(tests integrity.Tests, results []state.CheckResult) state.Proved {
	switch {
	case slices.ContainsFunc(results, func(result state.CheckResult) bool { return !result.Passed && !evidence.RanNothing(result) }):
		return unproved("the checks fail on the old code, but not by a new test that passes on the new code")
	case len(tests.Inline) > 0:
		return unproved("some new tests sit beside the code in " + text.Few(tests.Inline) + ", and the others pass on the old code")
	}
	return state.Proved{Text: "red first: the new tests (" + text.Few(tests.Files) + ") pass on the old code, so they prove nothing"}
}

// traceRed runs the tests that were red by themselves on the new code, to see whether they run any of the change.
func (e *Engine) traceRed(ctx context.Context, w *workspace.Workspace, change evidence.Change, check specs.Check, red evidence.Red, failed string) (proved state.Proved, err error) {
	if traceable, codeless := change.Traceable(); codeless {
		return unproved(red.Text + " on the old code, but the change has no code for a test to run"), nil
	} else if !traceable {
		return state.Proved{Held: true, Text: failed + "; that a new test runs changed code is established only in Go, Python and JavaScript"}, nil
	}
	probe := evidence.Probe{Change: change, Root: fspath.Resolve(w.Dir), Tests: red.Tests}
	if probe.Dir, err = os.MkdirTemp(filepath.Dir(w.Dir), ".loopgate-probe-"); err != nil {
		return proved, err
	}
	defer os.RemoveAll(probe.Dir)
	files, err := e.Repo.FilesAt(ctx, e.run.Tip)
	if err != nil {
		return proved, err
	}
	snapshot, err := w.Variant(ctx, e.run.Tip, func() (err error) {
		check, err = probe.Prepare(files, check)
		return err
	})
	if err == nil {
		err = e.record(state.Entered{Phase: state.PhaseTrace})
	}
	if err != nil {
		return proved, err
	}
	traced, err := e.checkSnapshot(ctx, w, snapshot, []specs.Check{check})
	switch reached, certain := probe.Reached(); {
	case err != nil:
		return proved, err
	case len(reached) > 0:
		return state.Proved{Held: true, Text: failed + "; on the new code that passes, and runs changed code in " + text.Few(reached)}, nil
	case certain && traced.Results[0].Passed:
		return state.Proved{Text: failed + ", but that proves nothing: it calls no function that the change adds or edits. " +
			"A test has to run the changed code, and not only look for a name, a constant or a text in the source"}, nil
	}
	return unproved(red.Text + " on the old code, but was not seen to run changed code"), nil
}

func unproved(why string) state.Proved {
	text := "red first is not proved: " + why
	return state.Proved{Held: true, Text: text, Flags: []state.Flag{{Kind: "red-first", Text: text}}}
}
