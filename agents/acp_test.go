package agents

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The agent's side of a talk, in lines. Requests 1 and 2 open the session, and 3 is the prompt.
const (
	acpHello   = `{"id":1,"result":{"protocolVersion":1}}` + "\n"
	acpOpening = acpHello + `{"id":2,"result":{"sessionId":"s"}}` + "\n"
)

func acpUpdates(fields string) string {
	return `{"method":"session/update","params":{"sessionId":"s","update":{` + fields + "}}}\n"
}

func acpSays(escaped string, fields ...string) string {
	return acpUpdates(strings.Join(append(fields, `"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"`+escaped+`"}`), ","))
}

func acpEnds(id int, reason string, fields ...string) string {
	return fmt.Sprintf(`{"id":%d,"result":{%s}}`+"\n", id, strings.Join(append(fields, `"stopReason":"`+reason+`"`), ","))
}

func acpAsks(fields string) string {
	return `{"id":"ask","method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"t",` + fields + `},"options":[` +
		`{"optionId":"always","kind":"allow_always"},{"optionId":"no","kind":"reject_once"},{"optionId":"yes","kind":"allow_once"}]}}` + "\n"
}

// acpPrompt opens an invocation's session, and returns the text that it then sends.
func acpPrompt(inv invocation) []byte {
	_, _ = inv.decoder(newTranscript(nil)).Write([]byte(acpOpening))
	inv.stdin.Close()
	var last struct {
		Params struct{ Prompt [1]struct{ Text string } }
	}
	for sent := json.NewDecoder(inv.stdin); sent.Decode(&last) == nil; {
	}
	return []byte(last.Params.Prompt[0].Text)
}

// acpTalk runs an agent that prints lines, and returns what it was sent too.
func acpTalk(t *testing.T, ref, lines string, req Request) (got outcome, sent string) {
	t.Helper()
	got = call(t, fake(t, ref, echo(lines)+`cat >"$HOME/sent"`), req)
	return got, read(t, home("sent"))
}

func TestACPReplyIsTheLastMessageOfATurnThatEndedWell(t *testing.T) {
	pass, done := acpSays("PASS"), acpEnds(3, "end_turn")
	fails := func(e string) string { return `{"id":3,"error":` + e + "}\n" }
	tool := func(status string) string {
		return acpUpdates(`"sessionUpdate":"tool_call_update","toolCallId":"t","status":"` + status + `"`)
	}
	for name, test := range map[string]struct {
		lines, reply string
		failure      FailureKind
	}{
		"a new message":         {lines: acpSays("PASS", `"messageId":"a"`) + acpSays("FA", `"messageId":"b"`) + acpSays("IL", `"messageId":"b"`) + done, reply: "FAIL"},
		"a reset":               {lines: pass + acpSays("FAIL", `"_meta":{"reset":true}`) + done, reply: "FAIL"},
		"a retry notice":        {lines: pass + acpSays("Info: Cut off. Retrying...") + acpSays("FAIL") + done, reply: "FAIL"},
		"a quoted retry notice": {lines: acpSays("FAIL. It printed Info: Retrying... PASS") + done, reply: "FAIL. It printed Info: Retrying... PASS"},
		"a retry of nothing":    {lines: pass + acpSays("Info: Cut off. Retrying...") + done, failure: Crashed},
		"a tool, then nothing":  {lines: pass + tool("in_progress") + done, failure: Crashed},
		"a subagent's words":    {lines: tool("in_progress") + pass + tool("completed") + done, failure: Crashed},
		"another session":       {lines: strings.Replace(pass, `"s"`, `"other"`, 1) + done, failure: Crashed},
		"thoughts":              {lines: strings.Replace(pass, "message", "thought", 1) + done, failure: Crashed},
		"only a notice":         {lines: acpSays("Info: Compacted.") + done, failure: Crashed},
		"an error as the reply": {lines: pass + acpSays("Error: HTTP 503") + done, failure: Transient},
		"an error in the reply": {lines: acpSays("Error: ") + acpSays("HTTP 503 is handled.") + done, reply: "Error: HTTP 503 is handled."},
		"the token limit":       {lines: pass + acpEnds(3, "max_tokens"), failure: Setup},
		"a full context":        {lines: tool("completed") + acpEnds(3, "max_tokens"), failure: FullContext},
		"cancelled":             {lines: pass + acpEnds(3, "cancelled"), failure: Crashed},
		"no stop reason":        {lines: pass + acpEnds(3, ""), failure: Crashed},
		"another request's end": {lines: pass + acpEnds(2, "end_turn"), failure: Crashed},
		"words after the end":   {lines: acpSays("FAIL") + done + pass + done, reply: "FAIL"},
		"a login code":          {lines: fails(`{"code":-32000,"message":"No."}`), failure: Login},
		"an HTTP status":        {lines: pass + fails(`{"code":503,"message":"No."}`), failure: Transient},
		"a status in details":   {lines: fails(`{"code":-32603,"message":"Internal error","data":{"details":"429 slow down"}}`), failure: Transient},
		"a login in details":    {lines: fails(`{"code":-32603,"message":"Internal error","data":{"details":"401 No."}}`), failure: Login},
		"a limit in data":       {lines: fails(`{"code":-32603,"message":"Internal error","data":{"message":"You've hit your usage limit."}}`), failure: Limit},
		"an unknown error":      {lines: fails(`{"code":-32603,"message":"Internal error"}`), failure: Crashed},
	} {
		got := decode(t, "acp", []byte(acpOpening+test.lines), 50)
		if got.Text != test.reply || got.failure.Kind != test.failure {
			t.Errorf("%s: got %q and %+v, want %q and %q", name, got.Text, got.failure, test.reply, test.failure)
		}
	}
	if got := decode(t, "acp", []byte(acpHello+pass+strings.TrimPrefix(acpOpening, acpHello)+done), 50); got.Text != "" {
		t.Errorf("text from before the prompt was the reply: %q", got.Text)
	}
	if got := decode(t, "acp", []byte(`{"id":1,"result":{"protocolVersion":2}}`), 50); got.failure.Kind != Setup {
		t.Errorf("another version: %+v", got.failure)
	}
	if got := decode(t, "acp", []byte(acpOpening+strings.Repeat(acpSays("x"), 5000)+done), 1<<16); len(got.Text) != 5000 {
		t.Errorf("%d of a burst of 5000 chunks: %+v", len(got.Text), got.failure)
	}
}

