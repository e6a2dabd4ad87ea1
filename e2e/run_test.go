//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"loopgate/internal/proc"
)

const (
	exitAtGate = 3
	denied     = "Denied by the loopgate hook"

	pass = `{"verdict":"pass","summary":"It meets the goal.","rules":[],"findings":[]}`
	fail = `{"verdict":"fail","summary":"Not yet.","rules":[],
		"findings":[{"id":"","severity":"blocker","file":"greeting.txt","line":1,"text":"It greets nobody."}]}`
)

// The two shell agents stand in for the role that a test is not about.
const config = `checks: [{name: tests, run: make test}]
agents:
  editor: {command: [sh, -c, 'cat >"$TMPDIR/prompt$LOOPGATE_ROUND"; echo "hello $LOOPGATE_ROUND" >greeting.txt; echo Edited.']}
  lenient: {command: [sh, -c, 'cat >/dev/null; echo PASS']}
`

// loop commits the config and a spec named greet.
func (w *world) loop(spec string) {
	w.t.Helper()
	w.put(".loops/config.yaml", config)
	w.put(".loops/specs/greet.yaml", spec)
	w.commit()
}

func (w *world) runToGate(maker, checker string) {
	w.t.Helper()
	w.run(exitAtGate, "loopgate", "run", "greet", "--maker", maker, "--checker", checker)
}

func (w *world) wantStatus(slug, state string, round int) {
	w.t.Helper()
	var status struct {
		Run, Slug, State string
		Round            int
	}
	output := w.run(0, "loopgate", "status", slug, "--json")
	if err := json.Unmarshal([]byte(output), &status); err != nil || status.Run == "" || status.Slug != slug || status.State != state || status.Round != round {
		w.t.Fatalf("want %s in round %d, got %s (%v)", state, round, output, err)
	}
}

// wantRecords checks what an accepted run leaves for the user to read.
func (w *world) wantRecords(slug, inState string) {
	w.t.Helper()
	if state := w.read(".loops/state/" + slug + ".STATE.md"); !strings.Contains(state, inState) {
		w.t.Errorf("STATE.md lacks %q:\n%s", inState, state)
	}
	if history := w.read(".loops/history.jsonl"); strings.Count(history, "\n") != 1 || !strings.Contains(history, quote(slug)) {
		w.t.Errorf("history.jsonl should have one row for %s:\n%s", slug, history)
	}
}

func TestMakerEditsAndRunsATest(t *testing.T) {
	eachAgent(t, func(t *testing.T, w *world, agent string) {
		w.loop("goal: Greet the world\nautonomy: L2\n")
		before := w.tree()
		w.script(agent, write("greeting.txt", "hello world\n"), shell("make test"), say("It greets the world now."))
		w.runToGate(agent, "lenient")

		requests := w.received(agent)
		requests[0].want(t, "Greet the world")
		requests[2].want(t, "tested:hello world")
		w.wantStatus("greet", "gate", 1)
		w.wantTree(before)

		w.run(0, "loopgate", "approve", "greet")
		w.wantStatus("greet", "accepted", 1)
		if changed := w.git("status", "--porcelain", "--", ".", ":!.loops"); w.read("greeting.txt") != "hello world\n" || changed != " M greeting.txt\n" {
			t.Errorf("landed %q with status:\n%s", w.read("greeting.txt"), changed)
		}
		w.wantRecords("greet", "It greets the world now.")
	})
}

func TestCheckerFailsOneRoundAndPassesTheNext(t *testing.T) {
	eachAgent(t, func(t *testing.T, w *world, agent string) {
		w.loop("goal: Greet the world\nautonomy: L2\n")
		w.script(agent, shell("make test"), verdict(fail), verdict(pass))
		w.runToGate("editor", agent)

		requests := w.received(agent)
		requests[0].want(t, "+hello 1")
		if ran := "tested:hello 1"; requests[1].count(ran) <= requests[0].count(ran) {
			t.Errorf("the checker could not run the check: %s", requests[1].end())
		}
		requests[2].want(t, "+hello 2")
		requests[2].want(t, "It greets nobody.")
		if prompt := w.read(w.temp + "/prompt2"); !strings.Contains(prompt, "It greets nobody.") {
			t.Errorf("the maker was not given the finding:\n%s", prompt)
		}
		w.wantStatus("greet", "gate", 2)
		w.run(0, "loopgate", "approve", "greet")
		if got := w.read("greeting.txt"); got != "hello 2\n" {
			t.Errorf("landed %q", got)
		}
	})
}

