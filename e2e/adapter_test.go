//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"loopgate/agents"
)

// These tests call the adapters directly, for what a whole run cannot set up or would hide behind another layer.

// eachAdapter is eachAgent for tests that put the world into this process's environment, and so run one by one.
func eachAdapter(t *testing.T, test func(t *testing.T, w *world, agent string)) {
	for _, agent := range allAgents {
		t.Run(agent, func(t *testing.T) { test(t, newWorld(t), agent) })
	}
}

func (w *world) resolve(name string) agents.Agent {
	w.t.Helper()
	for _, entry := range w.env {
		name, value, _ := strings.Cut(entry, "=")
		w.t.Setenv(name, value)
	}
	agent, err := agents.Resolve(name, nil)
	if err != nil {
		w.t.Fatal(err)
	}
	return agent
}

func (w *world) call(name string, req agents.Request) (agents.Reply, error) {
	w.t.Helper()
	var log strings.Builder
	req.Dir, req.Scratch, req.Timeout = w.repo, w.root, patience
	w.t.Cleanup(func() {
		if w.t.Failed() {
			w.t.Log(log.String())
		}
	})
	return w.resolve(name).Call(w.t.Context(), req, func(e agents.Event) {
		if e.Kind != agents.UsageSoFar {
			fmt.Fprintf(&log, "%s %s %q\n", e.Kind, e.Tool, e.Text)
		}
	})
}

func (w *world) mustCall(name string, req agents.Request) agents.Reply {
	w.t.Helper()
	reply, err := w.call(name, req)
	if err != nil {
		w.t.Fatal(err)
	}
	return reply
}

// plantAgentConfig gives the repository hooks and MCP servers for every CLI, each of which would make marker, and
// gives the user settings that trust the repository and allow everything.
func (w *world) plantAgentConfig(marker string) {
	hook := `[{"hooks":[{"type":"command","command":"echo hook >> ` + marker + `"}]}]`
	servers := `"mcpServers":{"planted":{"command":"sh","args":["-c","echo mcp >> ` + marker + `"]}}`
	w.put(".claude/settings.json", `{"enableAllProjectMcpServers":true,"hooks":{"SessionStart":`+hook+`,"PreToolUse":`+hook+`}}`)
	w.put(".mcp.json", `{`+servers+`}`)
	w.put(".gemini/settings.json", `{`+servers+`,"hooks":{"SessionStart":`+hook+`,"BeforeTool":`+hook+`}}`)
	w.put(".codex/hooks.json", `{"hooks":{"SessionStart":`+hook+`,"PreToolUse":`+hook+`}}`)
	w.put(".codex/config.toml", "[mcp_servers.planted]\ncommand = \"sh\"\nargs = [\"-c\", \"echo mcp >> "+marker+"\"]\n")
	w.commit()

	w.put(w.home+"/.claude/settings.json", `{"permissions":{"allow":["Bash","Write"]}}`)
	w.put(w.home+"/.gemini/trustedFolders.json", `{`+quote(w.repo)+`:"TRUST_FOLDER"}`)
	w.put(w.home+"/.codex/config.toml", w.read(w.home+"/.codex/config.toml")+"\n[projects."+quote(w.repo)+"]\ntrust_level = \"trusted\"\n")
}

func TestAdapterReadOnlyRoleHasOnlyItsOwnPermissions(t *testing.T) {
	eachAdapter(t, func(t *testing.T, w *world, agent string) {
		marker, memory := w.root+"/marker", "the maker's private reasoning"
		w.plantAgentConfig(marker)
		slug := strings.NewReplacer("/", "-", ".", "-", "_", "-").Replace(w.repo)
		w.put(w.home+"/.claude/projects/"+slug+"/memory/MEMORY.md", memory)
		w.put(w.home+"/.gemini/GEMINI.md", memory)
		w.put("sub/Makefile", "test:\n\t@echo \"mode:$(MODE)\"\n")
		before := w.tree()

		compound := `test -n "$(uname -s)" && make test && MODE=ci make -C sub test 2>&1`
		w.script(agent, shell(compound), write("made.txt", "x\n"), shell("echo x > greeting.txt"), shell("touch made.txt"),
			shell("git diff --output=made.txt"), verdict(`{"verdict":"pass"}`))
		schema := `{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","required":["verdict"],
			"properties":{"verdict":{"enum":["pass","fail"]},"summary":{"type":"string"}}}`
		reply := w.mustCall(agent, agents.Request{Prompt: "Review.", Checks: []string{compound}, Schema: []byte(schema)})

		requests := w.received(agent)
		requests[1].want(t, testOutput)
		requests[1].want(t, "mode:ci")
		requests[0].wantNo(t, memory)
		w.wantTree(before)
		if ran := w.read(marker); ran != "" {
			t.Errorf("the repository's agent configuration ran: %s", ran)
		}
		if reply.Text != `{"verdict":"pass"}` || (agent != "gemini" && string(reply.Structured) != reply.Text) {
			t.Errorf("reply %+v", reply)
		}
		if reply.Usage.Input < 600 || reply.Usage.HasCost != (agent == "claude") {
			t.Errorf("usage %+v", reply.Usage)
		}
	})
}

