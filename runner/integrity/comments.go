package integrity

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopgate/internal/text"
)

// directive matches comments that a compiler, an interpreter or a linter obeys.
var directive = text.Pattern(`^(//(go:|export |line |/ *<reference)|// \+build|#!)|coding[:=]|@ts-|@jsx|eslint|nolint|noqa|type: *ignore|pragma|webpack[A-Z]`)

// ReadsComments reports whether OnlyComments knows a file's language.
func ReadsComments(file string) bool { return languageOf(file) != nil }

// OnlyComments reports whether two versions of a source file differ in nothing but comments, docstrings and layout.
// In doubt, it says no.
func OnlyComments(file, before, after string) bool {
	switch lang := languageOf(file); {
	case lang == nil, lang == golang && strings.Contains(before+after, `import "C"`): // cgo compiles a comment
		return false
	case lang == shell:
		old, parsed := bareShell(before)
		now, parsedToo := bareShell(after)
		return parsed && parsedToo && old == now
	default:
		return slices.Equal(bareCode(lang, before), bareCode(lang, after))
	}
}

// bareCode is a file's tokens as they were written, with the layout that the language gives a meaning.
func bareCode(lang *language, source string) []string {
	var code []string
	inDoctest := false
	for l := (&lexer{lang: lang, source: source, newline: true}); l.at < len(source); {
		from, count := l.at, len(l.tokens)
		l.step()
		written := source[from:min(l.at, len(source))]
		if len(l.tokens) == count {
			// Cargo runs the code blocks of doc comments as tests.
			fences := 0
			if lang == rust && slices.Contains([]string{"///", "//!", "/**", "/*!"}, written[:min(3, len(written))]) {
				fences = strings.Count(written, "```")
			}
			if len(written) > 2 && (directive().MatchString(written) || fences > 0 || (inDoctest && written[0] == '/')) {
				code = append(code, written)
			}
			inDoctest = inDoctest != (fences%2 == 1)
			continue
		}
		token := l.tokens[count]
		if lang == python && isDocstring(l.tokens, written, source[min(l.at, len(source)):]) {
			continue
		}
		if token.newline && lang == python {
			written = fmt.Sprint(token.indent, " ", written)
		}
		code = append(code, fmt.Sprint(token.newline, written))
	}
	return code
}

// isDocstring takes the last token. A docstring with a doctest in it is a test.
func isDocstring(tokens []*node, written, rest string) bool {
	depth := 0
	if !strings.HasPrefix(written, `"""`) || strings.Contains(written, ">>>") || !tokens[len(tokens)-1].newline {
		return false
	}
	for _, token := range tokens {
		if token.is("(", "[", "{") {
			depth++
		} else if token.is(")", "]", "}") {
			depth--
		}
	}
	line, _, _ := strings.Cut(rest, "\n")
	return depth == 0 && strings.TrimSpace(line) == "" && (len(tokens) == 1 || tokens[len(tokens)-2].is(":"))
}

func bareShell(source string) (string, bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	var out strings.Builder
	if first, _, _ := strings.Cut(source, "\n"); strings.HasPrefix(first, "#!") {
		out.WriteString(first)
	}
	if err == nil {
		err = syntax.NewPrinter(syntax.Minify(true)).Print(&out, file)
	}
	return out.String(), err == nil
}