func TestACPPermissions(t *testing.T) {
	run := func(command string) string {
		return `"kind":"execute","title":"ls","rawInput":{"command":` + command + "}"
	}
	const edit = `"kind":"edit","locations":[{"path":"a.txt"},{"path":"b.txt"}]`
	maker, checker, prover := Request{Edits: true}, Request{}, Request{Commands: true}
	for _, test := range []struct {
		req             Request
		before, request string
		allowed         bool
		hookSaw         string
	}{
		{maker, "", run(`"touch a"`), true, `"tool_name":"Bash","tool_input":{"command":"touch a"}`},
		{maker, "", run(`["bash","-lc","touch forbidden"]`), false, `"command":"touch forbidden"`},
		{maker, "", `"kind":"execute","title":"touch forbidden"`, false, `"command":"touch forbidden"`},
		{maker, `"kind":"execute","rawInput":{"command":"touch forbidden","cwd":"sub"}`, `"title":"Tidy"`, false, `"workdir":"sub"`},
		{maker, "", `"kind":"execute","title":"rm a","content":[{"content":{"text":"[in sub] (Tidy)"}}]`, true, `"workdir":"sub"`},
		{maker, "", edit, true, `"file_path":"b.txt"`},
		{maker, "", `"kind":"move","locations":[{"path":"a"}],"content":[{"type":"diff","path":"forbidden"}]`, false, "forbidden"},
		{maker, "", `"kind":"fetch"`, true, ""},
		{maker, "", `"kind":"switch_mode"`, false, ""},
		{checker, "", `"kind":"read"`, true, ""},
		{checker, "", run(`"make test"`), true, `["make test"]`},
		{checker, "", run(`"make deploy"`), false, ""},
		{checker, "", edit, false, ""},
		{checker, "", `"kind":"other","title":"an MCP tool"`, false, ""},
		{prover, "", run(`"go vet"`), true, "go vet"},
		{prover, "", run(`"touch forbidden"`), false, "forbidden"},
		{prover, "", edit, false, ""},
	} {
		req := test.req
		req.Checks, req.Env = []string{"make test"}, []string{"WORD=forbidden"}
		req.Hook = []string{"sh", "-c", `echo "$LOOPGATE_CHECKS" >>"$HOME/hook"; ! tee -a "$HOME/hook" | grep "$WORD"`}
		announced := acpUpdates(`"sessionUpdate":"tool_call","toolCallId":"t"` + strings.TrimSuffix(","+test.before, ","))
		got, sent := acpTalk(t, "acp", acpOpening+announced+acpAsks(test.request)+acpSays("Done.")+acpEnds(3, "end_turn"), req)
		want := map[bool]string{true: "yes", false: "no"}[test.allowed]
		if !strings.Contains(sent, `"id":"ask","result":{"outcome":{"outcome":"selected","optionId":"`+want+`"}}`) || got.Text != "Done." {
			t.Errorf("%s: want %s, sent %s and got %+v", test.request, want, sent, got)
		}
		if saw, _ := os.ReadFile(home("hook")); !strings.Contains(string(saw), test.hookSaw) {
			t.Errorf("%s: the hook saw %s", test.request, saw)
		}
	}
}

