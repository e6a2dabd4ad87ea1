package research

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/runner/research"
	"loopgate/runner/research/problem"
	"loopgate/runner/research/search"
	"loopgate/runner/research/templates"
	"loopgate/specs"
	"loopgate/state"
	"loopgate/tui/route"
	"loopgate/tui/theme"
	"loopgate/tui/tuitest"
)

var update = flag.Bool("update", false, "write the golden frames")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// recorded is the screen of a minimising search in which each iteration built on the one before.
func recorded(t *testing.T, niches, iterations int) *Screen {
	site := research.Site{Problem: problem.Default(), Dir: "."}
	site.Name, site.Benchmark.Minimize, site.Benchmark.Target = "tours 日本\x1b[31m", true, new(6.3)
	site.Archive.Niches = []problem.Niche{
		{Name: "method", Values: []string{"greedy", "annealing", "local_search"}},
		{Name: "lines", Bins: []float64{0, 15, 40, 100}},
		{Name: "depth", Bins: []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20}},
	}[:niches]
	root := t.TempDir()
	store, id := state.NewStore(root, root), "20260101-000000-research-tours"
	journal := must(store.Create(state.Started{
		ID: id, Spec: specs.Spec{Slug: "research-tours", MaxRounds: 50}, Scripted: true, Policy: research.Kind, Params: must(json.Marshal(site)),
	}))
	defer journal.Close()
	for i := 1; i <= iterations; i++ {
		name := func(i int) string { return fmt.Sprintf("%06x000000", i*40503%(1<<24)) }
		solution := search.Solution{ID: name(i), Iteration: i, Operator: problem.Operators[i%4], Parents: []string{name(i - 1)}, Score: 6 + 20/float64(i+1) + float64(i%3)}
		for _, niche := range site.Archive.Niches {
			solution.Cell = append(solution.Cell, niche.Labels()[(i*i/3)%len(niche.Labels())])
		}
		must(journal.Append(state.RoundBegan{Round: i}))
		must(journal.Append(state.Marked{Kind: "research.plan", Data: must(json.Marshal(search.Choice{Iteration: i, Operator: solution.Operator}))}))
		must(journal.Append(state.Marked{Kind: "research.result", Data: must(json.Marshal(solution))}))
	}
	s := New(store, theme.Plain(), route.Research{ID: id})
	s.Resize(80, 23)
	s.Update(s.Init()())
	return s
}

func openBest(s *Screen) {
	s.Update(opened{screen: s, detail: &detail{solution: s.solutions()[0], code: "def tour(cities):\n\n\treturn '\x1b]0;x\a" + strings.Repeat("長い", 30) + "'\n"}})
}

func TestFrames(t *testing.T) {
	s := recorded(t, 2, 30)
	tuitest.Golden(t, "testdata/overview.txt", s.View(), *update)
	openBest(s)
	tuitest.Golden(t, "testdata/solution.txt", s.View(), *update)
}

func TestEveryFrameFitsItsWindow(t *testing.T) {
	for _, size := range [][2]int{{0, 0}, {2, 0}, {1, 1}, {0, 5}, {3, 30}} {
		s := recorded(t, size[0], size[1])
		for _, opened := range []bool{false, size[1] > 0} {
			if opened {
				openBest(s)
			}
			for width := 1; width < 170; width += 7 {
				for height := 1; height < 45; height += 5 {
					s.Resize(width, height)
					s.Update(tea.KeyMsg{Type: tea.KeyDown})
					s.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("n")})
					tuitest.CheckFits(t, s.View(), width, height)
				}
			}
		}
	}
}

func TestWatchingASearchAndAnsweringItsGates(t *testing.T) {
	binary, root, home := must(tuitest.Build(t.TempDir())), t.TempDir(), t.TempDir()
	if err := templates.Write(root, []templates.File{
		{Name: "problem.yaml", Content: `problem: {name: count, description: Count up., solution_file: n.txt}
evaluator: {correctness: {command: "true"}, benchmark: {command: cat n.txt, output_pattern: '(\d+)', target_score: 30}}
evolution: {operations: {mutate: 0, crossover: 0, explore: 0}}`},
		{Name: "n.txt", Content: "0\n"},
		{Name: ".loops/config.yaml", Content: `agents: {scripted: {command: [sh, -c, 'until [ -f "$HOME/go" ]; do sleep 0.05; done; echo $(($(cat n.txt) + 10)) >n.txt; echo added']}}`},
	}, false); err != nil {
		t.Fatal(err)
	}
	must(exec.Command("git", "init", "-q", root).Output())
	start := func(args ...string) *tuitest.Terminal {
		return tuitest.Start(t, tuitest.Options{Argv: append([]string{binary, "research"}, args...), Dir: root, Env: tuitest.Env(home)})
	}
	term := start("run", "--agent", "scripted", "--gate-every", "2")
	term.WaitFor("round 1/", "o archive")
	term.Press("o")
	term.WaitFor("best 0", "scripted", "running", "Operators")
	must(os.Create(filepath.Join(home, "go"))).Close()
	term.WaitFor("best 20", "at the gate", "v gate")
	term.Press("enter")
	term.WaitFor("Lineage", "exploit, iteration 2", "start")
	term.Press("p")
	term.WaitGone("iteration 2")
	term.Press("v")
	term.WaitFor("Checkpoint after 2 iterations", "a approve")
	term.Press("a")
	term.WaitFor("the target is reached", "a approve")
	if got := string(must(os.ReadFile(filepath.Join(root, "n.txt")))); got != "0\n" {
		t.Errorf("the checkpoint landed %q", got)
	}
	term.Press("a")
	if code, got := term.Wait(), string(must(os.ReadFile(filepath.Join(root, "n.txt")))); code != 0 || got != "30\n" {
		t.Errorf("exit %d, and %q landed", code, got)
	}

	term = start("status")
	term.WaitFor("✓ best 30", "accepted", "1 of 4")
	term.Click(5, 17)
	term.WaitFor("3 of 4")
	term.Press("q")
	term.Wait()
	term.CheckRestored()
}
