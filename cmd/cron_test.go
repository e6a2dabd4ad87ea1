package cmd

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

type workflowJob struct {
	Steps []struct {
		Name, Uses, Run, If string
		With, Env           map[string]string
		Tolerated           bool `yaml:"continue-on-error"`
	}
}

// actions plays GitHub's part for a workflow: it runs the shell steps as they are written, each job on a machine of
// its own, and imitates checkout and artifacts. claude is scripted; gh, npm, sudo and go are stand-ins.
type actions struct {
	*testing.T
	work    string
	env     []string
	jobs    map[string]workflowJob
	context map[string]string // the value of each ${{ expression }}
}

const (
	githubToken = "token-that-may-write-issues"
	agentKey    = "dummy-key-for-a-scheduled-run"
)

var standIns = map[string]string{
	"sudo": `echo "$*" >>"$SEEN/sudo"`,
	"npm":  `echo "$*" >>"$SEEN/npm"`,
	"go":   `test -f cmd/loopgate/main.go && printf '#!/bin/sh\nexec "%s" "$@"\n' "$BUILT" >"$4"`,
	"gh": `[ "$GH_TOKEN" = ` + githubToken + ` ] || exit 4
echo "$3 $4" >>"$SEEN/gh"
if [ "$3" = GET ]; then cat "$SEEN/issues.json" 2>/dev/null || echo '[]'; exit; fi
cat >"$SEEN/issue.json"
sed 's/^{/[{"number":7,"user":{"login":"github-actions[bot]"},/; s/}$/}]/' "$SEEN/issue.json" >"$SEEN/issues.json"
echo '{"number":7}'`,
}

func newActions(t *testing.T, files map[string]string, cronArgs ...string) *actions {
	t.Parallel()
	for _, tool := range []string{"bash", "timeout"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("a runner has %s, and this machine does not", tool)
		}
	}
	a := &actions{T: t, work: t.TempDir()}
	for name, script := range standIns {
		a.write("bin/"+name, "#!/bin/sh\n"+script+"\n")
	}
	a.write("source/cmd/loopgate/main.go", "package main\n")
	for name, content := range files {
		a.write(name, content)
	}
	built, err := exec.LookPath("loopgate")
	a.check(err)
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return dir == filepath.Dir(built) })
	a.env, err = buildWorld(a.work, strings.Join(path, ":"))
	a.check(err)
	a.env = append(a.env, "BUILT="+built, "ANTHROPIC_API_KEY=", "GITHUB_SERVER_URL=https://github.example", "GITHUB_REPOSITORY=o/r", "GITHUB_RUN_ID=1", "GITHUB_SHA=abc")
	text, err := a.bash(a.work, nil, `cd source; git init -qb main; git add -A; git commit -qm one; git tag v1; git rm -qr cmd; git commit -qm two
cd ../repo; "$BUILT" cron --print "$@"`, cronArgs...)
	var workflow struct{ Jobs map[string]workflowJob }
	if err = errors.Join(err, yaml.Unmarshal([]byte(text), &workflow)); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	a.jobs, a.context = workflow.Jobs, map[string]string{
		"secrets.LOOPGATE_SOURCE || vars.LOOPGATE_SOURCE": filepath.Join(a.work, "source") + "#v1",
		"secrets.ANTHROPIC_API_KEY":                       agentKey, "secrets.CLAUDE_CODE_OAUTH_TOKEN": "",
		"github.token": githubToken, "matrix.spec": cronArgs[0], "needs.build.outputs.artifact": "loopgate",
	}
	return a
}

func (a *actions) check(err error) {
	a.Helper()
	if err != nil {
		a.Fatal(err)
	}
}

func (a *actions) write(name, content string) {
	path := filepath.Join(a.work, name)
	a.check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)))
}

func (a *actions) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(a.work, name))
	return string(content)
}

func (a *actions) bash(dir string, env []string, script string, args ...string) (string, error) {
	command := exec.Command("bash", append([]string{"--noprofile", "--norc", "-eo", "pipefail", "-c", script, "step"}, args...)...)
	command.Dir, command.Env = dir, append(slices.Clone(a.env), env...)
	output, err := command.CombinedOutput()
	return string(output), err
}

