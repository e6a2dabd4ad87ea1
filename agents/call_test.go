package agents

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"loopgate/internal/fspath"
	"loopgate/internal/proc"
	"loopgate/specs"
)

func forEveryAgent(t *testing.T, test func(t *testing.T, name string)) {
	for _, name := range everyAgent {
		t.Run(name, func(t *testing.T) { test(t, name) })
	}
}

func TestWiring(t *testing.T) {
	forEveryAgent(t, func(t *testing.T, name string) {
		talk := "cat >prompt; [ -t 1 ] || exit 9\n" + echo(replying(name, "Done."))
		if speaksACP(name) {
			talk = "[ ! -t 1 ] || exit 9\n" + echo(replying(name, "Done.")) + "cat >prompt"
		}
		agent := fake(t, name+":big", `echo "$@" >args; env >env; echo noise >&2; [ ! -t 0 ] && [ ! -t 2 ] || exit 9
			`+talk)
		t.Setenv("GIT_DIR", "/elsewhere")
		t.Setenv("LOOPGATE_ROLE", "outer")
		var raw strings.Builder
		req := Request{Prompt: strings.Repeat("a long prompt\n", 30000), Dir: t.TempDir(), Scratch: t.TempDir(), Env: []string{"LOOPGATE_ROLE=maker"}, Raw: &raw}
		if got := call(t, agent, req); got.Text != "Done." || got.Usage.HasCost || got.Usage.HasTokens {
			t.Fatalf("got %+v", got)
		}
		if stdin := read(t, req.Dir+"/prompt"); stdin != req.Prompt && (!speaksACP(name) || !strings.Contains(stdin, string(encode(req.Prompt)))) {
			t.Error("stdin was not the prompt")
		}
		env := read(t, req.Dir+"/env")
		if !strings.Contains(env, "LOOPGATE_ROLE=maker") || strings.Contains(env, "=outer") || strings.Contains(env, "GIT_DIR") {
			t.Errorf("environment:\n%s", env)
		}
		if !strings.Contains(read(t, req.Dir+"/args"), " big") && !strings.Contains(env, "LOOPGATE_MODEL=big") {
			t.Error("the model was not passed on")
		}
		if !strings.Contains(raw.String(), "noise\n") || !strings.Contains(raw.String(), "Done.") || strings.Contains(raw.String(), "\r") {
			t.Errorf("raw log %q", raw.String())
		}
		if left, _ := os.ReadDir(req.Scratch); len(left) > 0 {
			t.Errorf("left in Scratch: %v", left)
		}
	})
}

func TestOutcomes(t *testing.T) {
	const prose = "Usage limit reached, Not logged in and API Error: 529 are all handled now."
	forEveryAgent(t, func(t *testing.T, name string) {
		lines := strings.Split(replying(name, prose), "\n")
		tests := []struct {
			name, script string
			req          Request
			want         FailureKind
			message      string
		}{
			{name: "prose about limits", script: echo(replying(name, prose)) + "echo 'Usage limit reached' >&2"},
			{name: "prose about limits, then a crash", script: echo(replying(name, "I fixed it.\\n"+prose)+"\n"+lines[0]) + "exit 1", want: Crashed},
			{name: "silence", script: "true", want: Crashed},
			{name: "a blank reply", script: echo(replying(name, " ")), want: Crashed, message: "without a reply"},
			{name: "a reply, then a bad status", script: echo(replying(name, "PASS")) + "exit 3", want: Crashed, message: "status 3"},
			{name: "a signal", script: "echo boom >&2; kill -9 $$", want: Crashed, message: "status 137: boom"},
			{name: "a limit on stderr", script: `printf "\033[31mYou've hit your usage limit.\033[0m" >&2; exit 1`, want: Limit},
			{name: "an error on stdout", script: "echo 'Not logged in'; exit 1", want: Login},
			{name: "a renamed flag", script: `echo "error: unknown option '--tools'" >&2; exit 1`, want: Setup, message: "--tools"},
			{name: "idle", script: "echo 'Usage limit reached' >&2; sleep 600", req: Request{Idle: 50 * time.Millisecond}, want: Timeout, message: "silent"},
			{name: "phase timeout", script: "sleep 600", req: Request{Timeout: 50 * time.Millisecond}, want: Timeout, message: "still working"},
		}
		for _, test := range tests {
			got := call(t, fake(t, name, test.script), test.req)
			if got.failure.Kind != test.want || !strings.Contains(got.failure.Message, test.message) || (got.Text == "") != (test.want != "") {
				t.Errorf("%s: got reply %q and %+v, want %q", test.name, got.Text, got.failure, test.want)
			}
		}
	})
}

