//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// step is one scripted turn of the model, in terms that every API can express.
type step struct {
	text          string
	command       string
	path, content string // a file to write with the CLI's own edit tool
	reads         string // the file that command prints, for a CLI that has to use its read tool instead
	tool, input   string // any other tool of Claude's or Gemini's, and its JSON
	verdict       string // JSON, given as structured output where the request offers that
	status        int    // an HTTP error with this body, repeated for every later request
	body          string
	while         string // if set, the error lasts only for as long as requests hold this text
	cached        int    // tokens read from the cache, for Claude
	headers       map[string]string
	until         <-chan struct{} // if set, the reply waits for it to close
}

func say(text string) step            { return step{text: text} }
func shell(command string) step       { return step{command: command} }
func write(path, content string) step { return step{path: path, content: content} }
func view(path string) step           { return step{command: "cat " + path, reads: path} }
func verdict(object string) step      { return step{verdict: object} }
func refuse(status int, body string) step {
	return step{status: status, body: body}
}

// held delays a step until release is called, so that a test can look at the screen meanwhile.
func held(s step) (_ step, release func()) {
	until := make(chan struct{})
	s.until = until
	return s, func() { close(until) }
}

// request is what a CLI sent for one turn.
type request struct{ body []byte }

// count says how often s occurs in the request's JSON strings.
func (r request) count(s string) (n int) {
	decoder := json.NewDecoder(strings.NewReader(string(r.body)))
	for {
		token, err := decoder.Token()
		if err != nil {
			return n
		}
		if value, ok := token.(string); ok {
			n += strings.Count(value, s)
		}
	}
}

// server is a scripted stand-in for the Anthropic, Gemini and OpenAI APIs. Each CLI has its own queue of steps.
type server struct {
	*httptest.Server
	t *testing.T

	mu       sync.Mutex
	steps    map[string][]step
	requests map[string][]request
}

func newServer(t *testing.T) *server {
	s := &server{t: t, steps: map[string][]step{}, requests: map[string][]request{}}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *server) script(agent string, steps ...step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps[agent] = append(s.steps[agent], steps...)
}

// received returns an agent's requests, having checked that they used up its script.
func (s *server) received(agent string) []request {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if left := s.steps[agent]; len(left) > 0 && left[0].status == 0 {
		s.t.Fatalf("%s made %d requests and never asked for %+v", agent, len(s.requests[agent]), left)
	}
	return slices.Clone(s.requests[agent])
}

func (s *server) next(agent string, r request) (step, string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests[agent] = append(s.requests[agent], r)
	id := fmt.Sprint(len(s.requests[agent]))
	if len(s.steps[agent]) == 0 {
		s.t.Errorf("%s made request %s after its script had ended", agent, id)
		return say("The script has ended."), id
	}
	if first := s.steps[agent][0]; first.while != "" && r.count(first.while) == 0 {
		s.steps[agent] = s.steps[agent][1:]
	}
	next := s.steps[agent][0]
	if next.status == 0 {
		s.steps[agent] = s.steps[agent][1:]
	}
	return next, id
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var agent string
	var play func(io.Writer, step, string, request)
	switch path := r.URL.Path; {
	case path == "/v1/messages":
		agent, play = "claude", playAnthropic
	case path == "/v1/responses":
		agent, play = "codex", playOpenAI
	case path == "/v1/chat/completions":
		agent, play = "opencode", playChatCompletions
	case path == "/copilot/v1/chat/completions":
		agent, play = "copilot", playCopilot
	case path == "/qwen/v1/chat/completions":
		agent, play = "qwen", playQwen
	case strings.HasSuffix(path, ":streamGenerateContent"):
		agent, play = "gemini", playGemini
	case strings.HasSuffix(path, ":generateContent"): // Gemini's router, which picks a model
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, geminiChunk(`{"text":`+quote(`{"complexity_reasoning":"scripted","complexity_score":1}`)+`}`))
		return
	default:
		http.NotFound(w, r)
		return
	}
	next, id := s.next(agent, request{body})
	if next.until != nil {
		select {
		case <-next.until:
		case <-s.t.Context().Done():
			return
		}
	}
	for name, value := range next.headers {
		w.Header().Set(name, value)
	}
	if next.status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(next.status)
		fmt.Fprint(w, next.body)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	play(w, next, id, request{body})
}

