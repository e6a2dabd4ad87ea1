package research

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/soak"
	"loopgate/runner"
	"loopgate/runner/research/templates"
	"loopgate/state"
)

const killsVariable = "RESEARCH_TEST_KILLS"

func TestMain(m *testing.M) {
	if file := os.Getenv(killsVariable); file != "" {
		driveToDie(file, os.Args[1], os.Args[2])
		return
	}
	home := must(os.MkdirTemp("", "research"))
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_CACHE_HOME"} {
		_ = os.Setenv(name, home)
	}
	_ = os.Setenv("LOOPGATE_VAULT", "off")
	code := m.Run()
	_ = os.RemoveAll(home)
	os.Exit(code)
}

// growing is a problem whose agent adds a line that depends on its prompt to the file as it finds it.
var growing = []templates.File{
	{Name: "problem.yaml", Content: `problem: {name: growing, description: Grow., solution_file: lines.txt}
evaluator:
  correctness: {command: "true"}
  benchmark: {command: "grep -q . {solution} && cksum <{solution} || echo 0", output_pattern: '^(\d+)'}
evolution: {adaptive: {algorithm: thompson}, prompt_sampling: {enabled: true}}`},
	{Name: ".loops/config.yaml", Content: `agents: {scripted: {command: [sh, -c, 'cksum >>lines.txt; echo done']}}`},
}

func open(root string) *runner.Project {
	p := must(runner.Open(context.Background(), root))
	p.Policies = map[string]func(*runner.Project, *state.Run) (runner.Policy, error){Kind: New}
	return p
}

func start(tb testing.TB, files []templates.File, iterations int) (*runner.Project, string) {
	root := tb.TempDir()
	if err := templates.Write(root, files, false); err != nil {
		tb.Fatal(err)
	}
	must(git.Init(tb.Context(), root, "Start"))
	p := open(root)
	return p, must(Start(tb.Context(), p, must(Locate(root, root)), Options{Agents: []string{"scripted"}, Iterations: &iterations}, p.Start))
}

// driveToDie kills itself after the first event, of the start or the last round, that it has not died at before.
func driveToDie(file, root, id string) {
	kills := string(must(os.ReadFile(file)))
	must(Drive(context.Background(), open(root), id, &runner.Observer{Event: func(run *state.Run, event state.Event) {
		point := fmt.Sprintf("%d %s %s %T\n", len(run.Rounds), run.Phase, run.RunningCheck, event.Data)
		if (len(run.Rounds) == 0 || len(run.Rounds) == run.MaxRounds) && !strings.Contains(kills, point) {
			_ = os.WriteFile(file, []byte(kills+point), 0o600)
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
	}}))
}

// story is a run's marks, without the commit ids that differ between repositories.
func story(run *state.Run) (lines []string) {
	for _, mark := range run.Marks {
		if mark.Kind == markPlan {
			mark.Data = must(json.Marshal(decode[plan](mark).Choice))
		}
		lines = append(lines, mark.Kind+" "+string(mark.Data))
	}
	return lines
}

func TestASearchKilledAtEveryEventEndsAsIfItHadNotBeen(t *testing.T) {
	t.Parallel()
	p, id := start(t, growing, 3)
	want := must(Drive(t.Context(), p, id, nil))

	p, id = start(t, growing, 3)
	kills := filepath.Join(t.TempDir(), "kills")
	must(os.Create(kills)).Close()
	for killed := true; killed; {
		child := exec.Command(must(os.Executable()), p.Repo.Root, id)
		child.Env = append(os.Environ(), killsVariable+"="+kills, "GORACE=atexit_sleep_ms=0")
		output, err := child.CombinedOutput()
		if killed = child.ProcessState.ExitCode() == -1; err != nil && !killed {
			t.Fatalf("%v: %s", err, output)
		}
	}
	got, points := must(p.Store.Load(id)), string(must(os.ReadFile(kills)))
	if !strings.Contains(points, "3 maker  state.Returned") || !strings.Contains(points, "3 offer  state.Made") {
		t.Errorf("it was killed only at:\n%s", points)
	}
	if !slices.Equal(story(got), story(want)) || got.Reason() != want.Reason() || got.Status != state.AtGate {
		t.Errorf("got %s after\n%s\nwant %s after\n%s", got.Reason(), strings.Join(story(got), "\n"), want.Reason(), strings.Join(story(want), "\n"))
	}
}

func needPython(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("python3 is not on PATH")
	}
	t.Parallel()
}

func write(t *testing.T, dir, name, content string) {
	if err := templates.Write(dir, []templates.File{{Name: name, Content: content}}, true); err != nil {
		t.Fatal(err)
	}
}

