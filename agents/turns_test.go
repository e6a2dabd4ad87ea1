package agents

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func decodeRecorded(t *testing.T, name string) outcome {
	t.Helper()
	agent, _, _ := strings.Cut(name, "/")
	return decode(t, agent, []byte(read(t, "testdata/"+name+".jsonl")), 4096)
}

func TestAnswerBeforeAStopHookIsKept(t *testing.T) {
	for _, agent := range []string{"claude", "gemini", "codex"} {
		if got := decodeRecorded(t, agent+"/stop-hook").Messages(); !slices.Equal(got, []string{asked, "Nothing for the diary."}) {
			t.Errorf("%s: got %q", agent, got)
		}
	}
	for _, name := range []string{"claude/tool-edit", "gemini/tool-edit", "codex/stream-cut-recovered"} {
		if got := decodeRecorded(t, name).Messages(); len(got) != 1 {
			t.Errorf("%s: a remark on the way was taken for an answer: %q", name, got)
		}
	}
}

// Codex shows no trace of the hook, so a message before a tool may be an answer unless it is labelled otherwise.
func TestCodexMessageBeforeATool(t *testing.T) {
	for phase, want := range map[string]string{"": `["first" "last"] "last"`, "commentary": `["last"] "last"`, "final_answer": `["first" "last"] "first\n\nlast"`} {
		stream := `{"type":"item.completed","item":{"type":"agent_message","text":"first","phase":"` + phase + `"}}
{"type":"item.completed","item":{"id":"1","type":"command_execution"}}
` + replying("codex", "last")
		reply := call(t, fake(t, "codex", echo(stream)), Request{})
		if got := fmt.Sprintf("%q %q", reply.Messages(), reply.Text); got != want {
			t.Errorf("phase %q: got %s, want %s", phase, got, want)
		}
	}
}

func TestClaudeKeepsRefusedOutput(t *testing.T) {
	if got := decodeRecorded(t, "claude/structured-refused").Refused; len(got) != 1 || !strings.Contains(got[0], "It erases saved carts.") {
		t.Errorf("got %q", got)
	}
	if got := decodeRecorded(t, "claude/structured").Refused; got != nil {
		t.Errorf("accepted output counts as refused: %q", got)
	}
}

func TestClaudeQuotaIsTheFullestWindow(t *testing.T) {
	got := decodeRecorded(t, "claude/quota-and-cache").Quota
	if got == nil || got.Used != 0.61 {
		t.Errorf("got %+v, want the seven days' 61%%", got)
	}
}

func TestDeniedToolsAreNamed(t *testing.T) {
	for name, want := range map[string][]string{
		"claude/tool-edit":     nil,
		"claude/tool-denied":   {"Write: Claude requested permissions", "Bash: Output redirection"},
		"claude/hook-denied":   {"Write: PreToolUse:Write hook error"},
		"claude/rule-denied":   {"Write: File is in a directory that is denied", "Edit: Error: No such tool", "Bash: Permission to use Bash"},
		"gemini/tool-denied":   {`write_file: Tool "write_file" not found`, "run_shell_command: Tool execution denied by policy"},
		"opencode/tool-edit":   nil, // a command that fails was not denied
		"opencode/tool-denied": {"write: ", "bash: "},
	} {
		got := decodeRecorded(t, name).Denied
		if !slices.EqualFunc(got, want, func(d Denial, start string) bool { return strings.HasPrefix(d.Tool+": "+d.Why, start) }) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestCodexDenialsAreReadFromStderr(t *testing.T) {
	const logged = "2026-12-31T10:23:57.205632Z ERROR codex_core::tools::router: error="
	stderr := logged + `exec_command failed: CreateProcess { message: "Rejected(\"make rejected: no make\")" }` + "\n" +
		logged + "patch rejected: writing outside of the project\n" +
		logged + "Command blocked by PreToolUse hook: no edits on trunk\n" +
		logged + "apply_patch verification failed"
	got := call(t, fake(t, "codex", "{\n"+echo(stderr)+"} >&2\n"+echo(replying("codex", "I stopped."))), Request{})
	want := []Denial{
		{"shell", "make rejected: no make"}, {"apply_patch", "patch rejected: writing outside of the project"},
		{"shell or apply_patch", "Command blocked by PreToolUse hook: no edits on trunk"},
	}
	if !slices.Equal(got.Denied, want) {
		t.Errorf("got %q", got.Denied)
	}
}

// toolLines are how each CLI begins and ends a command.
var toolLines = map[string][2]string{
	"claude": {
		`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"Bash","input":{"command":"make slow"}}]}}`,
		`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1"}]}}`,
	},
	"gemini": {`{"type":"tool_use","tool_id":"1","tool_name":"shell","parameters":{"command":"make slow"}}`, `{"type":"tool_result","tool_id":"1"}`},
	"codex": {
		`{"type":"item.started","item":{"id":"1","type":"command_execution","command":"make slow"}}`,
		`{"type":"item.completed","item":{"id":"1","type":"command_execution","command":"make slow"}}`,
	},
	"opencode": {
		`{"type":"tool_start","part":{"callID":"1","tool":"bash","state":{"input":{"command":"make slow"}}}}`,
		`{"type":"tool_use","part":{"callID":"1","tool":"bash"}}`,
	},
	"cursor": {
		`{"type":"tool_call","subtype":"started","call_id":"1","tool_call":{"shellToolCall":{"args":{"command":"make slow"}}}}`,
		`{"type":"tool_call","subtype":"completed","call_id":"1"}`,
	},
}

func TestAgentIsBusyUntilItsToolEnds(t *testing.T) {
	for agent, lines := range toolLines {
		transcript := newTranscript(nil)
		inv, err := fake(t, agent, "").cli.prepare("", Request{Dir: t.TempDir(), Scratch: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		decoder := inv.decoder(transcript)
		for i, line := range lines {
			_, _ = decoder.Write([]byte(line + "\n"))
			if busy := transcript.tools.busy.Load(); busy != (i == 0) || busy != strings.HasSuffix(transcript.tools.waitingFor(), " make slow") {
				t.Errorf("%s: after %s busy is %t%s", agent, line, busy, transcript.tools.waitingFor())
			}
		}
	}
}

func TestSilenceAfterAToolIsStillSilence(t *testing.T) {
	script := echo(toolLines["gemini"][0]+"\n"+toolLines["gemini"][1]) + "exec tail -f /dev/null"
	got := call(t, fake(t, "gemini", script), Request{Idle: 50 * time.Millisecond, Timeout: time.Hour})
	if got.failure.Kind != Timeout || !strings.Contains(got.failure.Message, "silent") {
		t.Errorf("got %+v", got.failure)
	}
}

func TestACPKeepsEarlierMessagesAndTheAgentsOwnDenials(t *testing.T) {
	fails := func(kind, output string) string {
		return acpUpdates(`"sessionUpdate":"tool_call","toolCallId":"t","kind":"` + kind + `","status":"failed","rawOutput":{"message":"` + output + `"}`)
	}
	got, _ := acpTalk(t, "qwen", acpOpening+acpSays("BLOCKED: why?")+fails("execute", "ls: Permission denied")+
		fails("edit", "Tool execution blocked: not today")+acpSays("Done.")+acpEnds(3, "end_turn"), Request{})
	if !slices.Equal(got.Messages(), []string{"BLOCKED: why?", "Done."}) || !slices.Equal(got.Denied, []Denial{{"edit", "Tool execution blocked: not today"}}) {
		t.Errorf("got %+v", got.Reply)
	}
}