func (a *actions) expand(s string) string {
	return regexp.MustCompile(`\$\{\{ .*? \}\}`).ReplaceAllStringFunc(s, func(expression string) string {
		value, known := a.context[expression[4:len(expression)-3]]
		if !known {
			a.Fatalf("no value for %s", expression)
		}
		return value
	})
}

// job runs one job, and returns its log and whether it is green.
func (a *actions) job(name string) (log string, green bool) {
	dir, temp := a.TempDir(), a.TempDir()
	a.context["runner.temp"], green = temp, true
	for _, step := range a.jobs[name].Steps {
		if !green && step.If != "${{ !cancelled() }}" {
			continue
		}
		env := []string{"RUNNER_TEMP=" + temp, "GITHUB_PATH=" + temp + "/path", "GITHUB_ENV=" + temp + "/env", "XDG_CACHE_HOME=" + temp}
		for name, value := range step.Env {
			env = append(env, name+"="+a.expand(value))
		}
		artifact, path := filepath.Join(a.work, "artifacts", a.expand(step.With["name"]+step.With["artifact-ids"])), a.expand(step.With["path"])
		action, _, _ := strings.Cut(step.Uses, "@")
		script := map[string]string{
			"":                          `if [ -f "$GITHUB_PATH" ]; then PATH=$(paste -sd: "$GITHUB_PATH"):$PATH; fi; set --` + "\n" + step.Run,
			"actions/checkout":          `git clone -q "$WORK/repo" .`,
			"actions/upload-artifact":   `rm -rf "$1"; mkdir -p "$1"; find "$2" -type f -exec install -m 644 {} "$1" \;`,
			"actions/download-artifact": `mkdir -p "$2"; cp "$1"/* "$2"`,
		}[action]
		output, err := a.bash(dir, env, script, artifact, path)
		log, green = log+output, green && (err == nil || step.Tolerated)
	}
	return log, green
}

type scheduledRun struct {
	Title, Body    string
	log            string // of the job that runs agents
	ran, published bool   // whether those jobs are green
}

func (a *actions) runAll() (r scheduledRun) {
	if log, green := a.job("build"); !green {
		a.Fatal(log)
	}
	r.log, r.ran = a.job("run")
	log, published := a.job("publish")
	r.published = published
	if sent := a.read("seen/issue.json"); sent != "" {
		a.check(json.Unmarshal([]byte(sent), &r))
	}
	a.Logf("%s%s%s\n%.3000s", r.log, log, r.Title, r.Body)
	return r
}

func TestWorkflowOpensOneIssueAndKeepsItUpToDate(t *testing.T) {
	const task = `it's "$(touch "$SEEN/ran")"`
	a := newActions(t, map[string]string{"maker.sh": `env >"$SEEN/env"; echo "a.txt is old, says $ANTHROPIC_API_KEY."`},
		"fix", "--maker", "claude", "--checker", "claude", "--task", task)
	r := a.runAll()
	if !r.ran || !r.published || r.Title != "loopgate fix: passed" {
		t.Error("a report that passed is not green")
	}
	for _, want := range []string{"    a.txt is old, says [masked].", "    L1, round 1 of 4", "check tests: FAILED", "https://github.example/o/r/actions/runs/1"} {
		if !strings.Contains(r.Body, want) {
			t.Errorf("the issue lacks %q", want)
		}
	}
	if env := a.read("seen/env"); !strings.Contains(env, agentKey) || strings.Contains(env, githubToken) || strings.Contains(env, "GITHUB_ENV") {
		t.Errorf("the agent should have its key, and neither the token nor a way into later steps:\n%s", env)
	}
	if kept := a.read("artifacts/report-fix/log.txt") + a.read("artifacts/report-fix/report.json"); kept == "" || strings.Contains(kept, agentKey) {
		t.Errorf("the artifact should hold the run, without the key:\n%s", kept)
	}
	if _, err := os.Stat(filepath.Join(a.work, "seen", "ran")); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(a.read("seen/maker-1"), task) {
		t.Error("the task did not reach the maker as plain text")
	}
	if !strings.Contains(a.read("seen/npm"), "@anthropic-ai/claude-code@") {
		t.Error("claude was not installed")
	}
	if asked := a.read("seen/sudo"); !strings.Contains(asked, " bubblewrap\n") || !strings.Contains(asked, "unprivileged_userns=0\n") {
		t.Errorf("bubblewrap was not set up; sudo was asked for:\n%s", asked)
	}

	a.write("maker.sh", "echo a.txt is still old.")
	r = a.runAll()
	writes := regexp.MustCompile(`(?m)^P.*`).FindAllString(a.read("seen/gh"), -1)
	if !slices.Equal(writes, []string{"POST repos/o/r/issues", "PATCH repos/o/r/issues/7"}) || !strings.Contains(r.Body, "still old") {
		t.Errorf("the second run should update the first one's issue; gh was asked to %q", writes)
	}
}

