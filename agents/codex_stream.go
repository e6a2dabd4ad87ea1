package agents

import (
	"cmp"
	"strings"

	"loopgate/agents/internal/transport"
	"loopgate/internal/text"
)

// codexEvent has the fields that we read from any line of "codex exec --json".
type codexEvent struct {
	Type    string    `json:"type"`
	Message string    `json:"message"`
	Item    codexItem `json:"item"`
	Error   struct {
		Message string `json:"message"`
	} `json:"error"`
	Usage *struct {
		Input  int64 `json:"input_tokens"`
		Cached int64 `json:"cached_input_tokens"`
		Output int64 `json:"output_tokens"`
	} `json:"usage"`
}

type codexItem struct {
	ID      string `json:"id"`
	Type    string `json:"type"`
	Status  string `json:"status"`
	Text    string `json:"text"`
	Phase   string `json:"phase"`
	Message string `json:"message"`
	Command string `json:"command"`
	Output  string `json:"aggregated_output"`
	Tool    string `json:"tool"`
	Query   string `json:"query"`
	Changes []struct {
		Path string `json:"path"`
	} `json:"changes"`
}

type codexStream struct {
	t       *transcript
	message codexItem // the latest
	acted   bool      // a tool has been called since
}

func (codex) decoder(t *transcript) transport.Decoder {
	return transport.JSONLines((&codexStream{t: t}).event)
}

func (s *codexStream) event(e codexEvent) {
	switch e.Type {
	case "item.started":
		s.start(e.Item)
	case "item.completed":
		s.complete(e.Item)
	case "error":
		if strings.HasPrefix(e.Message, "Reconnecting...") {
			s.message = codexItem{} // it may be half of a reply
			s.t.retry(e.Message, 0)
			s.t.lastError = bounded(e.Message, maxToolResult)
		} else {
			s.t.complain(e.Message)
		}
	case "turn.failed":
		s.t.fail(s.t.classify(cmp.Or(e.Error.Message, s.t.lastError, "the turn failed")))
	case "turn.completed":
		if e.Usage != nil {
			s.t.tokens(e.Usage.Input, e.Usage.Output)
			s.t.cached(e.Usage.Cached)
			s.t.showUsage()
		}
		if s.t.wantsStructured {
			s.t.succeed(s.message.Text, withoutNulls(s.message.Text))
		} else {
			s.t.succeed(s.message.Text, nil)
		}
	}
}

// start reports an item as a tool call, once, and says whether it is one.
func (s *codexStream) start(item codexItem) bool {
	var tool, summary string
	switch item.Type {
	case "command_execution":
		tool, summary = "shell", unwrapShell(item.Command)
	case "file_change":
		paths := make([]string, len(item.Changes))
		for i, change := range item.Changes {
			paths[i] = change.Path
		}
		tool, summary = "apply_patch", strings.Join(paths, " ")
	case "mcp_tool_call", "web_search":
		tool, summary = cmp.Or(item.Tool, item.Type), item.Query
	default:
		return false
	}
	if s.t.tools.name(item.ID) == "" {
		s.acted = true
		s.t.toolCall(item.ID, tool, summary)
	}
	return true
}

func (s *codexStream) complete(item codexItem) {
	switch {
	case item.Type == "agent_message":
		s.keepMessage()
		s.message, s.acted = item, false
		s.t.say(item.Text)
		s.t.endMessage()
	case item.Type == "error":
		s.t.warn(item.Message)
	case s.start(item):
		if item.Status == "declined" {
			s.t.deny(s.t.tools.name(item.ID), item.Output)
		}
		s.t.toolResult(item.ID, item.Output, item.Status == "failed" || item.Status == "declined")
	}
}

// keepMessage is called when another message follows. Nothing in the stream says that a Stop hook caused that, and
// not every model labels its messages.
func (s *codexStream) keepMessage() {
	switch phase := s.message.Phase; {
	case phase == "final_answer", phase == "" && !s.acted:
		s.t.endTurn(s.message.Text)
	case phase == "" && !s.t.wantsStructured: // under a schema, even a remark has the form of an answer
		s.t.mayEndTurn(s.message.Text)
	}
}

var codexRefusal = text.Pattern(`codex_core::tools::router: error=(.*(?:blocked by|[Rr]ejected).*)`)

// codexDenial reads a line of stderr, which is the only trace of a tool that Codex did not run. Else tool is "".
func codexDenial(line string) (tool, why string) {
	match := codexRefusal().FindStringSubmatch(line)
	if match == nil {
		return "", ""
	}
	if strings.HasPrefix(match[1], "patch") {
		return "apply_patch", match[1]
	}
	if _, reason, found := strings.Cut(match[1], `Rejected(\"`); found {
		return "shell", strings.TrimSuffix(reason, `\")" }`)
	}
	return "shell or apply_patch", match[1] // a hook's refusal reads the same for both
}