func quote(s string) string {
	data, _ := json.Marshal(s)
	return string(data)
}

func sse(w io.Writer, kind, fields string) {
	fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fields)
}

func playAnthropic(w io.Writer, s step, id string, r request) {
	tool, input := s.tool, s.input
	switch {
	case s.command != "":
		tool, input = "Bash", `{"command":`+quote(s.command)+`}`
	case s.path != "":
		tool, input = "Write", `{"file_path":`+quote(s.path)+`,"content":`+quote(s.content)+`}`
	case s.verdict != "" && strings.Contains(string(r.body), `"name":"StructuredOutput"`):
		tool, input = "StructuredOutput", s.verdict
	}
	block, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":`+quote(s.text+s.verdict)+`}`, "end_turn"
	if tool != "" {
		block = `{"type":"tool_use","id":"toolu_` + id + `","name":"` + tool + `","input":{}}`
		delta, stop = `{"type":"input_json_delta","partial_json":`+quote(input)+`}`, "tool_use"
	}
	var asked struct {
		Model string `json:"model"`
	}
	_ = json.Unmarshal(r.body, &asked)
	sse(w, "message_start", `,"message":{"id":"msg_`+id+`","type":"message","role":"assistant","model":`+quote(asked.Model)+
		`,"content":[],"usage":{"input_tokens":100,"output_tokens":1,"cache_read_input_tokens":`+fmt.Sprint(s.cached)+`}}`)
	sse(w, "content_block_start", `,"index":0,"content_block":`+block)
	sse(w, "content_block_delta", `,"index":0,"delta":`+delta)
	sse(w, "content_block_stop", `,"index":0`)
	sse(w, "message_delta", `,"delta":{"stop_reason":"`+stop+`"},"usage":{"output_tokens":20}`)
	sse(w, "message_stop", "")
}

func playGemini(w io.Writer, s step, _ string, _ request) {
	part := `{"text":` + quote(s.text+s.verdict) + `}`
	switch {
	case s.tool != "":
		part = `{"functionCall":{"name":"` + s.tool + `","args":` + s.input + `}}`
	case s.reads != "":
		part = `{"functionCall":{"name":"read_file","args":{"file_path":` + quote(s.reads) + `}}}`
	case s.command != "":
		part = `{"functionCall":{"name":"run_shell_command","args":{"command":` + quote(s.command) + `}}}`
	case s.path != "":
		part = `{"functionCall":{"name":"write_file","args":{"file_path":` + quote(s.path) + `,"content":` + quote(s.content) + `}}}`
	}
	fmt.Fprintf(w, "data: %s\n\n", geminiChunk(part))
}

func geminiChunk(part string) string {
	return `{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}],` +
		`"usageMetadata":{"promptTokenCount":100,"candidatesTokenCount":20,"totalTokenCount":120}}`
}

func playOpenAI(w io.Writer, s step, id string, _ request) {
	item := `{"type":"message","role":"assistant","content":[{"type":"output_text","text":` + quote(s.text+s.verdict) + `}]}`
	switch {
	case s.command != "":
		// The long yield keeps a slow machine from getting a session id in place of the output.
		arguments := `{"cmd":` + quote(s.command) + `,"yield_time_ms":30000}`
		item = `{"type":"function_call","call_id":"call_` + id + `","name":"exec_command","arguments":` + quote(arguments) + `}`
	case s.path != "":
		lines := "+" + strings.ReplaceAll(strings.TrimSuffix(s.content, "\n"), "\n", "\n+")
		patch := "*** Begin Patch\n*** Add File: " + s.path + "\n" + lines + "\n*** End Patch\n"
		item = `{"type":"custom_tool_call","call_id":"call_` + id + `","name":"apply_patch","input":` + quote(patch) + `}`
	}
	sse(w, "response.created", `,"response":{"id":"resp_`+id+`"}`)
	sse(w, "response.output_item.done", `,"item":`+item)
	sse(w, "response.completed", `,"response":{"id":"resp_`+id+`","usage":{"input_tokens":100,"output_tokens":20,"total_tokens":120}}`)
}
