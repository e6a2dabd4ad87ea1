package novelty

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type kind int

const (
	word kind = iota
	number
	quoted
	symbol
)

type token struct {
	kind   kind
	text   string
	line   int
	indent string // the white space that starts its line
}

// syntax is how a language writes comments.
type syntax struct {
	line        string
	open, close string
}

func syntaxOf(file string) syntax {
	switch strings.ToLower(strings.TrimPrefix(path.Ext(file), ".")) {
	case "go", "c", "h", "cc", "cpp", "hpp", "cu", "cs", "java", "js", "mjs", "cjs", "jsx", "ts", "tsx", "rs", "swift", "kt", "scala", "zig", "php", "dart":
		return syntax{"//", "/*", "*/"}
	case "py", "sh", "bash", "rb", "pl", "r", "jl", "awk", "nim", "ex", "exs", "yaml", "yml", "toml":
		return syntax{line: "#"}
	case "hs":
		return syntax{"--", "{-", "-}"}
	case "lua":
		return syntax{"--", "--[[", "]]"}
	case "sql", "lean":
		return syntax{"--", "/*", "*/"}
	case "ml":
		return syntax{"", "(*", "*)"}
	case "lisp", "scm", "clj", "rkt":
		return syntax{line: ";"}
	}
	return syntax{}
}

// lex splits any text into tokens, and drops its comments.
func lex(source string, comments syntax) (tokens []token) {
	line, indent := 1, leadingSpace(source)
	for rest := source; rest != ""; {
		length, kind, kept := next(rest, comments)
		piece := rest[:length]
		if rest = rest[length:]; kept {
			tokens = append(tokens, token{kind, piece, line, indent})
		}
		if piece == "\n" {
			line, indent = line+1, leadingSpace(rest)
		}
	}
	return tokens
}

func leadingSpace(s string) string { return s[:len(s)-len(strings.TrimLeft(s, " \t"))] }

func next(rest string, comments syntax) (length int, k kind, kept bool) {
	starts := func(prefix string) bool { return prefix != "" && strings.HasPrefix(rest, prefix) }
	first, width := utf8.DecodeRuneInString(rest)
	switch {
	case unicode.IsSpace(first):
		return width, symbol, false
	case starts("\\\n"):
		return 2, symbol, false
	case starts(comments.open):
		body, _, _ := strings.Cut(rest[len(comments.open):], comments.close)
		return min(len(rest), len(comments.open+comments.close)+len(body)), symbol, false
	case starts(comments.line):
		comment, _, _ := strings.Cut(rest, "\n")
		return len(comment), symbol, false
	case starts(`"""`), starts(`'''`):
		return stringLength(rest, rest[:3], true), quoted, true
	case first == '"', first == '\'', first == '`':
		return stringLength(rest, rest[:1], first == '`'), quoted, true
	case unicode.IsDigit(first):
		return span(rest, func(r rune) bool { return inWord(r) || r == '.' }), number, true
	case inWord(first):
		return span(rest, inWord), word, true
	}
	for _, operator := range operators {
		if starts(operator) {
			return len(operator), symbol, true
		}
	}
	return width, symbol, true
}

var operators = strings.Fields("**= //= <<= >>= ** // << >> <= >= == != += -= *= /= %= &= |= ^= := -> => && || ++ --")

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func span(s string, holds func(rune) bool) int { return len(s) - len(strings.TrimLeftFunc(s, holds)) }

// stringLength takes an unclosed string to the end of its line, or of the text if it may span lines.
func stringLength(s, quote string, spansLines bool) int {
	for i := len(quote); i < len(s); i++ {
		switch {
		case s[i] == '\\' && quote != "`":
			i++
		case strings.HasPrefix(s[i:], quote):
			return i + len(quote)
		case s[i] == '\n' && !spansLines:
			return i
		}
	}
	return len(s)
}

var keywords = strings.Fields(`and as async await break case catch class const continue def del do done elif else
	end esac except fi finally fn for from func function global if import in is lambda let loop match new nonlocal not or
	pass raise return struct switch then throw try until var while with yield`)

// label is what is left of a token when names and values do not count.
func (t token) label() string {
	if t.kind == symbol || (t.kind == word && slices.Contains(keywords, t.text)) {
		return t.text
	}
	return [...]string{word: "name", number: "number", quoted: "string"}[t.kind]
}
