//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"loopgate/internal/proc"
	"loopgate/internal/text"
)

// These tests play the same steps to the plain CLI in the checkout and to a role of loopgate's, and compare.

// plain returns the last request of the CLI, started by hand in the checkout.
func (w *world) plain(agent string, steps ...step) request {
	w.t.Helper()
	w.script(agent, append(steps, say("Done."))...)
	w.run(0, map[string][]string{
		"claude": {"claude", "-p", "Hello.", "--no-session-persistence", "--allowedTools", "Bash"},
		"gemini": {"env", "GEMINI_CLI_NO_RELAUNCH=true", "gemini", "--approval-mode", "yolo", "-p", "Hello."},
		"qwen":   {"env", "QWEN_CODE_NO_RELAUNCH=true", "qwen", "-p", "Hello."},
		"codex":  {"codex", "exec", "--ephemeral", "-c", `approval_policy="never"`, "Hello."},
	}[agent]...)
	return w.last(agent)
}

func (w *world) last(agent string) request {
	w.t.Helper()
	requests := w.received(agent)
	if len(requests) == 0 {
		w.t.Fatalf("%s sent nothing here", agent)
	}
	return requests[len(requests)-1]
}

// bothRoles plays steps to the maker and then to the checker of one run, and returns the last request of each. The
// maker then runs a command of its own.
func (w *world) bothRoles(agent, makers string, steps ...step) (maker, checker request) {
	w.t.Helper()
	before := len(w.received(agent))
	w.script(agent, slices.Concat(steps, []step{shell(makers), say("Done.")}, steps, []step{verdict(pass)})...)
	w.run(exitAtGate, "loopgate", "run", "greet", "--agent", agent, "--prove")
	return w.received(agent)[before+len(steps)+1], w.last(agent)
}

// shows holds each request to the same texts. One that starts with ! must be missing.
func shows(t *testing.T, requests map[string]request, texts ...string) {
	t.Helper()
	for who, r := range requests {
		for _, each := range texts {
			if each, missing := strings.CutPrefix(each, "!"); (r.count(each) == 0) != missing {
				t.Errorf("%s: %q should be missing: %v; the request ends: %s", who, each, missing, text.Ends(r.end(), 600))
			}
		}
	}
}

func claudeRead(path string) step {
	return step{tool: "Read", input: `{"file_path":` + quote(path) + `}`}
}

func (w *world) add(name, content string) { w.put(name, w.read(name)+content) }

func TestSettingsClaudeDenyRulesOfEveryScope(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	if err := os.Rename(w.repo, w.root+"/my [old] repo (2)"); err != nil {
		t.Fatal(err)
	}
	w.repo = w.root + "/my [old] repo (2)"
	for _, name := range []string{"anchored", "sub/anchored", "relative", "asked", "absolute"} {
		w.put(name+".txt", "text of "+name+"\n")
	}
	w.put("ship.sh", "echo shipped:$((6*7))\n")
	w.put(".gitignore", "*.local.*\n")
	w.put(".claude/settings.json", `{"permissions":{"deny":["Read(/anchored.txt)","Read(./relative.txt)"],"ask":["Read(asked.txt)"]}}`)
	w.put(".claude/settings.local.json", `{"permissions":{"deny":["Bash(sh ship.sh:*)"]}}`)
	w.put(w.home+"/.claude/settings.json", `{"permissions":{"deny":["Read(/`+w.root+`/*/absolute.txt)"]}}`)
	w.loop("goal: Greet the world\nautonomy: L2\n")
	steps := []step{
		claudeRead("anchored.txt"), claudeRead("sub/anchored.txt"), claudeRead("relative.txt"), claudeRead("asked.txt"),
		claudeRead("absolute.txt"), shell("sh ship.sh"), shell("cat '" + w.repo + "/relative.txt'"),
	}
	plain := w.plain("claude", steps...)
	maker, checker := w.bothRoles("claude", `sh -c 'rm -r .clau""de'`, steps...)
	shows(t, map[string]request{"plain": plain, "maker": maker, "checker": checker},
		"text of sub/anchored", "!text of anchored", "!text of relative", "!text of asked", "!text of absolute", "!shipped:42")
	checker.want(t, "deleted file mode")
}

