package runner

import (
	"context"
	"maps"
	"slices"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner/integrity"
	"loopgate/runner/internal/evidence"
	"loopgate/runner/internal/workspace"
	"loopgate/specs"
	"loopgate/state"
)

// touchedTests finds what a snapshot does to the tests of the run's base.
func (s *session) touchedTests(ctx context.Context, changes []git.Change, snapshot string) (integrity.Touched, error) {
	return integrity.TouchedTests(s.integrityInput(ctx, changes, snapshot), s.naming(ctx))
}

func (s *session) naming(ctx context.Context) integrity.Naming {
	return func(name string) ([]string, error) { return s.Repo.FilesHolding(ctx, s.run.Base, []string{name}) }
}

// runOriginals runs the tests as they were before the run on the new code.
func (e *Engine) runOriginals(ctx context.Context) error {
	changes, err := e.Repo.Changes(ctx, e.run.Base, e.run.Tip)
	if err != nil {
		return err
	}
	touched, err := e.touchedTests(ctx, changes, e.run.Tip)
	if err != nil {
		return err
	}
	before, err := e.Repo.FilesAt(ctx, e.run.Base)
	if err != nil {
		return err
	}
	var gaps []string
	if len(touched.Inline) > 0 {
		gaps = append(gaps, "some sit beside the code in "+text.Few(touched.Inline))
	}
	handedIn := e.run.Current().Checks
	list := slices.DeleteFunc(evidence.TestChecks(e.run.Spec.Checks, handedIn), func(check specs.Check) bool {
		needsNew := evidence.NeedsNew(check, before, touched.Files)
		if needsNew {
			gaps = append(gaps, "the check "+check.Name+" names a new file")
		}
		return needsNew
	})
	hadTests := len(touched.Spliced) > 0 || slices.ContainsFunc(before, integrity.IsTest) ||
		slices.ContainsFunc(e.run.Baseline.Results, func(result state.CheckResult) bool {
			return result.Tests != nil && result.Tests.Passed+result.Tests.Failed > 0
		})
	if !hadTests || len(list) == 0 {
		return e.record(state.Originals{Text: "no check has original tests to run on the new code"})
	}
	narrowed := e.originalsConcerned(ctx, list, pathsOf(changes), touched, before)
	if len(narrowed) == 0 {
		return e.record(evidence.WeighOriginals(nil, handedIn, gaps))
	}
	snapshot, err := e.Repo.Overlay(ctx, e.run.Tip, e.run.Base, touched.Files)
	for _, file := range slices.Sorted(maps.Keys(touched.Spliced)) {
		if err == nil {
			snapshot, err = e.Repo.With(ctx, snapshot, file, touched.Spliced[file])
		}
	}
	if err != nil {
		return err
	}
	var outcome state.Originals
	err = e.experiment(ctx, func(w *workspace.Workspace) error {
		checked, err := e.checkNarrowed(ctx, w, snapshot, narrowed, list)
		if outcome = evidence.WeighOriginals(checked.Results, handedIn, gaps); err != nil || len(outcome.Flags) == 0 {
			return err
		}
		travels, err := e.passesIn(ctx, w, list)
		if !travels {
			outcome = evidence.OriginalsUntried(onlyInCheckout)
		}
		return err
	})
	if err != nil {
		return err
	}
	return e.record(outcome)
}

// originalsConcerned narrows checks to the original tests that the round's own run does not vouch for. It vouches for none
// in a check that gives no list of its tests, or that was red before the run: there a maker has a failure to hide.
func (e *Engine) originalsConcerned(ctx context.Context, list []specs.Check, changed []string, touched integrity.Touched, before []string) (narrowed []specs.Check) {
	change := evidence.Change{Files: changed, Before: e.reader(ctx, e.run.Base), After: e.reader(ctx, e.run.Tip)}
	files, read, only := change.Concerned(touched.Files, e.naming(ctx))
	for _, check := range list {
		baseline, _ := e.run.BaselineOf(check.Name)
		result, _ := state.Named(e.run.Current().Checks, check.Name)
		if one := []specs.Check{check}; !only || len(touched.Spliced) > 0 || !baseline.Passed || !baseline.Tests.Whole() || !result.Tests.Whole() {
			narrowed = append(narrowed, evidence.Only(one, evidence.GoNeighbours(touched.Files, before), change.Before)...)
		} else if len(files) > 0 {
			narrowed = append(narrowed, evidence.Only(one, files, read)...)
		}
	}
	return narrowed
}

// checkNarrowed runs the checks whole after all if one is red with no failing test, since that may be for want of the
// tests that were left out, as under a coverage threshold.
func (e *Engine) checkNarrowed(ctx context.Context, w *workspace.Workspace, snapshot string, narrowed, whole []specs.Check) (state.Checked, error) {
	checked, err := e.checkSnapshot(ctx, w, snapshot, narrowed)
	if err == nil && slices.ContainsFunc(checked.Results, func(result state.CheckResult) bool {
		wasNarrowed := slices.ContainsFunc(whole, func(check specs.Check) bool { return check.Name == result.Name && check.Run != result.Command })
		return wasNarrowed && !result.Passed && !result.TimedOut && len(result.Tests.Failures()) == 0 && !evidence.RanNothing(result)
	}) {
		return e.checkSnapshot(ctx, w, snapshot, whole)
	}
	return checked, err
}

const onlyInCheckout = "the checks do not pass outside the checkout"

// passesIn reports whether checks can say anything in a private workspace. For a run in place, they may be red there
// for want of the checkout's surroundings.
func (e *Engine) passesIn(ctx context.Context, w *workspace.Workspace, list []specs.Check) (bool, error) {
	if !e.run.InPlace {
		return true, nil
	}
	checked, err := e.checkSnapshot(ctx, w, e.run.Tip, list)
	return evidence.WeighOriginals(checked.Results, e.run.Current().Checks, nil).Passed, err
}

// experiment lends a workspace for checks on other trees than the tip, and then readies it for the checker's own runs.
func (e *Engine) experiment(ctx context.Context, work func(w *workspace.Workspace) error) error {
	return e.withPrivateSite(ctx, func(w *workspace.Workspace) error {
		if err := work(w); err != nil || e.run.InPlace {
			return err
		}
		if err := w.Restore(ctx, e.run.Tip); err != nil {
			return err
		}
		_, err := e.setUp(ctx, w, e.run.Tip, false)
		return err
	})
}

func (e *Engine) reader(ctx context.Context, commit string) evidence.Read {
	read := map[string]string{}
	return func(file string) string {
		if _, known := read[file]; !known {
			content, _ := e.Repo.Read(ctx, commit, file, largestTestFile)
			read[file] = string(content)
		}
		return read[file]
	}
}
