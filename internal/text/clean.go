// Package text makes untrusted text safe to keep and show: no escape codes, no secrets, bounded in size.
// Layer: plumbing.
package text

import (
	"strings"
	"unicode/utf8"
)

const escape = 0x1b

// Clean removes terminal escape sequences, control characters and direction overrides, and repairs invalid UTF-8.
// Newlines and tabs stay. A sequence split over two calls loses its introducer, so its remainder is inert.
func Clean(s string) string {
	if isPlainASCII(s) {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case r == escape:
			size = sequenceLength(s[i:])
		case r == '\r':
			if i+1 < len(s) && s[i+1] != '\n' {
				out.WriteByte('\n')
			}
		case r == '\u2028' || r == '\u2029':
			out.WriteByte('\n')
		case r == '\n' || r == '\t' || !isControl(r):
			out.WriteRune(r)
		}
		i += size
	}
	return out.String()
}

// Line is Clean for text that must stay on one line: runs of white space become one space.
func Line(s string) string {
	return strings.Join(strings.Fields(Clean(s)), " ")
}

func isPlainASCII(s string) bool {
	for i := range len(s) {
		if c := s[i]; c >= 0x7f || (c < ' ' && c != '\n' && c != '\t') {
			return false
		}
	}
	return true
}

func isControl(r rune) bool {
	return r < ' ' || (r >= 0x7f && r <= 0x9f) || (r >= 0x202a && r <= 0x202e) || (r >= 0x2066 && r <= 0x2069)
}

// sequenceLength measures the escape sequence that starts s. An unterminated one ends with its line, so it cannot
// hide the text after it.
func sequenceLength(s string) int {
	if len(s) < 2 {
		return 1
	}
	i, lastParameter := 1, byte('/')
	switch s[1] {
	case ']', 'P', 'X', '^', '_':
		end := strings.IndexAny(s[2:], "\a\x1b\n")
		if end < 0 {
			return 2
		}
		if s[2+end] == '\a' {
			end++
		}
		return 2 + end
	case '[':
		i, lastParameter = 2, '?'
	}
	for i < len(s) && s[i] >= ' ' && s[i] <= lastParameter {
		i++
	}
	if i < len(s) && s[i] >= '0' && s[i] <= '~' {
		i++
	}
	return i
}
