//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loopgate/e2e/internal/github"
)

// This file runs generated workflows with act, which executes each job on this machine, in a folder of its own.

const (
	workflowToken = "dummy-workflow-token"
	agentKey      = "dummy-key-of-the-agents"
)

// standInActions replace those that act would download, each with its inputs and a script. An artifact's id is its name.
// Like a real one, it loses its modes and hidden files.
var standInActions = map[string][2]string{
	"checkout@v6": {"fetch-depth persist-credentials", `
		depth=(--depth 1); [ "$FETCH_DEPTH" != 0 ] || depth=()
		git clone -q "${depth[@]}" "git@github.com:$GITHUB_REPOSITORY.git" .
		[ "$PERSIST_CREDENTIALS" != false ] || git config remote.origin.pushurl no-credentials`},
	"setup-go@v6": {"go-version-file cache", `test -f "$GO_VERSION_FILE"`},
	"upload-artifact@v6": {"name path retention-days overwrite", `
		[ -e "$AT" ] || exit 0
		to=$SITE/artifacts/$NAME; rm -rf "$to"; mkdir -p "$to"
		if [ -d "$AT" ]; then cd "$AT"; AT=.; else cd "$(dirname "$AT")"; AT=$(basename "$AT"); fi
		find "$AT" -type f ! -path '*/.*' -exec install -D -m 644 {} "$to/{}" \;
		echo "artifact-id=$NAME" >>"$GITHUB_OUTPUT"`},
	"download-artifact@v7": {"name artifact-ids pattern merge-multiple path", `
		mkdir -p "$AT"
		for from in "$SITE"/artifacts/$NAME$ARTIFACT_IDS$PATTERN; do cp -R "$from/." "$AT"; done`},
	"cache/restore@v5": {"path key restore-keys", `[ ! -f "$SITE/cache" ] || install -D "$SITE/cache" "$AT"`},
	"cache/save@v5":    {"path key", `cp "$AT" "$SITE/cache"`},
}

// standInPrograms come first on PATH, so that no step installs anything on this machine or changes its settings.
var standInPrograms = map[string]string{
	"sudo": `echo "$*" >>"$SITE/sudo"`,
	"npm":  `echo "$*" >>"$SITE/npm"`,
	"go":   `printf '#!/bin/sh\nexec "%s" "$@"\n' "$LOOPGATE_BUILT" >"$4"`,
}

// site is a repository on GitHub, with Actions.
type site struct {
	*world
	hub  *github.Hub
	repo *github.Repo
	dir  string // of the stand-ins, and of what they keep
	runs int
}

// onActions commits the workflow that these arguments of cron give, and publishes the repository.
func (w *world) onActions(cronArgs ...string) *site {
	s := &site{world: w, dir: filepath.Join(w.temp, "site")}
	w.run(0, append([]string{"loopgate", "cron"}, cronArgs...)...)
	w.commit()
	s.hub, s.repo = w.onGitHub()
	s.hub.Do(func() { s.hub.Viewer = github.Workflow })
	w.put(s.dir+"/source/go.mod", "module loopgate\n")
	w.run(0, "sh", "-ec", `cd "$0"; git init -q; git add -A; git commit -qm source`, s.dir+"/source")
	for name, script := range standInPrograms {
		w.put(s.dir+"/bin/"+name, "#!/bin/sh\n"+script+"\n")
		if err := os.Chmod(s.dir+"/bin/"+name, 0o755); err != nil {
			w.t.Fatal(err)
		}
	}
	for name, action := range standInActions {
		var inputs, env []string
		for input := range strings.FieldsSeq(action[0]) {
			variable := strings.NewReplacer("-", "_", "PATH", "AT").Replace(strings.ToUpper(input))
			inputs, env = append(inputs, input+": {}"), append(env, fmt.Sprintf(`%s: "${{ inputs.%s }}"`, variable, input))
		}
		w.put(s.dir+"/actions/"+strings.Split(name, "@")[0]+"/action.yml", fmt.Sprintf(`inputs: {%s}
outputs: {artifact-id: {value: "${{ steps.main.outputs.artifact-id }}"}}
runs: {using: composite, steps: [{id: main, name: stand-in, shell: bash, env: {%s}, run: %s}]}
`, strings.Join(inputs, ", "), strings.Join(env, ", "), quote(action[1])))
	}
	return s
}