func TestResultIsKeptIfTheProcessLingers(t *testing.T) {
	if got := call(t, fake(t, "codex", echo(replying("codex", "Done."))+"sleep 600"), Request{}); got.Text != "Done." {
		t.Errorf("got %+v", got)
	}
}

func TestCancelKeepsTheUsageSoFar(t *testing.T) {
	agent := fake(t, "claude", echo(`{"type":"assistant","message":{"id":"m","usage":{"input_tokens":5,"cache_read_input_tokens":2}}}`)+"sleep 600")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reply, err := agent.Call(ctx, Request{Dir: t.TempDir()}, func(Event) { cancel() })
	if !errors.Is(err, context.Canceled) || reply.Usage.Input != 7 {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestEscapeCodesAndInvalidText(t *testing.T) {
	forEveryAgent(t, func(t *testing.T, name string) {
		message := "a\x1b[2J\x1b]0;title\a\xff b"
		if name != "mine" {
			message = `a\u001b[2J\u001b]0;title\u0007` + "\xff b"
		}
		if got := call(t, fake(t, name, echo("\x1b[0m"+replying(name, message))), Request{}); got.Text != "a\ufffd b" {
			t.Errorf("got %+v", got)
		}
	})
}

func TestMissingAgent(t *testing.T) {
	forEveryAgent(t, func(t *testing.T, name string) {
		agent := fake(t, name, "")
		t.Setenv("PATH", t.TempDir())
		_, err := agent.Preflight(t.Context(), t.TempDir())
		if failure, ok := errors.AsType[*Failure](err); !ok || failure.Kind != Missing || failure.Fix == "" {
			t.Errorf("preflight: %#v", err)
		}
		if got := call(t, agent, Request{}); got.failure.Kind != Missing || got.failure.Fix == "" {
			t.Errorf("call: %+v", got.failure)
		}
		if installed := Installed(); len(installed) > 0 {
			t.Errorf("installed: %v", installed)
		}
	})
}

func TestCustomCommandIsRelativeToTheWorkspace(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/agent.sh", []byte("#!/bin/sh\necho \"got $1\"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	agent, _ := Resolve("claude", map[string]specs.CustomAgent{"claude": {Command: []string{"./agent.sh", "a b"}}})
	if _, err := agent.Preflight(t.Context(), dir); err != nil {
		t.Error(err)
	}
	if got := call(t, agent, Request{Dir: dir}); got.Text != "got a b" || got.shown() != "got a b\n" {
		t.Errorf("got %+v", got)
	}
}

func TestGuardedTreeCannotBeWritten(t *testing.T) {
	if proc.Sandbox() == "" {
		t.Skip("no kernel sandbox here")
	}
	forEveryAgent(t, func(t *testing.T, name string) {
		checkout, dir := t.TempDir(), t.TempDir()
		agent := fake(t, name, `echo "$@" >args; touch '`+checkout+"/made'\n"+echo(replying(name, "Done.")))
		if got := call(t, agent, Request{Dir: dir, Edits: true, Guarded: []string{checkout}}); got.Text != "Done." {
			t.Fatalf("got %+v", got)
		}
		toldCodex := strings.Contains(read(t, dir+"/args"), tomlString(fspath.Resolve(checkout))+`="read"`)
		if own := name == "codex"; exists(checkout+"/made") != own || toldCodex != own {
			t.Errorf("written: %v, left to the CLI's sandbox: %v", exists(checkout+"/made"), toldCodex)
		}
	})
}

func TestResolve(t *testing.T) {
	custom := map[string]specs.CustomAgent{"mine": {Command: []string{"x"}}, "empty": {}}
	for ref, want := range map[string]string{"claude": "claude", "Claude: opus": "claude:opus", "codex:oss:20b": "codex:oss:20b", "mine:": "mine"} {
		if agent, err := Resolve(ref, custom); err != nil || agent.String() != want {
			t.Errorf("Resolve(%q) = %q, %v", ref, agent, err)
		}
	}
	for ref, want := range map[string]string{"clod": "claude, gemini, codex, cursor, opencode, copilot, qwen, empty, mine", "": "unknown agent", "empty": "no command", "claude:--bare": "not a model"} {
		if _, err := Resolve(ref, custom); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Resolve(%q): %v, want %q", ref, err, want)
		}
	}
	fake(t, "gemini", "")
	if !slices.Contains(Installed(), "gemini") {
		t.Errorf("installed: %v", Installed())
	}
}
