package runner_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"loopgate/runner"
	"loopgate/specs"
	"loopgate/state"
)

// project is a real repository whose check wants no file to say "wrong". Its maker writes the task into a file named after the run.
type project struct {
	*testing.T
	*runner.Project
}

func newProject(t *testing.T) project {
	home := t.TempDir()
	for name, value := range map[string]string{"HOME": home, "XDG_CACHE_HOME": home + "/cache", "XDG_CONFIG_HOME": home + "/config", "LOOPGATE_VAULT": ""} {
		t.Setenv(name, value)
	}
	shell(t, home, `mkdir -p repo/.loops; cd repo; echo old >a.txt; cat >.loops/config.yaml <<'END'
agents:
  maker: {command: [sh, -c, 'grep -o "task-[a-z]*" | head -1 >$LOOPGATE_RUN.txt; echo done']}
  checker: {command: [sh, -c, 'echo PASS']}
END
git init -q; git add -A; git -c user.name=T -c user.email=t@example.com commit -qm start`)
	p, err := runner.Open(t.Context(), filepath.Join(home, "repo"))
	if err != nil {
		t.Fatal(err)
	}
	return project{t, p}
}

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (p project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p project) start(slug string, o runner.Options) string {
	p.Helper()
	spec := specs.Default()
	spec.Slug, spec.Goal, spec.Autonomy, spec.Maker, spec.Checker, spec.MaxRounds = slug, "Work", specs.L2, "maker", "checker", 1
	spec.Checks = []specs.Check{{Name: "tests", Run: "! grep wrong *.txt"}}
	o.Spec = &spec
	id, err := p.Start(p.Context(), o)
	p.must(err)
	return id
}

func (p project) drive(id string) *state.Run {
	p.Helper()
	run, err := p.Drive(p.Context(), id, nil)
	p.must(err)
	return run
}

func (p project) approve(id string) *state.Run {
	p.Helper()
	p.must(p.Decide(p.Context(), id, runner.Decision{Action: state.Approve}))
	return p.drive(id)
}

func (p project) has(name string) bool {
	_, err := os.Stat(filepath.Join(p.Repo.Root, name))
	return err == nil
}

// shortcut is the ordinary policy until the work has been judged or found red, and then takes a step of its own.
type shortcut struct {
	runner.Review
	step runner.Step
}

func (s shortcut) Next(run *state.Run) runner.Step {
	if round := run.Current(); round != nil && (round.Verdict != nil || len(state.Red(round.Checks)) > 0) {
		return s.step
	}
	return s.Review.Next(run)
}

func TestNoStepOfAPolicyGetsPastThePassRule(t *testing.T) {
	record := func(events ...state.Payload) runner.Step {
		return runner.Step{Phase: "own", Do: func(_ context.Context, e *runner.Engine) error { return e.Record(events...) }}
	}
	ownLanding := runner.Step{Phase: state.PhaseLand, Do: func(_ context.Context, e *runner.Engine) error {
		return errors.Join(os.WriteFile(filepath.Join(e.Repo.Root, e.Run().ID+".txt"), nil, 0o644), e.Record(state.Ended{Status: state.Accepted}))
	}}
	for name, c := range map[string]struct {
		step       runner.Step
		red, green state.Status
	}{
		"landing":           {runner.Step{Phase: state.PhaseLand}, state.NoPass, state.AtGate},
		"its own landing":   {ownLanding, state.NoPass, state.AtGate},
		"a plan":            {record(state.Planned{}), state.NoPass, state.AtGate},
		"an acceptance":     {runner.Step{Event: state.Ended{Status: state.Accepted}}, state.NoPass, state.AtGate},
		"a gate":            {runner.Step{Event: state.Gate{Kind: state.Review}}, state.NoPass, state.AtGate},
		"a person's answer": {record(state.Decided{Action: state.Approve}), state.OnPause, state.OnPause},
	} {
		p := newProject(t)
		p.Policies = map[string]func(*runner.Project, *state.Run) (runner.Policy, error){
			"shortcut": func(*runner.Project, *state.Run) (runner.Policy, error) { return shortcut{step: c.step}, nil }, //nolint:unparam // the registry's signature
		}
		for task, want := range map[string]state.Status{"task-wrong": c.red, "task-right": c.green} {
			if run := p.drive(p.start(task, runner.Options{Task: task, Policy: "shortcut"})); run.Status != want || p.has(run.ID+".txt") {
				t.Errorf("%s, on %s: the run is %s (%s), want %s and nothing landed", name, task, run.Status, run.Reason(), want)
			}
		}
	}
}

func TestRunsLeaseWorkspacesFromOnePool(t *testing.T) {
	p := newProject(t)
	first := p.drive(p.start("one", runner.Options{Task: "task-one"}))
	second := p.drive(p.start("two", runner.Options{Task: "task-two"}))
	if first.Workspace == second.Workspace {
		t.Fatal("a run at its gate lost its workspace")
	}
	p.approve(first.ID)
	third := p.drive(p.start("three", runner.Options{Task: "task-wrong"}))
	if third.Workspace != first.Workspace || third.Status != state.NoPass {
		t.Fatalf("a free workspace was not used again: %s, after %s", third.Workspace, first.Workspace)
	}
	if fourth := p.drive(p.start("four", runner.Options{Task: "task-four"})); fourth.Workspace == third.Workspace {
		t.Fatal("a run that can be resumed lost its workspace")
	}
}

func TestAQueueHandsItsWorkspaceOnAndKeepsEditsByHand(t *testing.T) {
	p := newProject(t)
	var ids []string
	for _, slug := range []string{"one", "two", "three"} {
		ids = append(ids, p.start(slug, runner.Options{Task: "task-" + slug, Queue: "night"}))
	}
	dir := p.drive(ids[0]).Workspace
	shell(t, dir, "echo mine >mine.txt")
	if second := p.drive(ids[1]); second.Workspace != dir || shell(t, dir, "echo *.txt") != ids[1]+".txt a.txt" {
		t.Fatalf("the second run works in %s, beside %s", second.Workspace, shell(t, dir, "ls"))
	}
	first, err := p.Store.Load(ids[0])
	p.must(err)
	if report := p.Store.Report(first); report.Workspace != "" || report.State != state.AtGate || !strings.Contains(strings.Join(report.Notices, "\n"), "your edits there were saved") {
		t.Fatalf("the first run: %+v", report)
	}

	// With an editor open in it, the workspace stays.
	_, leave, err := p.Visit(t.Context(), ids[1])
	p.must(err)
	if third := p.drive(ids[2]); third.Workspace == dir {
		t.Fatal("a workspace was taken from under an editor")
	}
	leave()

	if err := p.Decide(t.Context(), ids[0], runner.Decision{Action: state.Approve}); !errors.Is(err, runner.ErrEdited) {
		t.Fatalf("approving saved edits unchecked: %v", err)
	}
	p.drive(ids[0])
	if run := p.approve(ids[0]); run.Status != state.Accepted || !p.has("mine.txt") || !p.has(ids[0]+".txt") {
		t.Fatalf("the first run is %s: %s", run.Status, run.Reason())
	}
	if made, _ := os.ReadDir(p.Cache); len(made) != 2 {
		t.Fatalf("%d workspaces were made", len(made))
	}
}
