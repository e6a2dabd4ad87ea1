package text

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Head keeps at most limit bytes from the start of s, and marks a cut with an ellipsis.
func Head(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return s[:runeStart(s, limit)] + "…"
}

// Ends keeps at most limit bytes from the two ends of s, and says how much was cut between them.
func Ends(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	w := NewWindow(limit)
	_, _ = w.Write([]byte(s))
	return w.String()
}

// Window is a writer that keeps the first quarter and the last three quarters of its limit, whatever passes through.
type Window struct {
	limit      int
	head, tail []byte
	total      int64
}

// NewWindow returns a Window that keeps limit bytes.
func NewWindow(limit int) *Window { return &Window{limit: limit} }

// Write never fails.
func (w *Window) Write(p []byte) (int, error) {
	w.total += int64(len(p))
	toHead := min(len(p), w.limit/4-len(w.head))
	w.head = append(w.head, p[:toHead]...)
	rest, keep := p[toHead:], w.limit-w.limit/4
	w.tail = append(w.tail, rest[max(0, len(rest)-keep):]...)
	if len(w.tail) > 2*keep {
		w.tail = w.tail[:copy(w.tail, w.tail[len(w.tail)-keep:])]
	}
	return len(p), nil
}

// String returns what was kept, with a notice in place of what was not.
func (w *Window) String() string {
	if w.total <= int64(w.limit) {
		return string(w.head) + string(w.tail)
	}
	head, tail := w.head, w.tail[len(w.tail)-(w.limit-w.limit/4):]
	if start := runeStart(string(head), len(head)-1); len(head) > 0 && !utf8.FullRune(head[start:]) {
		head = head[:start]
	}
	for range utf8.UTFMax - 1 {
		if len(tail) > 0 && !utf8.RuneStart(tail[0]) {
			tail = tail[1:]
		}
	}
	return fmt.Sprintf("%s\n[… %d bytes cut …]\n%s", head, w.total-int64(len(head)+len(tail)), tail)
}

func runeStart(s string, i int) int {
	for i > 0 && !utf8.RuneStart(s[i]) {
		i--
	}
	return max(i, 0)
}

// Few names the first few of some names on one line, and counts the rest.
func Few(names []string) string {
	const most = 5
	line := Line(strings.Join(names[:min(len(names), most)], ", "))
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", line, len(names)-most)
	}
	return line
}
