package agents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"loopgate/agents/internal/transport"
	"loopgate/internal/text"
)

const (
	acpVersion = 1

	// JSON-RPC error codes.
	acpUnknownMethod = -32601
	acpLoginRequired = -32000

	// maxResumes bounds how often one call is prompted again after a denial has ended its turn.
	maxResumes = 20
)

// acpSession is the client's side of one call over the Agent Client Protocol: JSON-RPC, one message a line. It has
// one request open at a time, and offers the agent no files or terminal, so the agent uses its own tools.
type acpSession struct {
	req      Request
	choices  []acpChoice // still to be made
	opened   func()      // if set, called once the agent has read its settings
	openOnly bool        // end the session without a prompt

	t     *transcript
	stdin *transport.Input

	requests int              // sent so far, which is also the id of the latest
	onResult func(acpMessage) // for the latest
	agent    string           // the name that it gave
	id       string
	prompts  int

	message   *text.Window // since the last tool or retry
	messageID string
	spoke     bool   // message holds more than the agent's own notices
	lastChunk string // of message

	tools   map[string]*acpTool // those that have not ended
	denials []string            // since the last prompt

	byTurn, byRequest acpTokens // agents report one or the other
}

// acpChoice is a value for the agent's setting of a category. An empty value leaves it as it is.
type acpChoice struct{ category, value string }

// acpMessage has the fields that we read from any request, notification or response.
type acpMessage struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		SessionID string      `json:"sessionId"`
		Update    acpUpdate   `json:"update"`
		ToolCall  acpUpdate   `json:"toolCall"`
		Options   []acpOption `json:"options"`
	} `json:"params"`
	Result acpResult `json:"result"`
	Error  *acpError `json:"error"`
}

type acpResult struct {
	ProtocolVersion int `json:"protocolVersion"`
	AgentInfo       struct {
		Name string `json:"name"`
	} `json:"agentInfo"`
	SessionID     string `json:"sessionId"`
	ConfigOptions []struct {
		ID       string `json:"id"`
		Category string `json:"category"`
	} `json:"configOptions"`
	Models     *struct{} `json:"models"` // the older way to offer a choice of model
	StopReason string    `json:"stopReason"`
	Usage      *acpUsage `json:"usage"`
}

type acpError struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

// acpOutgoing is a request, a notification or a response of ours.
type acpOutgoing struct {
	Version string    `json:"jsonrpc"`
	ID      any       `json:"id,omitempty"`
	Method  string    `json:"method,omitempty"`
	Params  any       `json:"params,omitempty"`
	Result  any       `json:"result,omitempty"`
	Error   *acpError `json:"error,omitempty"`
}

func (m acpOutgoing) line() string {
	m.Version = "2.0"
	return string(encode(m)) + "\n"
}

type acpFields = map[string]any

func (s *acpSession) request(method string, params acpFields, onResult func(acpMessage)) {
	s.requests++
	s.onResult = onResult
	s.stdin.Send(acpOutgoing{ID: s.requests, Method: method, Params: params}.line())
}

func (s *acpSession) start(t *transcript) transport.Decoder {
	s.t = t
	s.request("initialize", acpFields{"protocolVersion": acpVersion, "clientCapabilities": acpFields{}}, s.initialized)
	return transport.JSONLines(s.receive)
}

func (s *acpSession) receive(m acpMessage) {
	switch {
	case s.t.concluded:
	case m.Method == "session/update":
		// What comes before the prompt is no answer to it, and neither is another session's talk.
		if s.prompts > 0 && cmp.Or(m.Params.SessionID, s.id) == s.id {
			s.update(m.Params.Update)
		}
	case m.Method == "session/request_permission":
		s.stdin.Send(acpOutgoing{ID: m.ID, Result: acpFields{"outcome": s.permit(m.Params.ToolCall, m.Params.Options)}}.line())
	case m.Method != "" && m.ID != nil:
		s.stdin.Send(acpOutgoing{ID: m.ID, Error: &acpError{Code: acpUnknownMethod, Message: "Method not found"}}.line())
	case m.Method == "" && string(m.ID) == fmt.Sprint(s.requests), m.Error != nil && string(m.ID) == "null":
		s.onResult(m)
	}
	if s.t.concluded {
		s.stdin.Close()
	}
}

func (s *acpSession) initialized(m acpMessage) {
	switch {
	case m.Error != nil:
		s.fail(m.Error, Setup)
	case m.Result.ProtocolVersion != acpVersion:
		s.t.fail(failf(Setup, "speaks version %d of the Agent Client Protocol, and loopgate speaks version %d", m.Result.ProtocolVersion, acpVersion))
	default:
		s.agent = m.Result.AgentInfo.Name
		dir, _ := filepath.Abs(s.req.Dir)
		s.request("session/new", acpFields{"cwd": dir, "mcpServers": []any{}}, s.created)
	}
}

