package agents

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"loopgate/agents/internal/transport"
	"loopgate/internal/text"
)

// claudeEvent has the fields that we read from any line of Claude's stream-json.
type claudeEvent struct {
	Type      string        `json:"type"`
	Subtype   string        `json:"subtype"`
	Parent    string        `json:"parent_tool_use_id"` // set on a subagent's events
	Message   claudeMessage `json:"message"`
	Error     string        `json:"error"`
	Synthetic bool          `json:"isSynthetic"` // on a user message that a hook or the CLI wrote
	Outcomes  []struct {
		ID         string `json:"id"`
		Ended      string `json:"call_ended"`
		Permission struct {
			Decision string `json:"decision"`
		} `json:"permission_decision"`
	} `json:"tool_result_meta"`
	Event struct {
		Type    string        `json:"type"`
		Message claudeMessage `json:"message"`
		Usage   claudeUsage   `json:"usage"`
		Delta   struct {
			Text string `json:"text"`
		} `json:"delta"`
	} `json:"event"`

	Attempt     int     `json:"attempt"`
	MaxRetries  int     `json:"max_retries"`
	RetryDelay  float64 `json:"retry_delay_ms"`
	RateLimited struct {
		claudeWindow
		Status  string                  `json:"status"`
		Overage bool                    `json:"isUsingOverage"`
		Windows map[string]claudeWindow `json:"unifiedWindows"`
	} `json:"rate_limit_info"`

	IsError    bool            `json:"is_error"`
	Result     string          `json:"result"`
	Errors     []string        `json:"errors"`
	Structured json.RawMessage `json:"structured_output"`
	Cost       *float64        `json:"total_cost_usd"`
	Usage      *claudeUsage    `json:"usage"`
	Models     map[string]struct {
		Input      int64 `json:"inputTokens"`
		CacheRead  int64 `json:"cacheReadInputTokens"`
		CacheWrite int64 `json:"cacheCreationInputTokens"`
		Output     int64 `json:"outputTokens"`
	} `json:"modelUsage"`
	Denials []struct {
		Tool string `json:"tool_name"`
	} `json:"permission_denials"`
}

type claudeWindow struct {
	ResetsAt    int64    `json:"resetsAt"`
	Utilization *float64 `json:"utilization"`
}

type claudeMessage struct {
	ID      string        `json:"id"`
	Content claudeContent `json:"content"`
	Usage   claudeUsage   `json:"usage"`
}