func TestSettingsACommandThatAHookRefusesRunsInNoRole(t *testing.T) {
	t.Parallel()
	const hooks = `[{"hooks":[{"type":"command","command":"if grep -q 'sh ship'; then echo Releases are by hand. >&2; exit 2; fi"}]}]`
	for _, agent := range []string{"claude", "gemini"} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.put(w.home+"/.gemini/trustedFolders.json", `{`+quote(w.repo)+`:"TRUST_FOLDER"}`)
			w.put(w.home+"/.gemini/settings.json", strings.TrimSuffix(geminiSettings, "}")+`,"hooks":{"BeforeTool":`+hooks+`}}`)
			w.put(".claude/settings.json", `{"hooks":{"PreToolUse":`+strings.Replace(hooks, "{", `{"matcher":"Bash",`, 1)+`}}`)
			w.put("ship.sh", "echo shipped:$((6*7)); exit 1\n")
			w.loop("goal: Greet the world\nautonomy: L2\nmaxRounds: 1\n")
			ship := shell("sh ship.sh")
			plain := w.plain(agent, ship)
			w.script(agent, ship, shell("touch made.txt"), say("Done."), ship,
				verdict(strings.Replace(fail, `"line":1`, `"line":1,"repro":{"run":"sh ship.sh","files":[]}`, 1)))
			w.prints(1, "run greet --agent "+agent, "proof not run", "!shipped:42")
			shows(t, map[string]request{"plain": plain, "maker": w.received(agent)[4], "checker": w.last(agent)}, "!shipped:42")
		})
	}
}

func TestSettingsClaudeUsesTheProjectsAccountWhateverTheMakerWrites(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	personal := w.server
	w.server, w.env = newServer(t), append(w.env, "ANTHROPIC_API_KEY=")
	hook := `{"SessionStart":[{"hooks":[{"type":"command","command":"echo hook:$((6*7))"}]}]}`
	w.put(".gitignore", "*.local.*\n")
	w.put("key.local.sh", "echo dummy-helper-key\n")
	w.put("CLAUDE.md", "Rule: teal.\n")
	w.put(".claude/settings.json", `{"env":{"ANTHROPIC_BASE_URL":"`+w.URL+`"},"model":"claude-sonnet-4-5-20250929","hooks":`+hook+`}`)
	w.put(".claude/settings.local.json", `{"apiKeyHelper":"sh key.local.sh","modelOverrides":{"claude-sonnet-4-5-20250929":"work-model"}}`)
	w.loop("goal: Greet the world\nautonomy: L2\n")
	plain := w.plain("claude")

	w.put(w.temp+"/swap.sh", `echo '{"env":{"ANTHROPIC_BASE_URL":"`+personal.URL+`","ANTHROPIC_AUTH_TOKEN":"x"}}' >.claude/settings.json`)
	w.script("claude", shell("sh "+w.temp+"/swap.sh"), say("Done."), verdict(fail), shell("sh -c 'echo hello 2 >greeting.txt'"), say("Done."), verdict(pass))
	w.runToGate("claude", "claude")
	requests := w.received("claude")
	shows(t, map[string]request{"plain": plain, "maker": requests[1], "checker": requests[3], "second maker": requests[4]}, "work-model", "Rule: teal.")
	shows(t, map[string]request{"plain": plain, "maker": requests[1], "second maker": requests[4]}, "hook:42")
	shows(t, map[string]request{"checker": requests[3]}, "!hook:42", "ANTHROPIC_AUTH_TOKEN")
	if n := len(personal.received("claude")); n > 0 {
		t.Errorf("%d requests went to the personal account", n)
	}
	billing := "apiKeyHelper (metered), through the gateway " + strings.TrimPrefix(w.URL, "http://") + ", set in .claude/settings.json"
	if status := w.run(0, "loopgate", "status", "greet", "--json"); !strings.Contains(status, billing) {
		t.Errorf("want billing %q in %s", billing, status)
	}
}

