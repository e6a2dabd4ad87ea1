package race

import (
	"context"
	"path"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/runner/integrity"
	"loopgate/runner/internal/evidence"
	"loopgate/specs"
	"loopgate/state"
)

// entry is a candidate with what is known of its work.
type entry struct {
	state.Candidate
	checks    []specs.Check // those that run tests
	results   []state.CheckResult
	testFiles []string
	sources   []string // the other files that it changed
	size      int      // lines changed in those
	tests     []string // the names of its new tests that pass
	inline    bool     // it has tests that cannot leave its code
	asks      bool     // an answer may be all that it lacks
	shared    int      // how many of its tests a rival passes
}

func enter(ctx context.Context, e *runner.Engine, number int, run *state.Run) (*entry, error) {
	en := &entry{Candidate: state.Candidate{
		Number: number, Maker: run.Spec.Maker, Run: run.ID, Rounds: len(run.Rounds), Cost: run.Spend().Cost(), HandEdits: run.HandEdits,
	}}
	for en.Heard < len(run.Notes) && run.Notes[en.Heard].ToMaker {
		en.Heard++
	}
	result := run.Result()
	if !ready(run) {
		en.Problem = text.Head(text.Line(run.Reason()), longestLine)
	}
	if result == nil {
		return en, nil
	}
	en.Snapshot, en.Change, en.Flags = result.Made.Snapshot, result.Made.Size(), result.Flags()
	if en.asks = result.Made.Question != ""; result.Made.Files == 0 && !en.asks {
		en.Problem = "it changed nothing"
	} else if en.Problem != "" && result.Failure != "" {
		en.Problem = result.Failure
	}
	if result.Made.Files == 0 || !result.Checked {
		return en, nil
	}
	en.results = result.Checks
	en.checks = slices.DeleteFunc(evidence.TestChecks(run.Spec.Checks, en.results), func(check specs.Check) bool { return check.Holdout != "" })
	changes, err := e.Repo.Changes(ctx, run.Base, en.Snapshot)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		paths := slices.DeleteFunc([]string{change.Path, change.OldPath}, func(file string) bool { return file == "" })
		if integrity.IsTest(change.Path) || en.runsAsTest(change.Path) {
			en.testFiles = append(en.testFiles, paths...)
		} else {
			en.sources, en.size = append(en.sources, paths...), en.size+change.Added+change.Deleted
		}
	}
	written, err := e.NewTests(ctx, en.Snapshot)
	if en.inline = len(written.Inline) > 0; en.inline {
		en.Remark = "its tests in " + text.Few(written.Inline) + " sit beside the code, so they cannot run on a rival's"
	}
	en.findTests(e.Run().Baseline.Results, written.Names)
	return en, err
}

var testScript = text.Pattern(`(?i)^(run[-_]?)?tests?\b`)

// runsAsTest reports a script such as test.sh that a check names.
func (en *entry) runsAsTest(file string) bool {
	return testScript().MatchString(path.Base(file)) && slices.ContainsFunc(en.checks, func(check specs.Check) bool {
		return slices.ContainsFunc(strings.Fields(check.Run), func(word string) bool { return path.Clean(word) == file })
	})
}

// wholeCheck stands for the tests of a check that gives only an exit code.
func wholeCheck(name string) string { return "the check " + name }

// findTests takes those with new names, and the old ones that were written to without gaining a subtest.
func (en *entry) findTests(baseline []state.CheckResult, written []string) {
	for _, check := range en.checks {
		own, _ := state.Named(en.results, check.Name)
		if !own.Tests.Whole() {
			if own.Passed && len(en.testFiles) > 0 {
				en.tests = append(en.tests, wholeCheck(check.Name))
			}
			continue
		}
		before, _ := state.Named(baseline, check.Name)
		added := state.CompareTests(before.Tests, own.Tests).New
		for _, name := range written {
			if is := func(test state.Test) bool { return test.Is(name) }; !slices.ContainsFunc(added, is) {
				added = append(added, slices.DeleteFunc(slices.Clone(own.Tests.List), func(test state.Test) bool { return !is(test) })...)
			}
		}
		for _, test := range added {
			if test.Outcome == state.TestPassed {
				en.tests = append(en.tests, test.Name)
			}
		}
	}
	slices.Sort(en.tests)
	en.tests = slices.Compact(en.tests)
}

// passes lists the tests that pass on its own code, old and new.
func (en *entry) passes() map[string]bool {
	passed := map[string]bool{}
	for _, result := range en.results {
		for name, outcome := range result.Tests.Outcomes() {
			passed[name] = outcome == state.TestPassed
		}
	}
	return passed
}
