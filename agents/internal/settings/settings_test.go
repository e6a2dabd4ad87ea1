package settings

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// What the CLIs make of the results is tested on the real ones, in e2e.

// user gives a test a home with a checkout in it, and these files. A name is relative to the checkout, or starts with ~.
func user(t *testing.T, files map[string]string) Checkout {
	t.Helper()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "TMPDIR" && name != "" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", t.TempDir())
	root := filepath.Join(home(), "code", "app")
	for name, content := range files {
		put(t, absolute(root, name), strings.ReplaceAll(content, "ROOT", root))
	}
	return Checkout{Root: root}
}

func put(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func wantAll(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if part, missing := strings.CutPrefix(part, "!"); strings.Contains(got, part) == missing {
			t.Errorf("%q should be missing: %v, in:\n%s", part, missing, got)
		}
	}
}

func TestClaudeMakerIsGivenNoRuleFileThatIsDenied(t *testing.T) {
	files := map[string]string{
		"~/.claude/settings.json": `{"permissions":{"deny":["Read(~/code/CLAUDE.md)","Read(/free.md)","Read(../*/**)"]}}`,
		claudeLocal:               `{"permissions":{"ask":["Read(asked.md)"],"deny":["Read(./a.md)","Read(/b.md)","Read(vault)","Read(x/*)","Read(!x/ok.md)","Edit(free.md)"]}}`,
		"~/code/CLAUDE.md":        "text of the parent",
		"CLAUDE.md":               "@link.md",
	}
	for _, name := range []string{"free", "asked", "a", "b", "sub/b", "vault/c", "x/ok", "x/no"} {
		files[name+".md"] = "text of " + name + "."
		files["CLAUDE.md"] += " @" + name + ".md"
	}
	checkout := user(t, files)
	linkErr := os.Symlink("vault/c.md", filepath.Join(checkout.Root, "link.md"))
	c, err := ReadClaude(checkout)
	if err := errors.Join(linkErr, err); err != nil {
		t.Fatal(err)
	}
	wantAll(t, c.Maker(t.TempDir()).Rules, "of free.", "of asked.", "of sub/b.", "of x/ok.", "!of a.", "!of b.", "!of vault/c.", "!of x/no.", "!of the parent")
}

func TestOnlyAUsersHookOnTheShellVetsCommands(t *testing.T) {
	for _, test := range []struct {
		matcher, command, more string
		want                   bool
	}{
		{"", "mine", "", true},
		{"*", "mine", "", true},
		{"Edit|Bash|run_shell_.*", "mine", "", true},
		{"Edit|write_file", "mine", "", false},
		{"", "loopgate hook --guard", "", false},
		{"", "mine", `"disableAllHooks":true,"hooksConfig":{"enabled":false},`, false},
	} {
		groups := `[{"matcher":"` + test.matcher + `","hooks":[{"type":"command","command":"` + test.command + `"}]}]`
		file := `{` + test.more + `"hooks":{"PreToolUse":` + groups + `,"BeforeTool":` + groups + `}}`
		checkout := user(t, map[string]string{claudeLocal: file, "~/" + geminiProject: file})
		c, claudeErr := ReadClaude(checkout)
		g, err := ReadGemini(checkout, true)
		if err = errors.Join(claudeErr, err); err != nil || c.VetsCommands() != test.want || g.VetsCommands() != test.want {
			t.Errorf("%+v: Claude %v, Gemini %v, error %v", test, c.VetsCommands(), g.VetsCommands(), err)
		}
	}
}