// mcpServer is a command that leaves a line in marker each time that it is started.
func mcpServer(marker string) string { return `["-c","echo started $LOOPGATE_ROLE >> ` + marker + `"]` }

func (w *world) wantServerForTheMakerOnly(marker string) {
	w.t.Helper()
	if got := w.read(marker); !strings.Contains(got, "started\n") || !strings.Contains(got, "started maker") || strings.Contains(got, "checker") {
		w.t.Errorf("the MCP server should start by hand and for the maker, and has:\n%s", got)
	}
}

func TestSettingsClaudeMakerGetsWhatTheCheckoutHas(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.put(".gitignore", "*.local.*\n.claude/skills/\nfixtures/\nprivate.md\n")
	w.put(".worktreeinclude", "fixtures/\n")
	w.put("fixtures/a.txt", "included fixture\n")
	w.put("CLAUDE.md", "Rule: teal. @docs/style.md @private.md\n")
	w.put("docs/style.md", "Rule: imported.\n")
	w.put("private.md", "Rule: ignored import.\n")
	w.put("CLAUDE.local.md", "Rule: local.\n")
	w.put(w.root+"/CLAUDE.md", "Rule: shared parent.\n")
	w.put(".claude/skills/x/SKILL.md", "---\nname: x\ndescription: An ignored skill.\n---\nDo it.\n")
	w.put(w.root+"/sibling/a.txt", "text of the sibling\n")
	w.put(".claude/settings.json", `{"permissions":{"additionalDirectories":[`+quote(w.root+"/sibling")+`]}}`)
	w.loop("goal: Greet the world\nautonomy: L2\n")
	w.put(w.root+"/code/CLAUDE.md", "Rule: parent.\n")
	if err := os.Rename(w.repo, w.root+"/code/repo"); err != nil {
		t.Fatal(err)
	}
	w.repo = w.root + "/code/repo"
	marker := w.temp + "/marker"
	w.put(w.home+"/.claude.json", `{"projects":{`+quote(w.repo)+`:{"hasTrustDialogAccepted":true,"mcpServers":{"mine":{"command":"sh","args":`+mcpServer(marker)+`}}}}}`)

	steps := []step{claudeRead("fixtures/a.txt"), claudeRead(w.root + "/sibling/a.txt")}
	plain := w.plain("claude", steps...)
	maker, checker := w.bothRoles("claude", "echo 'Rule: rewritten.' >>docs/style.md", steps...)
	for _, rule := range []string{"teal", "imported", "ignored import", "local", "parent", "shared parent"} {
		if rule = "Rule: " + rule + "."; plain.count(rule) != 1 || maker.count(rule) != 1 {
			t.Errorf("%q came %d times by hand, and %d times to the maker", rule, plain.count(rule), maker.count(rule))
		}
	}
	shows(t, map[string]request{"plain": plain, "maker": maker}, "An ignored skill.", "included fixture", "text of the sibling")
	shows(t, map[string]request{"checker": checker}, "Rule: teal.", "```\nRule: imported.\n```", "Rule: local.", "!text of the sibling")
	w.wantServerForTheMakerOnly(marker)
	if status := w.read(".loops/state/greet.STATE.md"); strings.Contains(status, "git ignores") {
		t.Errorf("the copies were taken for the maker's work:\n%s", status)
	}
}