// act runs the workflow once, and returns its log.
func (s *site) act(status int) string {
	s.t.Helper()
	s.runs++
	argv := []string{
		"env", "-u", "GH_TOKEN", "-u", "ANTHROPIC_API_KEY", "-u", "GEMINI_API_KEY", // a step has only the secrets that it is given
		"PATH=" + s.dir + "/bin:" + os.Getenv("PATH"), "SITE=" + s.dir, "LOOPGATE_BUILT=" + os.Getenv("LOOPGATE_E2E") + "/bin/loopgate",
		"ACT_DISABLE_VERSION_CHECK=1", "act", "workflow_dispatch", "--platform", "ubuntu-24.04=-self-hosted",
		"--no-cache-server", "--container-daemon-socket", "-", "--no-skip-checkout", "--insecure-secrets", "--env", fmt.Sprint("GITHUB_RUN_ID=", s.runs),
		"--var", "LOOPGATE_SOURCE=" + s.dir + "/source", "--secret", "GITHUB_TOKEN=" + workflowToken, "--secret", "AGENT_KEY=" + agentKey,
		"--secret", "ANTHROPIC_API_KEY=dummy-anthropic-key",
	}
	var repositories []string
	for name := range standInActions {
		action, version, _ := strings.Cut(name, "@")
		repository, _, _ := strings.Cut(action, "/")
		repositories = append(repositories, fmt.Sprintf("--local-repository=actions/%s@%s=%s/actions/%[1]s", repository, version, s.dir))
	}
	slices.Sort(repositories)
	log := s.run(status, append(argv, slices.Compact(repositories)...)...)
	s.t.Cleanup(func() {
		if s.t.Failed() {
			s.t.Log(log)
		}
	})
	return log
}

func (s *site) wantIn(what, text string, wanted ...string) {
	s.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			s.t.Errorf("%s lacks %q:\n%.4000s", what, want, text)
		}
	}
}

func (s *site) wantBubblewrap() {
	s.t.Helper()
	s.wantIn("what sudo was asked", s.read(s.dir+"/sudo"), "apt-get install -y -qq bubblewrap", "unprivileged_userns=0")
}

func TestActRunsAScheduledReport(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.loop("goal: Say what the greeting is\nautonomy: L2\n")
	w.script("claude", say("The greeting is hello."))
	s := w.onActions("greet", "--maker", "claude", "--checker", "lenient")
	before := s.repo.Git("for-each-ref")
	s.act(0)
	s.wantBubblewrap()
	s.hub.Do(func() {
		if len(s.repo.Issues) != 1 || s.repo.Git("for-each-ref") != before {
			t.Fatalf("want one issue and no push; got %d issues", len(s.repo.Issues))
		}
		s.wantIn("the issue", s.repo.Issue(1).Title+s.repo.Issue(1).Body, "loopgate greet: passed", "The greeting is hello.", "L1, round 1")
	})
}

func TestActRunsASearch(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.put(".loops/config.yaml", `agents: {guesser: [sh, -c, 'cat >/dev/null; echo "echo $((CRON_ISLAND + 10))" >"$(find . -name solution.sh)"; echo Guessed.']}`)
	w.put("numbers/problem.yaml", `problem: {name: numbers, description: Print a large number., solution_file: solution.sh}
evaluator:
  correctness: {command: "sh {solution}"}
  benchmark: {command: "sh bench.sh {solution}", direction: maximize}
archive: {niches: [{name: parity, values: [n0, n1]}]}
`)
	w.put("numbers/solution.sh", "echo 1\n")
	w.put("numbers/bench.sh", `n=$(sh "$1"); echo "{\"score\": $n, \"parity\": \"n$((n % 2))\"}"`)
	s := w.onActions("--research", "numbers", "--islands", "2", "--max-loops", "1", "--agent", "guesser")
	s.act(0)
	s.wantBubblewrap()
	s.wantIn("the merged archive", s.read(s.dir+"/artifacts/research-archive/archive.json"), "echo 11", "echo 12")
	s.wantIn("the cache", s.read(s.dir+"/cache"), "echo 12")
}
