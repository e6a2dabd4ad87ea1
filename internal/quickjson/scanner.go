package quickjson

import (
	"encoding/json"
	"strings"
	"unicode/utf8"
)

const deepest = 100

// scanner checks the syntax of all that it passes. After a failure, its place means nothing.
type scanner struct {
	text      string
	at, depth int
}

func (s *scanner) peek() byte {
	if s.at < len(s.text) {
		return s.text[s.at]
	}
	return 0
}

func (s *scanner) space() (at int) {
	for c := s.peek(); c == ' ' || c == '\t' || c == '\n' || c == '\r'; c = s.peek() {
		s.at++
	}
	return s.at
}

// take passes a punctuation mark and the space around it.
func (s *scanner) take(mark byte) bool {
	if s.peek() <= ' ' {
		s.space()
	}
	if s.peek() != mark {
		return false
	}
	if s.at++; s.peek() <= ' ' {
		s.space()
	}
	return true
}

func (s *scanner) word(word string) bool {
	found := strings.HasPrefix(s.text[s.at:], word)
	if found {
		s.at += len(word)
	}
	return found
}

// quoted gives a string as it is written. A plain one is ASCII with no escapes.
func (s *scanner) quoted() (content string, plain, ok bool) {
	if s.peek() != '"' {
		return "", false, false
	}
	rest, plain := s.text[s.at+1:], true
	for i := Ordinary(rest); i < len(rest); i += 1 + Ordinary(rest[i+1:]) {
		switch c := rest[i]; {
		case c == '"':
			s.at += i + 2
			return rest[:i], plain, true
		case c == '\\':
			length := escapeLength(rest[i:])
			if length == 0 {
				return "", false, false
			}
			i, plain = i+length-1, false
		case c < ' ':
			return "", false, false
		case c >= utf8.RuneSelf:
			plain = false
		}
	}
	return "", false, false
}

const shortEscapes, escaped = `"\/bfnrt`, "\"\\/\b\f\n\r\t"

func escapeLength(s string) int {
	switch {
	case len(s) >= 2 && strings.IndexByte(shortEscapes, s[1]) >= 0:
		return 2
	case len(s) >= 6 && s[1] == 'u' && strings.Trim(s[2:6], "0123456789abcdefABCDEF") == "":
		return 6
	}
	return 0
}

func unescape(content string) (string, bool) {
	if !utf8.ValidString(content) || strings.Contains(content, `\u`) {
		var text string
		err := json.Unmarshal([]byte(`"`+content+`"`), &text)
		return text, err == nil
	}
	var out strings.Builder
	out.Grow(len(content))
	for {
		before, after, found := strings.Cut(content, `\`)
		if out.WriteString(before); !found {
			return out.String(), true
		}
		out.WriteByte(escaped[strings.IndexByte(shortEscapes, after[0])])
		content = after[1:]
	}
}

func (s *scanner) digits() bool {
	start, at := s.at, s.at
	for at < len(s.text) && s.text[at]-'0' <= 9 {
		at++
	}
	s.at = at
	return at > start
}

// number is empty if there is none.
func (s *scanner) number() string {
	start := s.at
	s.word("-")
	if (!s.word("0") && !s.digits()) || (s.word(".") && !s.digits()) {
		return ""
	}
	if s.peek()|0x20 == 'e' {
		if s.at++; s.peek() == '+' || s.peek() == '-' {
			s.at++
		}
		if !s.digits() {
			return ""
		}
	}
	return s.text[start:s.at]
}

// value passes a value of any kind, and gives it as it is written.
func (s *scanner) value() (raw string, ok bool) {
	start := s.at
	switch s.peek() {
	case '"':
		_, _, ok = s.quoted()
	case '{':
		ok = s.members('}')
	case '[':
		ok = s.members(']')
	default:
		ok = s.word("null") || s.word("true") || s.word("false") || s.number() != ""
	}
	return s.text[start:s.at], ok
}

func (s *scanner) members(closing byte) bool {
	if s.at, s.depth = s.at+1, s.depth+1; s.depth > deepest {
		return false
	}
	for first := true; ; first = false {
		if s.space(); s.peek() == closing {
			s.at, s.depth = s.at+1, s.depth-1
			return true
		}
		if !first && !s.take(',') {
			return false
		}
		if closing == '}' {
			if _, _, ok := s.quoted(); !ok || !s.take(':') {
				return false
			}
		}
		if _, ok := s.value(); !ok {
			return false
		}
	}
}
