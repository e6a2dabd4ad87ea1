package agents

import (
	"cmp"
	"strings"

	"loopgate/agents/internal/transport"
	"loopgate/internal/text"
)

// geminiEvent has the fields that we read from any line of Gemini's stream-json.
type geminiEvent struct {
	Type       string    `json:"type"`
	Role       string    `json:"role"`
	Content    string    `json:"content"`
	ToolName   string    `json:"tool_name"`
	ToolID     string    `json:"tool_id"`
	Parameters toolInput `json:"parameters"`
	Status     string    `json:"status"`
	Output     string    `json:"output"`
	Severity   string    `json:"severity"`
	Message    string    `json:"message"`
	Error      struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	} `json:"error"`
	Stats *struct {
		Total  int64 `json:"total_tokens"`
		Input  int64 `json:"input_tokens"`
		Cached int64 `json:"cached"`
		Output int64 `json:"output_tokens"`
	} `json:"stats"`
}

type geminiStream struct {
	t       *transcript
	message *text.Window // the deltas since the last tool or error: the result event has no text
	looped  bool
}

func (gemini) decoder(t *transcript) transport.Decoder {
	return transport.JSONLines((&geminiStream{t: t, message: newReply()}).event)
}

func (s *geminiStream) event(e geminiEvent) {
	switch e.Type {
	case "message":
		if e.Role == "assistant" {
			_, _ = s.message.Write([]byte(e.Content))
			s.t.say(e.Content)
		}
	case "tool_use":
		s.message = newReply()
		s.t.toolCall(e.ToolID, e.ToolName, e.Parameters.summary())
	case "tool_result":
		s.message = newReply()
		if e.Error.Type == "policy_violation" || e.Error.Type == "tool_not_registered" {
			s.t.deny(s.t.tools.name(e.ToolID), e.Error.Message)
		}
		s.t.toolResult(e.ToolID, cmp.Or(e.Output, e.Error.Message), e.Status == "error")
	case "error":
		if strings.HasPrefix(e.Message, "Agent execution blocked") { // by an AfterAgent hook
			s.t.endTurn(s.message.String())
		}
		s.message = newReply()
		s.looped = s.looped || strings.HasPrefix(e.Message, "Loop detected")
		if e.Severity == "warning" {
			s.t.warn(e.Message)
		} else {
			s.t.complain(e.Message)
		}
	case "result":
		s.result(e)
	}
}

func (s *geminiStream) result(e geminiEvent) {
	if e.Stats != nil {
		s.t.tokens(e.Stats.Input, max(e.Stats.Output, e.Stats.Total-e.Stats.Input)) // thinking is only in the total
		s.t.cached(e.Stats.Cached)
		s.t.showUsage()
	}
	switch {
	case e.Status != "success":
		if e.Error.Message != "" {
			s.t.complain(e.Error.Message)
		}
		s.t.fail(s.t.classify(cmp.Or(s.t.lastError, "reported an error")))
	case s.looped:
		s.t.fail(failf(Crashed, "stopped itself for repeating the same step"))
	default:
		s.t.succeed(s.message.String(), nil)
	}
}
