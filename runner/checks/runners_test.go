package checks

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"loopgate/internal/soak"
	"loopgate/specs"
	"loopgate/state"
)

var update = flag.Bool("update", false, "rewrite what testdata/runners expects")

func watched(t *testing.T, dir, command string, standard ...state.CheckResult) state.CheckResult {
	t.Helper()
	script := func(check specs.Check) string {
		makefile, _ := os.ReadFile(filepath.Join(dir, "Makefile"))
		if !strings.HasPrefix(check.Run, "make ") {
			return check.Run
		}
		_, recipe, _ := strings.Cut(string(makefile), strings.TrimPrefix(check.Run, "make ")+":\n")
		recipe, _, _ = strings.Cut(recipe, "\n\n")
		return check.Run + "\n" + recipe
	}
	result, err := Run(t.Context(), Place{Dir: dir, Timeout: 5 * time.Minute, Script: script, Standard: standard}, specs.Check{Name: "tests", Run: command})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func describe(result state.CheckResult) string {
	lines := []string{result.Outcome()}
	if tests := result.Tests; tests != nil {
		if tests.Partial {
			lines[0] += fmt.Sprintf(", counting %d passed and %d skipped", tests.Passed, tests.Skipped)
		}
		for _, test := range tests.List {
			outcome := string(test.Outcome)
			if test.Broken {
				outcome = "broken"
			}
			lines = append(lines, strings.TrimSuffix(outcome+" "+test.Name+": "+test.Cause(), ": "))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// Each archive is a project. Its comment names the programs that it needs, then gives commands and what is read from
// each. An expected line may be the start of the real one. Only the first command runs outside a soak.
func TestRunners(t *testing.T) {
	files, _ := filepath.Glob("testdata/runners/*.txtar")
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			t.Parallel()
			project, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			steps := strings.Split(string(project.Comment), "\n$ ")
			needs := strings.Fields(steps[0])
			if needs[0] == "slow" && !soak.On() {
				t.Skip("it runs in a soak")
			}
			for _, program := range needs[1:] {
				if _, err := exec.LookPath(program); err != nil {
					t.Skip(err)
				}
			}
			dir := t.TempDir()
			if err := txtar.Write(project, dir); err != nil {
				t.Fatal(err)
			}
			for i := 1; i < len(steps) && (i == 1 || needs[0] == "quick" || soak.On()); i++ {
				command, want, _ := strings.Cut(steps[i], "\n")
				result := watched(t, dir, command)
				if got := describe(result); *update && !startsEachLine(got, want) {
					steps[i] = command + "\n" + got
				} else if !startsEachLine(got, want) {
					t.Errorf("%s gave\n%s\nwant\n%s\nIt printed:\n%s", command, got, want, result.Output)
				}
			}
			if project.Comment = []byte(strings.Join(steps, "\n$ ")); *update {
				if err := os.WriteFile(file, txtar.Format(project), 0o600); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func startsEachLine(got, want string) bool {
	lines, starts := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(lines), len(starts)) {
		if !strings.HasPrefix(lines[i], starts[i]) {
			return false
		}
	}
	return len(lines) == len(starts)
}

func TestAFailureOfATestThatPassedBeforeIsNeverExcused(t *testing.T) {
	const command = "echo 1..1; echo not ok 1 fixtures/a"
	before := state.CheckResult{Name: "tests", Tests: state.NewTests([]state.Test{{Name: "fixtures/a", Outcome: state.TestPassed}})}
	if meant, broke := watched(t, t.TempDir(), command), watched(t, t.TempDir(), command, before); !meant.Passed || broke.Passed {
		t.Errorf("with no baseline it %s, and after a pass it %s", meant.Outcome(), broke.Outcome())
	}
}

func FuzzOutput(f *testing.F) {
	recorded, err := txtar.ParseFile("testdata/runners/recorded.txtar")
	if err != nil {
		f.Fatal(err)
	}
	for _, file := range recorded.Files {
		f.Add(string(file.Data))
	}
	f.Add("=== RUN   TestA\n--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tm\t0.1s\n")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, output string) {
		printed, err := newSpool()
		if err != nil {
			t.Fatal(err)
		}
		_, _ = printed.Write([]byte(output))
		w, result := &watch{place: Place{Dir: dir}, folder: dir, output: printed}, state.CheckResult{}
		w.settle(&result, evidence{})
		if tests := result.Tests; tests != nil && (len(tests.Failures()) != tests.Failed || !tests.Partial && !tests.Whole()) {
			t.Errorf("%+v", tests)
		}
	})
}
