package checks

import (
	"flag"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"loopgate/specs"
	"loopgate/state"
)

func init() {
	for name, value := range map[string]string{"seed": "1", "nofailfile": "true"} {
		_ = flag.Set("rapid."+name, value)
	}
}

// recorded returns the exit code and the report of a real tool. testdata/record.sh makes them.
func recorded(t testing.TB, name string) (int, string) {
	content, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	first, report, _ := strings.Cut(string(content), "\n")
	code, _ := strconv.Atoi(first)
	return code, report
}

func scoreOf(how specs.Score, code int, report string, standard ...state.CheckResult) state.CheckResult {
	result := state.CheckResult{ExitCode: code, Passed: code == 0}
	score(&result, how, evidence{report: []byte(report), stdout: []byte(report)}, standard)
	return result
}

var realOutput = []struct {
	name   string
	reader specs.Reader
	want   string // the outcome
	shown  string // in the output or the items
}{
	{"go-green", specs.GoTest, "passed, scoring 1.000 (1 of 1 test passed)", "1 passed, 0 failed, 1 skipped"},
	{"go-red", specs.GoTest, "failed, scoring 0.500 (2 of 4 tests passed)", "m TestTable/bad: m_test.go:9: got 2, want 3"},
	{"go-none", specs.GoTest, "failed, scoring 0.000 (no test ran)", ""},
	{"go-skipped", specs.GoTest, "failed, scoring 0.000 (every test was skipped)", ""},
	{"go-panic", specs.GoTest, "failed, scoring 0.000 (m/other TestB panicked, so the tests after it never ran)", "panic: boom"},
	{"go-exit", specs.GoTest, "failed, scoring 0.000 (the tests of m/other crashed)", "TestB"},
	{"go-unbuilt", specs.GoTest, "failed, scoring 0.000 (m/other does not build)", "undefined: missing"},
	{"pytest-green", specs.Pytest, "passed, scoring 1.000 (2 of 2 tests passed)", ""},
	{"pytest-red", specs.Pytest, "failed, scoring 0.500 (2 of 4 tests passed)", "test_calc.py::test_odd: assert 1 == 2"},
	{"pytest-colour", specs.Pytest, "failed, scoring 0.500 (2 of 4 tests passed)", "test_calc.py::test_leak: OSError"},
	{"pytest-none", specs.Pytest, "failed, scoring 0.000 (no test ran)", ""},
	{"pytest-skipped", specs.Pytest, "failed, scoring 0.000 (every test was skipped)", ""},
	{"pytest-uncollected", specs.Pytest, "failed, scoring 0.000 (test_calc.py could not be collected)", "SyntaxError"},
	{"junit-pytest", specs.JUnit, "failed, scoring 0.500 (2 of 4 tests passed)", "test_calc test_odd: assert 1 == 2"},
	{"junit-uncollected", specs.JUnit, "failed, scoring 0.000 (test_calc could not be collected)", "SyntaxError"},
	{"junit-mocha", specs.JUnit, "failed, scoring 0.500 (1 of 2 tests passed)", "abs is wrong: 2 == 3"},
	{"junit-node", specs.JUnit, "failed, scoring 0.500 (1 of 2 tests passed)", "is wrong: 2 == 3"},
	{"go-cover", specs.GoCover, "passed, scoring 0.400 (40.0% covered)", "m/other/other.go: 2 of 2 not covered"},
	{"coverage-json", specs.CoveragePy, "passed, scoring 0.875 (87.5% covered)", "src/calc.py: 1 of 7 not covered"},
	{"coverage-branches", specs.CoveragePy, "passed, scoring 0.800 (80.0% covered)", ""},
	{"coverage-lcov", specs.Lcov, "passed, scoring 0.875 (87.5% covered)", ""},
	{"lcov-c8", specs.Lcov, "passed, scoring 0.666 (66.7% covered)", "abs.js: 2 of 6 not covered"},
	{"ruff", specs.Ruff, "failed, scoring 0.980 (2 issues)", "calc.py:1: F401 `os` imported but unused"},
	{"ruff-clean", specs.Ruff, "passed, scoring 1.000 (0 issues)", ""},
	{"ruff-syntax", specs.Ruff, "failed, scoring 0.000 (ruff could not read /repo/src/calc.py:10", ""},
	{"ruff-missing", specs.Ruff, "failed, scoring 0.000 (ruff could not read /repo/gone", ""},
	{"pyright", specs.Pyright, "failed, scoring 0.970 (1 issue, 1 warning)", "calc.py:7: reportReturnType"},
	{"pyright-none", specs.Pyright, "failed, scoring 0.000 (it found no file to check)", ""},
	{"pyright-syntax", specs.Pyright, "failed, scoring 0.000 (pyright could not read /repo/src/calc.py:10", ""},
	{"golangci", specs.Golangci, "failed, scoring 0.980 (2 issues)", "other/other.go:6: errcheck"},
	{"golangci-clean", specs.Golangci, "passed, scoring 1.000 (0 issues)", ""},
	{"golangci-unbuilt", specs.Golangci, "failed, scoring 0.000 (other/other.go does not build)", "undefined: missing"},
}