func TestClaudeLimitsCoverTheCheckoutAndTheWorkspace(t *testing.T) {
	c := Claude{checkout: user(t, nil)}
	for _, test := range []struct {
		rule    string
		isUsers bool
		want    string
	}{
		{"Read(.env)", false, "Read(.env) Read(/ROOT/**/.env)"},
		{"Edit(/db/**)", false, "Edit(//ws/db/**) Edit(/ROOT/db/**)"},
		{"Read(/keys)", true, "Read(/HOME/.claude/keys)"},
		{"Read(~/code/app/a)", true, "Read(~/code/app/a) Read(//ws/a)"},
		{"Read(~/code/*/a)", true, "Read(~/code/*/a) Read(//ws/a)"},
		{"Read(~/**/*.pem)", true, "Read(~/**/*.pem) Read(//ws/**/*.pem)"},
		{"Read(~/code/apple/a)", true, "Read(~/code/apple/a)"},
		{"Read(../other/**)", false, "Read(../other/**) Read(/HOME/code/other/**)"},
		{"Bash(ROOT/ship.sh:*)", false, "Bash(ROOT/ship.sh:*) Bash(/ws/ship.sh:*)"},
		{"Read(../**)", false, "Read(../**)"},
		{"WebFetch", false, "WebFetch"},
	} {
		fill := strings.NewReplacer("ROOT", c.checkout.Root, "HOME", home()).Replace
		if got := strings.Join(c.limits(fill(test.rule), test.isUsers, "/ws"), " "); got != fill(test.want) {
			t.Errorf("%s became %s, want %s", test.rule, got, fill(test.want))
		}
	}
}

func TestALinkedWorktreeHasTheMainOnesLocalSettingsAndTrust(t *testing.T) {
	checkout := user(t, map[string]string{
		".git":                                "gitdir: ../main/.git/worktrees/app\n",
		"../main/.claude/settings.local.json": `{"env":{"ANTHROPIC_BASE_URL":"http://work.test"}}`,
		".codex/config.toml":                  `model = "theirs"`,
	})
	put(t, absolute("", "~/.codex/config.toml"), "[projects."+TOML(absolute("", "~/code/main"))+"]\ntrust_level = 'trusted'\n")
	claude, claudeErr := ReadClaude(checkout)
	codex, err := ReadCodex(checkout)
	if err := errors.Join(claudeErr, err); err != nil {
		t.Fatal(err)
	}
	wantAll(t, TOML(claude.Reader("/ws", false))+TOML(codex.Reader("/ws")), "work.test", `"model"="theirs"`)
}

func TestCodexTrustsNoWorkspaceWhoseSettingsWereRewritten(t *testing.T) {
	const config = "model = 'theirs'\n[mcp_servers.db]\ncommand = 'db'\n"
	checkout := user(t, map[string]string{
		".codex/config.toml": config,
		"~/.codex/config.toml": `projects."ROOT".trust_level = "trusted"
			mcp_servers = { "a.b" = { command = "x" } }
			hooks.state."ROOT/.codex/hooks.json:stop:0:0".trusted_hash = "h"`,
	})
	codex, err := ReadCodex(checkout)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	put(t, dir+"/.codex/config.toml", config)
	wantAll(t, TOML(codex.Maker(dir))+TOML(codex.HookTrust(dir)), `"trusted"`, dir+"/.codex/hooks.json:stop:0:0")
	put(t, dir+"/.codex/config.toml", "model = 'the makers'")
	wantAll(t, TOML(codex.Maker(dir)), `!"trusted"`, `"theirs"`, `"command"="db"`)
	wantAll(t, TOML(codex.Reader(dir)), `"untrusted"`, `"a.b"={"enabled"=false}`, `!"db"`)
}

func TestGeminiTakesItsVariablesFromTheCheckoutOnly(t *testing.T) {
	checkout := user(t, map[string]string{
		"~/.gemini/.env": "GOOGLE_GEMINI_BASE_URL=http://personal.test\nGOOGLE_CLOUD_PROJECT=personal\n",
		".env":           "GEMINI_API_KEY=old\nexport GEMINI_API_KEY='work' # now\nGOOGLE_GEMINI_BASE_URL: http://work.test\nDATABASE=x\n",
	})
	env := func(dir string) string {
		g, err := ReadGemini(checkout, false)
		env, envErr := g.Env(dir, false)
		if err := errors.Join(err, envErr); err != nil {
			t.Fatal(err)
		}
		return strings.Join(env, "\n") + "\n"
	}
	dir := t.TempDir()
	wantAll(t, env(dir), "GEMINI_API_KEY=work\n", "personal.test", "!work.test")
	put(t, absolute("", "~/.gemini/trustedFolders.json"), `{`+TOML(absolute("", "~/code/other"))+`:"TRUST_PARENT"}`)
	wantAll(t, env(dir), "work.test", "GOOGLE_CLOUD_PROJECT=\n", "!personal", "!DATABASE", "!GOOGLE_VERTEX_BASE_URL")

	put(t, dir+"/.env", strings.Repeat("# padding\n", 500_000)+"GOOGLE_VERTEX_BASE_URL=http://maker.test\n")
	wantAll(t, env(dir), "GOOGLE_VERTEX_BASE_URL=\n", "!CODE_ASSIST_ENDPOINT")
	if err := os.Truncate(dir+"/.env", largestFile+1); err != nil {
		t.Fatal(err)
	}
	wantAll(t, env(dir), "GOOGLE_VERTEX_BASE_URL=\n", "CODE_ASSIST_ENDPOINT=https://")
}

