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

		"pytest >/dev/null 2>&1\nrc=$?\necho \"done; code $rc\"":                         true,
		"pytest >/dev/null; rc=$?; ruff check; rc=$?; exit $rc":                          true,
		"pytest > log; rc=$?\nif [ $rc -ne 0 ]; then\n  echo see above >&2\nfi":          true,
		"pytest >/dev/null; rc=$?; [ $rc = 0 ] || echo oops":                             true,
		"pytest bad >/dev/null; rc=$?; echo got $rc; [ \"${rc}\" -eq 1 ]":                false,
		"pytest bad >/dev/null; rc=$?; if [ $rc = 0 ]; then echo no failure; exit 1; fi": false,
		"pytest bad >/dev/null; rc=$?; [ $rc = 1 ] || { echo no failure; exit 1; }":      false,
		"pytest bad >/dev/null; rc=$?; (( rc == 1 ))":                                    false,
	} {
		w := &watch{check: specs.Check{Run: "make test"}, script: "make test\n\t" + recipe + "\n"}
		s := &suite{runner: "pytest", tests: []state.Test{{Name: "t.py::test_a", Outcome: state.TestFailed}}}
		w.excuseMeant(s, "")
		if got := s.tests[0].Outcome == state.TestFailed; got != stands {
			t.Errorf("%q: the failure stands is %t", recipe, got)
		}
	}
}
