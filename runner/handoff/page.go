package handoff

import (
	"fmt"
	"strings"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
)

const (
	longestLine  = 1500
	longestQuote = 6000
	mostItems    = 60
)

// page writes Markdown in which outside text is only ever words: no heading, HTML, link, image or mention.
type page struct {
	strings.Builder
	secrets *text.Masker
}

var (
	codeSpan   = text.Pattern("`+[^`]+`+")
	blockStart = text.Pattern(`^(\d+[.)]( |$)|[-#>+=|~_*:])`)
	// A zero-width space after @ keeps GitHub from notifying anyone.
	escapes = strings.NewReplacer(`\`, `\\`, "`", "\\`", "<", "&lt;", "[", `\[`, "@", "@&#8203;")
)

// plain masks before it cuts, since half a secret would not be recognised.
func (p *page) plain(outside string, limit int) string {
	return text.Head(text.Line(p.secrets.Mask(text.Clean(outside))), limit)
}

// inline makes outside text one inert line. Simple code spans stay.
func (p *page) inline(outside string) string {
	line, done := p.plain(outside, longestLine), 0
	var out strings.Builder
	for _, span := range codeSpan().FindAllStringIndex(line, -1) {
		if code := line[span[0]:span[1]]; strings.Count(code, "`") == 2 {
			out.WriteString(escapes.Replace(line[done:span[0]]) + code)
			done = span[1]
		}
	}
	out.WriteString(escapes.Replace(line[done:]))
	return blockStart().ReplaceAllStringFunc(out.String(), func(start string) string {
		mark := len(strings.TrimSpace(start)) - 1
		return start[:mark] + `\` + start[mark:]
	})
}

// code makes a path or a command a code span.
func (p *page) code(outside string) string {
	line := p.plain(outside, longestLine)
	if !strings.Contains(line, "`") {
		return "`" + line + "`"
	}
	marks := mdfile.Backticks(line, 2)
	return marks + " " + line + " " + marks
}

// block writes Markdown that is ours, or that inline or code has made.
func (p *page) block(format string, args ...any) {
	if p.Len() > 0 {
		p.WriteString("\n")
	}
	fmt.Fprintf(p, format+"\n", args...)
}

func (p *page) heading(title string) { p.block("## %s", title) }

// prose writes outside text as paragraphs, and reports whether there were any.
func (p *page) prose(outside string) (wrote bool) {
	for paragraph := range strings.SplitSeq(text.Head(p.secrets.Mask(text.Clean(outside)), longestQuote), "\n\n") {
		if line := p.inline(paragraph); line != "" {
			p.block("%s", line)
			wrote = true
		}
	}
	return wrote
}

// quote keeps outside text as it is, in an indented fence that it cannot close.
func (p *page) quote(outside string) {
	content := strings.TrimSpace(text.Ends(p.secrets.Mask(text.Clean(outside)), longestQuote))
	marks := mdfile.Backticks(content, 3)
	p.block("%s", " "+strings.ReplaceAll(marks+"text\n"+content+"\n"+marks, "\n", "\n "))
}

// each makes inert lines of outside texts, and drops the blank ones.
func (p *page) each(outside []string) (lines []string) {
	for _, item := range outside {
		if line := p.inline(item); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// list writes inert lines after a bullet, or the sentence otherwise if there are none.
func (p *page) list(bullet string, lines []string, otherwise string) {
	if more := len(lines) - mostItems; more > 0 {
		lines = append(lines[:mostItems:mostItems], fmt.Sprintf("and %d more", more))
	}
	if len(lines) > 0 {
		p.block("%s", bullet+strings.Join(lines, "\n"+bullet))
	} else if otherwise != "" {
		p.block("%s", otherwise)
	}
}
