package layout

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"loopgate/internal/text"
)

// Untab turns tabs into spaces, since a terminal would jump to its own tab stops.
func Untab(text string) string { return strings.ReplaceAll(text, "\t", "    ") }

// Breaks yields the start and end, in bytes, of each row of one unstyled line. With atSpaces it breaks between words
// where it can and drops the spaces there; without, every byte is in a row.
func Breaks(line string, width int, atSpaces bool) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start, cells, space, inWords := 0, 0, 0, false
		for i := 0; i < len(line); {
			size, wide := 1, 1
			if line[i] >= utf8.RuneSelf || (i+1 < len(line) && line[i+1] >= utf8.RuneSelf) {
				var cluster string
				cluster, wide = ansi.FirstGraphemeCluster(line[i:], ansi.GraphemeWidth)
				size = max(1, len(cluster))
			}
			if atSpaces && inWords && (line[i] == ' ' || wide == 2) { // CJK has no spaces, and breaks anywhere
				space = i
			}
			if cells+wide <= width || i == start {
				i, cells, inWords = i+size, cells+wide, inWords || line[i] != ' '
				continue
			}
			if space > start {
				i = space
			}
			if !yield(start, i) {
				return
			}
			for atSpaces && i < len(line) && line[i] == ' ' {
				i++
			}
			start, cells, inWords = i, 0, false
		}
		if start < len(line) || line == "" {
			yield(start, len(line))
		}
	}
}

// Wrap breaks text into lines of at most width cells, at spaces where it can. Style the lines afterwards: a style does
// not carry over a break.
func Wrap(text string, width int) []string {
	text, width = Untab(text), max(width, 2)
	if strings.Contains(text, "\x1b") {
		return strings.Split(ansi.Wrap(text, width, ""), "\n")
	}
	var rows []string
	for line := range strings.SplitSeq(text, "\n") {
		for start, end := range Breaks(line, width, true) {
			rows = append(rows, line[start:end])
		}
	}
	return rows
}

// Hang wraps text after lead, and indents the later lines to match.
func Hang(lead, text string, width int) []string {
	return hang(lead, Wrap(text, width-Width(lead)))
}

// HangIn is Hang with a style for the text.
func HangIn(style lipgloss.Style, lead, text string, width int) []string {
	lines := Wrap(text, width-Width(lead))
	for i, line := range lines {
		lines[i] = style.Render(line)
	}
	return hang(lead, lines)
}

func hang(lead string, lines []string) []string {
	indent := strings.Repeat(" ", Width(lead))
	for i := range lines {
		lines[i], lead = lead+lines[i], indent
	}
	return lines
}

// Sheet collects the rows of a page.
type Sheet struct {
	Width int
	Rows  []string
}

// Add cleans untrusted words and wraps them after lead. Blank words add nothing.
func (s *Sheet) Add(style lipgloss.Style, lead, words string) {
	if words = strings.TrimSpace(text.Clean(words)); words != "" {
		s.Rows = append(s.Rows, HangIn(style, lead, words, s.Width)...)
	}
}

// Gap adds an empty row, unless the sheet is empty or ends with one.
func (s *Sheet) Gap() {
	if len(s.Rows) > 0 && s.Rows[len(s.Rows)-1] != "" {
		s.Rows = append(s.Rows, "")
	}
}
