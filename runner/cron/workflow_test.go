package cron

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gopkg.in/yaml.v3"
)

func project(t *testing.T) string {
	root := t.TempDir()
	for name, content := range map[string]string{
		"config.yaml":     "agents: {mine: [./agent.sh]}",
		"specs/pair.yaml": "{goal: g, autonomy: L3, maker: gemini, checker: 'codex:big', fallback: claude}",
		"specs/1e3.yaml":  "goal: a name that YAML would read as a number",
	} {
		path := filepath.Join(root, ".loops", name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func reports(t *testing.T, root string, run RunFlags, o Options, slugs ...string) Workflow {
	t.Helper()
	if o.Schedule == "" {
		o.Schedule = DefaultSchedule
	}
	workflow, err := Reports(root, slugs, run, o)
	if err != nil {
		t.Fatal(err)
	}
	return workflow
}

func variety(t *testing.T, root string) []Workflow {
	return []Workflow{
		reports(t, root, RunFlags{}, Options{}, "dep-bump"),
		reports(t, root, RunFlags{Maker: "cursor", Checker: "opencode"}, Options{Secrets: []string{"GROQ_API_KEY"}}, "dep-bump"),
		reports(t, root, RunFlags{Agent: "mine"}, Options{Schedule: "*/5 0-6,22 * jan-MAR mon"}, "1e3"),
		reports(t, root, RunFlags{Task: "a 'b'\n\"c\": #d \\ é\x1b", Budget: "$5"}, Options{Secrets: []string{"NPM_TOKEN"}}, "pair", "bug-hunt", "pair"),
		reports(t, root, RunFlags{Maker: "gemini", Checker: "codex", Base: "origin/release"},
			Options{Source: "https://git.example/a/b.git#v1", Timeout: 345 * time.Minute}, "pr-review"),
	}
}

func TestWorkflowsPassActionlint(t *testing.T) {
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Skip("actionlint is not on PATH")
	}
	for _, workflow := range variety(t, project(t)) {
		lint := exec.Command("actionlint", "-no-color", "-")
		lint.Stdin, lint.Dir = strings.NewReader(workflow.Text), t.TempDir()
		if output, err := lint.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", workflow.Path, err, output)
		}
	}
}

func TestAgentsAndTheWritingTokenNeverShareAJob(t *testing.T) {
	for _, workflow := range variety(t, project(t)) {
		var parsed struct {
			Permissions map[string]string
			Jobs        map[string]struct {
				Permissions map[string]string
				Timeout     int `yaml:"timeout-minutes"`
				Steps       []struct {
					Uses, Run string
					Env, With map[string]string
				}
			}
		}
		if err := yaml.Unmarshal([]byte(workflow.Text), &parsed); err != nil || parsed.Permissions == nil || len(parsed.Permissions) > 0 || len(parsed.Jobs) != 3 {
			t.Fatalf("want three jobs and no permission by default (%v):\n%s", err, workflow.Text)
		}
		for name, job := range parsed.Jobs {
			want := map[string]map[string]string{"run": {"contents": "read"}, "publish": {"issues": "write"}}[name]
			if !maps.Equal(job.Permissions, want) || job.Timeout < 1 || job.Timeout > 360 {
				t.Errorf("%s has the permissions %v and %d minutes", name, job.Permissions, job.Timeout)
			}
			for _, step := range job.Steps {
				env := strings.Join(slices.Collect(maps.Values(step.Env)), " ")
				runsAgents := strings.Contains(step.Run, "loopgate run")
				switch {
				case strings.Contains(step.Run, "${{"):
					t.Errorf("%s puts an expression in a script: %s", name, step.Run)
				case strings.Contains(env, "github.token") && name != "publish", strings.Contains(env, "secrets.") && !runsAgents && name != "build":
					t.Errorf("a step of %s has %s", name, env)
				case runsAgents && (name != "run" || !strings.Contains(step.Run, "--report-only")):
					t.Errorf("%s runs %s", name, step.Run)
				case strings.HasPrefix(step.Uses, "actions/checkout") && (step.With["persist-credentials"] != "false" || step.With["fetch-depth"] != "0"):
					t.Errorf("%s checks out with %v", name, step.With)
				}
			}
		}
	}
}

func TestOnlyTheAgentsInUseAreInstalledAndGivenKeys(t *testing.T) {
	root := project(t)
	for _, c := range []struct {
		slug              string
		run               RunFlags
		installs, secrets string
	}{
		{"dep-bump", RunFlags{}, "claude", "ANTHROPIC_API_KEY"},
		{"dep-bump", RunFlags{Agent: "gemini", Checker: "codex"}, "gemini codex", "GEMINI_API_KEY CODEX_API_KEY"},
		{"dep-bump", RunFlags{Agent: "mine"}, "", ""},
		{"dep-bump", RunFlags{Maker: "opencode:openai/a", Checker: "opencode:anthropic/b"}, "opencode", "OPENAI_API_KEY ANTHROPIC_API_KEY"},
		{"dep-bump", RunFlags{Agent: "cursor"}, "cursor", "CURSOR_API_KEY"},
		{"pair", RunFlags{Agent: "mine"}, "gemini codex claude", "GEMINI_API_KEY CODEX_API_KEY ANTHROPIC_API_KEY"},
		{"pair", RunFlags{Maker: "codex"}, "codex claude", "CODEX_API_KEY ANTHROPIC_API_KEY"},
	} {
		workflow := reports(t, root, c.run, Options{}, c.slug)
		var installs, secrets []string
		for line := range strings.Lines(workflow.Text) {
			if _, name, found := strings.Cut(strings.TrimSpace(line), "- name: Install "); found && name != "loopgate" {
				installs = append(installs, name)
			}
		}
		for _, secret := range workflow.Secrets {
			if name := secret.OneOf[0]; strings.Contains(workflow.Text, name+": ${{ secrets."+name+" }}") {
				secrets = append(secrets, name)
			}
		}
		if strings.Join(installs, " ") != c.installs || strings.Join(secrets, " ") != c.secrets {
			t.Errorf("%s with %+v installs %v and passes %v", c.slug, c.run, installs, secrets)
		}
	}
}

func TestInstalledReleasesAreTheTestedOnes(t *testing.T) {
	tested, err := os.ReadFile(filepath.Join("..", "..", "e2e", "run.sh"))
	if err != nil {
		t.Fatal(err)
	}
	for name, script := range installScripts {
		if release, fromNpm := strings.CutPrefix(script[0], npmInstall); fromNpm && !strings.Contains(string(tested), release) {
			t.Errorf("%s: e2e/run.sh does not test %s", name, release)
		}
	}
}

func TestBadOptionsAreRefusedWithTheFix(t *testing.T) {
	root := project(t)
	for _, c := range []struct {
		run  RunFlags
		o    Options
		want string
	}{
		{o: Options{Name: "../x"}, want: "cannot name a workflow"},
		{o: Options{Timeout: 6 * time.Hour}, want: "5h45m"},
		{o: Options{Timeout: -time.Hour}, want: "from 1m"},
		{o: Options{Source: "git@git.example:a/b"}, want: "https URL"},
		{o: Options{Source: "https://git.example/a#--upload-pack=x"}, want: "https URL"},
		{o: Options{Source: "https://me:hunter2@git.example/a"}, want: "repository secret"},
		{o: Options{Secrets: []string{"KEY=hunter2"}}, want: "not its value"},
		{o: Options{Secrets: []string{"GH_TOKEN"}}, want: "no GitHub token"},
		{o: Options{Secrets: []string{"CRON_SPEC"}}, want: "choose another"},
		{run: RunFlags{Task: "${{ github.token }}"}, want: "GitHub would evaluate"},
		{run: RunFlags{Base: "v1"}, want: "no effect"},
		{run: RunFlags{Checker: "gpt"}, want: "unknown agent"},
		{run: RunFlags{Agent: "opencode"}, want: "--secret NAME"},
	} {
		c.o.Schedule = DefaultSchedule
		_, err := Reports(root, []string{"dep-bump"}, c.run, c.o)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "template") {
			t.Errorf("%+v %+v: got %v, want %q", c.run, c.o, err, c.want)
		}
	}
}

