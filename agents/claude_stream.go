package agents

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"loopgate/agents/internal/transport"
)

// claudeEvent has the fields that we read from any line of Claude's stream-json.
type claudeEvent struct {
	Type    string        `json:"type"`
	Subtype string        `json:"subtype"`
	Parent  string        `json:"parent_tool_use_id"` // set on a subagent's events
	Message claudeMessage `json:"message"`
	Error   string        `json:"error"`
	Event   struct {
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
		Status      string   `json:"status"`
		ResetsAt    int64    `json:"resetsAt"`
		Utilization *float64 `json:"utilization"`
		Overage     bool     `json:"isUsingOverage"`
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
	Input     toolInput       `json:"input"`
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

	errorCode string
}

func (claude) decoder(t *transcript) transport.Decoder {
	return transport.JSONLines((&claudeStream{t: t}).event)
}

func (s *claudeStream) event(e claudeEvent) {
	switch e.Type {
	case "stream_event":
		s.partial(e)
	case "assistant":
		s.assistant(e)
	case "user":
		s.toolResults(e.Message.Content)
	case "rate_limit_event":
		s.rateLimit(e)
	case "result":
		s.result(e)
	case "system":
		switch e.Subtype {
		case "api_retry":
			s.streamed = false
			s.t.retry(fmt.Sprintf("retry %d of %d after: %s", e.Attempt, e.MaxRetries, e.Error), time.Duration(e.RetryDelay)*time.Millisecond)
		case "model_fallback":
			s.t.warn("Claude fell back to another model")
		}
	}
}

func (s *claudeStream) partial(e claudeEvent) {
	switch e.Event.Type {
	case "message_start":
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
		s.messageID, s.current = messageID, Usage{}
	}
	if u.input() > s.current.Input || u.Output > s.current.Output {
		s.current = Usage{Input: max(s.current.Input, u.input()), Output: max(s.current.Output, u.Output)}
		s.t.tokens(s.past.Input+s.current.Input, s.past.Output+s.current.Output)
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
			s.t.toolCall(block.ID, block.Name, block.Input.summary())
		case block.Type == "text" && e.Parent == "":
			if !s.streamed {
				s.t.say(block.Text)
			}
			s.streamed = false
			s.t.endMessage()
		}
	}
}

func (s *claudeStream) toolResults(content claudeContent) {
	for _, block := range content {
		if block.Type != "tool_result" {
			continue
		}
		var output string
		if json.Unmarshal(block.Content, &output) != nil {
			var blocks claudeContent
			_ = json.Unmarshal(block.Content, &blocks) // any other shape has no text to show
			output = blocks.text()
		}
		s.t.toolResult(block.ToolUseID, output, block.IsError)
	}
}

func (s *claudeStream) rateLimit(e claudeEvent) {
	info := e.RateLimited
	s.t.rejected = info.Status == "rejected" && !info.Overage
	quota := &Quota{Used: 1}
	if info.Status != "rejected" {
		if info.Utilization == nil {
			return
		}
		quota.Used = min(max(*info.Utilization, 0), 1)
	}
	if latest := s.t.now().AddDate(1, 0, 0).Unix(); info.ResetsAt > 0 && info.ResetsAt < latest {
		quota.ResetsAt = time.Unix(info.ResetsAt, 0)
	}
	s.t.reply.Quota = quota
	s.t.showUsage()
}

func (s *claudeStream) result(e claudeEvent) {
	// usage leaves out subagents and side calls; modelUsage has them.
	var input, output int64
	for _, m := range e.Models {
		input, output = input+m.Input+m.CacheRead+m.CacheWrite, output+m.Output
	}
	if e.Usage != nil {
		s.t.tokens(max(input, e.Usage.input(), s.t.reply.Usage.Input), max(output, e.Usage.Output, s.t.reply.Usage.Output))
	}
	if e.Cost != nil {
		s.t.reply.Usage.USD, s.t.reply.Usage.HasCost = max(*e.Cost, 0), true
	}
	s.t.showUsage()

	if e.IsError || strings.HasPrefix(e.Subtype, "error") {
		s.t.fail(s.failure(e))
		return
	}
	if !bytes.HasPrefix(e.Structured, []byte("{")) {
		e.Structured = nil
	}
	s.t.succeed(e.Result, e.Structured)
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
