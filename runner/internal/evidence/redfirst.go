package evidence

import (
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

// Red is a check in which new tests fail on the old code and pass on the new.
type Red struct {
	Check string
	// Tests are their names, as the runner gives them or, where it gives none, as the test files do.
	Tests  []string
	Text   string // what failed
	Detail string // why, in the runner's words
}

// FindRed looks at one check on the old code with the new tests, beside its results before the run and on the new code.
// Names are those of the tests that the change adds or extends.
func FindRed(onOld, baseline, onNew state.CheckResult, names []string) (red Red, found bool) {
	red.Check = onOld.Name
	failures := onOld.Tests.Failures()
	if len(failures) == 0 || onNew.Tests == nil {
		namesNewTest := slices.ContainsFunc(names, func(name string) bool {
			return strings.Contains(onOld.Output, name) && !strings.Contains(baseline.Output, name)
		})
		red.Tests, red.Text, red.Detail = names, onOld.Name+" "+onOld.Outcome(), reasons(onOld, failures)
		return red, !onOld.Passed && !RanNothing(onOld) && onNew.Passed && (baseline.Passed || namesNewTest)
	}
	before, old, now := baseline.Tests.Outcomes(), onOld.Tests.Outcomes(), onNew.Tests.Outcomes()
	var causes, broken []state.Test
	for _, test := range failures {
		switch {
		case before[test.Name] == state.TestFailed && !test.Broken:
		case test.Broken:
			broken = append(broken, test)
		case now[test.Name] == state.TestPassed:
			causes = append(causes, test)
		}
	}
	red.Tests = state.TestNames(causes)
	verb := " failed"
	// Tests that did not build or load have no result of their own.
	if len(broken) > 0 {
		var named, added []string
		for _, test := range onNew.Tests.List {
			if _, ran := old[test.Name]; ran || test.Outcome != state.TestPassed {
				continue
			}
			if slices.ContainsFunc(names, func(name string) bool { return test.Is(name) || test.Is(strings.Split(name, "/")[0]) }) {
				named = append(named, test.Name)
			} else if _, known := before[test.Name]; !known {
				added = append(added, test.Name)
			}
		}
		if len(named) == 0 {
			named = added
		}
		if len(causes) == 0 {
			verb = " did not build or load"
		}
		red.Tests, causes = append(red.Tests, named...), append(causes, broken...)
	}
	red.Text, red.Detail = text.Few(red.Tests)+verb, reasons(onOld, causes)
	return red, len(red.Tests) > 0
}
