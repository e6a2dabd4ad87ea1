package checks

import (
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

const runnerWord = `(pytest|unittest|go test|node --test|jest|vitest|cargo test|rspec|phpunit|bats|prove)\b`

var (
	namesRunner = text.Pattern(runnerWord)
	// A script that negates a runner, or fails if the runner passes.
	expectsFailure = text.Pattern(`(?m)(^|[;&|(]|then|do)\s*@?! [^;&|\n]*` + runnerWord +
		`|\bif [^!;&|\n]*` + runnerWord + `[^;\n]*[;\n]\s*then\s+(echo [^;\n]*[;\n]\s*)?(exit [1-9]|false)` +
		`|` + runnerWord + `[^;\n]*(&& (\{ echo [^;]*; )?(exit [1-9]|false)|[;\n]\s*(\[|test) "?\$+\?"? (-ne 0|!= 0|-eq [1-9]|= [1-9])|\| grep -\w*q[^;\n]*(?i:fail|not ok))`)
	samplePath = text.Pattern(`^/|^[^ :]*\b(_*fixtures?_*|testdata|samples?)/`)
)

// excuseMeant is for a check that exits 0 although a runner reported failures. They stand, unless they come from a
// project that tests a runner: those count as skipped, like any test that is expected to fail. One that ran at the
// baseline is then flagged as skipped, so nothing can be hidden this way.
func (w *watch) excuseMeant(s *suite, output string, hooked, othersHooked bool) {
	was := w.baseline()
	// A script that keeps a runner's output to itself is judging that output.
	kept := hooked && !namesRunner().MatchString(w.check.Run) && !showsFailure(s, output)
	printedByTests := !hooked && othersHooked
	meant := kept || printedByTests || expectsFailure().MatchString(w.script)
	for i, test := range s.tests {
		if test.Outcome == state.TestFailed && was[test.Name] != state.TestPassed && (meant || samplePath().MatchString(test.Name)) {
			s.tests[i], s.failed = state.Test{Name: test.Name, Outcome: state.TestSkipped}, 0
		}
	}
	if meant {
		s.failed = 0
	}
}

var failureWord = text.Pattern(`\b[1-9]\d* fail|\bfail [1-9]|\bFAIL(ED|URES)?\b`)

func showsFailure(s *suite, output string) bool {
	i := slices.IndexFunc(s.tests, func(test state.Test) bool { return test.Outcome == state.TestFailed })
	return s.tests[i].Broken || strings.Contains(output, s.tests[i].Title()) || failureWord().MatchString(output)
}
