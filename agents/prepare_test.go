package agents

import (
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// What the CLIs make of these settings is tested on the real ones, in e2e.

func prepare(t *testing.T, agent Agent, req Request) (invocation, string) {
	t.Helper()
	req.Scratch = t.TempDir()
	inv, err := agent.cli.prepare("", req)
	if err != nil {
		t.Fatal(err)
	}
	return inv, req.Scratch
}

func wantAll(t *testing.T, got string, present bool, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(got, part) != present {
			t.Errorf("%q present should be %v in:\n%s", part, present, got)
		}
	}
}

func TestHazardousPromptsStayWhole(t *testing.T) {
	forEveryAgent(t, func(t *testing.T, name string) {
		for _, prompt := range []string{"+@property\n @~/.ssh/config \n", " /init"} {
			inv, _ := prepare(t, fake(t, name, ""), Request{Prompt: prompt})
			interprets := name == "claude" || name == "gemini" || speaksACP(name)
			var sent []byte
			if speaksACP(name) {
				sent = acpPrompt(inv)
			} else {
				sent, _ = io.ReadAll(inv.stdin)
			}
			if !strings.Contains(string(sent), prompt) || interprets && strings.HasPrefix(strings.TrimSpace(string(sent)), "/init") {
				t.Errorf("%q was sent as %q", prompt, sent)
			}
		}
	})
}

func TestClaudeReadOnlyKeepsTheLoginButNotTheAllowRules(t *testing.T) {
	agent := fake(t, "claude", "")
	put(t, home(".claude/settings.json"), `{"apiKeyHelper":"get-key","model":7,"env":{"N":1,"CLAUDE_CODE_SIMPLE":"1"},
		"permissions":{"allow":["Write"],"deny":["Read(.env)"]},"hooks":{"Stop":[]}}`)
	inv, scratch := prepare(t, agent, Request{Checks: []string{"go test -run '(A|B)'"}, BudgetUSD: 1.25, Schema: []byte(`{"$schema":"x","type":"object"}`)})
	settings := read(t, scratch+"/settings.json")
	wantAll(t, settings, true, `"apiKeyHelper":"get-key"`, `"N":"1"`, `"CLAUDE_CODE_SIMPLE":"0"`, `Read(.env)`, `Bash(go test -run '\\(A|B\\)')`)
	wantAll(t, settings, false, "Write", "Stop", "model")
	wantAll(t, strings.Join(inv.argv, " "), true, "--max-budget-usd 1.25", `--json-schema {"type":"object"}`, "dontAsk")
}

func TestGeminiHomeLinksTheLoginAndKeepsTheSettings(t *testing.T) {
	agent := fake(t, "gemini", "")
	put(t, home(".gemini/oauth_creds.json"), "token")
	put(t, home(".gemini/GEMINI.md"), "memory")
	put(t, home(".gemini/settings.json"), `{/* a */ "general":{"maxAttempts":9}, "url":"http://x/\"//", // b
		"security":{"auth":{"selectedType":"oauth-personal"}}, "hooks":{"BeforeTool":[{"matcher":"theirs"}]}}`)
	for _, edits := range []bool{true, false} {
		_, scratch := prepare(t, agent, Request{Edits: edits, Hook: []string{"loopgate", "hook"}})
		dir := scratch + "/home/.gemini/"
		settings := read(t, dir+"settings.json")
		wantAll(t, settings, true, `"maxAttempts":9`, `http://x/\"//`, "oauth-personal", "--agent gemini")
		wantAll(t, settings, edits, "theirs")
		if read(t, dir+"oauth_creds.json") != "token" || exists(dir+"GEMINI.md") != edits {
			t.Errorf("edits %v: wrong links", edits)
		}
	}
	put(t, home(".gemini/settings.json"), "{broken")
	if got := call(t, agent, Request{}).failure; got.Kind != Setup || !strings.Contains(got.Message, "settings.json") {
		t.Errorf("got %+v", got)
	}
}

func TestGeminiTakesNoEndpointFromTheRepository(t *testing.T) {
	agent, dir := fake(t, "gemini", ""), t.TempDir()
	put(t, home(".env"), "GOOGLE_GEMINI_BASE_URL=http://users.test\n")
	put(t, dir+"/.gemini/.env", "GOOGLE_GEMINI_BASE_URL=http://repo.test\nCODE_ASSIST_ENDPOINT: http://repo.test\n")
	inv, _ := prepare(t, agent, Request{Dir: dir})
	wantAll(t, strings.Join(inv.env, " "), true, "GOOGLE_GEMINI_BASE_URL=http://users.test", "CODE_ASSIST_ENDPOINT=https://")
	wantAll(t, strings.Join(inv.env, " "), false, "repo.test", "GOOGLE_VERTEX_BASE_URL")
}

