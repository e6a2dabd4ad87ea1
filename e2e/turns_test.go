//go:build e2e

package e2e

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"
)

const editingSpec = "goal: Greet the world\nautonomy: L2\n"

// says runs loopgate, and requires its exit status and some words in its output.
func (w *world) says(status int, arguments string, words ...string) {
	w.t.Helper()
	output := w.run(status, "sh", "-c", "loopgate "+arguments+" 2>&1")
	for _, word := range words {
		if !strings.Contains(output, word) {
			w.t.Errorf("loopgate %s did not say %q:\n%s", arguments, word, output)
		}
	}
}

// userHook gives the user a hook of their own. The events are the usual name for it, and Gemini's.
func (w *world) userHook(event, geminiEvent, command string) {
	hooks := func(event string) string {
		return `"hooks":{"` + event + `":[{"hooks":[{"type":"command","command":` + quote(command) + `}]}]}`
	}
	w.put(w.home+"/.claude/settings.json", "{"+hooks(event)+"}")
	w.put(w.home+"/.gemini/settings.json", strings.Replace(geminiSettings, "{", "{"+hooks(geminiEvent)+",", 1))
	w.put(w.home+"/.qwen/settings.json", strings.Replace(qwenSettings, "{", "{"+hooks(event)+",", 1))
	w.put(w.home+"/.codex/hooks.json", "{"+hooks(event)+"}")
	w.put(w.home+"/.codex/config.toml", w.read(w.home+"/.codex/config.toml")+codexTrust(w.home+"/.codex/hooks.json", event, command))
}

// eachAgentAndQwen adds an agent that is driven over the Agent Client Protocol.
func eachAgentAndQwen(t *testing.T, test func(t *testing.T, w *world, agent string)) {
	eachAgent(t, test)
	t.Run("qwen", func(t *testing.T) {
		t.Parallel()
		test(t, acpWorld(t), "qwen")
	})
}

func TestQuestionBeforeAStopHookIsRead(t *testing.T) {
	eachAgentAndQwen(t, func(t *testing.T, w *world, agent string) {
		w.userHook("Stop", "AfterAgent", `cat >/dev/null; ! mkdir `+w.temp+`/asked 2>/dev/null || echo '{"decision":"block","reason":"Anything for the diary?"}'`)
		w.loop(editingSpec)
		w.script(agent, say("Half done.\nBLOCKED: I need leave to empty the carts table."), shell("ls"), say("Nothing for the diary."))
		w.says(exitAtGate, "run greet --checker lenient --maker "+agent, "The maker asks: I need leave to empty the carts table.")
		w.received(agent)[1].want(t, "Anything for the diary?")
	})
}

func TestStallNamesTheDeniedTool(t *testing.T) {
	tools := map[string]string{"claude": "Write", "gemini": "write_file", "codex": "shell or apply_patch", "qwen": "edit"}
	eachAgentAndQwen(t, func(t *testing.T, w *world, agent string) {
		w.userHook("PreToolUse", "BeforeTool", "echo no edits today >&2; exit 2")
		w.loop(editingSpec + "checks: [test -e new.txt]\n")
		w.script(agent, write("new.txt", "x\n"), say("I stopped."), say("I cannot."))
		w.says(exitAtGate, "run greet --checker lenient --maker "+agent, "The maker was denied "+tools[agent], "no edits today")
	})
}

func TestFullContextGetsAFreshCall(t *testing.T) {
	errors := map[string]string{
		"claude": `{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: 210000 tokens > 200000 maximum"}}`,
		"gemini": `{"error":{"code":400,"status":"INVALID_ARGUMENT","message":"The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)."}}`,
		"codex":  `{"error":{"code":"context_length_exceeded","message":"Your input exceeds the context window of this model."}}`,
	}
	eachAgent(t, func(t *testing.T, w *world, agent string) {
		w.loop(editingSpec)
		w.script(agent, shell("echo hello world >greeting.txt; echo FLOOD-$((6*7))"),
			step{status: 400, body: errors[agent], while: "FLOOD-42"}, say("Done."))
		w.says(exitAtGate, "run greet --checker lenient --maker "+agent, "filled its context", "The checker passed")
		requests := w.received(agent)
		requests[len(requests)-1].want(t, "An earlier attempt ran out of context")
		w.wantStatus("greet", "gate", 1)
		w.says(0, "diff greet", "+hello world")
	})
}

func TestClaudeVerdictsOfOneCall(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.loop(editingSpec)
	w.script("claude", verdict(`{"verdict":"fail","summary":"It erases saved carts.","findings":"one"}`), verdict(pass),
		say(pass), say("My verdict is above."))
	w.says(exitAtGate, "run greet --maker editor --checker claude", "said pass after", "The checker passed")
	requests := w.received("claude")
	requests[2].want(t, "It erases saved carts.") // the second checker is told
	requests[3].want(t, "You MUST call the StructuredOutput tool")
}

func TestClaudeQuotaAndCacheReads(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.env = append(w.env, "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=dummy-subscription-token")
	w.loop(editingSpec + "budget: {quota: 50%, tokens: 500k}\n")
	const limit = "anthropic-ratelimit-unified-"
	reset := fmt.Sprint(time.Now().Add(time.Hour).Unix())
	w.script("claude", step{text: "Done.", cached: 600_000, headers: map[string]string{
		limit + "status": "allowed", limit + "reset": reset, limit + "representative-claim": "five_hour",
		limit + "5h-utilization": "0.42", limit + "5h-reset": reset, limit + "7d-utilization": "0.61", limit + "7d-reset": reset,
	}})
	w.says(4, "run greet --maker claude --checker lenient", "61% of the subscription window")
	w.says(exitAtGate, "resume greet", "120 tokens (+600.0k cached)")
}

// The idle timeout leaves a CLI time to start on a loaded machine. They all wait out the command at once.
func TestBusyCommandIsNotSilence(t *testing.T) {
	var all sync.WaitGroup
	defer all.Wait()
	for _, agent := range []string{"claude", "gemini", "codex", "opencode", "qwen"} {
		all.Go(func() {
			t.Run(agent, func(t *testing.T) {
				newWorld := opencodeWorld
				if agent == "qwen" {
					newWorld = acpWorld
				}
				w := newWorld(t)
				w.put("Makefile", makefile+"slow:\n\t@sleep 27; echo slept:$$((6*7))\n")
				w.loop(editingSpec + "maxRounds: 1\ntimeouts: {idle: 22s}\n")
				w.script(agent, shell("make slow"), say("Done."))
				w.runToGate(agent, "lenient")
				w.received(agent)[1].want(t, "slept:42")
			})
		})
	}
}

// codexTrust is what Codex writes to its config when the user accepts a hook.
func codexTrust(file, event, command string) string {
	name := map[string]string{"Stop": "stop", "PreToolUse": "pre_tool_use"}[event]
	plain := strings.NewReplacer(`\u003e`, ">", `\u0026`, "&").Replace(quote(command))
	identity := `{"event_name":"` + name + `","hooks":[{"async":false,"command":` + plain + `,"timeout":600,"type":"command"}]}`
	return fmt.Sprintf("\n[hooks.state.%q]\ntrusted_hash = \"sha256:%x\"\n", file+":"+name+":0:0", sha256.Sum256([]byte(identity)))
}
