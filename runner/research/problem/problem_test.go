package problem

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
)

const least = "problem: {name: n, description: d}\n"

func load(t testing.TB, content string) (Problem, []string, error) {
	file := filepath.Join(t.TempDir(), FileName)
	if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return Load(file)
}

const documented = `problem:
  name: Products
  description: "Fewer: much fewer"
  version: 1.0
  solution_file: src\best.go
  solution_template: package best
  solution_interface: func Best() int
  tags: [a]
  references: [a paper]
evaluator:
  correctness: {type: pytest, command: make test, timeout: 60, pass_threshold: 1.0, reference_impl: r.py}
  benchmark: {command: make bench, output_parser: grep, output_pattern: 'n=(\d+)', timeout: 2m, direction: Minimise, baseline_score: 8, target_score: -1.5}
  weights: {correctness: 0.1, benchmark: 0.5, novelty: 0.4}
  novelty:
    type: embedding
    k_nearest: 3
    weight: 0.2
    embedding_model: code
    known_algorithms:
      enabled: true
      confidence_threshold: 0.5
      penalty_mode: additive
      variation_penalty_factor: 0.5
      algorithms: [merge_sort, bogosort]
      definitions: [{name: old, description: Old, penalty: 0.7, keywords: [k], patterns: ['a\s*b']}]
archive:
  type: map_elites
  max_solutions_per_niche: 2
  max_total_solutions: 1,000
  prune_strategy: oldest
  niches: [{name: a, type: categorical, values: [x, y], extractor: ./kind}, {name: b, type: continuous, bins: [0, 50]}]
evolution:
  operations: {mutate: 1, crossover: 2, explore: 3, exploit: 0}
  mutation_strength: heavy
  crossover_parents: 3
  prompt_sampling: {enabled: false, epsilon: 0.2}
  adaptive: {enabled: true, algorithm: epsilon-greedy, exploration_factor: 1.5, epsilon: 0.3, min_trials_per_arm: 4}
  parent_selection: {method: fitness_diversity, diversity_weight: 0.4, tournament_size: 2}
loop:
  max_iterations: 10_000
  checkpoint_every: 100
  early_stop: {threshold: 0.95, patience: 20}
  log_every: 10
  human_gate: {enabled: true, every: 25}
  iteration_timeout: 7200
  total_timeout: 3600
`

func TestEveryDocumentedKeyLoadsAndTheIdleOnesAreNamed(t *testing.T) {
	p, warnings, err := load(t, documented)
	if err != nil {
		t.Fatal(err)
	}
	got := []any{p.SolutionFile, p.Correctness, p.Benchmark.Minimize, *p.Benchmark.Target, len(p.Known.Algorithms), p.Archive.Total,
		p.Evolution.Operations, p.Evolution.Adaptive, p.Evolution.Wording.Algorithm, p.Evolution.Diverse, p.Loop.GateEvery, p.Loop.Budget.Time}
	want := []any{"src/best.go", Command{"make test", time.Minute}, true, -1.5, 2, 1000,
		[...]float64{1, 2, 3, 0}, Bandit{EpsilonGreedy, 1.5, 0.3, 4}, Fixed, true, 25, time.Hour}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	all := strings.Join(warnings, "\n")
	if len(warnings) != 12 || !strings.Contains(all, "problem.yaml:41: loop.checkpoint_every has no effect") || !strings.Contains(all, "bogosort") {
		t.Errorf("the warnings are:\n%s", all)
	}

	var saved []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + strings.ReplaceAll(documented, "\n", "\r\n"))) {
		saved = binary.LittleEndian.AppendUint16(saved, unit)
	}
	if again, _, err := load(t, string(saved)); err != nil || !reflect.DeepEqual(again, p) {
		t.Errorf("as Notepad saves it, it is %+v, %v", again, err)
	}
}