type claudeUsage struct {
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

func (u claudeUsage) input() int64 { return u.Input + u.CacheRead + u.CacheWrite }

type claudeContent []struct {
	Type      string          `json:"type"`
	Text      string          `json:"text"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Input     json.RawMessage `json:"input"`
	ToolUseID string          `json:"tool_use_id"`
	IsError   bool            `json:"is_error"`
	Content   json.RawMessage `json:"content"` // a string, or blocks
}

func (c claudeContent) text() string {
	var parts []string
	for _, block := range c {
		if block.Type == "text" {
			parts = append(parts, block.Text)
		}
	}
	return strings.Join(parts, "\n")
}

type claudeStream struct {
	t        *transcript
	streamed bool // the block now open has been shown as deltas

	messageID     string // the API message that current counts
	past, current Usage

	said      *text.Window // the model's text since its last tool
	offered   string       // its latest structured output
	errorCode string
}

// claudeOutputTool is how the model gives structured output.
const claudeOutputTool = "StructuredOutput"

func (claude) decoder(t *transcript) transport.Decoder {
	return transport.JSONLines((&claudeStream{t: t, said: newReply()}).event)
}

func (s *claudeStream) event(e claudeEvent) {
	switch e.Type {
	case "stream_event":
		s.partial(e)
	case "assistant":
		s.assistant(e)
	case "user":
		s.user(e)
	case "rate_limit_event":
		s.rateLimit(e)
	case "result":
		s.result(e)
	case "system":
		switch e.Subtype {
		case "api_retry":
			s.streamed, s.said = false, newReply()
			s.t.retry(fmt.Sprintf("retry %d of %d after: %s", e.Attempt, e.MaxRetries, e.Error), time.Duration(e.RetryDelay)*time.Millisecond)
		case "model_fallback":
			s.t.warn("Claude fell back to another model")
		}
	}
}

func (s *claudeStream) partial(e claudeEvent) {
	switch e.Event.Type {
	case "message_start":
		if e.Parent == "" {
			s.t.tools.endAll()
		}
		s.count(e.Event.Message.ID, e.Event.Message.Usage)
	case "message_delta":
		s.count(s.messageID, e.Event.Usage)
	case "content_block_delta":
		if e.Parent == "" && e.Event.Delta.Text != "" {
			s.streamed = true
			s.t.say(e.Event.Delta.Text)
		}
	}
}

// count keeps a running total, in which each report on a message replaces the one before.
func (s *claudeStream) count(messageID string, u claudeUsage) {
	if messageID != s.messageID {
		s.past.Input += s.current.Input
		s.past.Output += s.current.Output
		s.past.Cached += s.current.Cached
		s.messageID, s.current = messageID, Usage{}
	}
	if u.input() > s.current.Input || u.Output > s.current.Output {
		s.current = Usage{Input: max(s.current.Input, u.input()), Output: max(s.current.Output, u.Output), Cached: max(s.current.Cached, u.CacheRead)}
		s.t.tokens(s.past.Input+s.current.Input, s.past.Output+s.current.Output)
		s.t.cached(s.past.Cached + s.current.Cached)
		s.t.showUsage()
	}
}

func (s *claudeStream) assistant(e claudeEvent) {
	if e.Error != "" {
		s.errorCode = e.Error
		s.t.complain(e.Message.Content.text())
		return
	}
	s.errorCode = ""
	s.count(e.Message.ID, e.Message.Usage)
	for _, block := range e.Message.Content {
		switch {
		case block.Type == "tool_use":
			var input toolInput
			_ = json.Unmarshal(block.Input, &input) // arguments of another shape have no summary
			s.t.toolCall(block.ID, block.Name, input.summary())
			if block.Name == claudeOutputTool && e.Parent == "" {
				s.t.refuse(s.offered) // an accepted one would have ended the call
				s.offered = string(block.Input)
			}
		case block.Type == "text" && e.Parent == "":
			if !s.streamed {
				s.t.say(block.Text)
			}
			s.streamed = false
			_, _ = s.said.Write([]byte(block.Text + "\n"))
			s.t.endMessage()
		}
	}
}

func (s *claudeStream) user(e claudeEvent) {
	if e.Parent == "" {
		if e.Synthetic && !s.t.tools.busy.Load() {
			s.t.endTurn(s.said.String())
		}
		s.said = newReply()
	}
	for _, block := range e.Message.Content {
		if block.Type != "tool_result" {
			continue
		}
		var output string
		if json.Unmarshal(block.Content, &output) != nil {
			var blocks claudeContent
			_ = json.Unmarshal(block.Content, &blocks) // any other shape has no text to show
			output = blocks.text()
		}
		for _, outcome := range e.Outcomes {
			if outcome.ID == block.ToolUseID && (outcome.Permission.Decision == "reject" || outcome.Ended == "target_unavailable") {
				s.t.deny(s.t.tools.name(outcome.ID), strings.NewReplacer("<tool_use_error>", "", "</tool_use_error>", "").Replace(output))
			}
		}
		s.t.toolResult(block.ToolUseID, output, block.IsError)
	}
}

func (s *claudeStream) rateLimit(e claudeEvent) {
	info := e.RateLimited
	s.t.rejected = info.Status == "rejected" && !info.Overage
	fullest := claudeWindow{ResetsAt: info.ResetsAt, Utilization: new(1.0)}
	if info.Status != "rejected" {
		// The top level has a figure only near the limit, and only for one of the windows.
		windows := append(slices.Collect(maps.Values(info.Windows)), info.claudeWindow)
		if windows = slices.DeleteFunc(windows, func(w claudeWindow) bool { return w.Utilization == nil }); len(windows) == 0 {
			return
		}
		fullest = slices.MaxFunc(windows, func(a, b claudeWindow) int {
			return cmp.Or(cmp.Compare(*a.Utilization, *b.Utilization), cmp.Compare(a.ResetsAt, b.ResetsAt))
		})
	}
	quota := &Quota{Used: min(max(*fullest.Utilization, 0), 1)}
	if latest := s.t.now().AddDate(1, 0, 0).Unix(); fullest.ResetsAt > 0 && fullest.ResetsAt < latest {
		quota.ResetsAt = time.Unix(fullest.ResetsAt, 0)
	}
	s.t.reply.Quota = quota
	s.t.showUsage()
}

func (s *claudeStream) result(e claudeEvent) {
	// usage leaves out subagents and side calls; modelUsage has them.
	var input, output, cached int64
	for _, m := range e.Models {
		input, output, cached = input+m.Input+m.CacheRead+m.CacheWrite, output+m.Output, cached+m.CacheRead
	}
	if e.Usage != nil {
		s.t.tokens(max(input, e.Usage.input(), s.t.reply.Usage.Input), max(output, e.Usage.Output, s.t.reply.Usage.Output))
		s.t.cached(max(cached, e.Usage.CacheRead, s.t.reply.Usage.Cached))
	}
	if e.Cost != nil {
		s.t.reply.Usage.USD, s.t.reply.Usage.HasCost = max(*e.Cost, 0), true
	}
	s.t.showUsage()
	for _, denial := range e.Denials { // for releases whose tool results do not say so
		s.t.deny(denial.Tool, "")
	}
	if !bytes.HasPrefix(e.Structured, []byte("{")) {
		e.Structured = nil
		s.t.refuse(s.offered)
	}
	s.offered, s.said = "", newReply()

	if e.IsError || strings.HasPrefix(e.Subtype, "error") {
		s.t.fail(s.failure(e))
		return
	}
	s.t.succeed(e.Result, e.Structured)
	s.t.mayEndTurn(e.Result) // a background task can start another turn
}

func (s *claudeStream) failure(e claudeEvent) *Failure {
	failure := s.t.classify(cmp.Or(strings.Join(e.Errors, "; "), e.Result, s.t.lastError, e.Subtype, "failed"))
	switch {
	case e.Subtype == "error_max_budget_usd":
		failure.Kind = OverBudget
	case failure.Kind == Crashed:
		failure.Kind = cmp.Or(map[string]FailureKind{
			"authentication_failed": Login, "billing_error": Billing, "model_not_found": Setup,
			"rate_limit": Transient, "server_error": Transient,
		}[s.errorCode], Crashed)
	}
	return failure
}
