package checks

import (
	"testing"

	"loopgate/specs"
	"loopgate/state"
)

func TestAFailureStandsWhenTheScriptThrowsTheOutcomeAway(t *testing.T) {
	for recipe, stands := range map[string]bool{
		"-python3 -m pytest -q >/dev/null 2>&1":                 true,
		"pytest >/dev/null; echo finished":                      true,
		"pytest bad >/dev/null; echo $$? > code":                false,
		"pytest >/dev/null 2>&1\necho finished":                 true,
		"out=$(pytest)\necho finished $?":                       true,
		"pytest | wc -l":                                        true,
		"@-pytest > test.log":                                   true,
		"pytest -q > test.log 2>&1 || true":                     true,
		"pytest bad > out.txt || true\n\tdiff want.txt out.txt": false,
		"-pytest bad > out.txt\n\tdiff want.txt out.txt":        false,
		"pytest bad >/dev/null; code=$$?; ./judge $$code":       false,
	} {
		w := &watch{check: specs.Check{Run: "make test"}, script: "make test\n\t" + recipe + "\n"}
		s := &suite{runner: "pytest", tests: []state.Test{{Name: "t.py::test_a", Outcome: state.TestFailed}}}
		w.excuseMeant(s, "")
		if got := s.tests[0].Outcome == state.TestFailed; got != stands {
			t.Errorf("%q: the failure stands is %t", recipe, got)
		}
	}
}
