package agents

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"loopgate/agents/internal/transport"
	"loopgate/internal/proc"
	"loopgate/internal/text"
)

// opencode waits as long as a provider asks, in silence. A longer wait is left to the engine, which shows it.
const opencodeLongestWait = 2 * time.Minute

var opencodeRefusal = text.Pattern(`Denied by the loopgate hook|This role is read-only|rule which prevents you|rejected permission|unavailable tool`)

// opencodeEvent has the fields that we read from any line of `opencode run --format json`.
type opencodeEvent struct {
	Type  string       `json:"type"`
	Part  opencodePart `json:"part"`
	Error struct {
		Name string `json:"name"`
		Data struct {
			Message string `json:"message"`
			Status  int    `json:"statusCode"`
		} `json:"data"`
	} `json:"error"`

	// A retry, which our plugin prints, as it does the start of a tool.
	Message string `json:"message"`
	Next    int64  `json:"next"`
}

type opencodePart struct {
	Text   string `json:"text"`
	Tool   string `json:"tool"`
	CallID string `json:"callID"`
	State  struct {
		Status string `json:"status"`
		Input  struct {
			toolInput
			File string `json:"filePath"`
		} `json:"input"`
		Output   string `json:"output"`
		Error    string `json:"error"`
		Metadata struct {
			Exit int `json:"exit"`
		} `json:"metadata"`
	} `json:"state"`
	Reason string  `json:"reason"`
	Cost   float64 `json:"cost"`
	Tokens *struct {
		Input     int64 `json:"input"`
		Output    int64 `json:"output"`
		Reasoning int64 `json:"reasoning"`
		Cache     struct {
			Read  int64 `json:"read"`
			Write int64 `json:"write"`
		} `json:"cache"`
	} `json:"tokens"`
}

// opencodeStream has no result event to wait for: a call is good if its last step stopped by itself.
type opencodeStream struct {
	transport.Decoder
	t       *transcript
	message *text.Window // the text of the latest step
	reason  string       // why that step finished
	failure *Failure     // an error since it began
}

func (opencode) decoder(t *transcript) transport.Decoder {
	s := &opencodeStream{t: t, message: newReply()}
	s.Decoder = transport.JSONLines(s.event)
	return s
}

func (s *opencodeStream) event(e opencodeEvent) {
	switch state := e.Part.State; e.Type {
	case "step_start":
		s.message, s.reason, s.failure = newReply(), "", nil
	case "text":
		_, _ = s.message.Write([]byte(e.Part.Text + "\n"))
		s.t.say(e.Part.Text)
		s.t.endMessage()
	case "tool_start":
		s.t.tools.begin(openTool{id: oneLine(e.Part.CallID), name: oneLine(e.Part.Tool), summary: oneLine(state.Input.summary())})
	case "tool_use": // printed once, when the tool has finished
		if opencodeRefusal().MatchString(state.Error) {
			s.t.deny(e.Part.Tool, state.Error)
		}
		s.t.toolCall(e.Part.CallID, e.Part.Tool, cmp.Or(state.Input.File, state.Input.summary()))
		s.t.toolResult(e.Part.CallID, cmp.Or(state.Output, state.Error), state.Status == "error" || state.Metadata.Exit != 0)
	case "step_finish":
		s.finishStep(e.Part)
	case "retry":
		s.retry(e)
	case "error":
		s.fault(e)
	}
}

func (s *opencodeStream) finishStep(step opencodePart) {
	s.reason = step.Reason
	s.t.tools.endAll()
	if step.Tokens == nil {
		return
	}
	usage, spent := &s.t.reply.Usage, step.Tokens
	s.t.tokens(usage.Input+spent.Input+spent.Cache.Read+spent.Cache.Write, usage.Output+spent.Output+spent.Reasoning)
	s.t.cached(usage.Cached + spent.Cache.Read)
	if step.Cost > 0 { // a model whose price opencode does not know costs 0
		usage.USD, usage.HasCost = usage.USD+step.Cost, true
	}
	s.t.showUsage()
	if s.t.budgetUSD > 0 && usage.USD >= s.t.budgetUSD && step.Reason != "stop" {
		s.t.fail(failf(OverBudget, "stopped at the budget"))
	}
}

func (s *opencodeStream) retry(e opencodeEvent) {
	next := time.UnixMilli(e.Next)
	if wait := next.Sub(s.t.now()); wait <= opencodeLongestWait {
		s.t.retry(e.Message, wait)
		return
	}
	s.t.complain(e.Message)
	failure := s.t.classify(e.Message)
	if failure.Kind != Billing {
		failure.Kind, failure.ResetAt = Limit, next
	}
	s.t.fail(failure)
}

func (s *opencodeStream) fault(e opencodeEvent) {
	message := cmp.Or(e.Error.Data.Message, e.Error.Name, "reported an error")
	if status := e.Error.Data.Status; status != 0 {
		message = fmt.Sprintf("%s (status %d)", message, status)
	}
	s.t.complain(message)
	if s.failure != nil && s.failure.Kind != Crashed {
		return // a vaguer error often follows the real one
	}
	s.failure = s.t.classify(message)
	switch e.Error.Name {
	case "ProviderAuthError":
		s.failure.Kind = Login
	case "ContextOverflowError":
		s.failure.Kind = FullContext
	case "UnknownError": // all that it says of a model that it does not have
		if s.failure.Kind == Crashed && !s.t.reply.Usage.HasTokens && strings.HasPrefix(message, "Unexpected server error") {
			s.failure = failf(Setup, "could not start its session; usually the model is unknown, or its provider has no key")
		}
	}
}

func (s *opencodeStream) End(result proc.Result) string {
	stray := s.Decoder.End(result)
	switch {
	case s.t.concluded, result.Ending != proc.Exited:
	case s.failure != nil:
		s.t.fail(s.failure)
	case s.reason == "stop" && result.ExitCode == 0:
		s.t.succeed(s.message.String(), nil)
	case s.reason != "" && result.ExitCode == 0:
		s.t.fail(failf(Crashed, "its last step ended with %q, not with a whole reply", oneLine(s.reason)))
	}
	return stray
}
