package runner

import (
	"strings"
	"testing"

	"loopgate/specs"
	"loopgate/state"
)

// suite is a check in which the named tests fail, of test_a, test_b and test_old.
func suite(failing string) []state.CheckResult {
	var list []state.Test
	for _, name := range []string{"test_a", "test_b", "test_old"} {
		outcome := state.TestPassed
		if strings.Contains(failing, name) {
			outcome = state.TestFailed
		}
		list = append(list, state.Test{Name: "tests/test_x.py::" + name, Outcome: outcome})
	}
	return []state.CheckResult{{Name: "tests", Passed: failing == "", Tests: state.NewTests(list)}}
}

func TestWhenARunAsksToWaive(t *testing.T) {
	for _, c := range []struct {
		goal, said string
		rounds     []string
		asks       bool
	}{
		{"Fix a", "test_old is outside my task.", []string{"test_old"}, true},
		{"Fix a", "Done.\n`test_old` is unrelated.", []string{"test_old"}, true},
		{"Fix a", "The last failure is out of scope.", []string{"test_old"}, true},
		{"Fix a", "test_old is outside my task.", []string{"test_old test_b"}, false},
		{"Fix a", "That one isn't part of this task.", []string{"test_old"}, true},
		{"Fix a", "test_old was already failing.", []string{"test_old"}, true},
		{"Fix a", "These were already failing; I am on it.", []string{"test_a test_old"}, false},
		{"Fix a", "Done.", []string{"test_old"}, false},
		{"Fix a", "Done.", []string{"test_old", "test_old"}, true},
		{"Fix a", "Done.", []string{"test_a test_old", "test_old"}, false},
		{"Fix a", "Done.", []string{"test_a test_old", "test_a test_old"}, false},
		{"Make test_old pass", "I tried.", []string{"test_old", "test_old"}, false},
	} {
		run := &state.Run{Baseline: &state.Checked{Results: suite("test_a test_old")}}
		run.Spec.Goal, run.Spec.Autonomy = c.goal, specs.L2
		for _, failing := range c.rounds {
			run.Rounds = append(run.Rounds, state.Round{Made: &state.Made{Message: c.said}, Checks: suite(failing), Checked: true})
		}
		if got := askToWaive(run, run.Current()); (got != "") != c.asks {
			t.Errorf("%+v: %q", c, got)
		}
	}
}

func TestAWaiverCoversOnlyWhatFailedBefore(t *testing.T) {
	for _, c := range []struct {
		known, failing string
		red            bool
	}{
		{"test_old", "test_old", false},
		{"test_old", "test_old test_a", true},
		{"test_b", "test_b", true},
		{"tests", "test_old test_a", false},
		{"tests", "test_old test_b", true},
		{"baseline", "test_old test_a", false},
		{"baseline", "test_b", true},
	} {
		run := &state.Run{Baseline: &state.Checked{Results: suite("test_a test_old")}}
		run.Spec.KnownFailures = []string{c.known}
		if red := state.Red(run.MarkWaived(suite(c.failing))); (len(red) > 0) != c.red {
			t.Errorf("%+v: red is %v", c, red)
		}
	}
}
