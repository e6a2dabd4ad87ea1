// Package rulefile reads and edits the Markdown files that hold an agent's rules and notes, an entry at a time. It serves
// the policies learn and curate, and touches no disk.
// Layer: policies and tools.
package rulefile

import (
	"slices"
	"strings"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
)

// Block is one thing that a file says: a list item with all that hangs from it, or a paragraph with its code.
type Block struct {
	Start, End int    // the lines, as a half-open range of indexes
	Heading    string // the nearest one above
}

// Heading is one of either style. At is the index of its line.
type Heading struct {
	At, Level int
	Title     string
}

// Outline is a Markdown file's structure. Headings, comments, rules and frontmatter belong to no block.
type Outline struct {
	Blocks   []Block
	Headings []Heading
	Body     int    // the first line after the frontmatter
	Unclosed string // what would close the fence or comment that the file ends in
}

var (
	listMarker  = text.Pattern(`^[ \t]*(?:[-*+•]|\d{1,3}[.)])[ \t\x{a0}]+`)
	headingLine = text.Pattern(`^ {0,3}(#{1,6})[ \t\x{a0}]+(.*?)(?:[ \t]+#+)?[ \t]*$`)
	ruleLine    = text.Pattern(`^ {0,3}(?:(?:- *){3,}|(?:\* *){3,}|(?:_ *){3,}|={3,})[ \t]*$`)
	// Claude writes a fact, and then these as paragraphs of their own.
	reasonLabel = text.Pattern(`^\*\*(?:Why|How to apply):?\*\*`)
	yamlKey     = text.Pattern(`^(?:[\w-]+:|#|$)`)
)

// Parse finds the structure of a file's lines.
func Parse(lines []string) Outline {
	o := Outline{Body: frontMatterEnd(lines)}
	title := ""
	for i := o.Body; i < len(lines); {
		switch level, text, height := headingAt(lines, i); {
		case IsBlank(lines[i]), ruleLine().MatchString(lines[i]):
			i++
		case level > 0:
			title, o.Headings = text, append(o.Headings, Heading{i, level, text})
			i += height
		case opensComment(lines[i]):
			for i < len(lines) && !strings.Contains(lines[i], "-->") {
				i++
			}
			if i++; i > len(lines) {
				o.Unclosed = "-->"
			}
		default:
			b := Block{Start: i, Heading: title}
			b.End, o.Unclosed = blockEnd(lines, i)
			o.Blocks, i = append(o.Blocks, b), b.End
		}
	}
	return o
}

// frontMatterEnd tells front matter, which has keys, from prose between two rules across the page.
func frontMatterEnd(lines []string) int {
	fields, body, _ := mdfile.FrontMatter(lines)
	isKey := func(line string) bool { return strings.HasSuffix(yamlKey().FindString(line), ":") }
	if !slices.ContainsFunc(fields, isKey) || !yamlKey().MatchString(fields[0]) {
		return 0
	}
	return body
}

// Section gives the lines from the first heading with this title up to the next heading. With no such heading, it
// gives all of the file's lines.
func (o Outline) Section(title string, lines int) (start, end int, found bool) {
	i := slices.IndexFunc(o.Headings, func(h Heading) bool { return strings.EqualFold(h.Title, title) })
	switch {
	case i < 0:
		return 0, lines, false
	case i+1 < len(o.Headings):
		return o.Headings[i].At, o.Headings[i+1].At, true
	}
	return o.Headings[i].At, lines, true
}

// headingAt reads a heading of either style, and says how many lines it takes.
func headingAt(lines []string, i int) (level int, title string, height int) {
	if parts := headingLine().FindStringSubmatch(lines[i]); parts != nil {
		return len(parts[1]), parts[2], 1
	}
	if i+1 == len(lines) || IsItem(lines[i]) || mdfile.FenceOf(lines[i]) != "" || opensComment(lines[i]) {
		return 0, "", 0
	}
	switch under := strings.TrimSpace(lines[i+1]); {
	case len(under) < 3:
	case strings.Trim(under, "=") == "":
		level = 1
	case strings.Trim(under, "-") == "":
		level = 2
	}
	return level, strings.TrimSpace(lines[i]), 2
}

