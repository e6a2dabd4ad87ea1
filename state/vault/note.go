package vault

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"loopgate/internal/mdfile"
)

// note is a Markdown file with a line for each of its own, and the audience of each worked out.
type note struct {
	lines    []line
	title    string
	audience audience
}

type line struct {
	raw      string
	text     string // without marks; empty for front matter
	audience audience
	level    int // of a heading, else 0
	code     bool
	section  int // the line of the heading above, or of the one that a heading lies under; -1 for none
}

func (l line) heading() string { return strings.TrimSpace(l.text[l.level:]) }
func (l line) indented() bool  { return strings.HasPrefix(l.raw, " ") || strings.HasPrefix(l.raw, "\t") }
func (l line) blank() bool     { return strings.TrimSpace(l.text) == "" }

// bullet returns the text of a list item.
func (l line) bullet() (string, bool) {
	s := strings.TrimLeft(l.text, " \t")
	if l.code || len(s) < 2 || s[1] != ' ' || !strings.Contains("-*+", s[:1]) {
		return "", false
	}
	return strings.TrimSpace(s[2:]), true
}

// parseNote gives each line the nearest marks: its own, its bullet's, its section's, or the note's.
func parseNote(content string) note {
	lines := strings.Split(ended(content), "\n")
	n := note{lines: make([]line, len(lines)-1)}
	for i := range n.lines {
		n.lines[i] = line{raw: lines[i], section: -1}
	}
	n.outline(n.frontMatter(lines))
	n.spreadMarks()
	n.inheritMarks()
	return n
}

// frontMatter reads the marks among Obsidian's properties, and returns the first line after them.
func (n *note) frontMatter(lines []string) int {
	fields, body, _ := mdfile.FrontMatter(lines)
	key := ""
	for _, values := range fields {
		if name, rest, ok := strings.Cut(values, ":"); ok && mdfile.Indent(values) <= mdfile.Indent(lines[0]) {
			key, values = strings.ToLower(strings.TrimSpace(name)), rest
		}
		for _, value := range strings.FieldsFunc(values, func(r rune) bool { return strings.ContainsRune(" \t,[]\"'#", r) }) {
			if key == "project" && value != "-" {
				n.audience = n.audience.with(projectMark + value)
			} else if _, mark := cutMarks("#" + value); key == "tags" {
				n.audience = n.audience.with(string(mark))
			}
		}
	}
	return body
}

// outline finds the headings, and the marks that each line and heading has of its own.
func (n *note) outline(first int) {
	section, title := -1, -1
	var fence mdfile.Fence
	for i := first; i < len(n.lines); i++ {
		l := &n.lines[i]
		l.text, l.audience = cutMarks(l.raw)
		level := len(l.raw) - len(strings.TrimLeft(l.raw, "#"))
		// A marked heading ends a code block that was left open, which would otherwise swallow its mark.
		if level > 0 && strings.HasPrefix(l.raw[level:], " ") && (fence == "" || l.audience != "") {
			l.level, fence = level, ""
			for section >= 0 && n.lines[section].level >= level {
				section = n.lines[section].section
			}
			if l.section, section = section, i; level == 1 && title < 0 {
				title, n.title = i, l.heading()
			}
			continue
		}
		l.section, l.code = section, fence.Step(l.raw)
		if l.audience != "" && onlyTags(l.text) {
			// Straight beneath a heading, tags are about its section. Anywhere else they are about the note.
			if l.text = ""; section < 0 || slices.ContainsFunc(n.lines[section+1:i], func(l line) bool { return !l.blank() }) {
				n.audience = n.audience.with(string(l.audience))
			} else {
				n.lines[section].audience = n.lines[section].audience.with(string(l.audience))
			}
		}
	}
	if title >= 0 {
		n.audience = n.audience.with(string(n.lines[title].audience))
	}
}

func onlyTags(s string) bool {
	for word := range strings.FieldsSeq(s) {
		if word[0] != '#' && !strings.EqualFold(word, "tags:") {
			return false
		}
	}
	return true
}

// topic is the title, or else the file's name.
func (n note) topic(name string) string {
	return cmp.Or(n.title, strings.TrimSuffix(path.Base(name), path.Ext(name)))
}

// under returns the heading that a line lies directly beneath.
func (n note) under(l line) string {
	if l.section < 0 {
		return ""
	}
	return n.lines[l.section].heading()
}

// span finds the first section with one of these headings: its heading's line, and the line after its last text.
func (n note) span(headings ...string) (start, end int, found bool) {
	for _, heading := range headings {
		for start, l := range n.lines {
			if l.level < 2 || !strings.EqualFold(l.heading(), heading) {
				continue
			}
			for end = start + 1; end < len(n.lines) && (n.lines[end].level == 0 || n.lines[end].level > l.level); {
				end++
			}
			for strings.TrimSpace(n.lines[end-1].raw) == "" {
				end--
			}
			return start, end, true
		}
	}
	return 0, 0, false
}

// splice returns the note's text with some lines replaced.
func (n note) splice(from, to int, with ...string) string {
	var out strings.Builder
	for _, l := range n.lines[:from] {
		out.WriteString(l.raw + "\n")
	}
	for _, raw := range with {
		out.WriteString(raw + "\n")
	}
	for _, l := range n.lines[to:] {
		out.WriteString(l.raw + "\n")
	}
	return out.String()
}

// withSection parses content, having added the first of these headings if it has none of them.
func withSection(content string, headings ...string) (n note, start, end int) {
	n = parseNote(content)
	start, end, found := n.span(headings...)
	if !found {
		n = parseNote(ended(content) + "\n## " + headings[0] + "\n")
		start, end = len(n.lines)-1, len(n.lines)
	}
	return n, start, end
}

// itemEnd is the line after a bullet and all that is indented beneath it.
func (n note) itemEnd(start int) int {
	end := start + 1
	for i := end; i < len(n.lines) && (n.lines[i].indented() || n.lines[i].raw == ""); i++ {
		if !n.lines[i].blank() {
			end = i + 1
		}
	}
	return end
}

// paragraphEnd is the line after those that a paragraph or a bullet is wrapped over.
func (n note) paragraphEnd(start int) int {
	const mostLines = 40
	end := start + 1
	for end < min(len(n.lines), start+mostLines) && n.continues(end) {
		end++
	}
	return end
}

// joined makes one line of several.
func (n note) joined(from, to int) string {
	var words []string
	for _, l := range n.lines[from:to] {
		words = append(words, strings.Fields(l.text)...)
	}
	return strings.Join(words, " ")
}

// asBullet makes outside text one list item, whose further lines can pass for neither headings nor marks.
func asBullet(s string, a audience) string {
	first, rest, _ := strings.Cut(unmarked(strings.TrimSpace(s)), "\n")
	item := "- " + first + a.suffix() + "\n"
	for more := range strings.Lines(ended(rest)) {
		if more != "\n" {
			item += "  "
		}
		item += more
	}
	return item
}

func withoutComments(s string) string {
	for {
		before, rest, opened := strings.Cut(s, "<!--")
		_, after, closed := strings.Cut(rest, "-->")
		if !opened || !closed {
			return s
		}
		s = strings.TrimRight(before, " ") + after
	}
}