func TestLineEndingsAreNotAnEditButAnythingElseIs(t *testing.T) {
	root := project(t)
	old, fresh := reports(t, root, RunFlags{}, Options{}, "dep-bump"), reports(t, root, RunFlags{Agent: "gemini"}, Options{}, "dep-bump")
	path := filepath.Join(root, old.Path)
	for content, edited := range map[string]bool{
		strings.ReplaceAll(old.Text, "\n", "\r\n"): false, strings.Replace(old.Text, "17 6", "18 6", 1): true,
		"# mine\n" + old.Text: true, "name: mine\n": true, "": true,
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
		_, err := fresh.Write(root, false)
		if now, _ := os.ReadFile(path); errors.Is(err, ErrEdited) != edited || (string(now) == content) != edited {
			t.Errorf("%.60q: edited is %t, but got %v", content, edited, err)
		}
	}
}

func TestSchedules(t *testing.T) {
	for expression, want := range map[string]string{
		"*/5 * * * *": "", "0 0 29 2 *": "", "3,58 2-22/4 1 JAN,jul sun-fri": "", "2,58 3 * * *": "",
		"* * * * *": "5 minutes apart", "2,58 * * * *": "00:58 and 01:02", "*/7 * * * *": "5 minutes apart", "0,59 0,23 * * *": "23:59 and 00:00",
		"0 0 30 2 *": "never comes", "@weekly": "shorthands", "": "not 0", "0 0 * * * *": "not 6", "TZ=UTC 0 0 * *": "use only",
		"0 0 ? * 1": "use only", "0 0 L * *": "use only", "1,,2 0 * * *": "use only", "0 0 * * 7": "maximum (6)", "60 0 * * *": "maximum (59)", "*/0 0 * * *": "positive",
	} {
		if _, err := parseSchedule(expression); (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %v, want %q", expression, err, want)
		}
	}
}

func FuzzSchedule(f *testing.F) {
	for _, seed := range []string{DefaultSchedule, "*/15 1-3,5 * feb mon", "TZ=", "CRON_TZ=x * * * *"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		if schedule, err := parseSchedule(expression); err == nil && (strings.ContainsAny(expression, `"'$@=?`) || schedule == nil) {
			t.Errorf("%q was accepted", expression)
		}
	})
}
