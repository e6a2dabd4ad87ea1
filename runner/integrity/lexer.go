package integrity

import (
	"cmp"
	"slices"
	"strings"

	"loopgate/internal/text"
)

// lexer splits Go, Python, JavaScript, Rust, Java or Ruby into tokens. It drops comments and
// spells strings one way, so that a formatter changes nothing. It accepts any input.
type lexer struct {
	lang   *language
	source string
	at     int
	tokens []*node
	// unclosed is the end of the line on which a quote was last found not to close.
	unclosed int
	// newline and indent describe the gap before the next token.
	newline bool
	indent  int
}

func tokenize(lang *language, source string) []*node {
	l := &lexer{lang: lang, source: source, newline: true}
	for l.at < len(source) {
		l.step()
	}
	return l.tokens
}

var (
	operators     = []string{"===", "!==", "=>", ":=", "==", "!=", "<=", "::", "->", "++", "--", "&&", "||"}
	exampleOutput = text.Pattern(`^(?i://\s*(?:unordered )?output:).*(?:\n[ \t]*//.*)*`)
	numeral       = text.Pattern(`^[\d.]+[eE]\+\d+|^\w*(?:\.\w*)?`)
	hexEscape     = text.Pattern(`\\(?:x[[:xdigit:]]{2}|[uU][[:xdigit:]]{4,8})`)
	hole          = text.Pattern(`\{[^{}]*\}`)
	rustRawString = text.Pattern(`^[bc]?r(#*)"`)
	rustCharacter = text.Pattern(`^'(?:[^\\'\n]|\\.[^'\n]{0,8})'`)
	jsRegexp      = text.Pattern(`^/(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+/[a-z]*`)
)

func (l *lexer) step() {
	rest, hashComments := l.source[l.at:], l.lang == python || l.lang == ruby
	switch c := rest[0]; {
	case c == '\n':
		l.newline, l.indent = true, 0
		l.at++
	case c == ' ' || c == '\t' || c == '\r' || c == '\f':
		l.indent++
		l.at++
	case strings.HasPrefix(rest, "\\\n"):
		l.at += 2
	case l.lang == golang && c == '/' && exampleOutput().MatchString(rest):
		// This comment is an Example's assertion.
		comment := exampleOutput().FindString(rest)
		l.emit(word, "expectedOutput", 0)
		l.emit(literal, strings.Join(strings.Fields(strings.ReplaceAll(comment, "//", "")), " "), len(comment))
	case hashComments && c == '#', !hashComments && strings.HasPrefix(rest, "//"):
		line, _, _ := strings.Cut(rest, "\n")
		l.at += len(line)
	case !hashComments && strings.HasPrefix(rest, "/*"):
		l.blockComment()
	case l.quoted(rest):
	case isDigit(c) || c == '.' && l.lang != rust && len(rest) > 1 && isDigit(rest[1]):
		l.number(rest)
	case isWordByte(c):
		end := 1
		for end < len(rest) && isWordByte(rest[end]) {
			end++
		}
		l.emit(word, rest[:end], end)
	default:
		text := rest[:1]
		for _, operator := range operators {
			if strings.HasPrefix(rest, operator) {
				text = operator
				break
			}
		}
		l.emit(symbol, text, len(text))
	}
}

func (l *lexer) emit(k kind, text string, width int) {
	l.tokens = append(l.tokens, &node{kind: k, text: text, newline: l.newline, indent: l.indent})
	l.newline = false
	l.at += width
}

