package cron

import (
	"maps"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"loopgate/internal/atomicfile"
	"loopgate/internal/git"
)

func labelled(t *testing.T, b Backlog, run RunFlags) Workflow {
	t.Helper()
	workflow, err := Labelled(project(t), b, run, Options{Schedule: LabelSchedule})
	if err != nil {
		t.Fatal(err)
	}
	return workflow
}

func TestTheJobWithAgentsCannotWriteAndNoOtherHasTheirKeys(t *testing.T) {
	const label = `à "faire": $(x) #1`
	workflow := labelled(t, Backlog{Label: label, Slug: "pair", Jobs: 3}, RunFlags{})
	var parsed struct {
		Jobs map[string]struct {
			Permissions map[string]string
			Strategy    struct {
				Most int `yaml:"max-parallel"`
			}
			Steps []struct {
				Uses, Run string
				Env, With map[string]string
			}
		}
	}
	if err := yaml.Unmarshal([]byte(workflow.Text), &parsed); err != nil || len(parsed.Jobs) != 4 || parsed.Jobs["run"].Strategy.Most != 3 {
		t.Fatalf("want four jobs, and three issues at once (%v):\n%s", err, workflow.Text)
	}
	for name, job := range parsed.Jobs {
		if want := map[string]map[string]string{
			"pick": {"contents": "read", "issues": "write"}, "run": {"contents": "read"},
			"publish": {"contents": "write", "issues": "write", "pull-requests": "write"},
		}[name]; !maps.Equal(job.Permissions, want) {
			t.Errorf("%s has the permissions %v", name, job.Permissions)
		}
		for _, step := range job.Steps {
			if strings.Contains(step.Run, "${{") || strings.Contains(step.Run, "faire") || strings.HasPrefix(step.Uses, "./") {
				t.Errorf("%s runs %s%s", name, step.Run, step.Uses)
			}
			if name == "run" && strings.HasPrefix(step.Uses, "actions/checkout") && step.With["persist-credentials"] != "false" {
				t.Error("the agents' checkout keeps its token")
			}
			for variable, value := range step.Env {
				runsAgents := strings.Contains(step.Run, "--step run")
				if strings.Contains(value, "github.token") && name == "run" || strings.Contains(value, "secrets.") && !runsAgents && name != "build" ||
					variable == "CRON_LABEL" && value != label {
					t.Errorf("a step of %s has %s: %s", name, variable, value)
				}
			}
		}
	}
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Skip("actionlint is not on PATH")
	}
	lint := exec.Command("actionlint", "-no-color", "-")
	lint.Stdin, lint.Dir = strings.NewReader(workflow.Text), t.TempDir()
	if output, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestEveryIssueHasACapOnSpend(t *testing.T) {
	for given, want := range map[string]string{
		"": "$5.00 or 2.0M tokens, and so a run $15.00 or 6.0M tokens", "30m": "$5.00 or 2.0M tokens", "$2": "$2.00, and so a run $6.00",
	} {
		workflow := labelled(t, Backlog{Label: "agent", Most: 3}, RunFlags{Budget: given})
		if !strings.Contains(workflow.Notes[0], want) || !strings.Contains(workflow.Text, "CRON_BUDGET") || len(workflow.Notes) != 1 {
			t.Errorf("--budget %q: %q", given, workflow.Notes)
		}
	}
	if notes := labelled(t, Backlog{Label: "agent"}, RunFlags{Budget: "$2", Checker: "codex"}).Notes; !strings.Contains(notes[len(notes)-1], "cap tokens too") {
		t.Errorf("nothing says that dollars do not cap codex: %q", notes)
	}
}

func TestProtectedPaths(t *testing.T) {
	const action = "runs: {using: node20, main: index.js}"
	dir := t.TempDir()
	for name, content := range map[string]string{"action.yml": action, "tools/set up/action.yaml": action, "locales/action.yml": "en: {}"} {
		if err := atomicfile.Write(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	repo, err := git.Init(t.Context(), dir, "Start")
	if err != nil {
		t.Fatal(err)
	}
	for name, refused := range map[string]bool{
		".github/workflows/ci.yml": true, ".GitHub/Workflows/ci.yml": true, ".github/actions/a/run.sh": true, ".github": true, ".loops/config.yaml": true,
		"action.yml": true, "tools/set up/dist/index.js": true, "new/action.yml": true,
		".github/ISSUE_TEMPLATE/bug.md": false, "docs/.github/workflows/ci.yml": false, "tools/set up.md": false, "locales/en.yml": false, "index.js": false,
	} {
		changed, err := repo.With(t.Context(), "HEAD", name, "runs: {}")
		if err != nil {
			t.Fatal(err)
		}
		if err := refuseProtected(t.Context(), repo, "HEAD", changed); (err != nil) != refused || refused && !strings.Contains(err.Error(), name) {
			t.Errorf("%s: refused is %t, but got %v", name, refused, err)
		}
	}
	if err := refuseProtected(t.Context(), repo, "HEAD", "HEAD"); err == nil {
		t.Error("an empty change would be published")
	}
}
