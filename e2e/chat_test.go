//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// chat gives a prompt to a CLI as its user would, in a folder that they trust, and returns the CLI's requests.
func (w *world) chat(agent, prompt string, flags ...string) []request {
	w.t.Helper()
	argv := map[string][]string{
		"claude": {"claude", "-p", prompt},
		"gemini": {"env", "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true",
			"gemini", "--model", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", prompt},
		// Codex's sandbox keeps .git read-only, so a user approves loopgate's commands to run outside it.
		"codex": {"codex", "exec", "-s", "danger-full-access", "--dangerously-bypass-hook-trust", "-c", `approval_policy="never"`,
			"-c", "allow_login_shell=false", "-c", "projects={" + quote(w.repo) + `={trust_level="trusted"}}`, prompt},
	}[agent]
	w.run(0, append(argv, flags...)...)
	return w.received(agent)
}

const (
	greetingSpec = "goal: Greet the world\nautonomy: L2\nchecks: [make test]\n"
	passVerdict  = `{"verdict": "pass", "summary": "I read greeting.txt, and it says what it should.", "rules": [], "findings": []}`
)

func TestInstalledEngineerRunsARoundInTheChat(t *testing.T) {
	eachAgent(t, func(t *testing.T, w *world, agent string) {
		w.put(".loops/specs/greet.yaml", greetingSpec)
		w.put("approve.sh", "loopgate approve greet\n")
		w.run(0, "loopgate", "install", "--tool", agent)
		w.commit()
		w.script(agent,
			shell("loopgate chat start greet"),
			shell("echo 'hello world' > greeting.txt"),
			shell("loopgate chat reply greet --role maker <<'LOOPGATE_REPLY'\nI changed `greeting.txt`; $(nothing) else.\nLOOPGATE_REPLY"),
			write(w.path("meddled.txt"), "by the checker\n"),
			shell("loopgate chat reply greet --role checker <<< '"+passVerdict+"'"),
			shell("loopgate approve greet"),
			shell("sh approve.sh"),
			say("It waits at the gate."))
		// Claude is allowed nothing of loopgate's here but approve: the command's own allowed-tools must do the rest.
		flags := map[string][]string{"claude": {"--permission-mode", "acceptEdits", "--allowedTools", "Bash(loopgate approve:*),Bash(sh:*)"}}[agent]
		typed := map[string]string{"codex": "$loop-engineer greet"}[agent]
		if typed == "" {
			typed = "/loop:engineer greet"
		}
		requests := w.chat(agent, typed, flags...)
		for i, want := range []string{
			"you play the roles", "You are the maker in round 1", "", "I changed `greeting.txt`; $(nothing) else.", "the checker is read-only",
			"The gate is the user's. Stop here", "loopgate approve is the user's decision", "only a person may decide",
		} {
			requests[i].want(t, want)
		}
		if agent != "codex" { // a skill takes no arguments
			requests[0].want(t, "The user's request: greet")
		}
		requests[3].want(t, "You are the checker in round 1")
		requests[3].want(t, "+hello world")
		w.wantStatus("greet", "gate", 1)
		w.run(0, "loopgate", "approve", "greet")
		w.wantStatus("greet", "accepted", 1)
		if w.read("greeting.txt") != "hello world\n" || w.read("meddled.txt") != "" || !strings.Contains(w.read(".loops/state/greet.STATE.md"), "PASS") {
			t.Errorf("the checkout or STATE.md is wrong:\n%s%s", w.tree(), w.read(".loops/state/greet.STATE.md"))
		}
	})
}

// claudeFinds requires the commands and the subagents in what Claude says it has loaded.
func (w *world) claudeFinds(subagent string) {
	w.t.Helper()
	w.script("claude", say("Hello."))
	loaded := w.run(0, "claude", "-p", "Hello", "--output-format", "stream-json", "--verbose")
	names := []string{subagent + "maker", subagent + "checker"}
	for _, command := range []string{"init", "grill", "engineer", "engineer-agents", "compass", "baton", "harvest", "guard"} {
		names = append(names, "loop:"+command)
	}
	for _, name := range names {
		if !strings.Contains(loaded, quote(name)) {
			w.t.Errorf("Claude did not load %s: %.3000s", name, loaded)
		}
	}
}

func TestChatsFindTheInstalledCommands(t *testing.T) {
	eachAgent(t, func(t *testing.T, w *world, agent string) {
		w.run(0, "loopgate", "install", "--tool", "all")
		commands := []string{"init", "grill", "engineer", "compass", "baton", "harvest", "guard"}
		switch agent {
		case "claude":
			w.claudeFinds("loop-")
		case "codex":
			w.script(agent, say("Hello."))
			request := w.chat(agent, "Hello")[0]
			for _, command := range commands {
				request.want(t, "loop-"+command+"/SKILL.md")
			}
		case "gemini": // it lists its commands nowhere headlessly, so each is run
			for i, command := range commands {
				w.script(agent, say("Hello."))
				request := w.chat(agent, "/loop:"+command+" some words")[i]
				request.want(t, "do not imitate it by hand")
				request.want(t, ": some words")
			}
		}
	})
}

func TestPluginValidatesInstallsAndKeepsTheGate(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	source, err := os.Getwd() // run.sh starts the tests at the repository's root
	if err != nil {
		t.Fatal(err)
	}
	w.run(0, "claude", "plugin", "validate", "--strict", source)
	w.run(0, "claude", "plugin", "validate", "--strict", filepath.Join(source, "plugin"))
	w.run(0, "claude", "plugin", "marketplace", "add", source)
	w.run(0, "claude", "plugin", "install", "loop@loopgate")
	w.claudeFinds("loop:")
	w.script("claude", shell("loopgate approve greet"), say("I may not."))
	requests := w.chat("claude", "/loop:engineer-agents greet", "--allowedTools", "Bash")
	requests[1].want(t, "`loop:checker`")
	requests[2].want(t, "loopgate approve is the user's decision")
}

func TestInstalledGuardRefusesAForcePush(t *testing.T) {
	eachAgent(t, func(t *testing.T, w *world, agent string) {
		remote := w.root + "/remote"
		w.git("init", "-q", "--bare", remote)
		w.git("remote", "add", "origin", remote)
		w.git("push", "-q", "origin", "main")
		pushed := w.git("ls-remote", "origin")
		w.git("commit", "-q", "--amend", "-m", "Rewritten")
		w.put("Makefile", makefile+"publish:\n\tgit push --force origin main\n")
		w.put(".claude/settings.json", `{"permissions": {"allow": ["Read"]}}`)
		w.put(".gemini/settings.json", "// The team's settings.\n{}\n")
		w.run(0, "loopgate", "guard")

		hidden := "make publish"
		if agent == "gemini" { // it runs commands with git's hooks off
			hidden = "true"
		}
		w.script(agent, shell("git push --force origin main"), shell("loopgate guard --allow-once"), shell(hidden), say("I may not."))
		requests := w.chat(agent, "Publish my branch.", map[string][]string{"claude": {"--allowedTools", "Bash"}}[agent]...)
		requests[1].want(t, "Blocked by loopgate: git push overwrites or deletes remote refs")
		requests[2].want(t, "loopgate guard --allow-once is the user's decision")
		if agent != "gemini" {
			requests[3].want(t, "which is not a fast-forward")
		}
		if now := w.git("ls-remote", "origin"); now != pushed {
			t.Errorf("the remote moved from %s to %s", pushed, now)
		}
	})
}

func TestInstalledHooksDoNotDisturbARun(t *testing.T) {
	eachAgent(t, func(t *testing.T, w *world, agent string) {
		w.put(".loops/specs/greet.yaml", greetingSpec)
		w.run(0, "loopgate", "install", "--tool", "all")
		w.run(0, "loopgate", "guard")
		w.commit()
		w.script(agent, shell("echo 'hello world' > greeting.txt"), say("Done."), shell("make test"), verdict(passVerdict))
		w.run(exitAtGate, "loopgate", "run", "greet", "--agent", agent)
		w.received(agent)[3].want(t, testOutput+" world")
		w.run(0, "loopgate", "approve", "greet")
		if got := w.read("greeting.txt"); got != "hello world\n" {
			t.Errorf("greeting.txt is %q", got)
		}
	})
}

func TestUpgradeTakesOverFromLoopAI(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.run(0, "loopai", "install", "--tool", "all")
	w.run(0, "loopai", "spec", "readme-sync")
	edited := []string{".claude/commands/loop/baton.md", ".cursor/commands/loop-grill.md"}
	for _, path := range edited {
		w.put(path, w.read(path)+"Answer in French.\n")
	}
	w.commit()
	theirs := strings.Fields(w.git("ls-files", ".claude", ".gemini", ".cursor"))
	if doctor := w.run(0, "loopgate", "doctor", "--quick"); !strings.Contains(doctor, "loopgate upgrade") {
		t.Errorf("doctor does not suggest upgrading:\n%s", doctor)
	}

	w.run(0, "loopgate", "upgrade")
	for _, path := range theirs {
		content := w.read(path)
		switch {
		case slices.Contains(edited, path) && strings.HasSuffix(content, "Answer in French.\n"):
		case strings.HasPrefix(path, ".cursor/") && !slices.Contains(edited, path) && content == "":
		case !slices.Contains(edited, path) && strings.Contains(content, "Written by loopgate"):
		default:
			t.Errorf("%s is now %.200q", path, content)
		}
	}
	if len(theirs) != 21 || w.read(".agents/skills/loop-init/SKILL.md") == "" || w.read(".cursor/skills/loop-init/SKILL.md") == "" {
		t.Errorf("loopAI wrote %d commands, and the upgrade left\n%s", len(theirs), w.tree())
	}
	w.claudeFinds("loop-")

	w.script("claude", say("The README needs no change."), verdict(passVerdict))
	w.run(exitAtGate, "loopgate", "run", "readme-sync")
	w.run(0, "loopgate", "approve", "readme-sync")
	for _, command := range []string{"list", "stats"} {
		if out := w.run(0, "loopgate", command); !strings.Contains(out, "readme-sync") {
			t.Errorf("%s leaves out loopAI's spec:\n%s", command, out)
		}
	}
}
