package runner

import (
	"testing"

	"loopgate/state"
)

func TestNoTestIsNewBesideABaselineThatNeverGotToItsTests(t *testing.T) {
	result := state.CheckResult{Passed: true, Tests: &state.Tests{Passed: 1, List: []state.Test{{Name: "adds", Outcome: state.TestPassed}}}}
	for name, c := range map[string]struct {
		baseline state.CheckResult
		want     int
	}{
		"a linter failed first": {state.CheckResult{ExitCode: 1, Output: "Code style issues found"}, 0},
		"there were no tests":   {state.CheckResult{Passed: true}, 1},
		"pytest found none":     {state.CheckResult{ExitCode: 5, Output: "no tests ran"}, 1},
	} {
		if got := len(testChanges(c.baseline, result).New); got != c.want {
			t.Errorf("%s: %d new tests", name, got)
		}
	}
}
