// Package syntax finds the comments, strings, numbers and keywords in a line of code. It reads each byte once and
// compiles nothing, so it costs nothing at start-up and no file can hold up a frame.
// Layer: screens.
package syntax

import (
	"cmp"
	"strings"
)

// Class is what a byte of code is part of.
type Class uint8

// The classes.
const (
	Plain Class = iota
	Comment
	String
	Number
	Keyword
	Name // of a function that is called or declared, or of a key
	Classes
)

// State is the comment or string that an earlier line left open. Zero is none.
type State uint8

// span is a comment or a string that may go on for lines.
type span struct {
	open, close string
	class       Class
	raw         bool // a backslash escapes nothing
}

// Language is how to read one kind of file. A nil Language finds nothing.
type Language struct {
	files    string // extensions and whole names, between spaces
	comments []string
	spans    []span
	quotes   string // of strings that end on their line
	keywords string // between spaces
	anyCase  bool
	loose    bool // text needs no quotes, so a comment or a string does not start inside a word
	keys     bool // a line may start with a key, before a colon or an equals sign
}

// Scan reads a line and returns the state for the next. Unless classes is nil, it gets the class of each byte.
func (l *Language) Scan(line string, state State, classes []Class) State {
	if l == nil {
		return 0
	}
	for i := 0; i < len(line); {
		var size int
		var class Class
		if state == 0 {
			size, class, state = l.token(line, i, classes != nil)
		} else {
			open := l.spans[state-1]
			end := closing(line[i:], open.close, open.raw)
			if size, class = cmp.Or(end, len(line)-i), open.class; end > 0 {
				state = 0
			}
		}
		for j := i; classes != nil && j < i+size; j++ {
			classes[j] = class
		}
		i += size
	}
	return state
}

// token reads what starts at line[i]. Only if it is wanted does it look a word up.
func (l *Language) token(line string, i int, wanted bool) (size int, class Class, state State) {
	rest, first := line[i:], line[i]
	if size = WordLength(rest); size > 0 {
		if wanted {
			class = l.word(line[:i], rest[:size], rest[size:])
		}
		return size, class, 0
	}
	switch first {
	case ' ':
		return 1, Plain, 0
	case '\\': // what it escapes, as in a regular expression, opens nothing
		return min(len(rest), 2), Plain, 0
	}
	for n, span := range l.spans {
		if strings.HasPrefix(rest, span.open) {
			return len(span.open), span.class, State(n + 1)
		}
	}
	for _, comment := range l.comments {
		if strings.HasPrefix(rest, comment) && (!l.loose || i == 0 || line[i-1] == ' ') {
			return len(rest), Comment, 0
		}
	}
	if strings.IndexByte(l.quotes, first) >= 0 && (!l.loose || i == 0 || WordLength(line[i-1:i]) == 0) {
		if end := closing(rest[1:], rest[:1], false); end > 0 && l.keys && strings.HasPrefix(rest[1+end:], ":") {
			return 1 + end, Name, 0
		} else if end > 0 {
			return 1 + end, String, 0
		}
	}
	// Where a single quote starts no string, as in Rust's 'a, it may still hold one character, and that may be a quote.
	if strings.HasPrefix(rest, `'"'`) {
		return 3, String, 0
	}
	return 1, Plain, 0
}

func (l *Language) word(before, word, after string) Class {
	if l.anyCase {
		word = strings.ToLower(word)
	}
	switch {
	case l.keys && strings.Trim(before, " -") == "" && isKey(after):
		return Name
	case '0' <= word[0] && word[0] <= '9':
		return Number
	case !strings.HasSuffix(before, ".") && strings.Contains(l.keywords, " "+word+" "):
		return Keyword
	case strings.HasPrefix(after, "("):
		return Name
	}
	return Plain
}

func isKey(after string) bool {
	after = strings.TrimLeft(after, " ")
	return strings.HasPrefix(after, ":") || strings.HasPrefix(after, "=")
}

// closing is the length of text up to the end of the first mark that is not escaped, or 0 if there is none.
func closing(text, mark string, raw bool) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && !raw {
			i++
		} else if text[i] == mark[0] && strings.HasPrefix(text[i:], mark) {
			return i + len(mark)
		}
	}
	return 0
}

// WordLength is the length of the name or number that text starts with. All that is not ASCII counts as letters.
func WordLength(text string) int {
	for i := range len(text) {
		if c := text[i]; c < 0x80 && c != '_' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z') {
			return i
		}
	}
	return len(text)
}