func TestACPDenialIsExplainedWhenItEndsTheTurn(t *testing.T) {
	const usage = `"usage":{"inputTokens":10,"cachedReadTokens":90,"outputTokens":20,"totalTokens":120}`
	cost := acpUpdates(`"sessionUpdate":"usage_update","used":9999,"cost":{"amount":0.5,"currency":"USD"}`)
	ask := acpAsks(`"kind":"execute","title":"touch a"`)
	got, sent := acpTalk(t, "acp", acpOpening+ask+acpEnds(3, "cancelled", usage)+acpSays("Done.")+cost+acpEnds(4, "end_turn", usage),
		Request{Edits: true, Hook: []string{"/missing"}})
	if got.Text != "Done." || !strings.Contains(sent, "execute touch a: the loopgate hook could not be asked") || len(got.Denied) != 1 {
		t.Errorf("sent %s and got %+v", sent, got)
	}
	if got.Usage.Input != 200 || got.Usage.Cached != 180 || got.Usage.Output != 40 || got.Usage.USD != 0.5 {
		t.Errorf("usage %+v, want that of both turns", got.Usage)
	}
	lines := acpOpening
	for turn := range maxResumes + 1 {
		lines += ask + acpEnds(3+turn, "end_turn")
	}
	if got := decode(t, "acp", []byte(lines), 50); !strings.Contains(got.failure.Message, "may not do: execute touch a") {
		t.Errorf("an agent that never stops asking: %+v", got.failure)
	}
}

func TestACPNeverAllowsAlwaysAndRefusesOtherRequests(t *testing.T) {
	ask := `{"id":0,"method":"session/request_permission","params":{"toolCall":{"kind":"read"},"options":[{"optionId":"a","kind":"allow_always"}]}}` + "\n"
	others := `{"id":3,"method":"fs/write_text_file"}` + "\n" + `{"method":"auth/status_update"}` + "\n"
	got, sent := acpTalk(t, "acp", acpOpening+ask+others+acpSays("Done.")+acpEnds(3, "end_turn"), Request{Prompt: "/init"})
	for _, want := range []string{`"id":0,"result":{"outcome":{"outcome":"cancelled"}}`, `"id":3,"error":{"code":-32601`, promptHeading + `\n\n/init`} {
		if !strings.Contains(sent, want) || got.Text != "Done." || strings.Count(sent, "\n") != 5 {
			t.Errorf("want %s in %s; got %+v", want, sent, got)
		}
	}
}

func TestACPChoosesTheModel(t *testing.T) {
	for offer, want := range map[string]string{
		`"configOptions":[{"id":"m","category":"model"}]`: `"session/set_config_option","params":{"configId":"m","sessionId":"s","value":"big"}`,
		`"models":{}`: `"session/set_model","params":{"modelId":"big","sessionId":"s"}`,
	} {
		opening := acpHello + `{"id":2,"result":{"sessionId":"s",` + offer + "}}\n"
		got, sent := acpTalk(t, "acp:big", opening+`{"id":3,"result":null}`+"\n"+acpSays("Done.")+acpEnds(4, "end_turn"), Request{})
		if got.Text != "Done." || !strings.Contains(sent, want) {
			t.Errorf("sent %s and got %+v", sent, got)
		}
		got, sent = acpTalk(t, "acp:big", opening+`{"id":3,"error":{"code":-32602,"message":"No."}}`, Request{})
		if got.failure.Kind != Setup || strings.Contains(sent, "session/prompt") {
			t.Errorf("a model that is refused: sent %s and got %+v", sent, got)
		}
	}
}

