package cmd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/soak"
	"loopgate/runner"
	"loopgate/state"
)

// driveToDie runs the spec "fix" and approves it, as a person would. Once the journal has the line that its argument
// counts, it prints the run as it knows it and kills itself.
func driveToDie() {
	ctx := context.Background()
	dieAt, _ := strconv.Atoi(os.Args[1])
	project, err := runner.Open(ctx, ".")
	must(err)
	project.Policies = policies
	die := func(run *state.Run, seq int) {
		if seq >= dieAt {
			must(json.NewEncoder(os.Stdout).Encode(project.Store.Report(run)))
			must(syscall.Kill(os.Getpid(), syscall.SIGKILL))
			select {}
		}
	}
	id, err := project.Start(ctx, runner.Options{Slug: "fix", Agent: "claude", Maker: "claude", Checker: "claude"})
	must(err)
	for {
		follower := project.Store.Follow(id)
		events, err := follower.Poll()
		must(err)
		die(follower.Run, len(events))
		run, err := project.Drive(ctx, id, &runner.Observer{Event: func(run *state.Run, event state.Event) { die(run, event.Seq) }})
		must(err)
		if run.Status != state.AtGate {
			return
		}
		must(project.Decide(ctx, id, runner.Decision{Action: state.Approve}))
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

type world struct {
	*testing.T
	dir string
	env []string
}

func newWorld(t *testing.T, files map[string]string) world {
	dir := t.TempDir()
	for name, content := range files {
		must(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	env, err := buildWorld(dir, os.Getenv("PATH"))
	must(err)
	return world{t, dir, env}
}

func (w world) command(name string, args ...string) *exec.Cmd {
	command := exec.Command(name, args...)
	command.Dir, command.Env = filepath.Join(w.dir, "repo"), w.env
	return command
}

// run returns stdout and the exit code, which is -1 after a signal.
func (w world) run(name string, args ...string) (string, int) {
	command := w.command(name, args...)
	output, err := command.Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		w.Logf("%s %v: %v\n%s", name, args, err, exit.Stderr)
	} else if err != nil {
		w.Fatal(err)
	}
	return string(output), command.ProcessState.ExitCode()
}

func (w world) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(w.dir, name))
	return string(content)
}

func (w world) status() (report state.Report) {
	output, _ := w.run("loopgate", "status", "fix", "--json")
	if err := json.Unmarshal([]byte(output), &report); err != nil {
		w.Fatalf("status: %v in %q", err, output)
	}
	return report
}

// finish resumes the run, approves it if it has to, and checks that it landed once.
func (w world) finish() state.Report {
	output, code := w.run("loopgate", "resume", "fix")
	if code == int(cli.ExitGate) {
		output, code = w.run("loopgate", "approve", "fix")
	}
	if code != 0 || w.read("repo/a.txt") != "new\n" || strings.Count(w.read("repo/.loops/history.jsonl"), "\n") != 1 ||
		!strings.Contains(w.read("repo/.loops/state/fix.STATE.md"), "\nPASS (round") {
		w.Fatalf("exit %d, a.txt %q, history %q\n%s", code, w.read("repo/a.txt"), w.read("repo/.loops/history.jsonl"), output)
	}
	return w.status()
}

func cost(report state.Report) float64 {
	if report.CostUSD == nil {
		return 0
	}
	return *report.CostUSD
}

func TestKillAtEveryJournalWrite(t *testing.T) {
	t.Parallel()
	files := map[string]string{"checker.sh": `[ "$LOOPGATE_ROUND" = 1 ] && echo FAIL || echo PASS`}
	whole := newWorld(t, files)
	whole.run("drive-to-die", "1000")
	journal, err := os.ReadFile(filepath.Join(whole.status().Dir, "journal.jsonl"))
	writes := strings.Count(string(journal), "\n")
	if err != nil || whole.status().State != state.Accepted || writes < 30 {
		t.Fatalf("the run that was left alone: %v\n%s", err, journal)
	}
	for n := 1; n <= writes; n += soak.Pick(10, 1) {
		t.Run(strconv.Itoa(n), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, files)
			output, code := w.run("drive-to-die", strconv.Itoa(n))
			var before state.Report
			if err := json.Unmarshal([]byte(output), &before); err != nil || code != -1 {
				t.Fatalf("it did not die: exit %d, %v", code, err)
			}
			after := w.status()
			if after.State == state.Running || after.Round != before.Round || after.Phase != before.Phase || cost(after) != cost(before) {
				t.Fatalf("before the kill: %+v\nafter: %+v", before, after)
			}
			end := w.finish()
			// A call that is lost before it reports must show as unknown, and every other one must be counted.
			calls := strings.Count(w.read("seen/calls"), "\n")
			uncounted := float64(calls) - cost(end)/0.25
			if end.Round != 2 || calls > 5 || (uncounted != 0 && (uncounted != 1 || !end.Partial)) {
				journal, _ := os.ReadFile(filepath.Join(end.Dir, "journal.jsonl"))
				t.Fatalf("round %d and $%.2f after %d calls:\n%s", end.Round, cost(end), calls, journal)
			}
		})
	}
}

// killingGit stands in for git, and kills loopgate just after the call that $KILL_AT counts.
const killingGit = `#!/bin/sh
PATH=${PATH#*:} git "$@"
code=$?
if [ -n "$KILL_AT" ]; then
	echo >>"$SEEN/git-calls"
	[ "$(wc -l <"$SEEN/git-calls")" -eq "$KILL_AT" ] && kill -9 $PPID
fi
exit $code
`

func TestKillAtEveryGitCallOfALanding(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"bin/git": killingGit, "repo/gone.txt": "x\n", "repo/mine.txt": "committed\n",
		"maker.sh": "echo new >a.txt; rm gone.txt; mkdir dir; echo added >dir/b.txt; echo done",
	}
	approve := func(t *testing.T, mode string, killAt int) (world, int) {
		w := newWorld(t, files)
		w.run("sh", "-c", "echo mine >mine.txt; loopgate run fix --land "+mode)
		_, code := w.run("env", fmt.Sprint("KILL_AT=", killAt), "loopgate", "approve", "fix")
		return w, code
	}
	want := map[string]string{
		"apply":  " M a.txt\n D gone.txt\n M mine.txt\n?? dir/\n1\n",
		"commit": " M mine.txt\n2\n",
	}
	for mode, want := range want {
		whole, _ := approve(t, mode, 0)
		calls := strings.Count(whole.read("seen/git-calls"), "\n")
		for n := calls - 1; n >= 0; n -= soak.Pick(20, 1) {
			t.Run(fmt.Sprint(mode, n+1), func(t *testing.T) {
				t.Parallel()
				w, code := approve(t, mode, n+1)
				// A file as young as the index takes more calls, so this landing may have needed fewer than the first.
				reached := strings.Count(w.read("seen/git-calls"), "\n") > n
				w.finish()
				got, _ := w.run("sh", "-c", "git status --porcelain -- ':!.loops'; git rev-list --count HEAD")
				if (code == -1) != reached || got != want || w.read("repo/mine.txt") != "mine\n" || w.read("repo/dir/b.txt") != "added\n" {
					t.Fatalf("approve exited %d, and then the checkout was:\n%s", code, got)
				}
			})
		}
	}
}
