package agents

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const (
	asked           = "Half done.\nBLOCKED: may I empty the carts table?"
	askedThenHooked = asked + "\n\nNothing for the diary."
	placeholder     = `{"verdict":"pass","summary":"x","rules":[],"findings":[]}`
)

// The streams in testdata were printed by the real CLIs, talking to a scripted server.
var recorded = map[string]struct {
	failure           FailureKind
	reply, structured string
	shown             string // a part of what the pane shows
	usage             Usage
}{
	"claude/plain":                {reply: "Hello from the mock.", shown: "^Hello from the mock.\n$", usage: Usage{100, 20, 0.0008, true, true, 0}},
	"claude/tool-edit":            {reply: "Done.", shown: "^Changing the greeting.\n<Edit /repo/a.txt><tool_result>Done.\n$", usage: Usage{200, 40, 0.0016, true, true, 0}},
	"claude/tool-denied":          {reply: "I could not write the file.", shown: "<Write /repo/f><failed><Bash echo x > f><failed>"},
	"claude/structured":           {reply: `{"verdict":"fail","reason":"TestX fails"}`, structured: `{"verdict":"fail","reason":"TestX fails"}`},
	"claude/structured-missing":   {reply: "Looks fine."},
	"claude/two-results":          {reply: "second", shown: "first\nsecond\n"},
	"claude/stop-hook":            {reply: askedThenHooked},
	"claude/hook-denied":          {reply: "I stopped."},
	"claude/rule-denied":          {reply: "I stopped."},
	"claude/structured-refused":   {reply: placeholder, structured: placeholder},
	"claude/structured-reminded":  {reply: `{"verdict":"pass","summary":"fine"}` + "\n\nMy verdict is above."},
	"claude/quota-and-cache":      {reply: "Hello.", usage: Usage{600150, 20, 0.060524999999999995, true, true, 600000}},
	"claude/fail-full-context":    {failure: FullContext},
	"claude/max-turns":            {failure: Crashed, usage: Usage{200, 40, 0.0016, true, true, 0}},
	"claude/sigint":               {failure: Crashed, shown: "^partial a\n$"},
	"claude/fail-401":             {failure: Login, shown: "^<retry><retry><error>$"},
	"claude/fail-no-key":          {failure: Login},
	"claude/fail-429":             {failure: Transient},
	"claude/fail-529":             {failure: Transient},
	"claude/fail-refused":         {failure: Transient},
	"claude/fail-stream-cut":      {failure: Transient, shown: "^partial a\n<retry>partial a\n<error>$"},
	"claude/fail-credit":          {failure: Billing},
	"claude/fail-prompt-too-long": {failure: Setup},
	"claude/fail-usage-limit":     {failure: Limit},

	"gemini/plain":                    {reply: "Hello, world.", shown: "^Hello, world.\n$", usage: Usage{Input: 200, Output: 50, HasTokens: true, Cached: 80}},
	"gemini/tool-edit":                {reply: "Changed the greeting. Tests pass.", shown: "first.\n<read_file a.txt><tool_result><replace a.txt><tool_result><run_shell_command sh test.sh>"},
	"gemini/tool-denied":              {reply: "I could not write.", shown: "<write_file w.txt><failed>"},
	"gemini/stop-hook":                {reply: askedThenHooked},
	"gemini/error-full-context":       {failure: FullContext},
	"gemini/error-400-bad-key":        {failure: Login},
	"gemini/error-401":                {failure: Login},
	"gemini/error-429-daily":          {failure: Limit},
	"gemini/error-429-minute":         {failure: Limit},
	"gemini/error-503":                {failure: Transient},
	"gemini/error-connection-refused": {failure: Transient},
	"gemini/error-empty-reply":        {failure: Transient, usage: Usage{Input: 400, Output: 100, HasTokens: true, Cached: 160}},

	"opencode/plain":         {reply: "Hello from the mock.", shown: "^Hello from the mock.\n$", usage: Usage{100, 20, 0.00068, true, true, 30}},
	"opencode/tool-edit":     {reply: "Done.", shown: "^Changing the greeting.\n<write b.txt><tool_result><bash echo failing; exit 3><failed>Done.\n$"},
	"opencode/tool-denied":   {reply: "I could not write.", shown: "^<write w.txt><failed><bash git diff > f><failed>"},
	"opencode/stream-cut":    {reply: "whole", shown: "^PASS\nwhole\n$"},
	"opencode/cut-by-length": {failure: Crashed, shown: "^PASS\n$"},
	"opencode/fail-401":      {failure: Login},
	"opencode/fail-model":    {failure: Setup},
	"opencode/fail-500":      {failure: Transient, shown: "<retry><retry><error>$"},

	"copilot/tool-denied": {reply: "I could not write.", shown: "^Looking.\n<read /repo/a.txt><tool_result><execute touch no><failed>", usage: Usage{Input: 300, Output: 60, HasTokens: true}},
	"copilot/stream-cut":  {reply: "VERDICT: FAIL", shown: "^VERDICT: PASS a\n<retry>VERDICT: FAIL\n$"},
	"copilot/fail-401":    {failure: Login, shown: "^<retry><retry>Error: "},
	"copilot/fail-empty":  {failure: Transient},
	"qwen/tool-denied":    {reply: "I could not write.", shown: "^Looking.\n<read /repo/a.txt><tool_result><execute touch no><failed>I could", usage: Usage{Input: 300, Output: 60, HasTokens: true}},
	"qwen/fail-401":       {failure: Login},

	"codex/plain-reply":             {reply: "Hello from the mock.", shown: "^Hello from the mock.\n$", usage: Usage{Input: 100, Output: 20, HasTokens: true, Cached: 40}},
	"codex/command-with-warning":    {reply: "The README says hello.", shown: "^<error>Checking the README.\n<shell cat README.md><tool_result><shell echo failing >&2; exit 3><failed>"},
	"codex/file-edit":               {reply: "Edited two files.", shown: "^<apply_patch /repo/README.md /repo/new.txt><tool_result>Edited"},
	"codex/denied-write":            {reply: "I could not write.", shown: "<failed>"},
	"codex/stream-cut-recovered":    {reply: "done", shown: "^first half\n<retry>done\n$"},
	"codex/stop-hook":               {reply: askedThenHooked},
	"codex/fail-full-context":       {failure: FullContext},
	"codex/fail-401":                {failure: Login},
	"codex/fail-no-key":             {failure: Login},
	"codex/fail-500":                {failure: Transient},
	"codex/hang-connection-refused": {failure: Transient},
	"codex/fail-usage-limit":        {failure: Limit},
}