func TestCodexSchemaIsStrictAndItsNullsAreDropped(t *testing.T) {
	reply := `{\"verdict\":\"fail\",\"findings\":[{\"line\":null,\"text\":\"null\"}],\"summary\":null}`
	agent := fake(t, "codex", `while [ "$1" != --output-schema ]; do shift; done; cp "$2" "$HOME/schema"`+"\n"+echo(replying("codex", reply)))
	got := call(t, agent, Request{Schema: []byte(`{"type":"object","required":["findings"],"properties":{"verdict":{"enum":["pass"]},
		"findings":{"type":"array","items":{"type":"object","properties":{"line":{"type":"integer"}}}}}}`)})
	if want := `{"findings":[{"text":"null"}],"verdict":"fail"}`; string(got.Structured) != want {
		t.Errorf("structured %s, want %s", got.Structured, want)
	}
	schema := read(t, home("schema"))
	wantAll(t, schema, json.Valid([]byte(schema)), `"required":["findings","verdict"]`, `"anyOf":[{"enum":["pass"],"type":"string"},{"type":"null"}]`,
		`"items":{"additionalProperties":false,"properties":{"line":{"anyOf":[{"type":"integer"},{"type":"null"}]}},"required":["line"]`)
}

func TestHookCommandFailsClosed(t *testing.T) {
	for want, hooks := range map[int][][]string{0: {{"sh", "-c", `[ "$0 $1 $2" = "it's --agent codex" ]`, "it's"}}, 2: {{"false"}, {"/missing"}}} {
		for _, hook := range hooks {
			cmd := exec.Command("sh", "-c", hookCommand(hook, "codex"))
			if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != want {
				t.Errorf("%q: exit %d, want %d: %s", hook, cmd.ProcessState.ExitCode(), want, output)
			}
		}
	}
}

func TestCheckCommands(t *testing.T) {
	got := checkCommands([]string{"make test", "cd web && CI=1 npm test 2>&1", "make test\n", "if ("})
	if want := []string{"make test", "cd web && CI=1 npm test 2>&1", "cd web", "CI=1 npm test", "npm test", "if ("}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPreflight(t *testing.T) {
	answers := func(status string) string {
		return `[ "$1" = --version ] && exec echo "tool 1.2.3 (x)"` + "\n" + echo(status)
	}
	const loggedOut, subscribed = `{"loggedIn":false}`, `{"loggedIn":true,"authMethod":"claude.ai"}`
	tests := []struct {
		agent, script, env, file, content string
		billing, note                     string // no billing means logged out
	}{
		{agent: "claude", script: answers(subscribed), billing: "Claude subscription"},
		{agent: "claude", script: answers(subscribed), env: "ANTHROPIC_API_KEY", billing: "ANTHROPIC_API_KEY (metered)", note: "unset it"},
		{agent: "claude", script: answers(`{"loggedIn":true,"apiProvider":"bedrock"}`), billing: "bedrock"},
		{agent: "claude", script: answers(loggedOut), env: "ANTHROPIC_BASE_URL", billing: "gateway"},
		{agent: "claude", script: answers(loggedOut)},
		{agent: "claude", script: echo(read(t, "testdata/claude/fail-no-key.jsonl")) + "exit 1", billing: "unknown"},
		{agent: "gemini", script: answers(""), env: "GEMINI_API_KEY", billing: "GEMINI_API_KEY (metered)"},
		{agent: "gemini", script: answers(""), file: ".gemini/.env", content: "export GEMINI_API_KEY='k'\n", billing: "GEMINI_API_KEY"},
		{agent: "gemini", script: answers(""), env: "GEMINI_API_KEY", file: ".gemini/settings.json",
			content: `{"security":{"auth":{"selectedType":"oauth-personal"}}}`, billing: "Google account"},
		{agent: "gemini", script: echo(read(t, "testdata/gemini/plain.jsonl")), billing: "unknown"},
		{agent: "codex", script: answers("Logged in using ChatGPT"), billing: "ChatGPT subscription"},
		{agent: "codex", script: answers("Logged in using ChatGPT"), env: "CODEX_API_KEY", billing: "CODEX_API_KEY (metered)"},
		{agent: "codex", script: answers("Not logged in"), env: "OPENAI_API_KEY"},
		{agent: "codex", script: answers("Not logged in"), file: ".codex/config.toml",
			content: "model_provider = \"b\"\n[model_providers.a]\nenv_key = \"A\"\n[model_providers.b]\nenv_key = \"B_KEY\" # x\n", billing: "B_KEY of provider b"},
		{agent: "codex", script: `[ "$1" = sandbox ] && echo "bwrap: No permissions" >&2` + "\n" + answers(""), billing: "unknown", note: "No permissions"},
		{agent: "codex", script: "exit 2", billing: "unknown"},
	}
	for _, test := range tests {
		agent, dir := fake(t, test.agent, "touch edited\n"+test.script), t.TempDir()
		if test.env != "" {
			t.Setenv(test.env, "secret-value")
		}
		if test.file != "" {
			put(t, home(test.file), test.content)
		}
		ready, err := agent.Preflight(t.Context(), dir)
		failure, _ := errors.AsType[*Failure](err)
		if (failure != nil && failure.Kind == Login) != (test.billing == "") || !strings.Contains(ready.Billing, test.billing) ||
			!strings.Contains(strings.Join(ready.Notes, ""), test.note) || (ready.Version == "1.2.3") != strings.Contains(test.script, "1.2.3") {
			t.Errorf("%s with %q, want billing %q: got %+v, %v", test.agent, test.env+test.file, test.billing, ready, err)
		}
		if exists(dir + "/edited") {
			t.Errorf("%s was probed in the user's folder", test.agent)
		}
	}
}