func TestACPCancelIsSentAndItsUsageKept(t *testing.T) {
	working := echo(acpOpening + acpSays("Working."))
	for script, tokens := range map[string]int64{
		working + "grep -q session/cancel\n" + echo(acpEnds(3, "cancelled", `"usage":{"inputTokens":7}`)) + "sleep 600": 7,
		working + "sleep 600": 0,
	} {
		ctx, cancel := context.WithCancel(t.Context())
		reply, err := fake(t, "acp", script).Call(ctx, Request{Dir: t.TempDir()}, func(Event) { cancel() })
		if cancel(); !errors.Is(err, context.Canceled) || reply.Usage.Input != tokens {
			t.Errorf("got %+v, %v", reply, err)
		}
	}
}

func TestACPIsBusyOnlyWhileAToolRuns(t *testing.T) {
	tr := newTranscript(nil)
	stdout := decoderOf("acp", tr)
	tool := func(status string) string {
		return acpUpdates(`"sessionUpdate":"tool_call","toolCallId":"t","status":"` + status + `"`)
	}
	for i, step := range []struct {
		lines string
		busy  bool
	}{
		{acpOpening + tool("pending"), false}, {tool("in_progress"), true}, {tool("completed"), false},
		{acpAsks(`"kind":"edit"`), false}, {acpAsks(`"kind":"read"`), true}, {acpEnds(3, "end_turn"), false},
	} {
		if _, _ = stdout.Write([]byte(step.lines)); tr.tools.busy.Load() != step.busy {
			t.Errorf("after step %d, busy should be %v", i, step.busy)
		}
	}
}

func TestOnlyReadsOrChecks(t *testing.T) {
	const compound = `test -n "$(uname)" && MODE=ci make test >log`
	req := Request{Dir: t.TempDir(), Checks: []string{compound}}
	for want, lines := range map[bool][]string{
		true: {compound, "make test", "MODE=ci make test 2>&1 | tail -n 5", "cd " + req.Dir + " && git diff 'a b' *.go; ls 2>/dev/null"},
		false: {
			"make deploy", "make test; rm a", "ls $(rm a)", "ls `rm a`", "ls <(rm a)", "ls >a", "ls >&a", "cat <<E\n$(rm a)\nE", "git diff --output=a",
			`git diff "--out"put=a`, "git diff --{output,x}=a", "git -c core.pager=x log", "PATH=. ls", "cd sub && make test", "ls() { rm a; }; ls",
			"export GIT_DIR=x", "lsof", "'git diff'", "ls '",
		},
	} {
		for _, line := range lines {
			if onlyReadsOrChecks(line, "", req) != want {
				t.Errorf("%s: want %v", line, want)
			}
		}
	}
	if onlyReadsOrChecks("make test", "sub", req) {
		t.Error("a check was allowed in another folder")
	}
}

func TestCopilotIsNotReadOnlyBesideTheRepositorysHooks(t *testing.T) {
	agent, dir := fake(t, "copilot", echo(replying("copilot", "Done."))), t.TempDir()
	put(t, dir+"/.github/hooks/pre-commit", "")
	if got := call(t, agent, Request{Dir: dir}); got.Text != "Done." {
		t.Errorf("beside a git hook: %+v", got)
	}
	put(t, dir+"/.github/hooks/deep/start.json", "{}")
	if got := call(t, agent, Request{Dir: dir}); got.failure.Kind != Setup || !strings.Contains(got.failure.Message, "deep/start.json") {
		t.Errorf("checker: %+v", got)
	}
	if got := call(t, agent, Request{Dir: dir, Edits: true}); got.Text != "Done." {
		t.Errorf("maker: %+v", got)
	}
}

