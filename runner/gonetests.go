package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/internal/evidence"
	"loopgate/runner/internal/workspace"
	"loopgate/specs"
	"loopgate/state"
)

// A test that ran at the baseline and is now missing or skipped is flagged, whichever file caused that.

const goneKind = "test-gone"

// keepTests readies a fresh result's tests for the journal.
func (e *Engine) keepTests(result state.CheckResult) error {
	if baseline, ran := e.run.BaselineOf(result.Name); ran && result.Tests != nil {
		result.Tests.TestNews = testChanges(baseline, result).News()
	}
	return e.journal.KeepTests(result.Tests)
}

// testChanges takes no test for gone that a new failure may have kept from running. That failure has to be mended first.
func testChanges(baseline, result state.CheckResult) state.TestChanges {
	changes := state.CompareTests(baseline.Tests, result.Tests)
	if !result.Passed && result.Score == nil && (len(changes.NewlyFailing) > 0 || result.TimedOut || result.Tests == nil && baseline.Passed) {
		changes.Gone = slices.DeleteFunc(changes.Gone, func(test state.Test) bool { return test.Outcome != state.TestSkipped || result.Tests == nil })
	}
	if baseline.Tests == nil && !baseline.Passed && !evidence.RanNothing(baseline) { // it may have failed before it got to its tests
		changes.New = nil
	}
	return changes
}

// flagGoneTests also takes the tests that were only renamed out of what the results tell.
func (e *Engine) flagGoneTests(ctx context.Context, results []state.CheckResult) (flags []state.Flag, err error) {
	flag := func(format string, args ...any) {
		flags = append(flags, state.Flag{Kind: goneKind, Text: fmt.Sprintf(format, args...)})
	}
	for _, check := range e.run.Checks() {
		result, ran := state.Named(results, check.Name)
		baseline, _ := e.run.BaselineOf(check.Name)
		if !ran || baseline.Tests == nil {
			continue
		}
		if baseline.Tests.Cut() {
			flag("The list of the tests that the check %s ran before the change is lost, so some may be gone.", check.Name)
			continue
		}
		if baseline.Tests.Partial {
			counted := baseline.Tests.Passed > 0 || result.Tests != nil // go test counts nothing that passes
			if lost := testsRun(baseline.Tests) - testsRun(result.Tests); lost > 0 && counted && (result.Passed || result.Waived) {
				flag("The check %s runs %s fewer than before the change.", check.Name, state.Plural(lost, "test"))
			}
			if !result.Tests.Whole() {
				continue
			}
		}
		changes := testChanges(baseline, result)
		if err := e.pairNames(ctx, check, &changes); err != nil {
			return nil, err
		}
		if result.Passed {
			changes.Gone = append(changes.Gone, neverLoaded(baseline.Tests, result.Tests)...)
		}
		if result.Tests != nil {
			result.Tests.TestNews = changes.News()
		}
		var missing, skipped []string
		for _, test := range changes.Gone {
			switch {
			case e.alreadyFlagged(test):
			case test.Outcome == state.TestSkipped:
				skipped = append(skipped, test.Name)
			default:
				missing = append(missing, test.Name)
			}
		}
		if len(missing) > 0 {
			flag("The check %s no longer runs %s, which ran before the change.", check.Name, text.Few(missing))
		}
		if len(skipped) > 0 {
			flag("The check %s now skips %s, which ran before the change.", check.Name, text.Few(skipped))
		}
	}
	return flags, nil
}

func testsRun(tests *state.Tests) int {
	if tests == nil {
		return 0
	}
	return tests.Passed + tests.Failed
}

var testFileName = text.Pattern(`^\S*(test|spec)\S*\.(py|[cm]?[jt]sx?)$`)

// neverLoaded lists the test files that failed to load at the baseline, and of which no test runs now either.
func neverLoaded(before, after *state.Tests) (files []state.Test) {
	for _, file := range before.Failures() {
		if file.Broken && testFileName().MatchString(file.Name) && (after == nil || !slices.ContainsFunc(after.List, func(test state.Test) bool {
			return test.Name == file.Name || test.Outcome != state.TestSkipped && strings.HasPrefix(test.Name, file.Name)
		})) {
			files = append(files, file)
		}
	}
	return files
}

// alreadyFlagged reports a test whose deletion or skipping was seen in the change itself, and stops the run as it is.
func (e *Engine) alreadyFlagged(test state.Test) bool {
	made := e.run.Current().Made
	title, _, _ := strings.Cut(test.Title(), "/")
	return made != nil && slices.ContainsFunc(made.Flags, func(flag state.Flag) bool {
		return flag.Stops == state.StopsAlways && (flag.Kind == "test-deleted" || flag.Kind == "test-skipped") && hasWord(flag.Text, title)
	})
}

// pairNames takes out of Gone and New each pair that is one test under two names.
func (e *Engine) pairNames(ctx context.Context, check specs.Check, changes *state.TestChanges) error {
	mayPair := func() bool {
		return len(changes.New) > 0 && slices.ContainsFunc(changes.Gone, func(test state.Test) bool { return test.Outcome != state.TestSkipped })
	}
	shape := func(test state.Test) []string { return []string{withoutIDs(test.Name)} }
	if pairTests(changes, shape, shape); !mayPair() {
		return nil
	}
	files, err := e.Repo.Changes(ctx, e.run.Base, e.run.Tip)
	if err != nil {
		return err
	}
	if pairRenamed(ctx, changes, e.integrityInput(ctx, files, e.run.Tip)); !mayPair() {
		return ctx.Err()
	}
	// Only the old code can say which names vary, since the maker has no hand in it.
	again, err := e.rerunBaseline(ctx, check)
	if err != nil || again == nil {
		return err
	}
	baseline, _ := e.run.BaselineOf(check.Name)
	varied := state.CompareTests(baseline.Tests, again)
	if len(varied.New) < len(varied.Gone) { // the second run fell short, so what it lacks may not vary at all
		return nil
	}
	varies := state.NewTests(varied.Gone).Outcomes()
	pairTests(changes, func(test state.Test) []string {
		if _, does := varies[test.Name]; does {
			return []string{groupOf(test)}
		}
		return nil
	}, func(test state.Test) []string { return []string{groupOf(test)} })
	return nil
}

// groupOf is a test's package, file or class.
func groupOf(test state.Test) string {
	if end := strings.IndexAny(test.Name, " :"); end >= 0 && strings.ContainsAny(test.Name[:end], "./") {
		return test.Name[:end]
	}
	return ""
}

func (e *Engine) rerunBaseline(ctx context.Context, check specs.Check) (tests *state.Tests, err error) {
	check.Run = "export LOOPGATE_UNCACHED=1; " + check.Run // go would repeat the names from its cache
	err = e.withPrivateSite(ctx, func(w *workspace.Workspace) error {
		if err := e.notice("some tests have other names than before, so the check %s runs on the old code again, to see if its names vary", check.Name); err != nil {
			return err
		}
		again, err := e.checkSnapshot(ctx, w, e.run.Base, []specs.Check{check})
		if err != nil {
			return err
		}
		if tests = again.Results[0].Tests; e.run.InPlace {
			return nil
		}
		if err := w.Restore(ctx, e.run.Tip); err != nil {
			return err
		}
		_, err = e.setUp(ctx, w, e.run.Tip, false)
		return err
	})
	return tests, err
}