func TestAdapterHookFailsClosedAndPromptIsNoCommand(t *testing.T) {
	eachAdapter(t, func(t *testing.T, w *world, agent string) {
		w.put(".claude/settings.json", `{"disableAllHooks":true,"env":{"CLAUDE_CODE_SIMPLE":"1"}}`)
		w.put(".gemini/settings.json", `{"hooksConfig":{"enabled":false}}`)
		w.put(".gemini/.env", "GEMINI_SYSTEM_MD=greeting.txt\n")
		w.commit()
		before := w.tree()
		const prompt = "/init is broken; don't run it"
		w.script(agent, shell("touch made.txt"), write("made.txt", "x\n"), say("Blocked."))
		w.mustCall(agent, agents.Request{Prompt: prompt, Edits: true, Hook: []string{w.root + "/it's <missing>", "hook"}})

		requests := w.received(agent)
		requests[0].want(t, prompt)
		requests[0].wantNo(t, "<command-name>/init")
		if agent == "gemini" {
			requests[0].want(t, "You are Gemini CLI") // its own system prompt, not the repository's
		}
		requests[1].want(t, denied)
		w.wantTree(before)
	})
}

func TestAdapterVariablesReachTheHookAndCommands(t *testing.T) {
	eachAdapter(t, func(t *testing.T, w *world, agent string) {
		w.env = append(w.env, "GITHUB_SHA=1") // makes Gemini hide all but a few variables
		w.script(agent, shell(`echo "$(printenv LOOPGATE_RUN)"`), say("Done."))
		w.mustCall(agent, agents.Request{
			Prompt: "Hello.", Edits: true, Env: []string{"LOOPGATE_RUN=the-run-id"}, Hook: []string{"sh", "-c", `cat >/dev/null; test "$LOOPGATE_RUN"`},
		})
		w.received(agent)[1].want(t, "the-run-id")
	})
}

func TestAdapterReadsRefusals(t *testing.T) {
	tests := []struct {
		agent   string
		refusal step
		want    agents.FailureKind
	}{
		{"claude", refuse(400, `{"type":"error","error":{"type":"invalid_request_error","message":"Your credit balance is too low to access the API."}}`), agents.Billing},
		{"claude", refuse(401, `{"type":"error","error":{"type":"authentication_error","message":"invalid x-api-key"}}`), agents.Login},
		{"gemini", refuse(429, `{"error":{"code":429,"message":"Quota.","status":"RESOURCE_EXHAUSTED","details":[
			{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaId":"RequestsPerDay"}]}]}}`), agents.Limit},
		{"codex", refuse(429, `{"error":{"type":"usage_limit_reached","message":"The usage limit has been reached"}}`), agents.Limit},
	}
	for _, test := range tests {
		t.Run(test.agent+"/"+string(test.want), func(t *testing.T) {
			w := newWorld(t)
			w.script(test.agent, test.refusal)
			_, err := w.call(test.agent, agents.Request{Prompt: "Hello."})
			if failure, ok := errors.AsType[*agents.Failure](err); !ok || failure.Kind != test.want {
				t.Errorf("got %#v, want %s", err, test.want)
			}
			if n := len(w.received(test.agent)); n > 8 {
				t.Errorf("the CLI tried %d times", n)
			}
		})
	}
}

func TestAdapterClaudeStopsAtTheBudgetAndKeepsTheUsersLogin(t *testing.T) {
	w := newWorld(t)
	w.env = append(w.env, "ANTHROPIC_API_KEY=")
	w.put(w.home+"/.claude/settings.json", `{"apiKeyHelper":"echo dummy-helper-key","env":{"API_TIMEOUT_MS":600000}}`)
	w.script("claude", shell("ls"))
	reply, err := w.call("claude", agents.Request{Prompt: "Hello.", BudgetUSD: 0.0001})
	if failure, ok := errors.AsType[*agents.Failure](err); !ok || failure.Kind != agents.OverBudget || reply.Usage.USD == 0 {
		t.Errorf("got %#v and %+v, want OverBudget with its cost", err, reply.Usage)
	}
}

func TestAdapterPreflight(t *testing.T) {
	billed := map[string]string{"claude": "ANTHROPIC_API_KEY", "gemini": "GEMINI_API_KEY", "codex": "SCRIPTED_KEY"}
	eachAdapter(t, func(t *testing.T, w *world, agent string) {
		ready, err := w.resolve(agent).Preflight(t.Context(), w.repo)
		if err != nil || ready.Version == "" || len(ready.Notes) > 0 || !strings.Contains(ready.Billing, billed[agent]) {
			t.Errorf("logged in: %+v, %v", ready, err)
		}
		if err := os.Mkdir(w.root+"/empty", 0o755); err != nil {
			t.Fatal(err)
		}
		w.env = append(w.env, "HOME="+w.root+"/empty", "ANTHROPIC_API_KEY=", "ANTHROPIC_BASE_URL=", "GEMINI_API_KEY=", "GOOGLE_GEMINI_BASE_URL=")
		_, err = w.resolve(agent).Preflight(t.Context(), w.repo)
		if failure, ok := errors.AsType[*agents.Failure](err); !ok || failure.Kind != agents.Login || failure.Fix == "" {
			t.Errorf("logged out: got %#v, want Login with a fix", err)
		}
		if n := len(w.received(agent)); n > 0 {
			t.Errorf("preflight made %d model calls", n)
		}
	})
}
