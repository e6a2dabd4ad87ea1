package agents

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// These streams are written from descriptions of Cursor's output. None was recorded.
const cursorWork = `{"type":"system","subtype":"init","model":"m"}
{"type":"user","message":{"content":[{"type":"text","text":"the prompt"}]}}
{"type":"thinking","subtype":"delta","text":"hm"}
{"type":"assistant","message":{"content":[{"type":"text","text":"PASS"}]}}
{"type":"tool_call","subtype":"started","call_id":"1","tool_call":{"toolCallId":"1","shellToolCall":{"args":{"command":"make test"}},"contexts":[]}}
{"type":"tool_call","subtype":"completed","call_id":"1","tool_call":{"shellToolCall":{"result":{"rejected":{"reason":"not allowed"}}}}}
{"type":"tool_call","subtype":"started","call_id":"2","tool_call":{"readToolCall":{"args":{"path":"a.txt"}}}}
{"type":"tool_call","subtype":"completed","call_id":"2","tool_call":{"readToolCall":{"result":{"success":{"content":"a"}}}}}
`

func TestCursorReplyIsItsLastMessage(t *testing.T) {
	const result = `{"type":"result","subtype":"success","result":"PASS","usage":{"inputTokens":5,"outputTokens":2,"cacheReadTokens":10}}`
	got := decode(t, "cursor", []byte(cursorWork+`{"type":"assistant","message":{"content":[{"text":"FAIL"}]}}`+"\n"+result), 50)
	if got.Text != "FAIL" || got.Usage != (Usage{Input: 15, Output: 2, HasTokens: true, Cached: 10}) ||
		got.shown() != "PASS\n<shell make test><failed><read a.txt><tool_result>FAIL\n" {
		t.Errorf("got %+v, shown as %q", got.Reply, got.shown())
	}
	for _, ending := range []string{"", result, `{"type":"result","subtype":"success","is_error":true,"result":"Not logged in"}`} {
		if got := decode(t, "cursor", []byte(cursorWork+ending), 50); got.failure.Kind != Crashed {
			t.Errorf("with no last message and the ending %q: %+v", ending, got)
		}
	}
}

func TestCursorIsForcedOnlyWhenItEdits(t *testing.T) {
	for edits, want := range map[bool]string{true: "--trust --force", false: "--trust --mode ask"} {
		if got := call(t, fake(t, "cursor", `printf '`+replying("cursor", "%s")+`\n' "$*"`), Request{Edits: edits}); !strings.HasSuffix(got.Text, want) {
			t.Errorf("edits is %t: %+v", edits, got)
		}
	}
}

func TestCursorLogin(t *testing.T) {
	agent := fake(t, "cursor", `[ "$1" = status ] && echo 'Not logged in'`)
	_, err := agent.Preflight(t.Context(), "")
	if failure, ok := errors.AsType[*Failure](err); !ok || failure.Kind != Login {
		t.Errorf("with no key: %v", err)
	}
	t.Setenv("CURSOR_API_KEY", "dummy")
	if ready, err := agent.Preflight(t.Context(), ""); err != nil || ready.Billing != "CURSOR_API_KEY" || ready.Hooked {
		t.Errorf("with a key: %+v, %v", ready, err)
	}
}

func TestCursorIsNeitherItsEditorNorAnyProgramNamedAgent(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	real := filepath.Join(t.TempDir(), "cursor-agent")
	script := func(path string) error { return os.WriteFile(path, []byte("#!/bin/sh\n"), 0o755) }
	if err := errors.Join(script(bin+"/cursor"), script(bin+"/agent"), script(real)); err != nil || len(Installed()) > 0 {
		t.Fatalf("installed: %v, %v", Installed(), err)
	}
	if err := errors.Join(os.Remove(bin+"/agent"), os.Symlink(real, bin+"/agent")); err != nil || !slices.Equal(Installed(), []string{"cursor"}) {
		t.Errorf("installed: %v, %v", Installed(), err)
	}
}
