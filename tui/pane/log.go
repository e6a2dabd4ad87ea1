// Package pane shows an agent's output as it streams. A pane keeps a bounded tail of it and lays out only what is in
// view, so neither memory nor the cost of a frame grows with the output.
// Layer: screens.
package pane

import (
	"strings"
	"unicode/utf8"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
	"loopgate/state"
)

const (
	mostEntries = 10000
	mostBytes   = 2 << 20
	longestLine = 2000 // bytes; a longer one goes on in the next entry
	longestTool = 4096
	resultReach = 500 // how many entries back a result looks for its call
)

type kind uint8

const (
	prose kind = iota
	code
	tool
	warning
	divider
	styled // a row of the summary
)

type outcome uint8

const (
	running outcome = iota
	worked
	failed
)

// entry is one line of text or one tool call.
type entry struct {
	kind                   kind
	outcome                outcome
	flipped                bool // a tool call that is open when the rest are closed, or the reverse
	text, tool, id, result string

	rows []string // as last laid out
	look look
}

func (e *entry) size() int { return len(e.text) + len(e.result) }

// log is a ring of entries. They are numbered from the first ever added, so a position outlasts the dropping of others.
type log struct {
	ring        []entry
	first, next int
	bytes       int
	open        bool // the newest entry is a line that has not ended
	fence       mdfile.Fence
}

func (l *log) at(i int) *entry { return &l.ring[i%mostEntries] }

func (l *log) push(e entry) {
	l.bytes += e.size()
	for l.next > l.first && (l.next-l.first == mostEntries || l.bytes > mostBytes) {
		l.bytes -= l.at(l.first).size()
		*l.at(l.first) = entry{}
		l.first++
	}
	if len(l.ring) < mostEntries {
		l.ring = append(l.ring, entry{})
	}
	*l.at(l.next) = e
	l.next, l.open = l.next+1, false
}

// add cleans the text again, since a transcript is not signed as the journal is.
func (l *log) add(output state.Output) {
	switch output.Kind {
	case state.Text:
		l.write(text.Clean(output.Text))
	case state.ToolCall:
		l.fence = ""
		l.push(entry{kind: tool, tool: line(output.Tool, 40), text: line(output.Text, longestLine), id: line(output.ID, 100)})
	case state.ToolResult:
		l.settle(output)
	case state.Warning:
		l.push(entry{kind: warning, text: line(output.Text, longestLine)})
	}
}

func line(s string, limit int) string { return text.Line(text.Head(s, limit)) }

func (l *log) write(fragment string) {
	for fragment != "" {
		if !l.open {
			e := entry{kind: prose}
			if l.fence != "" {
				e.kind = code
			}
			l.push(e)
		}
		e := l.at(l.next - 1)
		room := longestLine - len(e.text)
		piece, _, ended := strings.Cut(fragment[:min(len(fragment), room+1)], "\n")
		if len(piece) > room {
			for room > 0 && !utf8.RuneStart(piece[room]) {
				room--
			}
			if space := strings.LastIndexByte(piece[:room], ' '); space > 0 {
				room = space + 1
			}
			piece = piece[:room]
		}
		e.text, e.rows, l.bytes = e.text+piece, nil, l.bytes+len(piece)
		fragment = fragment[len(piece):]
		l.open = !ended && fragment == ""
		if ended {
			fragment = fragment[1:]
			l.fence.Step(e.text)
		}
	}
}

func (l *log) settle(result state.Output) {
	id := line(result.ID, 100)
	for i := l.next - 1; i >= max(l.first, l.next-resultReach); i-- {
		if e := l.at(i); e.kind == tool && e.id == id && e.outcome == running {
			e.result, e.outcome, e.rows = strings.Trim(text.Clean(text.Ends(result.Text, longestTool)), "\n"), worked, nil
			if result.Failed {
				e.outcome = failed
			}
			l.bytes += len(e.result)
			return
		}
	}
}
