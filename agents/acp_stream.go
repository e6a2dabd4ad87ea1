package agents

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"loopgate/internal/text"
)

// maxACPTools bounds the tool calls that are remembered while they have no result.
const maxACPTools = 256

// acpUpdate has the fields that we read from any session/update, and from the tool call in a permission request.
type acpUpdate struct {
	Type      string      `json:"sessionUpdate"`
	MessageID string      `json:"messageId"`
	Content   acpContents `json:"content"`

	ToolCallID string   `json:"toolCallId"`
	Title      string   `json:"title"`
	Kind       string   `json:"kind"`
	Status     string   `json:"status"`
	RawInput   acpInput `json:"rawInput"`
	RawOutput  struct {
		Content string `json:"content"`
		Message string `json:"message"`
	} `json:"rawOutput"`
	Locations acpContents `json:"locations"`

	Cost *struct {
		Amount   float64 `json:"amount"`
		Currency string  `json:"currency"`
	} `json:"cost"`
	Meta struct {
		Reset bool      `json:"reset"` // Gemini has dropped the message so far
		Usage *acpUsage `json:"usage"` // Qwen's, for one request
	} `json:"_meta"`
}

func (u acpUpdate) ends() bool { return u.Status == "completed" || u.Status == "failed" }

// acpContent is a piece of a message, of a tool's output, or a file that a tool touches.
type acpContent struct {
	Text    string `json:"text"`
	Path    string `json:"path"`
	Content struct {
		Text string `json:"text"`
	} `json:"content"`
}

// acpContents reads a list, as tool calls have, or one item, as messages have.
type acpContents []acpContent

func (c *acpContents) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		*c = make(acpContents, 1)
		_ = json.Unmarshal(data, &(*c)[0])
	} else {
		_ = json.Unmarshal(data, (*[]acpContent)(c))
	}
	return nil // a field of another type is left zero
}

func (c acpContents) text() string {
	if len(c) == 1 {
		return c[0].Text + c[0].Content.Text
	}
	var all strings.Builder
	for _, item := range c {
		all.WriteString(item.Text + item.Content.Text)
	}
	return all.String()
}

func (s *acpSession) update(u acpUpdate) {
	if u.Meta.Usage != nil {
		s.byRequest.add(*u.Meta.Usage)
		s.showTokens()
	}
	switch u.Type {
	case "agent_message_chunk":
		s.chunk(u)
	case "tool_call", "tool_call_update":
		s.toolUpdate(u)
	case "usage_update": // its token figure is the size of the context, not what was spent
		if u.Cost != nil && u.Cost.Currency == "USD" {
			s.t.reply.Usage.USD, s.t.reply.Usage.HasCost = max(u.Cost.Amount, 0), true
			s.t.showUsage()
		}
	}
}

// Copilot sends its own notices as if the model had said them, each as one chunk.
var (
	acpNotice      = text.Pattern(`^(Info|Warning): `)
	acpRetryNotice = text.Pattern(`^\s*Info: [^\n]*Retrying\.\.\.\s*$`)
)

// chunk adds to the message. Only the last message is the reply: a dropped try may have held another verdict.
func (s *acpSession) chunk(u acpUpdate) {
	chunk := u.Content.text()
	if u.Meta.Reset || u.MessageID != "" && u.MessageID != s.messageID {
		s.messageID = u.MessageID
		s.newMessage()
	}
	start := chunk[:min(len(chunk), maxToolResult)]
	switch {
	case start == chunk && acpRetryNotice().MatchString(chunk):
		s.newMessage()
		s.t.retry(chunk, 0)
		return
	case strings.TrimSpace(chunk) == "":
	case !s.spoke && acpNotice().MatchString(start):
		chunk += "\n" // kept, in case it was the model's after all
	default:
		s.spoke, s.lastChunk = true, start
	}
	_, _ = s.message.Write([]byte(chunk))
	s.t.say(chunk)
}

// newMessage drops the message so far. It can no longer give a pass, but a fail in it still stands against one.
func (s *acpSession) newMessage() {
	if s.spoke && s.req.Schema != nil {
		s.t.refuse(s.message.String())
	} else if s.spoke {
		s.t.mayEndTurn(s.message.String()) // the protocol does not show a Stop hook's extra turn
	}
	s.t.endMessage()
	s.message, s.spoke, s.lastChunk = newReply(), false, ""
}

// acpTool is what is known of a tool call, from all its updates so far.
type acpTool struct {
	id, kind, title, output string
	input                   acpInput
	paths                   []string
	shown, denied           bool
}

// acpInput is a tool's arguments, under the names that agents use.
type acpInput struct {
	toolInput
	Command     json.RawMessage `json:"command"` // a shell line or an argv
	Cmd         json.RawMessage `json:"cmd"`
	CommandLine json.RawMessage `json:"CommandLine"`
	Cwd         string          `json:"cwd"`
	Workdir     string          `json:"workdir"`
	Directory   string          `json:"directory"`
}

