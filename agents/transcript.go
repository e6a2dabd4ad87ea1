package agents

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"loopgate/internal/text"
)

const (
	maxReply      = 1 << 20
	maxToolResult = 4 << 10
	maxEventText  = 16 << 10
	maxSummary    = 300
	maxShown      = 4 << 20 // of message text in one call; the rest is only in the raw log
	cutNotice     = 64      // room for the notice that text.Ends adds
)

// transcript gathers what a decoder learns about one call, and is the only way for text to reach an Event.
type transcript struct {
	emit func(Event)
	now  func() time.Time
	done chan struct{} // closed once the CLI has given its outcome

	wantsStructured bool
	budgetUSD       float64

	reply     Reply
	concluded bool
	failure   *Failure
	rejected  bool   // an event said that reply.Quota is used up
	lastError string // the latest error event since the model last made progress

	tools activity
	turns turns

	shown   int
	midLine bool
}

func newTranscript(emit func(Event)) *transcript {
	if emit == nil {
		emit = func(Event) {}
	}
	return &transcript{emit: emit, now: time.Now, done: make(chan struct{})}
}

// say shows a piece of a message.
func (t *transcript) say(s string) {
	t.lastError = ""
	if t.shown > maxShown {
		return
	}
	t.shown += len(s)
	s = text.Clean(s)
	if t.shown > maxShown {
		s = text.Head(s, maxEventText) + "\n[… further text is not shown …]\n"
	}
	for s != "" {
		piece := s
		if len(s) > maxEventText {
			piece = strings.TrimSuffix(text.Head(s, maxEventText), "…")
		}
		t.emit(Event{Kind: Text, Text: piece})
		t.midLine = !strings.HasSuffix(piece, "\n")
		s = s[len(piece):]
	}
}

func (t *transcript) endMessage() {
	if t.midLine {
		t.midLine = false
		t.emit(Event{Kind: Text, Text: "\n"})
	}
}

func (t *transcript) toolCall(id, tool, summary string) {
	t.lastError = ""
	t.endMessage()
	call := openTool{oneLine(id), oneLine(tool), oneLine(summary)}
	t.tools.begin(call)
	t.emit(Event{Kind: ToolCall, ID: call.id, Tool: call.name, Text: call.summary})
}

func (t *transcript) toolResult(id, output string, failed bool) {
	t.tools.end(id)
	t.emit(Event{Kind: ToolResult, ID: oneLine(id), Failed: failed, Text: bounded(output, maxToolResult)})
}

func (t *transcript) retry(why string, delay time.Duration) {
	t.endMessage()
	event := Event{Kind: Retry, Text: oneLine(why)}
	if delay > 0 {
		event.RetryAt = t.now().Add(delay)
	}
	t.emit(event)
}

// warn shows a complaint of the CLI's that says nothing about how the call will end.
func (t *transcript) warn(message string) {
	t.endMessage()
	t.emit(Event{Kind: Error, Text: bounded(message, maxToolResult)})
}

// complain shows an error event, and remembers it in case the call ends with no better explanation.
func (t *transcript) complain(message string) {
	t.lastError = bounded(message, maxToolResult)
	t.warn(message)
}

func (t *transcript) tokens(input, output int64) {
	usage := &t.reply.Usage
	usage.Input, usage.Output, usage.HasTokens = max(input, 0), max(output, 0), true
}

// cached says how many of the input tokens were cache reads. It follows tokens.
func (t *transcript) cached(read int64) {
	t.reply.Usage.Cached = min(max(read, 0), t.reply.Usage.Input)
}

func (t *transcript) showUsage() {
	t.emit(Event{Kind: UsageSoFar, Usage: t.reply.Usage, Quota: t.reply.Quota})
}

// succeed records the final message. A CLI that reports success and has nothing to say has not succeeded.
func (t *transcript) succeed(message string, structured json.RawMessage) {
	message = strings.TrimSpace(bounded(message, maxReply))
	whole := t.turns.whole(message)
	if whole == "" && structured == nil {
		t.fail(failf(Crashed, "ended without a reply"))
		return
	}
	t.conclude()
	t.reply.Text, t.reply.Structured, t.failure = whole, structured, nil
	t.reply.Turns = append(slices.Clip(t.turns.candidates), message)
}

func (t *transcript) fail(f *Failure) {
	t.conclude()
	t.failure = f
}

func (t *transcript) classify(message string) *Failure {
	return classify(bounded(message, 2*maxToolResult), t.now())
}

func (t *transcript) conclude() {
	t.endMessage()
	if !t.concluded {
		t.concluded = true
		close(t.done)
	}
}

// newReply gathers a message that comes in pieces.
func newReply() *text.Window { return text.NewWindow(maxReply - cutNotice) }

// bounded cleans s and keeps at most limit bytes of its two ends.
func bounded(s string, limit int) string {
	if s = text.Clean(s); len(s) <= limit {
		return s
	}
	return text.Ends(s, limit-cutNotice)
}

func oneLine(s string) string {
	return text.Head(text.Line(text.Head(s, maxToolResult)), maxSummary)
}

// toolInput holds the arguments, under every CLI's names, that best say what a tool call does.
type toolInput struct {
	Command     string `json:"command"`
	FilePath    string `json:"file_path"`
	Pattern     string `json:"pattern"`
	Path        string `json:"path"`
	DirPath     string `json:"dir_path"`
	URL         string `json:"url"`
	Query       string `json:"query"`
	Description string `json:"description"`
}

func (in toolInput) summary() string {
	return cmp.Or(in.Command, in.FilePath, in.Pattern, in.Path, in.DirPath, in.URL, in.Query, in.Description)
}
