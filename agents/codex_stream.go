package agents

import (
	"cmp"
	"strings"

	"loopgate/agents/internal/transport"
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
		Output int64 `json:"output_tokens"`
	} `json:"usage"`
}

type codexItem struct {
	ID      string `json:"id"`
	Type    string `json:"type"`
	Status  string `json:"status"`
	Text    string `json:"text"`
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
	message string
	started map[string]bool
}

func (codex) decoder(t *transcript) transport.Decoder {
	return transport.JSONLines((&codexStream{t: t, started: map[string]bool{}}).event)
}

func (s *codexStream) event(e codexEvent) {
	switch e.Type {
	case "item.started":
		s.start(e.Item)
	case "item.completed":
		s.complete(e.Item)
	case "error":
		if strings.HasPrefix(e.Message, "Reconnecting...") {
			s.message = "" // it may be half of a reply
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
			s.t.showUsage()
		}
		if s.t.wantsStructured {
			s.t.succeed(s.message, withoutNulls(s.message))
		} else {
			s.t.succeed(s.message, nil)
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
	if id := oneLine(item.ID); !s.started[id] {
		const maxOpen = 1000 // items that never complete must not pile up
		if len(s.started) == maxOpen {
			clear(s.started)
		}
		s.started[id] = true
		s.t.toolCall(id, tool, summary)
	}
	return true
}

func (s *codexStream) complete(item codexItem) {
	switch {
	case item.Type == "agent_message":
		s.message = item.Text
		s.t.say(item.Text)
		s.t.endMessage()
	case item.Type == "error":
		s.t.warn(item.Message)
	case s.start(item):
		delete(s.started, oneLine(item.ID))
		s.t.toolResult(item.ID, item.Output, item.Status == "failed" || item.Status == "declined")
	}
}