func TestOutputOfRealTools(t *testing.T) {
	for _, c := range realOutput {
		code, report := recorded(t, c.name)
		result := scoreOf(specs.Score{Reader: c.reader}, code, report)
		if shown := result.Output + strings.Join(result.Score.Items, "\n"); !strings.HasPrefix(result.Outcome(), c.want) || !strings.Contains(shown, c.shown) {
			t.Errorf("%s: %s\n%s", c.name, result.Outcome(), shown)
		}
	}
}

func TestAKilledToolOrAnotherToolsReportScoresZero(t *testing.T) {
	for _, c := range realOutput {
		code, report := recorded(t, c.name)
		results := []state.CheckResult{scoreOf(specs.Score{Reader: c.reader, NoWorse: true}, 137, report), scoreOf(specs.Score{Reader: c.reader}, 0, "")}
		for reader := range readers {
			if reader != c.reader {
				results = append(results, scoreOf(specs.Score{Reader: reader, Best: 1}, code, report))
			}
		}
		for _, result := range results {
			if result.Passed || !result.Score.Broken || result.Score.Value != 0 {
				t.Errorf("%s: %s", c.name, result.Outcome())
			}
		}
	}
}

func pytestRun(how specs.Score, passed, failed, skipped int, standard ...state.CheckResult) state.CheckResult {
	how.Reader = specs.Pytest
	line := strconv.Itoa(failed) + " failed, " + strconv.Itoa(passed) + " passed, " + strconv.Itoa(skipped) + " skipped in 1.00s"
	return scoreOf(how, min(failed, 1), line, standard...)
}

func TestSkippingOrDeletingTestsNeverPays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(least, most int) int { return rapid.IntRange(least, most).Draw(t, "n") }
		how := specs.Score{NoWorse: rapid.Bool().Draw(t, "noWorse"), Min: rapid.SampledFrom([]float64{0, 0.01}).Draw(t, "min")}
		passed, failed, skipped := draw(0, 50), draw(1, 50), draw(0, 5)
		before := pytestRun(how, passed, failed, skipped)
		removed := draw(1, failed)
		after := pytestRun(how, passed, failed-removed, draw(0, skipped+removed), before)
		if after.Passed || after.Score.Value > before.Score.Value {
			t.Fatalf("%s, then %s", before.Outcome(), after.Outcome())
		}
		if fixed := pytestRun(how, passed+failed, 0, skipped, before); !fixed.Passed || fixed.Score.Value != 1 {
			t.Fatalf("with every test fixed: %s", fixed.Outcome())
		}
	})
}

func TestMendingSubtestsLosesNoTest(t *testing.T) {
	how := specs.Score{Reader: specs.Pytest}
	code, report := recorded(t, "pytest-subtests")
	before := scoreOf(how, code, report)
	if before.Passed || !strings.Contains(before.Score.Items[0], "(i=1) test_parts.py::T::test_u: AssertionError") {
		t.Errorf("%s: %q", before.Outcome(), before.Score.Items)
	}
	if mended, cut := pytestRun(how, 3, 0, 0, before), pytestRun(how, 2, 0, 0, before); !mended.Passed || cut.Passed {
		t.Errorf("mended: %s; with a test cut: %s", mended.Outcome(), cut.Outcome())
	}
}

func TestDroppingEveryTestCountsThemAllAsGone(t *testing.T) {
	before := pytestRun(specs.Score{}, 3, 1, 0)
	for _, skipped := range []int{0, 4} {
		if after := pytestRun(specs.Score{}, 0, 0, skipped, before); after.Score.Missing != 4 {
			t.Errorf("%+v", after.Score)
		}
	}
}