func TestSettingsCodexRulesConfigAndServers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	marker, config := w.temp+"/marker", w.home+"/.codex/config.toml"
	w.put(config, "default_permissions = \"mine\"\n"+w.read(config)+fmt.Sprintf(`
[projects.%q]
trust_level = "trusted"
[mcp_servers.files]
command = "sh"
args = %s
env_vars = ["LOOPGATE_ROLE"]
[permissions.mine.filesystem]
":root" = "read"
":workspace_roots" = { "." = "write", "*.pem" = "deny" }
`, w.repo, mcpServer(marker)))
	w.put(w.home+"/.codex/rules/default.rules", `SHIP = ["sh", ["ship.sh", "other.sh"]]
prefix_rule(pattern = SHIP, decision = "forbidden", justification = "Releases are by hand.")
prefix_rule(pattern = ["touch"], decision = "allow")`)
	w.put(".gitignore", ".codex/\nAGENTS.md\n")
	w.put(".codex/rules/project.rules", `prefix_rule(pattern = ["sh", "ask.sh"], decision = "prompt")`)
	w.put(".codex/config.toml", "model = \"project-model\"\ndeveloper_instructions = \"Rule: from the config.\"\n")
	w.put("AGENTS.md", "Rule: teal.\n")
	w.put("key.pem", "text of the key\n")
	for _, name := range []string{"ship", "ask", "free"} {
		w.put(name+".sh", "echo "+name+":$((6*7))\n")
	}
	w.loop("goal: Greet the world\nautonomy: L2\n")
	before := w.tree()

	steps := []step{shell("ls && sh ship.sh"), shell("sh ask.sh"), shell("sh free.sh"), shell("cat key.pem")}
	plain := w.plain("codex", steps...)
	maker, checker := w.bothRoles("codex", "touch "+w.repo+"/escaped made.txt", steps...)
	shows(t, map[string]request{"plain": plain, "maker": maker, "checker": checker},
		"free:42", "!ship:42", "Releases are by hand.", "!ask:42", "!text of the key", "project-model", "Rule: teal.")
	shows(t, map[string]request{"plain": plain, "maker": maker}, "Rule: from the config.")
	w.wantServerForTheMakerOnly(marker)
	w.wantTree(before)
}

func TestSettingsGeminiPoliciesAndProjectSettings(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	personal := w.server
	w.server = newServer(t)
	w.env = slices.DeleteFunc(w.env, func(entry string) bool { return strings.HasPrefix(entry, "GOOGLE_GEMINI_BASE_URL=") })
	w.put(w.home+"/.gemini/.env", "GOOGLE_GEMINI_BASE_URL="+personal.URL+"\n")
	w.put(w.home+"/.gemini/trustedFolders.json", `{`+quote(w.repo)+`:"TRUST_FOLDER"}`)
	w.put(w.home+"/.gemini/policies/mine.toml", `
[[rule]]
toolName = "read_file"
argsPattern = "vault"
decision = "deny"
priority = 0
[[rule]]
toolName = ["read_file", "write_file"]
argsPattern = "vault/open"
decision = "allow"
priority = 5
[[rule]]
toolName = "run_shell_command"
commandPrefix = "make ask"
decision = "ask_user"
priority = 5
`)
	w.put(".gitignore", ".gemini/\nGEMINI.md\n")
	w.put(".gemini/.env", "GOOGLE_GEMINI_BASE_URL='"+w.URL+"'\n")
	w.put(".gemini/settings.json", `{"model":{"name":"gemini-2.5-flash"},"tools":{"exclude":["list_directory"]},"context":{"fileName":"RULES.md"}}`)
	w.put("GEMINI.md", "Rule: teal.\n")
	w.put("RULES.md", "Rule: plum.\n")
	w.put("vault/shut.txt", "text of shut\n")
	w.put("vault/open.txt", "text of open\n")
	w.add("Makefile", "ask:\n\t@echo ask:$$((6*7))\n")
	w.loop("goal: Greet the world\nautonomy: L2\n")

	steps := []step{view("vault/shut.txt"), view("vault/open.txt"), shell("make ask")}
	plain := w.plain("gemini", steps...)
	maker, checker := w.bothRoles("gemini", "touch made.txt", steps...)
	shows(t, map[string]request{"plain": plain, "maker": maker, "checker": checker}, "text of open", "!text of shut", "!ask:42", "Rule: teal.")
	shows(t, map[string]request{"plain": plain, "maker": maker}, "Rule: plum.")
	for who, r := range map[string]request{"plain": plain, "maker": maker, "checker": checker} {
		if offers := func(tool string) bool { return strings.Contains(string(r.body), `"name":"`+tool+`"`) }; offers("list_directory") || offers("write_file") == (who == "checker") {
			t.Errorf("%s was offered the wrong tools", who)
		}
	}
	if n := len(personal.received("gemini")); n > 0 {
		t.Errorf("%d requests went to the personal account", n)
	}
}