// number spells 1., 1.0 and 1.00 one way.
func (l *lexer) number(rest string) {
	text := numeral().FindString(rest)
	if strings.HasSuffix(text, ".") && len(text) < len(rest) && rest[len(text)] == '.' {
		text = text[:len(text)-1] // the start of a range
	}
	spelled := strings.Replace(strings.ToLower(text), "e+", "e", 1)
	if whole, fraction, ok := strings.Cut(spelled, "."); ok && strings.Trim(fraction, "0123456789") == "" {
		spelled = cmp.Or(whole, "0") + "." + strings.TrimRight(fraction, "0")
	}
	l.emit(word, spelled, len(text))
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func (l *lexer) blockComment() {
	l.at += 2
	for depth := 1; depth > 0 && l.at < len(l.source); l.at++ {
		switch rest := l.source[l.at:]; {
		case strings.HasPrefix(rest, "*/"):
			depth--
			l.at++
		case l.lang == rust && strings.HasPrefix(rest, "/*"):
			depth++
			l.at++
		case rest[0] == '\n':
			l.newline = true
		}
	}
}

// quoted takes a string, character or regular expression, if one starts here.
func (l *lexer) quoted(rest string) bool {
	c := rest[0]
	switch {
	case l.lang == rust && (c == 'r' || c == 'b' || c == 'c'):
		m := rustRawString().FindStringSubmatch(rest)
		return m != nil && l.delimited(len(m[0]), `"`+m[1], false, true)
	case l.lang == rust && c == '\'':
		return rustCharacter().MatchString(rest) && l.delimited(1, "'", true, false) // otherwise a lifetime
	case (l.lang == javascript || l.lang == ruby) && c == '/' && l.expectsValue():
		pattern := jsRegexp().FindString(rest[:min(len(rest), 1000)])
		if pattern != "" {
			end := strings.LastIndexByte(pattern, '/')
			l.emit(literal, pattern[:end]+string(slices.Sorted(slices.Values([]byte(pattern[end:])))), len(pattern))
		}
		return pattern != ""
	case c == '`' && (l.lang == golang || l.lang == javascript):
		return l.delimited(1, "`", l.lang == javascript, true)
	case c != '"' && c != '\'':
		return false
	case (l.lang == python || l.lang == java) && strings.HasPrefix(rest, strings.Repeat(rest[:1], 3)):
		return l.delimited(3, rest[:3], true, true)
	}
	return l.delimited(1, rest[:1], true, l.lang == rust)
}

func (l *lexer) expectsValue() bool {
	if len(l.tokens) == 0 {
		return true
	}
	last := l.tokens[len(l.tokens)-1]
	return last.is("return") || last.kind == symbol && !last.is(")", "]", "}", "<", "++", "--")
}

var unescapeQuotes = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `\'`, `'`)

// delimited takes text up to closer. It declines a one-line string that never closes, like the apostrophe in JSX text.
func (l *lexer) delimited(opener int, closer string, escapes, multiline bool) bool {
	if l.at < l.unclosed && strings.HasSuffix(l.source[:l.at], `\`) {
		return false // or a line of escaped quotes would be scanned once for each
	}
	rest := l.source[l.at+opener:]
	end, holes := 0, 0
	for ; end < len(rest) && (holes > 0 || !strings.HasPrefix(rest[end:], closer)); end++ {
		switch c := rest[end]; {
		case c == '\n' && !multiline:
			l.unclosed = l.at + end
			return false
		case c == '\\' && escapes:
			end++
		case c == '{' && closer == "`" && escapes && (holes > 0 || strings.HasSuffix(rest[:end], "$")):
			holes++
		case c == '}' && holes > 0:
			holes--
		}
	}
	end = min(end, len(rest))
	content := rest[:end]
	if !escapes {
		content = strings.ReplaceAll(content, `\`, `\\`)
	}
	l.string(content, closer, opener+end+len(closer))
	return true
}

func (l *lexer) string(text, closer string, width int) {
	text = unescapeQuotes.Replace(dedent(text))
	if strings.Contains(text, `\`) {
		text = hexEscape().ReplaceAllStringFunc(text, strings.ToLower)
	}
	tokens := stmt(l.tokens)
	if l.lang == python && tokens.at(-1).is("f", "rf", "fr") || l.lang == javascript && closer == "`" && strings.Contains(text, "${") {
		text = hole().ReplaceAllStringFunc(text, func(code string) string {
			return strings.ReplaceAll(strings.Join(strings.Fields(code), ""), "'", `"`)
		})
	}
	l.emit(literal, text, width)
}

// dedent removes the margin of a multi-line string, which moves when its code is indented again.
func dedent(s string) string {
	if !strings.HasPrefix(s, "\n") {
		return s
	}
	lines := strings.Split(s, "\n")
	margin := len(s)
	for _, line := range lines {
		if content := strings.TrimLeft(line, " \t"); content != "" {
			margin = min(margin, len(line)-len(content))
		}
	}
	for i, line := range lines {
		lines[i] = line[min(margin, len(line)):]
	}
	return strings.Join(lines, "\n")
}