func blockEnd(lines []string, start int) (end int, unclosed string) {
	item, margin := IsItem(lines[start]), mdfile.Indent(lines[start])
	for i := start; i < len(lines); i++ {
		text := lines[i]
		if IsBlank(text) {
			continue
		}
		if i > start && !continues(text, lines[end-1], item, mdfile.Indent(text) >= margin+2, i > end) {
			break
		}
		if fence := mdfile.FenceOf(WithoutMarker(text)); fence != "" {
			for i++; i < len(lines) && !fence.ClosedBy(lines[i]); {
				i++
			}
			if i == len(lines) {
				return i, string(fence)
			}
		}
		end = i + 1
	}
	return end, ""
}

// continues decides whether a line belongs to the block above it.
func continues(text, previous string, item, indented, afterGap bool) bool {
	switch {
	case indented && (item || !IsItem(text)) && !headingLine().MatchString(text):
		return true
	case headingLine().MatchString(text), ruleLine().MatchString(text), opensComment(text), IsItem(text):
		return false
	case reasonLabel().MatchString(text):
		return true
	case mdfile.FenceOf(text) != "":
		return !afterGap || strings.HasSuffix(strings.TrimRight(previous, "* \t"), ":")
	}
	return !afterGap && mdfile.FenceOf(previous) == ""
}

// IsItem reports whether a line starts a list item.
func IsItem(text string) bool { return listMarker().MatchString(text) }

// WithoutMarker is a line without its bullet or number.
func WithoutMarker(text string) string { return listMarker().ReplaceAllString(text, "") }

// spaces include what pasting and DOS tools leave on a line.
const spaces = " \t\u00a0\x1a"

// IsBlank reports whether a line holds only spaces.
func IsBlank(text string) bool { return strings.Trim(text, spaces) == "" }

// IsItemOf reports whether a line is a list item of just these words. Any marker will do, since a formatter may change it.
func IsItemOf(text, words string) bool {
	return IsItem(text) && strings.Trim(WithoutMarker(text), spaces) == words
}

func opensComment(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "<!--") }

// Divide separates a block's prose, without its list markers, from its fenced code.
func Divide(lines []string) (prose, code string) {
	var said, typed []string
	var fence mdfile.Fence
	for _, text := range lines {
		switch bare := WithoutMarker(text); {
		case fence.ClosedBy(text):
			fence = ""
		case fence != "":
			typed = append(typed, strings.TrimSpace(text))
		case mdfile.FenceOf(bare) != "":
			fence = mdfile.FenceOf(bare)
		case !IsBlank(text):
			said = append(said, strings.TrimSpace(bare))
		}
	}
	return strings.Join(said, " "), strings.Join(typed, "\n")
}

// AsItem writes a block as one list item at the left margin, so that it stays one block wherever it is put.
func AsItem(lines []string) []string {
	marker := listMarker().FindString(lines[0])
	item := []string{"- " + strings.TrimSpace(lines[0][len(marker):])}
	if marker == "" && (mdfile.FenceOf(lines[0]) != "" || strings.HasPrefix(item[0], "- |")) {
		item[0] = strings.TrimSpace(lines[0])
		return append(item, lines[1:]...)
	}
	margin, fence := 0, mdfile.FenceOf(item[0][2:])
	if fence != "" {
		margin = len(marker)
	}
	for _, text := range lines[1:] {
		// Code moves as its fence does, so that its own indentation survives.
		switch opened := mdfile.FenceOf(WithoutMarker(text)); {
		case fence == "":
			margin, fence = min(len(text)-len(strings.TrimLeft(text, " \t")), len(marker)), opened
		case fence.ClosedBy(text):
			fence = ""
		}
		if IsBlank(text) {
			item = append(item, "")
			continue
		}
		item = append(item, "  "+text[min(margin, len(text)-len(strings.TrimLeft(text, " \t"))):])
	}
	return item
}