var isShell = text.Pattern(`^(/usr)?(/bin/)?(ba|z)?sh -l?c$`)

func (in acpInput) command() string {
	for _, field := range []json.RawMessage{in.Command, in.Cmd, in.CommandLine} {
		var line string
		var argv []string
		_, _ = json.Unmarshal(field, &line), json.Unmarshal(field, &argv)
		switch {
		case line != "":
			return line
		case len(argv) == 3 && isShell().MatchString(argv[0]+" "+argv[1]):
			return argv[2]
		case len(argv) > 0:
			return text.ShellQuote(argv...)
		}
	}
	return ""
}

func (in acpInput) dir() string { return cmp.Or(in.Cwd, in.Workdir, in.Directory, in.DirPath) }

// track merges an update into its tool call, which need not have been announced.
func (s *acpSession) track(u acpUpdate) *acpTool {
	tool := s.tools[u.ToolCallID]
	if tool == nil || tool.denied && !u.ends() { // some models use one id for every call
		if len(s.tools) == maxACPTools {
			clear(s.tools)
		}
		tool = &acpTool{id: u.ToolCallID}
		s.tools[tool.id] = tool
		s.newMessage()
	}
	tool.kind, tool.title = cmp.Or(u.Kind, tool.kind), cmp.Or(u.Title, tool.title)
	tool.output = cmp.Or(bounded(cmp.Or(u.Content.text(), u.RawOutput.Content, u.RawOutput.Message), maxToolResult), tool.output)
	if u.RawInput.command()+u.RawInput.summary() != "" {
		u.RawInput.Cwd = cmp.Or(u.RawInput.dir(), tool.input.dir()) // a permission request may repeat only the command
		tool.input = u.RawInput
	}
	for _, item := range slices.Concat(u.Locations, u.Content) {
		if item.Path != "" && !slices.Contains(tool.paths, item.Path) {
			tool.paths = append(tool.paths, item.Path)
		}
	}
	return tool
}

func (tool *acpTool) name() string { return cmp.Or(tool.kind, "tool") }

func (tool *acpTool) details() string {
	return cmp.Or(tool.input.command(), strings.Join(tool.paths, " "), tool.input.summary())
}

func (tool *acpTool) label() string {
	return oneLine(tool.name() + " " + cmp.Or(tool.details(), tool.title))
}

func (s *acpSession) show(tool *acpTool) {
	if !tool.shown {
		tool.shown = true
		s.t.toolCall(tool.id, tool.name(), cmp.Or(tool.details(), tool.title))
	}
}

// acpOwnDenial is how agents word a refusal by their own rules and hooks, for which the protocol has no status.
var acpOwnDenial = text.Pattern(`PreToolUse blocked|Tool execution (blocked|denied)|[Pp]ermission [^\n]{0,80}was (declined|denied)|denied by (policy|permission)`)

func (s *acpSession) toolUpdate(u acpUpdate) {
	tool := s.track(u)
	// A pending call may be announced before the model has written its arguments.
	if tool.details() != "" || cmp.Or(u.Status, "pending") != "pending" {
		s.show(tool)
	}
	if u.ends() {
		delete(s.tools, tool.id)
		if !tool.denied { // which had its result then
			if u.Status == "failed" && acpOwnDenial().MatchString(s.lastChunk+"\n"+tool.output) {
				s.t.deny(tool.name(), tool.output)
			}
			s.newMessage() // what came meanwhile was a notice, or a subagent's
			s.t.toolResult(tool.id, tool.output, u.Status == "failed")
		}
	}
}

type acpUsage struct {
	Input   int64 `json:"inputTokens"`
	Output  int64 `json:"outputTokens"`
	Thought int64 `json:"thoughtTokens"`
	Cached  int64 `json:"cachedReadTokens"`
	Total   int64 `json:"totalTokens"`
}

type acpTokens struct{ input, output, cached int64 }

// add goes by the total, since agents differ on whether input includes cached tokens, and output reasoning.
func (sum *acpTokens) add(u acpUsage) {
	input := max(u.Input, u.Total-u.Output-u.Thought)
	sum.input += input
	sum.output += max(u.Output, u.Total-input)
	sum.cached += u.Cached
}

func (s *acpSession) countTurn(usage *acpUsage) {
	if usage == nil {
		return
	}
	if s.agent == "Copilot" { // which reports the session so far
		s.byTurn = acpTokens{}
	}
	s.byTurn.add(*usage)
	s.showTokens()
}

func (s *acpSession) showTokens() {
	s.t.tokens(max(s.byTurn.input, s.byRequest.input), max(s.byTurn.output, s.byRequest.output))
	s.t.cached(max(s.byTurn.cached, s.byRequest.cached))
	s.t.showUsage()
}