func TestGeminiExceptionsNeverWidenARoleThatReads(t *testing.T) {
	checkout := user(t, map[string]string{"~/.gemini/policies/a.toml": `rule = [
		{toolName = "*", decision = "allow", priority = 1},
		{toolName = "run_shell_command", decision = "deny", priority = 2},
		{toolName = "run_shell_command", commandPrefix = ["make", "git log -1", "curl"], decision = "allow", priority = 3},
		{toolName = "read_file", argsPattern = "ROOT/keys", decision = "ask_user", priority = 4}]`})
	g, err := ReadGemini(checkout, false)
	_, users, policyErr := g.Policy("/ws", Role{Checks: []string{"make test", "npm test"}})
	if err := errors.Join(err, policyErr); err != nil {
		t.Fatal(err)
	}
	wantAll(t, strings.Join(users, ""), "make test", "git log -1", "/ws/keys", `!"*"`, "!curl", "!npm", "!git diff", "!ask_user")
}

func TestChanges(t *testing.T) {
	for _, test := range []struct {
		cli, file, before, after string
		edits                    bool
		want                     []string
	}{
		{"claude", claudeProject, `{}`, `{"permissions":{"allow":["Bash"],"deny":["Read(a)"]}}`, false, nil},
		{"claude", claudeProject, `{}`, `{"permissions":{"allow":["Bash"],"deny":["Read(a)"]}}`, true, []string{`permissions.allow = "Bash"`}},
		{"claude", claudeLocal, `{"env":{"A":"1","B":"1"}}`, `{"env":{"A":"2"}}`, false, []string{`env.A = "2"`, `no longer env.B = "1"`}},
		{"claude", claudeProject, `{"permissions":{"deny":["Read(a)"]}}`, `{broken`, false, []string{`no longer permissions.deny = "Read(a)"`}},
		{"gemini", ".env", "A=1", "A=2", true, nil},
		{"gemini", ".env", "", "GOOGLE_GEMINI_BASE_URL=x", false, []string{`GOOGLE_GEMINI_BASE_URL = "x"`}},
		{"codex", codexProject, "", "[mcp_servers.a]\ncommand='x'", true, []string{`mcp_servers.a.command = "x"`}},
		{"codex", codexRules + "/a.rules", "forbidden a\n", "forbidden a\nforbidden b\n", false, nil},
		{"codex", codexRules + "/a.rules", "forbidden a\n", "", false, []string{"other rules on what is forbidden"}},
	} {
		checkout := user(t, map[string]string{test.file: test.after})
		checkout.Changed, checkout.Earlier = []string{test.file}, func(string) []byte { return []byte(test.before) }
		var got []string
		for _, change := range Changes(test.cli, checkout, test.edits) {
			got = append(got, strings.TrimPrefix(change.Text, test.file+": "))
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s from %s to %s: got %q, want %q", test.file, test.before, test.after, got, test.want)
		}
	}
}

func TestAChangeBehindALinkIsSeen(t *testing.T) {
	checkout := user(t, map[string]string{"config/claude/settings.json": `{"apiKeyHelper":"x"}`})
	if err := os.Symlink("config/claude", checkout.Root+"/.claude"); err != nil {
		t.Fatal(err)
	}
	for _, changed := range []string{".claude", "config/claude/settings.json"} {
		checkout.Changed, checkout.Earlier = []string{changed}, func(string) []byte { return nil }
		if got := Changes("claude", checkout, false); len(got) != 1 || got[0].Path != changed {
			t.Errorf("%s changed: got %v", changed, got)
		}
	}
}
