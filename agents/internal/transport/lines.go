package transport

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"loopgate/internal/proc"
	"loopgate/internal/text"
)

const (
	longestString = 1 << 20
	// Lines that are not JSON are kept, within these bounds, since one may explain a failure.
	maxStray, longestStray = 4 << 10, 300
)

// lineLimits bound what is kept of a line. A string keeps its first head bytes and between one and two chunks of
// its end; a line that is still too long, or has too many values to decode in little memory, is dropped.
type lineLimits struct{ head, chunk, line, values int }

var defaultLineLimits = lineLimits{head: longestString / 4, chunk: longestString * 3 / 8, line: 4 << 20, values: 30000}

// jsonLines reads one JSON object a line in bounded memory. It shortens long strings as they pass instead of
// dropping their line, so a result that holds 70 MB of text is still a result.
type jsonLines struct {
	limits lineLimits
	handle func(line []byte) bool // reports whether the line was an event
	stray  *text.Window

	line    []byte
	long    bool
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

// JSONLines passes each line that is a JSON object to handle as an E. A field of an unexpected type is left
// zero, since event types share field names and new releases add more.
func JSONLines[E any](handle func(E)) Decoder {
	decode := func(line []byte) bool {
		var event E
		if err := json.Unmarshal(line, &event); err != nil && !errors.As(err, new(*json.UnmarshalTypeError)) {
			return false
		}
		handle(event)
		return true
	}
	return &jsonLines{limits: defaultLineLimits, stray: text.NewWindow(maxStray), handle: func(line []byte) bool {
		if line[0] == '{' && decode(line) {
			return true
		}
		// A wrapper may have coloured the line.
		if len(line) > longestString || !bytes.Contains(line, []byte("\x1b")) {
			return false
		}
		clean := bytes.TrimSpace([]byte(text.Clean(string(line))))
		return bytes.HasPrefix(clean, []byte("{")) && decode(clean)
	}}
}

func (l *jsonLines) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		piece, complete := bytes.CutSuffix(piece, []byte("\n"))
		l.add(piece)
		if complete {
			l.endLine()
		}
	}
	return len(p), nil
}

// add looks into a line only once it is long enough to reach a limit.
func (l *jsonLines) add(piece []byte) {
	if !l.long {
		l.line = append(l.line, piece...)
		if l.long = len(l.line) >= min(l.limits.head, l.limits.line, l.limits.values); !l.long {
			return
		}
		piece, l.line = bytes.Clone(l.line), l.line[:0]
	}
	for len(piece) > 0 && !l.dropped {
		piece = piece[l.take(piece):]
		l.dropped = len(l.line) > l.limits.line || l.values > l.limits.values
	}
}

// take adds some of p to the line, and says how much.
func (l *jsonLines) take(p []byte) int {
	if !l.inString {
		before, _, opens := bytes.Cut(p, []byte(`"`))
		l.line = append(l.line, before...)
		l.values += bytes.Count(before, []byte(","))
		if !opens {
			return len(p)
		}
		l.line = append(l.line, '"')
		l.inString, l.start, l.tailStart, l.cut = true, len(l.line), 0, 0
		return len(before) + 1
	}
	const lookAhead = 1024 // or a string of many escapes would be searched to its end for each
	plain := p[:min(len(p), max(l.room(), 0), lookAhead)]
	plain, _, _ = bytes.Cut(plain, []byte(`\`))
	plain, _, _ = bytes.Cut(plain, []byte(`"`))
	if l.escape != 0 || len(plain) == 0 {
		l.stringByte(p[0])
		return 1
	}
	l.line = append(l.line, plain...)
	return len(plain)
}

// room is how much more the current string's head, or its newest chunk, can hold.
func (l *jsonLines) room() int {
	if l.tailStart == 0 {
		return l.start + l.limits.head - len(l.line)
	}
	return l.chunk + l.limits.chunk - len(l.line)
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
	if room := l.room(); room > 0 || !utf8.RuneStart(c) && room > -utf8.UTFMax {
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
		_, _ = l.stray.Write([]byte(text.Head(text.Line(string(line[:min(len(line), maxStray)])), longestStray) + "\n"))
	}
	l.line, l.long, l.values, l.dropped, l.inString, l.escape = l.line[:0], false, 0, false, false, 0
}

func (l *jsonLines) End(proc.Result) string {
	l.endLine()
	return strings.TrimSpace(l.stray.String())
}
