package specs

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func anyScore(t *rapid.T) Score {
	s := Score{Reader: rapid.SampledFrom(append([]Reader{"", "", Number}, readers...)).Draw(t, "reader")}
	if s.Reader == "" {
		return s
	}
	s.Weight = rapid.Float64Range(0, 100).Draw(t, "weight")
	if s.Reader == ByExit {
		return s
	}
	s.Min, s.NoWorse = rapid.SampledFrom([]float64{0, 0.7, 1}).Draw(t, "min"), rapid.Bool().Draw(t, "noWorse")
	s.Report = rapid.SampledFrom([]string{"", "out/*.xml"}).Draw(t, "report")
	switch s.Reader {
	case Ruff:
		s.HalfAt = 20
	case Number:
		s.Worst = rapid.Float64Range(-1e9, 1e9).Draw(t, "worst") + 0.5
		s.Best = s.Worst + rapid.SampledFrom([]float64{-3, 1}).Draw(t, "span")
		if s.Field = rapid.SampledFrom([]string{"", "a.0.b"}).Draw(t, "field"); s.Field == "" {
			s.Pattern = `took: (\S+) #`
		}
	}
	return s
}

func anyScoring(t *rapid.T) Scoring {
	s := DefaultScoring(rapid.Float64Range(1e-9, 1).Draw(t, "target"))
	s.Breaker = rapid.SampledFrom([]Breaker{s.Breaker, {}, {1, 9, 2, 0.25}}).Draw(t, "breaker")
	s.Recall = rapid.SampledFrom([]Recall{s.Recall, {}, {3, 100_000}}).Draw(t, "recall")
	return s
}

func TestScoredSpec(t *testing.T) {
	s, err := Parse("a.yaml", []byte(`goal: x
autonomy: L2
target: 90%
checker: none
breaker: {no_progress: 6}
recall: off
checks:
  - {name: a, run: a, score: Go_Test}
  - {name: b, run: b, weight: 25%}
  - {name: c, run: c, score: number, worst: 1e3, best: -2.5, weight: 0}
  - {name: d, run: d, score: number}
  - e`))
	want := []Score{{Reader: GoTest, Weight: 1}, {Reader: ByExit, Weight: 0.25}, {Reader: Number, Worst: 1000, Best: -2.5}, {Reader: Number, Weight: 1, Best: 1, Unscaled: true}, {}}
	if err != nil || !s.Unjudged() || s.Scoring != (Scoring{Target: 0.9, Breaker: Breaker{2, 6, 5, 0.1}}) {
		t.Fatalf("got %+v, %v", s, err)
	}
	for i, check := range s.Checks {
		if check.Score != want[i] {
			t.Errorf("%s: got %+v", check.Name, check.Score)
		}
	}
}

func TestBadScoring(t *testing.T) {
	for source, want := range map[string]string{
		"target: 0.9":                                               "a.yaml:2: target: a maker that only proposes",
		"autonomy: L2\ntarget: 90":                                  "such as 0.9 or 90%",
		"autonomy: L2\ntarget: 0,9":                                 "is not a score",
		"autonomy: L2\ntarget: .nan":                                "is not a score",
		"breaker: {noProgress: 9}":                                  "add a target",
		"recall: false":                                             "add a target",
		"breaker: 3":                                                "{noProgress: 3}, or false",
		"checks: [{run: a, score: jest}]":                           "use one of exit, go-test",
		"checks: [{run: a, noWorse: true}]":                         "noWorse has no effect without a reader",
		"checks: [{run: a, score: ruff, best: 0}]":                  "best has no effect without score: number",
		"checks: [{run: a, score: junit, halfAt: 3}]":               "halfAt has no effect",
		"checks: [{run: a, score: junit, weight: -1}]":              "is not a weight",
		"checks: [{run: a, score: junit, report: ../a.xml}]":        "outside the project",
		"checks: [{run: a, score: number, worst: 9}]":               "worst and best are",
		"checks: [{run: a, score: number, best: 1e999}]":            "is not a number",
		"checks: [{run: a, score: number, pattern: a}]":             "needs one group",
		"checks: [{run: a, score: number, pattern: (a), field: a}]": "keep one",
	} {
		if _, err := Parse("a.yaml", []byte("goal: x\n"+source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

const obsidianSample = `max_attempts: 6
success_threshold: 0.95
state_dir: .obsidian
evaluator:
  weights: {pytest: 0.5, coverage: 0.3, ruff: 0.2}
  pytest: {args: [-k, "not slow; it's long"], timeout: 30, weight: 0}
  coverage: {source: my lib, threshold: 80}
  ruff: {enabled: true, max_errors: 10, fix: true}
icrl: {top_k: 3, filter_strategy: recent}
circuit_breaker: {enabled: false}
logging: {level: INFO}
`

func TestObsidianRunsAsASpec(t *testing.T) {
	root := t.TempDir()
	if err := os.WriteFile(obsidianPath(root), []byte(obsidianSample), 0o644); err != nil {
		t.Fatal(err)
	}
	s, err := Load(root, ObsidianSlug)
	if err != nil || s.MaxRounds != 6 || !s.Unjudged() || s.Scoring != (Scoring{Target: 0.95, Recall: Recall{3, 4000}}) || len(s.Checks) != 3 {
		t.Fatalf("got %+v, %v", s, err)
	}
	tests := Check{Name: "pytest", Run: `python3 -m pytest -k 'not slow; it'\''s long'`, Timeout: 30 * time.Second, Parallel: true, Score: Score{Reader: Pytest}}
	if s.Checks[0] != tests || s.Checks[1].Score != (Score{Reader: CoveragePy, Weight: 0.3, Min: 0.8}) ||
		!strings.Contains(s.Checks[1].Run, "--cov='my lib'") || s.Checks[2].Score != (Score{Reader: Ruff, Weight: 0.2, HalfAt: 10}) {
		t.Errorf("got %+v", s.Checks)
	}
	if want := []string{"obsidian.yaml: no effect here: state_dir, logging, evaluator.ruff.fix, icrl.filter_strategy"}; !reflect.DeepEqual(s.Warnings, want) {
		t.Errorf("got %q", s.Warnings)
	}
	if entries, _ := List(root); len(entries) != 1 || filepath.Base(entries[0].Path) != "obsidian.yaml" {
		t.Errorf("listed %+v", entries)
	}
}

// Whatever loads can be written out as a spec of loopgate's own, with the same checks.
func FuzzObsidian(f *testing.F) {
	for _, seed := range []string{obsidianSample, "", "evaluator: {pytest: {args: -x -q}}", "evaluator: [a]", "icrl: 3"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := parseObsidian("obsidian.yaml", data)
		if err != nil {
			return
		}
		again, err := Parse("obsidian.yaml", Render(s))
		if err != nil || again.Scoring != s.Scoring || len(again.Checks) != len(s.Checks) || again.Checks[0].Score != s.Checks[0].Score {
			t.Fatalf("%s\ngot %+v, %v", Render(s), again, err)
		}
	})
}