func (s *acpSession) created(m acpMessage) {
	if s.opened != nil {
		s.opened()
	}
	switch s.id = m.Result.SessionID; {
	case m.Error != nil:
		s.fail(m.Error, Crashed)
	case s.openOnly:
		s.t.conclude()
	default:
		s.choose(m.Result)
	}
}

// choose makes the choices that the session offers, one by one, and then sends the prompt.
func (s *acpSession) choose(offer acpResult) {
	if len(s.choices) == 0 {
		s.stdin.OnCancel(acpOutgoing{Method: "session/cancel", Params: acpFields{"sessionId": s.id}}.line())
		if looksLikeCommand(s.req.Prompt) {
			s.req.Prompt = promptHeading + "\n\n" + s.req.Prompt
		}
		s.prompt(s.req.Prompt)
		return
	}
	choice := s.choices[0]
	s.choices = s.choices[1:]
	method, params := choice.request(offer)
	if method == "" {
		s.choose(offer)
		return
	}
	params["sessionId"] = s.id
	s.request(method, params, func(m acpMessage) {
		if m.Error != nil {
			s.t.fail(failf(Setup, "does not take the %s %q: %s", choice.category, choice.value, m.Error.text()))
			return
		}
		if m.Result.ConfigOptions != nil { // another model may have other settings
			offer.ConfigOptions = m.Result.ConfigOptions
		}
		s.choose(offer)
	})
}

// request says how to make the choice. The method is "" if there is none to make, or no way to.
func (c acpChoice) request(offer acpResult) (method string, params acpFields) {
	if c.value == "" {
		return "", nil
	}
	for _, option := range offer.ConfigOptions {
		if option.Category == c.category {
			return "session/set_config_option", acpFields{"configId": option.ID, "value": c.value}
		}
	}
	if c.category == "model" && offer.Models != nil {
		return "session/set_model", acpFields{"modelId": c.value}
	}
	return "", nil
}

func (s *acpSession) prompt(prompt string) {
	s.prompts++
	s.denials = nil
	s.newMessage()
	s.request("session/prompt", acpFields{"sessionId": s.id, "prompt": []acpFields{{"type": "text", "text": prompt}}}, s.turnEnded)
}

// turnEnded judges a turn. Agents end one with end_turn after an error or a denial too, so that proves nothing.
func (s *acpSession) turnEnded(m acpMessage) {
	s.t.tools.endAll()
	s.countTurn(m.Result.Usage)
	stop := m.Result.StopReason
	switch {
	case m.Error != nil:
		s.fail(m.Error, Crashed)
	case strings.HasPrefix(s.lastChunk, "Error: "): // how Copilot reports a failed request
		s.t.fail(s.t.classify(s.lastChunk))
	case len(s.denials) > 0 && (stop == "cancelled" || stop == "end_turn" && !s.spoke):
		s.resume()
	case stop == "max_tokens":
		s.t.fail(failf(FullContext, "reached the model's token limit"))
	case stop != "end_turn":
		s.t.fail(failf(Crashed, "stopped before it had finished (%s)", cmp.Or(oneLine(stop), "no reason given")))
	case !s.spoke:
		s.t.succeed("", nil)
	default:
		s.t.succeed(s.message.String(), nil)
	}
}

// resume goes on after a denial that ended the turn. The protocol has no other way to give the reason.
func (s *acpSession) resume() {
	if s.prompts > maxResumes {
		s.t.fail(failf(Crashed, "kept asking for what it may not do: %s", s.denials[0]))
		return
	}
	s.prompt("loopgate denied this, and no person is there to ask:\n\n- " + strings.Join(s.denials, "\n- ") +
		"\n\nGo on without it, and end with the reply that your instructions ask for.")
}

// fail ends the call with the agent's error, which is of kind unknown if neither its words nor its code say more.
func (s *acpSession) fail(e *acpError, unknown FailureKind) {
	failure := s.t.classify(e.text())
	code := e.Code // Gemini's codes are HTTP statuses, and Qwen's details begin with one
	if status, err := strconv.Atoi(leadingStatus().FindString(failure.Message)); err == nil {
		code = status
	}
	switch {
	case failure.Kind != Crashed:
	case code == acpLoginRequired, code == 401:
		failure.Kind = Login
	case code == 400, code == 403, code == 404:
		failure.Kind = Setup
	case code == 408, code == 429, code >= 500 && code < 600:
		failure.Kind = Transient
	default:
		failure.Kind = unknown
	}
	s.t.warn(failure.Message)
	s.t.fail(failure)
}

var leadingStatus = text.Pattern(`^[45]\d\d\b`)

// text is the error with its details. It leaves out the stock name of code -32603, which reads as a server's fault.
func (e *acpError) text() string {
	var data struct {
		Details string `json:"details"`
	}
	_ = json.Unmarshal(e.Data, &data)
	details := cmp.Or(data.Details, strings.TrimPrefix(string(e.Data), "null"))
	message := strings.TrimLeft(strings.TrimPrefix(e.Message, "Internal error"), ": ")
	return cmp.Or(strings.TrimSpace(message+" "+details), fmt.Sprint("error ", e.Code))
}
