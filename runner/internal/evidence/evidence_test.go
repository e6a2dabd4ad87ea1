package evidence

import (
	"slices"
	"strings"
	"testing"

	"loopgate/specs"
	"loopgate/state"
)

// ran is a result with these tests. A name that starts with ! failed, with ? is broken, and with - was skipped.
func ran(names ...string) state.CheckResult {
	var tests []state.Test
	for _, name := range names {
		test := state.Test{Name: strings.TrimLeft(name, "!?-"), Outcome: state.TestPassed, Broken: name[0] == '?'}
		if name[0] == '!' || test.Broken {
			test.Outcome = state.TestFailed
		} else if name[0] == '-' {
			test.Outcome = state.TestSkipped
		}
		tests = append(tests, test)
	}
	result := state.CheckResult{Name: "tests", Tests: state.NewTests(tests)}
	if result.Passed = result.Tests.Failed == 0; !result.Passed {
		result.ExitCode = 1
	}
	return result
}

func exited(code int, output string, result state.CheckResult) state.CheckResult {
	result.Name, result.Passed, result.ExitCode, result.Output = "tests", code == 0, code, output
	return result
}

func TestWeighOriginals(t *testing.T) {
	var bare state.CheckResult
	for name, row := range map[string]struct {
		original, own state.CheckResult
		passed        bool
	}{
		"green":                     {ran("a"), ran("a", "b"), true},
		"passes only as edited":     {ran("!a"), ran("a"), false},
		"deleted":                   {ran("!a", "b"), ran("b"), false},
		"a waived failure":          {ran("!a", "b"), ran("!a", "b"), true},
		"beside a waived failure":   {ran("!a", "!b"), ran("!a", "b"), false},
		"a crash beside a waiver":   {exited(1, "", bare), ran("!a"), false},
		"only an exit code":         {exited(1, "", bare), exited(0, "", bare), false},
		"a timeout":                 {state.CheckResult{Name: "tests", TimedOut: true}, exited(0, "", bare), false},
		"a script after the tests":  {exited(2, "", ran("a")), ran("a"), false},
		"coverage without new ones": {exited(1, "Required test coverage of 100% not reached", ran("a")), ran("a", "b"), true},
		"setup fails":               {state.CheckResult{Name: "setup", ExitCode: 1}, ran("a"), false},
	} {
		got := WeighOriginals([]state.CheckResult{row.original}, []state.CheckResult{row.own}, nil)
		if got.Passed != row.passed || (len(got.Flags) == 0) != row.passed {
			t.Errorf("%s: %+v", name, got)
		}
	}
	if got := WeighOriginals([]state.CheckResult{ran("a")}, nil, []string{"a gap"}); got.Passed {
		t.Error("tests that were not run count as passed")
	}
}

func TestFindRed(t *testing.T) {
	for name, row := range map[string]struct {
		baseline, onOld, onNew state.CheckResult
		want                   []string
	}{
		"one of two new tests":     {ran("old"), ran("old", "!new", "other"), ran("old", "new", "other"), []string{"new"}},
		"it did not build":         {ran("old"), ran("?package"), ran("old", "new"), []string{"new"}},
		"it failed before the run": {ran("!old"), ran("!old", "new"), ran("old", "new"), nil},
		"skipped on the new code":  {ran("old"), ran("old", "!new"), ran("old", "-new"), nil},
		"beside a waived failure":  {ran("!old"), ran("!old", "!new"), ran("!old", "new"), []string{"new"}},
	} {
		if red, found := FindRed(row.onOld, row.baseline, row.onNew, []string{"new"}); !slices.Equal(red.Tests, row.want) || found != (row.want != nil) {
			t.Errorf("%s: %v, found %t", name, red.Tests, found)
		}
	}
}

func TestOnlyChecksThatMayRunTestsAreRunAgain(t *testing.T) {
	for command, want := range map[string]bool{
		"make": true, "make lint test": true, "go vet ./... && go test ./...": true, "sh test/format_test.sh": true, "sh tests/lint_test.sh": true,
		"make lint": false, "ruff check tests": false, "npx eslint test && npx tsc": false, "go vet ./...;\n": false,
	} {
		if got := len(TestChecks([]specs.Check{{Run: command}}, nil)) == 1; got != want {
			t.Errorf("%q: %t", command, got)
		}
	}
}