func recordedStreams(t testing.TB) []string {
	paths, err := filepath.Glob("testdata/*/*.jsonl")
	if err != nil || len(paths) != len(recorded) {
		t.Fatalf("%d streams for %d expectations: %v", len(paths), len(recorded), err)
	}
	return paths
}

func replay(t *testing.T, name string) outcome {
	t.Helper()
	stream := read(t, "testdata/"+name+".jsonl")
	agent := fake(t, filepath.Dir(name), `cat "$HOME/stream"`) // and exit 0, which must prove nothing
	put(t, home("stream"), stream)
	return call(t, agent, Request{Prompt: "Say hello"})
}

func TestRecordedStreams(t *testing.T) {
	for _, path := range recordedStreams(t) {
		name := strings.TrimSuffix(strings.TrimPrefix(path, "testdata/"), ".jsonl")
		t.Run(name, func(t *testing.T) {
			want, got := recorded[name], replay(t, name)
			if got.failure.Kind != want.failure || got.Text != want.reply || string(got.Structured) != want.structured {
				t.Errorf("got reply %q, structured %s, failure %+v; want %+v", got.Text, got.Structured, got.failure, want)
			}
			if shown := "^" + got.shown() + "$"; !strings.Contains(shown, want.shown) {
				t.Errorf("shown %q, want %q in it", shown, want.shown)
			}
			if want.usage.HasTokens && got.Usage != want.usage {
				t.Errorf("usage %+v, want %+v", got.Usage, want.usage)
			}
			if kind := got.failure.Kind; (kind == Login || kind == Billing || kind == Setup) && got.failure.Fix == "" {
				t.Errorf("no fix for %+v", got.failure)
			}
		})
	}
}