func TestTemplatesRunAsTheyAreAndCannotBeTalkedOutOfAScore(t *testing.T) {
	needPython(t)
	for _, name := range templates.Names {
		root := t.TempDir()
		if err := templates.Write(root, must(templates.Files(name, templates.Settings{})), false); err != nil {
			t.Fatal(err)
		}
		site := must(Locate(root, root))
		honest, results, err := site.Try(t.Context(), root)
		if err != nil || honest.Failure != "" || site.Benchmark.Reached(honest.Score) || len(site.Warnings) > 0 {
			t.Fatalf("%s: %+v, %+v, %v, %v", name, honest, results, site.Warnings, err)
		}
		boast := "print('{\"score\": 0.999}', flush=True)\n"
		write(t, root, site.SolutionFile, boast+string(must(os.ReadFile(filepath.Join(root, site.SolutionFile)))))
		if got, _, err := site.Try(t.Context(), root); err != nil || got.Score != honest.Score {
			t.Errorf("%s: a solution that prints a score got %+v, %v", name, got, err)
		}
		write(t, root, site.SolutionFile, boast+"import os; os._exit(0)\n")
		if got, _, err := site.Try(t.Context(), root); err != nil || got.Failure == "" {
			t.Errorf("%s: a solution that exits at once got %+v, %v", name, got, err)
		}
	}
}

func TestTheMemoryLimitFailsASolution(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux enforces the limit")
	}
	needPython(t)
	root := t.TempDir()
	write(t, root, "problem.yaml", "problem: {name: m, description: d}\nevaluator: {memory: 100MB, correctness: {command: 'python3 {solution}'}}")
	write(t, root, "solution.py", "bytearray(200 << 20)")
	if got, results, err := must(Locate(root, root)).Try(t.Context(), root); err != nil || got.Failure == "" || !strings.Contains(results[0].Output, "MemoryError") {
		t.Errorf("got %+v, %+v, %v", got, results, err)
	}
}

func example(name string) (files []templates.File) {
	dir := filepath.Join("..", "..", "examples", "research", name)
	for _, entry := range must(os.ReadDir(dir)) {
		if content, err := os.ReadFile(filepath.Join(dir, entry.Name())); !errors.As(err, new(*fs.PathError)) {
			files = append(files, templates.File{Name: entry.Name(), Content: string(content)})
		}
	}
	return append(files, templates.File{Name: ".loops/config.yaml", Content: "agents: {scripted: {command: [python3, -B, agent.py]}}"})
}

func TestTheExamplesRunWithTheirScriptedAgents(t *testing.T) {
	needPython(t)
	for _, name := range []string{"matmul", "circles", "continual"}[:soak.Pick(1, 3)] {
		p, id := start(t, example(name), 1)
		run := must(Drive(t.Context(), p, id, nil))
		study := must(must(Track(p.Store, id)).Study())
		if !run.Scripted || len(study.Search.Ranked()) != 2 {
			t.Errorf("%s: %s\n%s", name, run.Reason(), strings.Join(story(run), "\n"))
		}
	}
}

func TestTheMatrixExampleFindsSevenProducts(t *testing.T) {
	if !soak.On() {
		t.Skip("`make soak` runs it")
	}
	needPython(t)
	p, id := start(t, example("matmul"), 60)
	run := must(Drive(t.Context(), p, id, nil))
	if best := must(must(Track(p.Store, id)).Study()).Search.Best(); run.Status != state.AtGate || best.Score != 7 || best.Known.Name != "strassen" {
		t.Errorf("%s: %+v", run.Reason(), best)
	}
}

func TestMultiplicationsAreCountedByExecution(t *testing.T) {
	needPython(t)
	root := t.TempDir()
	if err := templates.Write(root, example("matmul"), false); err != nil {
		t.Fatal(err)
	}
	site, strassen := must(Locate(root, root)), string(must(os.ReadFile("novelty/known/strassen.py")))
	for source, want := range map[string]string{
		string(must(os.ReadFile("novelty/known/naive.py"))): "score 8; additions: 0..8; known as naive",
		strassen: "score 7; additions: 16..24; known as strassen",
		strings.Replace(strassen, "m3 + m5", "m3 - m5", 1): "correctness failed",
	} {
		write(t, root, site.SolutionFile, source)
		if got, _, err := site.Try(t.Context(), root); err != nil || !strings.HasPrefix(site.Describe(got), want) {
			t.Errorf("got %+v, %v; want %s", got, err, want)
		}
	}
}

// BenchmarkEngine is the whole cost of an iteration, with git, the journal and three small processes. It compares the
// medians of the first and the last fifty of 300.
func BenchmarkEngine(b *testing.B) {
	const iterations, window = 300, 50
	for b.Loop() {
		p, id := start(b, growing, iterations+1)
		run := must(Drive(b.Context(), p, id, nil))
		for unit, first := range map[string]int{"ms/iteration@50": 0, "ms/iteration@300": iterations - window} {
			var spans []time.Duration
			for i := first; i < first+window; i++ {
				spans = append(spans, run.Rounds[i+1].StartedAt.Sub(run.Rounds[i].StartedAt))
			}
			slices.Sort(spans)
			b.ReportMetric(spans[window/2].Seconds()*1000, unit)
		}
	}
}