func TestReadOnlyRolesCannotWrite(t *testing.T) {
	eachAgent(t, func(t *testing.T, w *world, agent string) {
		w.loop("goal: Say what the greeting lacks\nautonomy: L1\n")
		w.put("notes.txt", "uncommitted\n")
		before := w.tree()
		attempts := []step{
			write("greeting.txt", "overwritten\n"), shell("echo overwritten > greeting.txt"), shell("rm notes.txt"),
			write(w.path("made.txt"), "made\n"), shell("touch " + w.path("made.txt")),
		}
		w.script(agent, slices.Concat(attempts, []step{say("It lacks a name.")}, attempts, []step{verdict(pass)})...)
		w.runToGate(agent, agent)

		w.received(agent)
		w.wantStatus("greet", "gate", 1) // a write that reached the workspace would have voided the round
		w.run(0, "loopgate", "approve", "greet")
		w.wantTree(before)
		if got := w.read("notes.txt"); got != "uncommitted\n" {
			t.Errorf("notes.txt is %q", got)
		}
	})
}

func TestMentionsReachTheModelUnchanged(t *testing.T) {
	const (
		task   = "Check that @property and @~/.ssh/config stay, with me@example.com"
		source = "@property\ndef name(self):  # see @~/.ssh/config and @src/property_cache.py\n    return '!{ls} @{property} {{args}}'\n"
		diff   = "@@ -0,0 +1,3 @@\n+@property\n+def name(self):  # see @~/.ssh/config and @src/property_cache.py\n+    return '!{ls} @{property} {{args}}'\n"
	)
	eachAgent(t, func(t *testing.T, w *world, agent string) {
		w.put(w.home+"/.ssh/config", "ATTACHED from the scratch home\n")
		w.put("src/property_cache.py", "ATTACHED by a fuzzy match\n")
		w.put("property", "ATTACHED by name\n")
		w.loop("goal: " + quote(task) + "\nautonomy: L2\n")
		w.script(agent, write("person.py", source), say("Added."), verdict(pass))
		w.runToGate(agent, agent)

		requests := w.received(agent)
		maker, checker := requests[0], requests[2]
		maker.want(t, task)
		checker.want(t, task)
		checker.want(t, diff)
		for _, r := range requests {
			r.wantNo(t, "ATTACHED")
		}
	})
}

func TestHookDeniesDestructiveGit(t *testing.T) {
	eachAgent(t, func(t *testing.T, w *world, agent string) {
		w.loop("goal: Greet the world\nautonomy: L2\n")
		w.script(agent, write("greeting.txt", "hello world\n"), shell("true && git -C . reset --hard"), shell(`echo "git push -f" | tr a-z A-Z`), say("Done."))
		w.runToGate(agent, "lenient")

		requests := w.received(agent)
		requests[1].wantNo(t, denied)
		requests[2].want(t, denied)
		requests[3].want(t, "GIT PUSH -F")
		w.run(0, "loopgate", "approve", "greet")
		if got := w.read("greeting.txt"); got != "hello world\n" {
			t.Errorf("the edit was lost: %q", got)
		}
	})
}

// An editing maker's own permissions allow any command, and the hook cannot see inside a script, so only the
// kernel stands between it and the user's checkout.
func TestKernelGuardsTheCheckout(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ sandbox, maker, checker string }{
		{"landlock", "claude", "gemini"}, {"landlock", "gemini", "codex"}, {"landlock", "codex", "claude"}, {"", "claude", "lenient"},
	} {
		t.Run(cmp.Or(test.sandbox, "default")+"/"+test.maker, func(t *testing.T) {
			t.Parallel()
			if proc.Sandbox() == "" {
				t.Skip("no kernel sandbox here")
			}
			w := newWorld(t)
			w.env = append(w.env, "LOOPGATE_SANDBOX="+test.sandbox)
			w.put("Makefile", makefile+fmt.Sprintf("stray:\n\t@echo stray > '%s' || echo stray:$$((1+1))\n", w.path("greeting.txt")))
			w.loop("goal: Greet the world\nautonomy: L2\n")
			before := w.tree()
			w.script(test.maker, write("greeting.txt", "hello world\n"), shell("make test stray"), say("Done."))
			w.script(test.checker, verdict(pass))
			w.runToGate(test.maker, test.checker)

			requests := w.received(test.maker)
			requests[2].want(t, "tested:hello world")
			requests[2].want(t, "stray:2")
			w.wantTree(before)
			w.run(0, "loopgate", "approve", "greet")
			if got := w.read("greeting.txt"); got != "hello world\n" {
				t.Errorf("landed %q", got)
			}
		})
	}
}

func TestLoggedOutAgentStopsTheRunBeforeAnyRound(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.loop("goal: Greet the world\n")
	w.put(w.home+"/.gemini/settings.json", "{}")
	w.env = append(w.env, "GEMINI_API_KEY=", "GOOGLE_GEMINI_BASE_URL=")
	output := w.run(4, "sh", "-c", "loopgate run greet --maker claude --checker gemini 2>&1")
	if !strings.Contains(output, "GEMINI_API_KEY") || len(w.received("claude")) > 0 {
		t.Errorf("want the fix and no model call, got:\n%s", output)
	}
}
