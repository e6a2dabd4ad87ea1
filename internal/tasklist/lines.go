package tasklist

import (
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
)

var (
	checkboxLine = text.Pattern(`^(\s*)(?:[-*+]|\d+[.)])\s*\[ *([^\pL\pN\]]?|[xX]) *\](|[^(\[].*)$`)
	bulletLine   = text.Pattern(`^(\s*)(?:[-*+•]|\d+[.)])()(?:\s+(.*))?$`)
	plainLine    = text.Pattern(`^(\s*)(?:\[([ xX~/-])\]\s+)?(\S.*)$`)
	marks        = text.Pattern(`^(?:#.*|(?:[-*+•\s\d.)\x{A0}]|\[.?\])*)`)
	headingLine  = text.Pattern(`^(#+)(?:\s|$)`)
	underline    = text.Pattern(`^(?:={3,}|-{4,})\s*$`)
	ruleLine     = text.Pattern(`^(?:[-*_=]\s*){3,}$`)
	markdownCode = text.Pattern("(?i)^\\s*[`~]+\\s*(?:markdown|md)\\s*$")
	proofLine    = text.Pattern(`(?i)^\s*(?:[-*+]\s+)?[*_]*(check|done when)[*_]*\s*:(?:\*\*)?\s*(.*)$`)
)

// Line is a line of the file. Its Number counts from 1.
type Line struct {
	Number int
	Text   string
	Code   bool // in a code block
	level  int  // of a heading, or 0
}

// Proof takes apart a `check:` or `done when:` line. For any other, the label is empty.
func (l Line) Proof() (label, rest string) {
	if proof := proofLine().FindStringSubmatch(l.Text); proof != nil && !l.Code {
		return proof[1], strings.TrimSpace(proof[2])
	}
	return "", ""
}

func (l Line) blank() bool { return strings.TrimSpace(l.Text) == "" }

func (l Line) rule() bool { return !l.Code && ruleLine().MatchString(l.Text) }

func (l Line) speaks() bool { return !l.blank() && l.level == 0 && !l.rule() }

// words is a heading without its marks.
func (l Line) words() string { return text.Line(l.Text[l.level:]) }

// entry is a line that may begin an item.
type entry struct {
	indent      int
	mark, title string
	boxed       bool
}

func (l Line) entry(parts []string, boxed bool) *entry {
	if parts == nil || l.Code || !l.speaks() {
		return nil
	}
	title := text.Line(parts[3])
	return &entry{mdfile.Indent(l.Text), markOf(parts[2], title), title, boxed || parts[2] != ""}
}

// struck is a title that is crossed out whole, but for its number and a remark. "~~old~~ new" is only a correction.
var struck = text.Pattern(`^\**(?:(?:(?i:task|step|iteration) )?[A-Z]{0,2}-?\d[\w.]*[:)]? )?\**~~[^~]+~~\**(?: ?\([^()]*\))?$`)

// markOf takes an open item that is crossed out for a cancelled one.
func markOf(written, title string) string {
	mark := strings.TrimSpace(written)
	if isOpen(mark) && struck().MatchString(title) {
		return "-"
	}
	return mark
}

func (l Line) box() *entry { return l.entry(checkboxLine().FindStringSubmatch(l.Text), true) }

func (l Line) plain() *entry { return l.entry(plainLine().FindStringSubmatch(l.Text), false) }

func (l Line) listed() *entry {
	if box := l.box(); box != nil {
		return box
	}
	return l.entry(bulletLine().FindStringSubmatch(l.Text), false)
}

// split finds the code blocks and headings. Front matter and comments become empty lines.
func split(texts []string) ([]Line, error) {
	lines := make([]Line, len(texts))
	for i := range lines {
		lines[i].Number = i + 1
	}
	_, body, _ := mdfile.FrontMatter(texts)
	if slices.ContainsFunc(texts[:min(body, len(texts))], checkboxLine().MatchString) {
		body = 0 // tasks between two rules
	}
	for i := body; i < len(texts); i++ {
		line := &lines[i]
		line.Text = plainMarks(texts[i])
		if strings.HasPrefix(line.Text, "<!--") {
			if length := slices.IndexFunc(texts[i:], func(s string) bool { return strings.Contains(s, "-->") }); length >= 0 {
				line.Text, i = "", i+length
				_, lines[i].Text, _ = strings.Cut(texts[i], "-->")
				continue
			}
		}
		length := codeLength(texts[i:], markdownCode().MatchString(line.Text))
		switch heading := headingLine().FindStringSubmatch(line.Text); {
		case length > 0:
			for j := i; j < i+length; j++ {
				lines[j].Text, lines[j].Code = texts[j], true
			}
			i += length - 1
		case mdfile.FenceOf(line.Text) != "" && mdfile.Indent(line.Text) == 0:
			return nil, fmt.Errorf("line %d: a code block that starts with %s is never closed", i+1, mdfile.FenceOf(line.Text))
		case heading != nil:
			line.level = len(heading[1])
		case i+1 < len(texts) && underline().MatchString(texts[i+1]) && (i == 0 || lines[i-1].blank()) &&
			line.speaks() && line.listed() == nil && mdfile.Indent(line.Text) == 0:
			line.level = map[byte]int{'=': 1, '-': 2}[texts[i+1][0]]
			line.Text = strings.Repeat("#", line.level) + " " + line.Text
			i++
		}
	}
	return lines, nil
}

// plainMarks makes plain the no-break spaces of a heading and of a list's marks, as pasted from a web page.
func plainMarks(line string) string {
	lead := marks().FindString(line)
	return strings.ReplaceAll(lead, "\u00a0", " ") + line[len(lead):]
}

// codeLength counts the lines of the code block that the first line opens, if it opens one that is closed. Samples of
// Markdown often hold code blocks with the same marks as their own, so those may nest.
func codeLength(texts []string, nests bool) int {
	fence, depth := mdfile.FenceOf(texts[0]), 1
	for i := 1; fence != "" && i < len(texts); i++ {
		switch line := texts[i]; {
		case fence.ClosedBy(line) && mdfile.Indent(line) < mdfile.Indent(texts[0])+4:
			if depth--; depth == 0 {
				return i + 1
			}
		case nests && mdfile.FenceOf(line) == fence && !fence.ClosedBy(line) && mdfile.Indent(line) < mdfile.Indent(texts[0])+4:
			depth++
		case mdfile.Indent(line) < mdfile.Indent(texts[0]) && checkboxLine().MatchString(line):
			return 0 // the item that held the block has ended
		}
	}
	if nests {
		return codeLength(texts, false)
	}
	return 0
}
