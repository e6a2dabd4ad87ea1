package gh

import (
	"strings"
	"unicode"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
)

// This file makes untrusted text safe to post. It does not guess how GitHub would parse the text: it writes each code
// block and code span anew, and escapes in the rest all that could open or close one.

const issueReference = `(?:[\w.-]+/[\w.-]+)?#\d+|GH-\d+|https?://\S+/(?:issues|pull)/\d+`

var (
	// live is what GitHub acts on in prose: an address, a mention or a reference to an issue.
	live     = text.Pattern(`(?i)(?:[a-z]+://|www\.)(?:\S*[^\s.,;:!?)'"*>])?|(?:[a-z\d][\w.+-]*)?@[\w./-]*\w|` + issueReference)
	closes   = text.Pattern(`(?i)\b((?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)\b[:\s]*)(` + issueReference + `)`)
	markup   = text.Pattern("[\\\\`<\\[$]|&#?\\w*;|~~~+")
	tableBar = text.Pattern(`(?m)^[\s>|:-]*-[\s|:-]*$`)
	listItem = text.Pattern(`^\s*([-*+]|\d+[.)])\s`)
	language = text.Pattern(`^[\w+-]{1,20}$`)
	// GitHub draws these blocks, or offers to commit them.
	drawn = text.Pattern(`(?i)mermaid|geojson|topojson|stl|math|suggestion`)
)

// Safe turns untrusted Markdown into at most limit bytes that mention nobody, load and link nothing, close no issue and
// hide nothing. Code, lists, tables and emphasis stay. Give it lines of its own, after an empty one.
func Safe(untrusted string, limit int) string {
	untrusted = strings.TrimRight(strings.TrimLeft(visible(untrusted), "\n"), " \t\n")
	for keep := limit; keep > 0; keep = keep * 3 / 4 {
		if safe := safeBlocks(text.Head(untrusted, keep)); len(safe) <= limit {
			return safe
		}
	}
	return ""
}

// SafeLine is Safe for a part of a line, such as a list item. It takes about limit bytes of the text.
func SafeLine(untrusted string, limit int) string {
	return safeProse(text.Head(text.Line(visible(untrusted)), limit), false)
}

// Code shows untrusted text, such as a path or a test's name, as a code span.
func Code(untrusted string) string { return span(text.Head(text.Line(visible(untrusted)), 300)) }

// Unclosing is for a title or a commit message, where no markup helps: "Fixes #7" becomes "Fixes issue #7", which
// closes nothing.
func Unclosing(untrusted string) string { return closes().ReplaceAllString(untrusted, "${1}issue $2") }

// visible drops the characters that take no room, but for the joiners that some scripts need.
func visible(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) && r != '\u200c' && r != '\u200d' {
			return -1
		}
		return r
	}, text.Clean(s))
}

func safeBlocks(source string) string {
	var out []string
	lines, inList := strings.Split(source, "\n"), false
	for i := 0; i < len(lines); i++ {
		line, end := lines[i], i+1
		fence := mdfile.FenceOf(line)
		switch blank := strings.TrimSpace(line) == ""; {
		case blank:
			out = append(out, "")
		case fence != "":
			for end < len(lines) && !fence.ClosedBy(lines[end]) {
				end++
			}
			margin, info, _ := strings.Cut(line, string(fence))
			out, i = append(out, block(strings.TrimSpace(info), margin, lines[i+1:end])), end
		case mdfile.Indent(line) >= 4 && !inList && (i == 0 || strings.TrimSpace(lines[i-1]) == ""):
			for end < len(lines) && mdfile.Indent(lines[end]) >= 4 {
				end++
			}
			out, i = append(out, block("", "    ", lines[i:end])), end-1
		default:
			inList = listItem().MatchString(line) || inList && mdfile.Indent(line) > 0
			out = append(out, safeProse(line, inTable(lines, i)))
		}
	}
	return strings.Join(out, "\n")
}

// inTable reports whether a line may be a table's row, where a bar ends even a code span.
func inTable(lines []string, at int) bool {
	if !strings.Contains(lines[at], "|") || !strings.Contains(lines[at], "`") && !live().MatchString(lines[at]) {
		return false
	}
	for i := min(at+1, len(lines)-1); i >= 0 && (i > at || strings.TrimSpace(lines[i]) != ""); i-- {
		if tableBar().MatchString(lines[i]) {
			return true
		}
	}
	return false
}

// block starts at the margin, so that no list or quote can end it early.
func block(info, margin string, lines []string) string {
	if !language().MatchString(info) || drawn().MatchString(info) {
		info = ""
	}
	var code strings.Builder
	for _, line := range lines {
		code.WriteString(strings.TrimPrefix(line, margin) + "\n")
	}
	marks := mdfile.Backticks(code.String(), 3)
	return marks + info + "\n" + code.String() + marks
}

var backticks = text.Pattern("`+")

func safeProse(line string, inTable bool) string {
	var out strings.Builder
	code := func(content string) {
		if inTable {
			content = strings.ReplaceAll(strings.ReplaceAll(content, `\|`, "|"), "|", `\|`)
		}
		if strings.HasSuffix(out.String(), "`") { // or the two runs of marks would be one
			out.WriteByte(' ')
		}
		out.WriteString(span(content))
	}
	words := func(s string) {
		from := 0
		for _, at := range live().FindAllStringIndex(s, -1) {
			out.WriteString(escape(s[from:at[0]]))
			code(s[at[0]:at[1]])
			from = at[1]
		}
		out.WriteString(escape(s[from:]))
	}
	runs, from := backticks().FindAllStringIndex(line, -1), 0
	for i, opener := range runs {
		for j := i + 1; j < len(runs) && opener[0] >= from; j++ {
			if closer := runs[j]; closer[1]-closer[0] == opener[1]-opener[0] {
				words(line[from:opener[0]])
				code(strings.TrimSpace(line[opener[1]:closer[0]]))
				from = closer[1]
			}
		}
	}
	words(line[from:])
	return out.String()
}

func escape(words string) string {
	return markup().ReplaceAllStringFunc(words, func(mark string) string {
		switch mark[0] {
		case '~':
			return strings.Repeat(`\~`, len(mark))
		case '`': // GitHub's parser can lose a later span after a stray one, even if that is escaped
			return "&#96;"
		}
		return `\` + mark
	})
}

func span(content string) string {
	marks := mdfile.Backticks(content, 1)
	if len(marks) > 3 { // GitHub does not pair very long runs
		content, marks = strings.ReplaceAll(content, "`", "'"), "`"
	}
	if len(marks) > 1 || content == "" {
		content = " " + content + " "
	}
	return marks + content + marks
}