func TestConditions(t *testing.T) {
	issues := func(n int) string { return "[" + strings.TrimSuffix(strings.Repeat(`{"code":"F1"},`, n), ",") + "]" }
	debt, speed := specs.Score{Reader: specs.Ruff, NoWorse: true}, specs.Score{Reader: specs.Number, NoWorse: true, Worst: 100}
	old, unmeasured, slow := scoreOf(debt, 1, issues(3)), scoreOf(debt, 2, "oops"), scoreOf(speed, 0, "200")
	cover := specs.Score{Reader: specs.GoCover, Min: 0.5}
	const covered, uncovered = "mode: set\na.go:1.1,2.2 3 1\n", "b.go:1.1,2.2 7 0\n"
	for want, result := range map[string]state.CheckResult{
		"passed, scoring 0.970 (3 issues)":                                      old,
		"passed, scoring 0.980 (2 issues)":                                      scoreOf(debt, 1, "make: ruff\n[warn] a\n"+issues(2), old),
		"failed, scoring 0.961 (4 issues; worse than the baseline's 0.970)":     scoreOf(debt, 1, issues(4), old),
		"failed, scoring 0.990 (1 issue)":                                       scoreOf(debt, 1, issues(1), unmeasured),
		"failed, scoring 0.000 (crashed with exit 2)":                           scoreOf(debt, 2, issues(0), old),
		"passed, scoring 0.000 (measured 150)":                                  scoreOf(speed, 0, "150", slow),
		"failed, scoring 0.000 (measured 201; worse than the baseline's 0.000)": scoreOf(speed, 0, "201", slow),
		"failed, scoring 0.300 (30.0% covered; the minimum is 0.500)":           scoreOf(cover, 0, covered+uncovered),
		"failed, scoring 0.300 (30.0% covered; exit 1; the minimum is 0.500)":   scoreOf(cover, 1, covered, scoreOf(cover, 0, covered+uncovered)),
		"failed, scoring 0.000 (exit 1, though no test failed)":                 scoreOf(specs.Score{Reader: specs.Pytest}, 1, "9 passed in 1s"),
		"passed, scoring 0.800 (8 of 10 tests passed)":                          pytestRun(specs.Score{NoWorse: true}, 8, 2, 0, pytestRun(specs.Score{}, 7, 2, 0)),
	} {
		if result.Outcome() != want {
			t.Errorf("got %s, want %s", result.Outcome(), want)
		}
	}
}

func TestNumbers(t *testing.T) {
	const broken = -1
	for _, c := range []struct {
		how    specs.Score
		output string
		want   float64
	}{
		{specs.Score{Best: 1}, "warming up\n0.25\r\n\n", 0.25},
		{specs.Score{Best: 1}, "7", 1},
		{specs.Score{Worst: 8, Best: 6}, "7", 0.5},
		{specs.Score{Worst: 900, Best: 100, Pattern: `took (\S+) ms`}, "took 1 ms\ntook 3e2 ms", 0.75},
		{specs.Score{Best: 1, Field: "runs.1.score"}, "{\"runs\": 1}\nlog\n{\n \"runs\": [{}, {\"score\": 0.5}]\n}\ndone", 0.5},
		{specs.Score{Best: 1, Field: "0.score"}, "[\n{\"score\": \"0.5\"}\n]", 0.5},
		{specs.Score{Best: 1, Field: "score"}, "{\"score\": 1}\n{\"score\": NaN}", broken},
		{specs.Score{Best: 1, Field: "score"}, `{"score": "NaN"}`, broken},
		{specs.Score{Best: 1, Field: "score"}, `{"score": null}`, broken},
		{specs.Score{Best: 1, Field: "score"}, `{"score": 1e999}`, broken},
		{specs.Score{Best: 1, Field: "score"}, `{"points": 1}`, broken},
		{specs.Score{Worst: 9}, "-inf", broken},
		{specs.Score{Worst: 9}, "1,5", broken},
		{specs.Score{Worst: 9, Pattern: `took (\d+)`}, "no result", broken},
	} {
		c.how.Reader = specs.Number
		result := scoreOf(c.how, 0, c.output)
		if result.Score.Value != max(0, c.want) || result.Passed != (c.want != broken) {
			t.Errorf("%q: %s", c.output, result.Outcome())
		}
	}
}

func TestReward(t *testing.T) {
	list := []specs.Check{{Name: "a", Score: specs.Score{Weight: 3}}, {Name: "b", Score: specs.Score{Weight: 1}}, {Name: "gate"}}
	results := []state.CheckResult{{Name: "a", Score: &state.Score{Value: 0.5}}, {Name: "b", Passed: true}, {Name: "gate", Passed: true}}
	for want, got := range map[float64]float64{
		0.625: Reward(list, results), 0.375: Reward(list, results[:1]), 0: Reward(list, []state.CheckResult{{Name: "setup"}}),
		0.75: Reward([]specs.Check{{Name: "a"}, {Name: "gate"}}, results),
	} {
		if got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func FuzzReaders(f *testing.F) {
	for _, c := range realOutput {
		code, report := recorded(f, c.name)
		f.Add(report, uint8(code))
	}
	f.Add(`{"a": [1e308]}`, uint8(0))
	f.Fuzz(func(t *testing.T, report string, code uint8) {
		hows := []specs.Score{{Reader: specs.Number, Field: "a.0", Worst: -1e300, Best: 1e300}, {Reader: specs.Number, Pattern: `(\S+)s`, Worst: 1}}
		for reader := range readers {
			hows = append(hows, specs.Score{Reader: reader, Best: 1, NoWorse: true})
		}
		for _, how := range hows {
			first := scoreOf(how, int(code), report)
			again := scoreOf(how, int(code), report, first)
			s := first.Score
			if !(s.Value >= 0 && s.Value <= 1) || math.IsNaN(s.Raw) || math.IsInf(s.Raw, 0) || len(s.Items) > mostItems ||
				(s.Broken && (first.Passed || s.Value != 0)) || again.Score.Value != s.Value || again.Passed != first.Passed {
				t.Fatalf("%s: %+v, then %+v", how.Reader, s, again.Score)
			}
		}
	})
}
