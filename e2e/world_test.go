//go:build e2e

// Package e2e runs the real agent CLIs against a scripted model server. Start it with run.sh.
// Layer: programs.
package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"loopgate/internal/text"
)

var allAgents = []string{"claude", "gemini", "codex"}

// patience bounds every wait. It is far above what anything takes, so that load alone fails no test.
const patience = 6 * time.Minute

func TestMain(m *testing.M) {
	asQuickLoopgate()
	if os.Getenv("LOOPGATE_E2E") == "" {
		fmt.Fprintln(os.Stderr, "start these tests with e2e/run.sh, which keeps the CLIs away from your credentials")
		os.Exit(2)
	}
	fmt.Println("The CLIs are real; every model reply is scripted.")
	os.Exit(m.Run())
}

// world is a user with a scratch home, three CLIs set up for a scripted server, and a small repository.
type world struct {
	*server
	t                      *testing.T
	root, home, repo, temp string
	env                    []string
}

const codexConfig = `model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", metrics_exporter = "none", trace_exporter = "none" }

[features]
plugins = false
remote_plugin = false
apps = false
daemon_auto_start = false
daemon_updates = false
in_app_updates = false

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
`

const geminiSettings = `{
  // Gemini allows comments here.
  "privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "security": {"auth": {"selectedType": "gemini-api-key"}}
}`

// The test's output is put together as it runs, so that finding it in a request proves that it ran.
const (
	makefile   = "test:\n\t@grep -q hello greeting.txt && echo \"tested:$$(cat greeting.txt)\"\n"
	testOutput = "tested:hello"
)

func newWorld(t *testing.T) *world {
	root, err := os.MkdirTemp(os.Getenv("LOOPGATE_E2E"), "world")
	if err != nil {
		t.Fatal(err)
	}
	w := &world{server: newServer(t), t: t, root: root, home: root + "/home", repo: root + "/repo", temp: t.TempDir()}
	w.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + w.home, "TMPDIR=" + w.temp, "LANG=C.UTF-8", "TERM=xterm-256color",
		"ANTHROPIC_BASE_URL=" + w.URL, "ANTHROPIC_API_KEY=dummy-anthropic-key",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1",
		"GOOGLE_GEMINI_BASE_URL=" + w.URL, "GEMINI_API_KEY=dummy-gemini-key",
		"SCRIPTED_KEY=dummy-openai-key",
	}
	w.put(w.home+"/.codex/config.toml", fmt.Sprintf(codexConfig, w.URL))
	w.put(w.home+"/.gemini/settings.json", geminiSettings)
	w.put(w.home+"/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
	w.put("Makefile", makefile)
	w.put("greeting.txt", "hello\n")
	w.git("init", "-q", "-b", "main")
	w.commit()
	return w
}

func (w *world) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.repo, name)
}

// put writes a file, in the repository unless name is absolute.
func (w *world) put(name, content string) {
	w.t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(w.path(name)), 0o755), os.WriteFile(w.path(name), []byte(content), 0o644)); err != nil {
		w.t.Fatal(err)
	}
}

// read returns "" for a file that does not exist.
func (w *world) read(name string) string {
	w.t.Helper()
	data, err := os.ReadFile(w.path(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		w.t.Fatal(err)
	}
	return string(data)
}

// run runs a program in the repository, requires its exit status, and returns its stdout.
func (w *world) run(status int, argv ...string) string {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = w.repo, w.env, &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != status {
		w.t.Fatalf("%s: %v, want exit status %d\n%s%s", strings.Join(argv, " "), err, status, &stdout, &stderr)
	}
	return stdout.String()
}

func (w *world) git(args ...string) string {
	w.t.Helper()
	return w.run(0, append([]string{"git"}, args...)...)
}

func (w *world) commit() {
	w.t.Helper()
	w.git("add", "-A")
	w.git("commit", "-qm", "Work")
}

// tree describes all that is the user's: files, index, branches and HEAD.
func (w *world) tree() string {
	w.t.Helper()
	return w.git("status", "--porcelain", "--branch", "--untracked-files=all", "--ignored", "--", ".", ":!.loops") +
		w.git("diff", "HEAD", "--", ".", ":!.loops") + w.git("for-each-ref", "refs/heads", "refs/tags", "refs/stash")
}

func (w *world) wantTree(before string) {
	w.t.Helper()
	if after := w.tree(); after != before {
		w.t.Errorf("the user's tree changed from\n%s\nto\n%s", before, after)
	}
}

func (r request) want(t *testing.T, s string) {
	t.Helper()
	if r.count(s) == 0 {
		t.Errorf("the model was not sent %q; the request ends: %s", s, r.end())
	}
}

func (r request) wantNo(t *testing.T, s string) {
	t.Helper()
	if r.count(s) > 0 {
		t.Errorf("the model was sent %q", s)
	}
}

// end returns the last of the conversation, for a failure's message.
func (r request) end() string {
	var body struct{ Messages, Contents, Input []json.RawMessage }
	_ = json.Unmarshal(r.body, &body)
	turns := slices.Concat(body.Messages, body.Contents, body.Input)
	return text.Ends(fmt.Sprintf("%s", turns[max(0, len(turns)-2):]), 3000)
}

// eachAgent runs a test once for each CLI, in a world of its own.
func eachAgent(t *testing.T, test func(t *testing.T, w *world, agent string)) {
	t.Parallel()
	for _, agent := range allAgents {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t), agent)
		})
	}
}