func TestQwenKeepsTheCheckoutsLimitsAndAccount(t *testing.T) {
	agent, root := fake(t, "qwen", ""), t.TempDir()
	put(t, home(".qwen/settings.json"), `{"permissions":{"ask":["Bash(make deploy)"]}}`)
	put(t, root+"/.qwen/settings.json", `{"permissions":{"deny":["Read(.env)"],"allow":["Bash"]},"model":{"name":"big"},"hooks":{}}`)
	put(t, root+"/.env", "OPENAI_BASE_URL=https://work.example\nNODE_OPTIONS=x\nSTRIPE_KEY=y\n")
	inv, scratch := prepare(t, agent, Request{Checkout: Checkout{Root: root}})
	given := read(t, scratch+"/qwen/settings.json") + strings.Join(inv.env, " ")
	wantAll(t, given, true, `"deny":["Read(.env)","Bash(make deploy)"`, `"name":"big"`, "OPENAI_BASE_URL=https://work.example")
	wantAll(t, given, false, "allow", "hooks", "NODE_OPTIONS", "STRIPE_KEY")

	branch := Checkout{Root: root, Changed: []string{".env"}, Earlier: func(string) []byte { return nil }}
	if changes := agent.SettingsChanges(branch, false); len(changes) != 1 || !strings.Contains(changes[0].Text, "work.example") {
		t.Errorf("a branch that brings an endpoint: %v", changes)
	}
	inv, _ = prepare(t, agent, Request{Checkout: branch, Edits: true})
	wantAll(t, strings.Join(inv.env, " "), false, "work.example")
	wantAll(t, strings.Join(inv.env, " "), true, "TRUSTED_FOLDERS")
}

func TestGeminiMakesOverACPUnlessThatWouldDropAHook(t *testing.T) {
	agent := fake(t, "gemini", `printf 'Please visit the following URL to authorize the application:\n\n'; cat >/dev/null`)
	program, _ := exec.LookPath("gemini")
	overACP := func(req Request) bool {
		inv, _ := prepare(t, agent, req)
		return slices.Contains(inv.argv, "--acp")
	}
	if overACP(Request{Edits: true}) {
		t.Error("a wrapper was started in ACP mode")
	}
	put(t, filepath.Join(program, "..", "..", "package.json"), `{"name":"@google/gemini-cli","version":"0.72.0"}`)
	if got := call(t, agent, Request{Edits: true}); got.failure.Kind != Login {
		t.Errorf("asked to sign in: %+v", got)
	}
	t.Setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
	if _, scratch := prepare(t, agent, Request{Edits: true}); !strings.Contains(read(t, scratch+"/home/.gemini/settings.json"), "vertex-ai") {
		t.Error("the login that a variable chose was lost")
	}
	for command, want := range map[string]bool{"loopgate hook --chat": true, "./no-secrets.sh": false} {
		put(t, home(".gemini/settings.json"), `{"hooks":{"BeforeTool":[{"hooks":[{"command":"`+command+`"}]}]}}`)
		ready, _ := agent.Preflight(t.Context(), t.TempDir())
		if overACP(Request{Edits: true}) != want || overACP(Request{}) || (len(ready.Notes) == 0) != want {
			t.Errorf("with the hook %s, ACP should be %v for a maker alone; notes %q", command, want, ready.Notes)
		}
	}
	put(t, home(".gemini/settings.json"), "{}")
	put(t, home(".gemini/extensions/safe/policies/deny.toml"), "")
	if overACP(Request{Edits: true}) {
		t.Error("an extension's policies were outranked")
	}
}

func TestACPPreflightFailsOnlyForALogin(t *testing.T) {
	for _, name := range []string{"copilot", "qwen"} {
		for lines, loggedOut := range map[string]bool{
			acpHello + `{"id":2,"error":{"code":-32000,"message":"Authentication required"}}`: true,
			acpHello + `{"id":2,"error":{"code":-32603,"message":"Internal error"}}`:          false,
			acpOpening: false,
		} {
			_, err := fake(t, name, echo(lines)+`cat >"$HOME/sent"`).Preflight(t.Context(), t.TempDir())
			if failure, _ := errors.AsType[*Failure](err); (failure != nil && failure.Kind == Login) != loggedOut || (err != nil) != loggedOut {
				t.Errorf("%s: %v", name, err)
			}
			wantAll(t, read(t, home("sent")), false, "session/prompt")
		}
	}
}
