package cron

import (
	"os/exec"
	"strings"
	"testing"

	"loopgate/runner/research"
	"loopgate/runner/research/problem"
)

func islands(t *testing.T, search Search) Workflow {
	site := research.Site{Problem: problem.Default(), Dir: "a 'folder'"}
	site.Name = "Short: tours"
	workflow, err := Research(project(t), site, search, Options{Schedule: DefaultSchedule})
	if err != nil {
		t.Fatal(err)
	}
	return workflow
}

func TestIslandsShareTheIterationsAndCannotWrite(t *testing.T) {
	text := islands(t, Search{Agents: []string{"claude", "gemini"}}).Text
	searching, merging, _ := strings.Cut(text, "\n  merge:")
	for _, want := range []string{`island: ["1", "2", "3", "4"]`, "--max-loops 2500", "secrets.ANTHROPIC_API_KEY", "secrets.GEMINI_API_KEY"} {
		if !strings.Contains(searching, want) {
			t.Errorf("the islands lack %s", want)
		}
	}
	if strings.Contains(text, ": write") || strings.Contains(merging, "secrets.") || strings.Contains(merging, "research run") {
		t.Errorf("a job may write, or the merge has secrets or runs solutions:\n%s", text)
	}
}

func TestTheIslandWorkflowPassesActionlint(t *testing.T) {
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Skip("actionlint is not on PATH")
	}
	for _, search := range []Search{{}, {Islands: new(1), Iterations: new(5), Agents: []string{"mine", "codex"}, Budget: "$5"}} {
		lint := exec.Command("actionlint", "-no-color", "-")
		lint.Stdin, lint.Dir = strings.NewReader(islands(t, search).Text), t.TempDir()
		if output, err := lint.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, output)
		}
	}
}
