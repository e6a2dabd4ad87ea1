package agents

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"loopgate/internal/text"
	"loopgate/specs"
)

// everyAgent is the built-in agents and a custom one of each protocol.
var everyAgent = []string{"claude", "gemini", "codex", "cursor", "opencode", "copilot", "qwen", "mine", "acp"}

func speaksACP(agent string) bool { return agent == "copilot" || agent == "qwen" || agent == "acp" }

// fake puts a shell script on PATH under an agent's name, in an environment with no real CLI or credential.
// The script's $HOME is a scratch folder.
func fake(t *testing.T, ref, script string) Agent {
	t.Helper()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "TMPDIR" && name != "" {
			t.Setenv(name, "")
		}
	}
	bin := t.TempDir()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("PATH", bin+":/usr/bin:/bin")
	t.Setenv("GORACE", "atexit_sleep_ms=0") // the supervisor is this binary
	agent, err := Resolve(ref, map[string]specs.CustomAgent{
		"mine": {Command: []string{"mine", "--quiet"}}, "acp": {Command: []string{"acp"}, Protocol: specs.ACP},
	})
	if err != nil {
		t.Fatal(err)
	}
	program := strings.Replace(agent.Name, "cursor", "cursor-agent", 1)
	if err := os.WriteFile(filepath.Join(bin, program), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	return agent
}

func home(name string) string { return filepath.Join(os.Getenv("HOME"), name) }

func put(t *testing.T, path, content string) {
	t.Helper()
	if err := writePrivate(path, []byte(content)); err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// replying is the least that each CLI prints to give a reply. The argument is inside a JSON string.
func replying(agent, escaped string) string {
	switch agent {
	case "claude", "cursor":
		return `{"type":"result","subtype":"success","is_error":false,"result":"` + escaped + `"}`
	case "gemini":
		return `{"type":"message","role":"assistant","content":"` + escaped + `"}` + "\n" + `{"type":"result","status":"success"}`
	case "opencode":
		return `{"type":"text","part":{"text":"` + escaped + `"}}` + "\n" + `{"type":"step_finish","part":{"reason":"stop"}}`
	case "copilot", "qwen", "acp":
		return acpOpening + acpSays(escaped) + acpEnds(3, "end_turn")
	case "codex":
		return `{"type":"item.completed","item":{"type":"agent_message","text":"` + escaped + `"}}` + "\n" + `{"type":"turn.completed"}`
	}
	return escaped
}

func echo(output string) string { return "cat <<'EOF'\n" + output + "\nEOF\n" }

type outcome struct {
	Reply
	failure Failure // its Kind is "" on success
	events  []Event
}

func call(t *testing.T, agent Agent, req Request) outcome {
	t.Helper()
	if req.Dir == "" {
		req.Dir = t.TempDir()
	}
	var out outcome
	var err error
	out.Reply, err = agent.Call(t.Context(), req, func(e Event) {
		checkEvent(t, e)
		out.events = append(out.events, e)
	})
	if failure, ok := errors.AsType[*Failure](err); ok {
		out.failure = *failure
		checkText(t, failure.Error(), 2*maxMessage)
	} else if err != nil {
		t.Fatal(err)
	}
	checkText(t, out.Text, maxReply)
	return out
}

// shown is what a pane would show: messages as they are, and a mark for each other event.
func (o outcome) shown() string {
	var s strings.Builder
	for _, e := range o.events {
		switch {
		case e.Kind == Text:
			s.WriteString(e.Text)
		case e.Kind == ToolCall:
			s.WriteString("<" + e.Tool + " " + e.Text + ">")
		case e.Kind == ToolResult && e.Failed:
			s.WriteString("<failed>")
		case e.Kind != UsageSoFar:
			s.WriteString("<" + string(e.Kind) + ">")
		}
	}
	return s.String()
}

type fataler interface{ Fatalf(string, ...any) }

func checkEvent(t fataler, e Event) {
	limit := maxToolResult
	if e.Kind == Text {
		limit = maxEventText
	}
	checkText(t, e.Text, limit)
	checkText(t, e.ID+e.Tool, 3*maxSummary)
	if e.Kind == ToolCall && strings.Contains(e.Text+e.Tool, "\n") {
		t.Fatalf("a tool call on several lines: %+v", e)
	}
}

func checkText(t fataler, s string, limit int) {
	if len(s) > limit || !utf8.ValidString(s) || text.Clean(s) != s {
		t.Fatalf("%d bytes of text that is unclean or over %d: %q", len(s), limit, text.Head(s, 200))
	}
}
