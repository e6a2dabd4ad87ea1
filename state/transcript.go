package state

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// OutputKind is the kind of a piece of an agent's output.
type OutputKind string

// The kinds of output.
const (
	Text       OutputKind = "text" // a fragment; it continues the one before
	ToolCall   OutputKind = "tool"
	ToolResult OutputKind = "result"
	Warning    OutputKind = "warning" // an error or a retry inside the CLI, or a cut
)

// Output is one line of a call's transcript. Its text is cleaned and masked.
type Output struct {
	At     time.Time  `json:"at"`
	Kind   OutputKind `json:"kind"`
	Text   string     `json:"text"`
	Tool   string     `json:"tool,omitempty"`
	ID     string     `json:"id,omitempty"` // pairs a result with its call
	Failed bool       `json:"failed,omitempty"`
}

// The files of a call.
const (
	PromptFile     = "prompt.md"
	RawFile        = "raw.log"
	TranscriptFile = "transcript.v1.jsonl"
)

// CallPath is where one file of a call lies.
func (s *Store) CallPath(id string, call int, file string) string {
	return filepath.Join(s.RunDir(id), "calls", fmt.Sprintf("%03d", call), file)
}

// Transcript reads a call's output as it grows.
type Transcript struct {
	path    string
	offset  int64
	backlog int64
}

// Transcript returns a reader that never falls more than backlog bytes behind: older output is skipped, with a
// Warning in its place.
func (s *Store) Transcript(id string, call int, backlog int64) *Transcript {
	return &Transcript{path: s.CallPath(id, call, TranscriptFile), backlog: backlog}
}

// Poll returns the output written since the last call.
func (t *Transcript) Poll() ([]Output, error) {
	file, err := os.Open(t.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var outputs []Output
	if start := info.Size() - t.backlog; start > t.offset {
		t.offset = start
		outputs = append(outputs, Output{At: info.ModTime(), Kind: Warning, Text: "earlier output is in " + t.path})
	}
	lines := bufio.NewReader(io.NewSectionReader(file, t.offset, info.Size()-t.offset))
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return outputs, nil
		} else if err != nil {
			return outputs, err
		}
		t.offset += int64(len(line))
		var output Output
		if json.Unmarshal(line, &output) == nil {
			outputs = append(outputs, output)
		}
	}
}