var faults = map[string]string{
	"":                                       ":1: the problem needs a name and a description",
	least + "loop:\n  max_iteratons: 5":      `:3: loop: unknown key "max_iteratons"; did you mean "max_iterations"?`,
	least + "loop: {max_iterations: 10.000}": "use a whole number",
	least + "evaluator: {benchmark: {direction: minimse}}":                               `did you mean "minimise"?`,
	least + "evaluator: {benchmark: {target_score: '2,635'}}":                            "no commas",
	least + "evaluator: {benchmark: {target_score: .nan}}":                               "is not a number",
	least + "evaluator: {benchmark: {baseline_score: 8, target_score: 7}}":               "worse than baseline_score",
	least + "evaluator: {benchmark: {output_parser: grep}}":                              "needs an output_pattern",
	least + "evaluator: {benchmark: {output_pattern: '(?=a)'}}":                          "RE2",
	least + "evaluator: {benchmark: {timeout: 0}}":                                       "above zero",
	least + "evaluator: {memory: 512}":                                                   "with its unit",
	least + "archive: {niches: [{name: a, bins: [5, 1]}]}":                               "must rise",
	least + "archive: {niches: [{name: a, type: categorical}]}":                          "needs either values",
	least + "evolution: {operations: {mutate: 0, crossover: 0, explore: 0, exploit: 0}}": "raise one",
	"problem: {name: n, description: d, solution_file: ../x.py}":                         "inside the problem's folder",
	"problem: {name: n, description: d, solution_file: .loops/config.yaml}":              "inside the problem's folder",
}

func TestFaultsNameTheirPlaceAndTheFix(t *testing.T) {
	for content, want := range faults {
		if _, _, err := load(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", content, err, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(documented)
	for content := range faults {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if p, _, err := load(t, content); err == nil && (p.Loop.Iterations < 1 || p.Archive.PerCell < 1 || !filepath.IsLocal(p.SolutionFile)) {
			t.Errorf("%q loads as %+v", content, p)
		}
	})
}

var outputs = []struct{ parser, stdout, want string }{
	{parseJSON, `{"score": -2.5e3}`, "-2500"},
	{parseJSON, "warming {up\n{\"step\": 1}\n{\n \"score\": 0,\n \"details\": {\"score\": 9, \"loss\": NaN}, \"error\": null}\nbye", "0"},
	{parseJSON, `{"score": 1, "error": 0.25}`, "1"},
	{parseJSON, `{"score": 9} {"score": 1}`, "more than one score"},
	{parseJSON, `{"score": 9} {"x": {"score": 1}`, "more than one score"},
	{parseJSON, `{"score": NaN}`, "NaN"},
	{parseJSON, `{"score": -Infinity}`, "infinite"},
	{parseJSON, `{"score": 1e999}`, "not a finite number"},
	{parseJSON, `{"score": true}`, "not a finite number"},
	{parseJSON, `{"score": 0, "error": "no such function"}`, "reported an error"},
	{parseJSON, `{"score": 0, "correct": false}`, "not correct"},
	{parseJSON, "", "no JSON object"},
	{parseGrep, "\x1b[1mscore: 4\x1b[0m\r\n", "4"},
	{parseGrep, "score: 0\nscore: 4", "more than one score"},
	{parseGrep, "score: nan", "not a finite number"},
	{parseLastLine, "a\n0.5\n\n", "0.5"},
	{parseLastLine, "0.5\ndone", "not a finite number"},
	{parseLastNumber, "1 of 2: loss -1.5e-2.", "-0.015"},
	{parseLastNumber, "step 3: inf", "not a finite number"},
	{parseLastNumber, "took 1,250 ms", "not a finite number"},
}

func TestReadingAScore(t *testing.T) {
	for _, c := range outputs {
		reading, err := Benchmark{Parser: c.parser, Pattern: `^score: (\S+)$`}.Read(c.stdout)
		if (err == nil && Figure(reading.Score) != c.want) || (err != nil && (isNumber(c.want) || !strings.Contains(err.Error(), c.want))) {
			t.Errorf("%s of %q is %v, %v; want %s", c.parser, c.stdout, reading.Score, err, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range outputs {
		f.Add(c.stdout)
	}
	f.Fuzz(func(t *testing.T, stdout string) {
		for _, parser := range []string{parseJSON, parseGrep, parseLastLine, parseLastNumber} {
			if reading, err := (Benchmark{Parser: parser, Pattern: `=(.*)`}).Read(stdout); err == nil && (math.IsNaN(reading.Score) || math.IsInf(reading.Score, 0)) {
				t.Errorf("%s of %q is %v", parser, stdout, reading.Score)
			}
		}
	})
}

func TestNichesPlaceWhatWasMeasuredOrElseGuess(t *testing.T) {
	binned, named := Niche{Name: "complexity", Bins: []float64{0, 2, 10}}, Niche{Values: []string{"greedy", "dynamic"}}
	got := []string{binned.Place("-1"), binned.Place("2"), binned.Place("1e9\n"), binned.Place("NaN"), binned.Guess("a\nb\nc\n"),
		named.Place("Dynamic\n"), named.Place("3"), named.Guess("def dynamic_table():")}
	if want := []string{"0..2", "2..10", "10+", Other, "2..10", "dynamic", Other, "dynamic"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