func TestClaudeLimitTakesItsResetFromTheEvent(t *testing.T) {
	got, want := replay(t, "claude/fail-usage-limit"), time.Unix(1798185997, 0)
	if !got.failure.ResetAt.Equal(want) || got.Quota == nil || got.Quota.Used != 1 {
		t.Errorf("reset %v and quota %+v, want %v and a full window", got.failure.ResetAt, got.Quota, want)
	}
}

func TestClaudeReportsTokensBeforeItsResult(t *testing.T) {
	var totals []string
	for _, e := range replay(t, "claude/tool-edit").events {
		if e.Kind == UsageSoFar {
			totals = append(totals, fmt.Sprint(e.Usage.Input, "/", e.Usage.Output, "/", e.Usage.HasCost))
		}
	}
	if got, want := strings.Join(totals, " "), "100/1/false 100/20/false 200/21/false 200/40/false 200/40/true"; got != want {
		t.Errorf("running totals %q, want %q", got, want)
	}
}

func TestClaudeRateLimitEvents(t *testing.T) {
	const overloaded = `{"type":"result","is_error":true,"result":"API Error: 529"}`
	tests := []struct {
		info, result string
		want         FailureKind
		used         float64
	}{
		{`"status":"allowed_warning","utilization":0.9`, replying("claude", "Done."), "", 0.9},
		{`"status":"allowed","utilization":0.1,"overageStatus":"rejected"`, overloaded, Transient, 0.1},
		{`"status":"allowed_warning","utilization":0.8,"unifiedWindows":{"five_hour":{"utilization":0.9},"seven_day":null}`, overloaded, Transient, 0.9},
		{`"status":"rejected","isUsingOverage":true`, overloaded, Transient, 1},
		{`"status":"rejected"`, replying("claude", "Done."), "", 1},
		{`"status":"rejected"`, `{"type":"result","is_error":true,"result":"A new wording"}`, Limit, 1},
		{`"status":"rejected"`, ``, Limit, 1},
		{`"status":"rejected"`, `{"type":"result","is_error":true,"result":"You've hit your individual spend limit"}`, Billing, 1},
	}
	for _, test := range tests {
		got := call(t, fake(t, "claude", echo(`{"type":"rate_limit_event","rate_limit_info":{`+test.info+"}}\n"+test.result)), Request{})
		if got.failure.Kind != test.want || got.Quota == nil || got.Quota.Used != test.used {
			t.Errorf("%s then %s: got %+v and quota %+v", test.info, test.result, got.failure, got.Quota)
		}
	}
}

func TestGeminiLoopIsNoSuccess(t *testing.T) {
	script := echo(`{"type":"error","severity":"warning","message":"Loop detected, stopping execution"}` + "\n" + replying("gemini", "PASS"))
	if got := call(t, fake(t, "gemini", script), Request{}); got.failure.Kind != Crashed || got.Text != "" {
		t.Errorf("got %+v", got)
	}
}

func TestGeminiRetriesOnStderrAreNotTheCause(t *testing.T) {
	script := `echo 'Attempt 1 failed: You have exhausted your capacity on this model. Your quota will reset after 53s. Retrying after 53000ms...' >&2; exit 1`
	if got := call(t, fake(t, "gemini", script), Request{}); got.failure.Kind != Crashed || got.shown() != "<retry>" {
		t.Errorf("got %+v", got)
	}
}
