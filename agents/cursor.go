package agents

import (
	"cmp"
	"context"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"loopgate/agents/internal/transport"
	"loopgate/internal/fspath"
)

// cursor is the Cursor CLI. This adapter follows its documentation, and has not been run against it.
type cursor struct{}

// cursorProgram is never "cursor", which opens the editor; and "agent" only if that common name is Cursor's.
func cursorProgram() string {
	if _, err := exec.LookPath("cursor-agent"); err != nil {
		if path, err := exec.LookPath("agent"); err == nil && strings.Contains(fspath.Resolve(path), "cursor-agent") {
			return "agent"
		}
	}
	return "cursor-agent"
}

func (c cursor) prepare(model string, req Request) (invocation, error) {
	// Every workspace is new to Cursor, which refuses one without --trust.
	argv := []string{cursorProgram(), "-p", "--output-format", "stream-json", "--trust"}
	if req.Edits {
		argv = append(argv, "--force")
	} else {
		argv = append(argv, "--mode", "ask") // leaving out --force would still allow edits
	}
	inv := invocation{argv: argv, stdin: transport.OneWay(req.Prompt), decoder: c.decoder}
	inv.option("--model", model)
	return inv, nil
}

func (cursor) preflight(ctx context.Context, _ string) (Readiness, *Failure) {
	program := cursorProgram()
	version, failure := locate(ctx, program, "cursor-agent")
	if failure != nil {
		return Readiness{}, failf(Missing, "%s is not found on PATH", program)
	}
	ready := Readiness{
		Version: version(), Billing: "CURSOR_API_KEY", ReportsTokens: true,
		Notes: []string{"loopgate's hook does not see Cursor's tool calls, and Cursor loads the repository's .cursor/ in every role"},
	}
	if os.Getenv("CURSOR_API_KEY") != "" {
		return ready, nil
	}
	ready.Billing = "Cursor account"
	if stdout, stderr := probe(ctx, program, "status"); strings.Contains(strings.ToLower(stdout+stderr), "not logged in") {
		return ready, failf(Login, "not logged in")
	}
	return ready, nil
}

func (cursor) fix(kind FailureKind) string {
	return map[FailureKind]string{
		Missing: "install it as https://cursor.com/docs/cli/installation says" + orAnotherAgent,
		Login:   "run `" + cursorProgram() + " login`, or set CURSOR_API_KEY",
		Billing: "check the plan and spending limit of the Cursor account",
		Setup:   "check the model name, and run `" + cursorProgram() + " update`",
	}[kind]
}

// cursorEvent has the fields that we read from any line of Cursor's stream-json.
type cursorEvent struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Message struct {
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
	} `json:"message"`
	CallID   string                `json:"call_id"`
	ToolCall map[string]cursorTool `json:"tool_call"` // the tool is the key that ends in ToolCall
	IsError  bool                  `json:"is_error"`
	Result   string                `json:"result"`
	Usage    *struct {
		Input      int64 `json:"inputTokens"`
		Output     int64 `json:"outputTokens"`
		CacheRead  int64 `json:"cacheReadTokens"`
		CacheWrite int64 `json:"cacheWriteTokens"`
	} `json:"usage"`
}

type cursorTool struct {
	Name   string    `json:"name"` // under the key "function"
	Args   toolInput `json:"args"`
	Result struct {
		Success  *cursorOutcome `json:"success"`
		Failure  *cursorOutcome `json:"failure"`
		Rejected *cursorOutcome `json:"rejected"`
	} `json:"result"`
}

type cursorOutcome struct {
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	Reason   string `json:"reason"`
	ExitCode int    `json:"exitCode"`
}

type cursorStream struct {
	t       *transcript
	message string // the latest; the result joins them all, early thoughts on the verdict too
	spoke   bool
}

func (cursor) decoder(t *transcript) transport.Decoder {
	return transport.JSONLines((&cursorStream{t: t}).event)
}

func (s *cursorStream) event(e cursorEvent) {
	switch e.Type {
	case "assistant":
		var message strings.Builder
		for _, block := range e.Message.Content {
			message.WriteString(block.Text)
		}
		if strings.TrimSpace(message.String()) != "" {
			s.message, s.spoke = message.String(), true
			s.t.say(s.message)
			s.t.endMessage()
		}
	case "tool_call":
		s.tool(e)
	case "result":
		s.result(e)
	}
}

func (s *cursorStream) tool(e cursorEvent) {
	name, tool := e.ToolCall["function"].Name, e.ToolCall["function"]
	for _, key := range slices.Sorted(maps.Keys(e.ToolCall)) {
		if kind, found := strings.CutSuffix(key, "ToolCall"); found {
			name, tool = kind, e.ToolCall[key]
		}
	}
	switch result := tool.Result; e.Subtype {
	case "started":
		s.message = ""
		s.t.toolCall(e.CallID, cmp.Or(name, "tool"), tool.Args.summary())
	case "completed":
		outcome := cmp.Or(result.Success, result.Failure, result.Rejected, &cursorOutcome{})
		if result.Rejected != nil {
			s.t.deny(name, result.Rejected.Reason)
		}
		s.t.toolResult(e.CallID, outcome.Stdout+outcome.Stderr+outcome.Reason, result.Success == nil || outcome.ExitCode != 0)
	}
}

func (s *cursorStream) result(e cursorEvent) {
	if e.Usage != nil {
		s.t.tokens(e.Usage.Input+e.Usage.CacheRead+e.Usage.CacheWrite, e.Usage.Output)
		s.t.cached(e.Usage.CacheRead)
		s.t.showUsage()
	}
	switch {
	case e.IsError || e.Subtype != "success":
		s.t.fail(failf(Crashed, "reported an error")) // the cause is on stderr; the result may be the model's prose
	case s.spoke:
		s.t.succeed(s.message, nil)
	default:
		s.t.succeed(e.Result, nil)
	}
}