const ownAgents = "agents: {maker: [scripted], checker: [scripted]}"

func TestWorkflowKeepsAgentTextInert(t *testing.T) {
	a := newActions(t, map[string]string{
		"repo/.loops/config.yaml": ownAgents,
		"maker.sh":                `cat "$WORK/reply"`,
		"reply":                   "::error::x\n##[error]x\n```\n@everyone $(touch \"$SEEN/ran\")\n" + strings.Repeat("日本語の報告🌈\n", 9000),
	}, "look")
	r := a.runAll()
	stop := regexp.MustCompile(`^::stop-commands::([0-9a-f]{32})\n`).FindStringSubmatch(r.log)
	if stop == nil || !strings.HasSuffix(r.log, "\n::"+stop[1]+"::\n") || strings.Count(r.log, stop[1]) != 2 || !strings.Contains(r.log, "##[error]x") {
		t.Error("workflow commands are not off for all of the agent's output")
	}
	if !r.published || len(r.Body) > 65536 || !strings.Contains(r.Body, "\n    @everyone $(touch") || !strings.Contains(r.Body, "Cut to fit") {
		t.Errorf("the issue should quote the report in at most 65536 bytes, and has %d", len(r.Body))
	}
	if _, err := os.Stat(filepath.Join(a.work, "seen", "ran")); err == nil {
		t.Error("the report was run as a command")
	}
}

func TestWorkflowIsRedUnlessTheReportPassed(t *testing.T) {
	for name, c := range map[string]struct{ file, content, status, want string }{
		"rejected":  {"checker.sh", "echo FAIL", "DID NOT PASS", "Last draft, not accepted"},
		"blocked":   {"checker.sh", `echo '{"verdict":"blocked","summary":"Which a.txt?"}'`, "DID NOT PASS", "Which a.txt?"},
		"no login":  {"maker.sh", "echo Not logged in >&2; exit 1", "FAILED", "Not logged in"},
		"bad spec":  {"", "", "FAILED", "autonomy"},
		"timed out": {"bin/timeout", "#!/bin/sh\nexit 124", "FAILED", "time limit"},
		"no setup":  {"bin/npm", "#!/bin/sh\nexit 1", "FAILED", "left no result"},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{"repo/.loops/config.yaml": ownAgents, "maker.sh": "echo A draft."}
			args := []string{"look"}
			if name == "no setup" {
				args = append(args, "--maker", "claude")
			}
			if c.content != "" {
				files[c.file] = c.content
			}
			a := newActions(t, files, args...)
			if c.content == "" {
				_, err := a.bash(a.work, nil, `cd repo; echo 'autonomy: L9' >>.loops/specs/look.yaml; git commit -qam later`)
				a.check(err)
			}
			if r := a.runAll(); r.published || r.Title != "loopgate look: "+c.status || !strings.Contains(r.Body, c.want) {
				t.Errorf("want a red job and an issue that says %s and %q", c.status, c.want)
			}
		})
	}
}

func TestWorkflowOpensNoIssueWithNothingToReview(t *testing.T) {
	if r := newActions(t, nil, "pr-review").runAll(); !r.ran || !r.published || r.Title != "" {
		t.Error("want green jobs and no issue")
	}
}

func TestWorkflowSaysWhenItHasNoSource(t *testing.T) {
	a := newActions(t, nil, "dep-bump")
	a.context["secrets.LOOPGATE_SOURCE || vars.LOOPGATE_SOURCE"] = ""
	if log, green := a.job("build"); green || !strings.HasPrefix(log, "::error::Set the repository variable LOOPGATE_SOURCE") {
		t.Errorf("green is %t, with the log:\n%s", green, log)
	}
}
