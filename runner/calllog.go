package runner

import (
	"encoding/json"
	"errors"
	"os"
	"sync"
	"time"

	"loopgate/agents"
	"loopgate/internal/text"
	"loopgate/state"
)

// These keep a flood of output from filling the disk. The final message does not depend on them.
const (
	largestTranscript = 16 << 20
	largestRawLog     = 32 << 20
)

// callLog stores what an agent prints. It is a convenience, so a failed write costs only the log.
type callLog struct {
	transcript, raw *cappedFile
	secrets         *text.Masker
	held            string
}

func openCallLog(transcriptPath, rawPath string, secrets *text.Masker) (*callLog, error) {
	transcript, err := os.OpenFile(transcriptPath, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	raw, err := os.OpenFile(rawPath, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, errors.Join(err, transcript.Close())
	}
	return &callLog{
		transcript: &cappedFile{file: transcript, room: largestTranscript},
		raw:        &cappedFile{file: raw, room: largestRawLog, secrets: secrets},
		secrets:    secrets,
	}, nil
}

// add stores an event, and returns what is to be shown of it.
func (l *callLog) add(event agents.Event) []state.Output {
	if l.transcript.room <= 0 {
		return nil
	}
	if event.Kind != agents.Text {
		return append(l.flush(), l.write(outputOf(event, l.secrets))...)
	}
	var safe string
	safe, l.held = l.secrets.MaskStream(l.held + event.Text)
	return l.write(state.Output{Kind: state.Text, Text: safe})
}

func (l *callLog) flush() []state.Output {
	held := l.held
	l.held = ""
	return l.write(state.Output{Kind: state.Text, Text: held})
}

func (l *callLog) write(output state.Output) []state.Output {
	if l.transcript.room <= 0 || (output.Kind == state.Text && output.Text == "") {
		return nil
	}
	output.At = time.Now().UTC()
	line, _ := json.Marshal(output) // strings and a time always encode
	if len(line)+1 >= l.transcript.room {
		output = state.Output{At: output.At, Kind: state.Warning, Text: "too much output; the rest of this call is not shown"}
		line, _ = json.Marshal(output)
		l.transcript.room = len(line) + 1
	}
	_, _ = l.transcript.Write(append(line, '\n'))
	return []state.Output{output}
}

func (l *callLog) close() {
	_, _ = l.raw.file.WriteString(l.raw.held)
	_ = l.transcript.file.Close()
	_ = l.raw.file.Close()
}

func outputOf(event agents.Event, secrets *text.Masker) state.Output {
	kind := state.Warning
	switch event.Kind {
	case agents.Text:
		kind = state.Text
	case agents.ToolCall:
		kind = state.ToolCall
	case agents.ToolResult:
		kind = state.ToolResult
	}
	return state.Output{Kind: kind, Text: secrets.Mask(event.Text), Tool: event.Tool, ID: event.ID, Failed: event.Failed}
}

type cappedFile struct {
	mutex   sync.Mutex
	file    *os.File
	room    int
	secrets *text.Masker
	held    string
}

func (c *cappedFile) Write(p []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if n := min(len(p), c.room); n > 0 {
		var safe string
		safe, c.held = c.secrets.MaskStream(c.held + string(p[:n]))
		_, _ = c.file.WriteString(safe)
		c.room -= n
	}
	return len(p), nil
}
