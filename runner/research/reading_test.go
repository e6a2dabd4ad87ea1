package research

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"loopgate/runner/research/problem"
	"loopgate/runner/research/search"
	"loopgate/specs"
	"loopgate/state"
)

func TestALuckyMeasurementDoesNotCount(t *testing.T) {
	for _, c := range []struct {
		measurements []float64 // all are taken, and the best so far is 10
		noisy        bool
		want         float64
	}{
		{[]float64{9}, false, 9},
		{[]float64{11, 11}, false, 11},
		{[]float64{50, 9}, false, 9},
		{[]float64{50, 50, 10}, true, 10},
		{[]float64{50, 12, 13, 11, 14}, false, 13},
		{[]float64{120, 12, 120, 12, 120}, false, 12}, // the target is 100
	} {
		for _, sign := range []float64{1, -1} {
			r, left := &record{noisy: c.noisy}, c.measurements[1:]
			r.Benchmark = problem.Benchmark{Parser: "last_line", Minimize: sign < 0, Target: new(100 * sign)}
			solution := &search.Solution{Score: c.measurements[0] * sign}
			must(r.repeat(solution, &search.Solution{Score: 10 * sign}, func(_ specs.Check, stdout io.Writer) (state.CheckResult, error) {
				_, err := fmt.Fprint(stdout, left[0]*sign)
				left = left[1:]
				return state.CheckResult{Passed: true}, err
			}))
			if solution.Score != c.want*sign || len(left) > 0 {
				t.Errorf("%v times %v counts as %v, with %v not taken", c.measurements, sign, solution.Score, left)
			}
		}
	}
}

func TestOnlyEditsInsideABlockCount(t *testing.T) {
	const given = "a\r\n  # EVOLVE-BLOCK-START\r\nb\r\n  # EVOLVE-BLOCK-END\r\nc\r\n/* EVOLVE-BLOCK-START */\nd\n/* EVOLVE-BLOCK-END */"
	for edited, want := range map[string]string{
		"A\n# EVOLVE-BLOCK-START\nB\n# EVOLVE-BLOCK-END\nC\n// EVOLVE-BLOCK-START\n// EVOLVE-BLOCK-END\nE": "a\r\n  # EVOLVE-BLOCK-START\r\nB\n  # EVOLVE-BLOCK-END\r\nc\r\n/* EVOLVE-BLOCK-START */\n/* EVOLVE-BLOCK-END */",
		"# EVOLVE-BLOCK-START\nall of it\n# EVOLVE-BLOCK-END\n":                                            "",
		"no markers": "",
	} {
		if got, ok := graft(given, edited); got != want || ok != (want != "") {
			t.Errorf("%q gives %q, %t", edited, got, ok)
		}
	}
	if got, _ := graft("# Has no EVOLVE-BLOCK-START yet.\nx", "y"); got != "y" {
		t.Errorf("a mention of a marker made a block: %q", got)
	}
}

func TestAnAgentsMessageGivesItsIdeaAndItsKind(t *testing.T) {
	niche := problem.Niche{Name: "search_method", Values: []string{"hill", "hill_climbing", "2-opt", "größte"}}
	site := Site{Problem: problem.Problem{Archive: problem.Archive{Niches: []problem.Niche{niche}}}}
	for message, want := range map[string][]string{
		"Swapped edges.\r\n\r\n- **Search method:** `Hill-Climbing`\r\n": {"Swapped edges.", "hill_climbing"},
		"search_method: hill\nNo, better.\nsearch_method = 2-opt.":       {"No, better.", "2-opt"},
		"Sorted first, so it is search_method: Größte now.":              {"Sorted first, so it is search_method: Größte now.", "größte"},
		"search_method: hilly":                {"search_method: hilly", ""},
		"search_method: <one of hill, 2-opt>": {"search_method: <one of hill, 2-opt>", ""},
		"":                                    {"", ""},
	} {
		if got := []string{site.idea(message), niche.Stated(message)}; !slices.Equal(got, want) {
			t.Errorf("%q gives %q", message, got)
		}
	}
}

func TestCommandsRunFromTheRootOnlyIfTheyNeedTo(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"ex/a b/bench.py", "ex/a b/tests/t.py", "tools/score.py", "tests/t.py", "build/x"} {
		write(t, root, name, "")
	}
	for command, want := range map[string]bool{
		`python "ex/a b/bench.py" {solution}`: true, "pytest 'ex/a b/tests/t.py::one' -q": true, "python -m tools.score": true, "run --with=./tools/score.py": true,
		"pytest tests/": false, "make build": false, "python bench.py tools/score.py": false, "cd ../.. && python tools/score.py": false, "python '": false, "": false,
	} {
		if got := needsRoot(command, root, root+"/ex/a b"); got != want {
			t.Errorf("%s: got %t", command, got)
		}
	}
}

func TestThePromptExplainsWhatItShowsAndNoMore(t *testing.T) {
	p := problem.Default()
	p.Archive.Niches = []problem.Niche{{Name: "complexity"}, {Name: "seconds", Bins: []float64{0, 1}}, {Name: "method", Values: []string{"greedy"}}}
	s := simulate(t, p, 1, "0", trap)
	s.mark(markPlan, plan{Choice: s.search.Choose(1)})
	prompt := must(s.prompt(&s.run, s))
	for words, want := range map[string]bool{"- complexity: the solution's lines": true, "- seconds: the benchmark's": true, "- method:": false, "`user`": false} {
		if strings.Contains(prompt, words) != want {
			t.Errorf("has %q: %t, in\n%s", words, !want, prompt)
		}
	}
	for _, given := range [][2]string{{"Two\nlines.", ""}, {"One line.", "A shop."}} {
		s.Description, s.run.Context = given[0], given[1]
		if prompt := must(s.prompt(&s.run, s)); !strings.Contains(prompt, "```user\n") || !strings.Contains(prompt, "marked `user`") {
			t.Errorf("the user's block is not explained in\n%s", prompt)
		}
	}
}
