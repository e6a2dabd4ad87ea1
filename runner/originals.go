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
	return integrity.TouchedTests(s.integrityInput(ctx, changes, snapshot), func(name string) ([]string, error) {
		return s.Repo.FilesHolding(ctx, s.run.Base, []string{name})
	})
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
		checked, err := e.checkSnapshot(ctx, w, snapshot, evidence.Only(list, evidence.GoNeighbours(touched.Files, before), e.reader(ctx, e.run.Base)))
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