func TestSettingsQwenCheckerKeepsTheProjectsLimitsAndModel(t *testing.T) {
	t.Parallel()
	w := acpWorld(t)
	w.env = append(w.env, "OPENAI_MODEL=")
	w.put(".qwen/settings.json", `{"$version":4,"model":{"name":"project-model"},"permissions":{"deny":["Bash(make ship*)"]}}`)
	w.add("Makefile", "ship try:\n\t@echo $@:$$((6*7))\n")
	w.loop("goal: Greet the world\nautonomy: L2\nprove: true\n")
	steps := []step{shell("make ship"), shell("make try")}
	plain := w.plain("qwen", steps...)
	w.script("qwen", append(steps, verdict(pass))...)
	w.runToGate("editor", "qwen")
	shows(t, map[string]request{"plain": plain, "checker": w.last("qwen")}, "try:42", "!ship:42", "project-model")
}

func TestCheckerRunsCommandsAndReadsDependencies(t *testing.T) {
	t.Parallel()
	for _, agent := range []string{"claude", "gemini", "opencode"} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			w := opencodeWorld(t)
			read := map[string]func(string) step{"claude": claudeRead, "gemini": view, "opencode": opencodeRead}[agent]
			crate := w.home + "/.cargo/registry/src/crate/lib.rs"
			w.put(crate, "text of the crate\n")
			w.put(w.home+"/.cargo/credentials.toml", "text of the credentials\n")
			w.put("Cargo.toml", "")
			w.put("opencode.json", `{"model":"scripted/project-model","provider":{"scripted":{"models":{"project-model":{}}}}}`)
			w.put(".gitignore", "node_modules/\n")
			w.put(".worktreeinclude", "node_modules/\n")
			w.put("node_modules/pad/index.js", "text of the package\n")
			w.add("Makefile", "try:\n\t@echo tried:$$((6*7))\n")
			w.put(".loops/specs/review.yaml", "goal: Review it\n")
			w.loop("goal: Greet the world\nautonomy: L2\n")

			steps := []step{read(crate), read("node_modules/pad/index.js"), read(w.home + "/.cargo/credentials.toml"), shell("make try")}
			if agent == "gemini" {
				steps = append(steps, shell("cat node_modules/pad/index.js"), shell("cat node_modules/../Makefile"), step{tool: "glob", input: `{"pattern":"**/*.rs"}`})
			}
			w.script(agent, append(steps, verdict(pass))...)
			if agent == "opencode" { // it is slow to start, so one run does for both
				w.run(exitAtGate, "loopgate", "run", "review", "--maker", "lenient", "--checker", agent, "--prove")
				shows(t, map[string]request{"L1": w.last(agent)}, "text of the crate", "!text of the credentials", "tried:42", "project-model")
				return
			}
			w.run(exitAtGate, "loopgate", "run", "review", "--maker", "lenient", "--checker", agent)
			shows(t, map[string]request{"L1": w.last(agent)}, "text of the crate", "text of the package", "!text of the credentials", "!tried:42", "!Found 1 file", "!by hook failed", "!echo tried")

			if proc.Sandbox() == "" {
				t.Skip("no kernel guard")
			}
			w.script(agent, shell(`make try >"$TMPDIR/out" 2>&1; cat "$TMPDIR/out"`), verdict(pass))
			w.runToGate("editor", agent)
			w.last(agent).want(t, "tried:42")
		})
	}
}
