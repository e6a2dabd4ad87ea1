package agents

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"loopgate/internal/proc"
	"loopgate/internal/text"
)

// lineLimits bound what is kept of a line. A string keeps its first head bytes and between one and two chunks of
// its end; a line that is still too long, or has too many values to decode in little memory, is dropped.
type lineLimits struct{ head, chunk, line, values int }

var defaultLineLimits = lineLimits{head: maxReply / 4, chunk: maxReply * 3 / 8, line: 4 << 20, values: 30000}

// jsonLines reads one JSON object a line in bounded memory. It shortens long strings as they pass instead of
// dropping their line, so a result that holds 70 MB of text is still a result.
type jsonLines struct {
	limits lineLimits
	handle func(line []byte) bool // reports whether the line was an event
	stray  *text.Window

	line    []byte
	values  int
	dropped bool

	inString  bool
	tailStart int // where in line the current string's head ends; set once the head is full
	chunk     int // where in line the newest chunk starts
	start     int // where in line the current string starts
	cut       int64
	escape    int // bytes left of an escape; afterBackslash before its length is known
}

const afterBackslash = -1

// decodeLines passes each line that is a JSON object to handle as an E. A field of an unexpected type is left
// zero, since event types share field names and new releases add more.
func decodeLines[E any](handle func(E)) *jsonLines {
	decode := func(line []byte) bool {
		var event E
		var mismatch *json.UnmarshalTypeError
		if err := json.Unmarshal(line, &event); err != nil && !errors.As(err, &mismatch) {
			return false
		}
		handle(event)
		return true
	}
	return &jsonLines{limits: defaultLineLimits, stray: text.NewWindow(maxToolResult), handle: func(line []byte) bool {
		if line[0] == '{' && decode(line) {
			return true
		}
		// A wrapper may have coloured the line.
		if len(line) > maxReply || !bytes.Contains(line, []byte("\x1b")) {
			return false
		}
		clean := bytes.TrimSpace([]byte(text.Clean(string(line))))
		return bytes.HasPrefix(clean, []byte("{")) && decode(clean)
	}}
}

func (l *jsonLines) Write(p []byte) (int, error) {
	for _, c := range p {
		switch {
		case c == '\n':
			l.endLine()
		case l.dropped:
		case len(l.line) >= l.limits.line, l.values > l.limits.values:
			l.dropped = true
		case l.inString:
			l.stringByte(c)
		default:
			l.line = append(l.line, c)
			switch c {
			case '"':
				l.inString, l.start, l.tailStart, l.cut = true, len(l.line), 0, 0
			case ',':
				l.values++
			}
		}
	}
	return len(p), nil
}

func (l *jsonLines) stringByte(c byte) {
	switch {
	case l.escape == afterBackslash && c == 'u':
		l.escape = 4
	case l.escape == afterBackslash:
		l.escape = 0
	case l.escape > 0:
		l.escape--
	case c == '"':
		l.inString = false
		if l.cut > 0 {
			l.line = append(l.line[:l.tailStart], fmt.Sprintf(`\n[… %d bytes cut …]\n%s`, l.cut, l.line[l.tailStart:])...)
		}
	default:
		l.shorten(c)
		if c == '\\' {
			l.escape = afterBackslash
		}
	}
	l.line = append(l.line, c)
}

// shorten runs outside escapes, before c is added, and cuts only between characters so that the JSON stays valid.
func (l *jsonLines) shorten(c byte) {
	full := len(l.line) - l.chunk - l.limits.chunk
	if l.tailStart == 0 {
		full = len(l.line) - l.start - l.limits.head
	}
	if continues := c&0xc0 == 0x80; full < 0 || continues && full < 3 {
		return
	}
	if l.tailStart == 0 {
		l.tailStart = len(l.line)
	} else {
		l.cut += int64(l.chunk - l.tailStart)
		l.line = append(l.line[:l.tailStart], l.line[l.chunk:]...)
	}
	l.chunk = len(l.line)
}

func (l *jsonLines) endLine() {
	line := bytes.TrimSpace(l.line)
	// A broken event may hold a model's prose, so only plain lines are kept to explain a failure.
	if len(line) > 0 && !l.dropped && !l.handle(line) && line[0] != '{' {
		_, _ = l.stray.Write([]byte(oneLine(string(line[:min(len(line), maxToolResult)])) + "\n"))
	}
	l.line, l.values, l.dropped, l.inString, l.escape = l.line[:0], 0, false, false, 0
}

func (l *jsonLines) end(proc.Result) string {
	l.endLine()
	return strings.TrimSpace(l.stray.String())
}
