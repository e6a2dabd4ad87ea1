// Package markdown styles the little Markdown that agents use most. It works a line at a time, so text can be shown as
// it streams. It hides nothing but the marks themselves: a link keeps its address, and HTML stays as written.
// Layer: screens.
package markdown

import (
	"strings"

	"github.com/charmbracelet/lipgloss"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

var (
	heading = text.Pattern(`^#{1,6} +`)
	item    = text.Pattern(`^( {0,12})([-*+]|\d{1,3}[.)]) +`)
)

// Render lays out a whole text, which must be clean.
func Render(t *theme.Theme, text string, width int) []string {
	var rows []string
	var fence mdfile.Fence
	for line := range strings.SplitSeq(strings.Trim(text, "\n"), "\n") {
		rows = append(rows, Line(t, line, fence.Step(line), width)...)
	}
	return rows
}

// Line lays out one line in at least one row. Code says whether it is inside a fence.
func Line(t *theme.Theme, line string, code bool, width int) []string {
	line = layout.Untab(line)
	switch {
	case mdfile.FenceOf(line) != "":
		return layout.HangIn(t.Muted, "", line, width)
	case code:
		var rows []string
		for start, end := range layout.Breaks(line, width-2, false) {
			rows = append(rows, "  "+t.Code.Render(line[start:end]))
		}
		return rows
	case strings.HasPrefix(line, "> "):
		bar := t.Border.Render("│ ")
		return flow(t, &t.Muted, bar, bar, line[2:], width)
	}
	if mark := heading().FindString(line); mark != "" {
		return flow(t, &t.Title, "", "", line[len(mark):], width)
	}
	if parts := item().FindStringSubmatch(line); parts != nil {
		mark := parts[2]
		if len(mark) == 1 {
			mark = "•"
		}
		lead := parts[1] + t.Accent.Render(mark) + " "
		return flow(t, nil, lead, strings.Repeat(" ", layout.Width(lead)), line[len(parts[0]):], width)
	}
	return flow(t, nil, "", "", line, width)
}

// span is a run of the plain text, up to end, in one style. A nil style is none.
type span struct {
	end   int
	style *lipgloss.Style
}

func flow(t *theme.Theme, base *lipgloss.Style, lead, indent, line string, width int) []string {
	plain, spans := inline(t, base, line)
	var rows []string
	for start, end := range layout.Breaks(plain, width-layout.Width(lead), true) {
		row := lead
		for start < end {
			for spans[0].end <= start {
				spans = spans[1:]
			}
			piece := plain[start:min(end, spans[0].end)]
			if start += len(piece); spans[0].style != nil {
				piece = spans[0].style.Render(piece)
			}
			row += piece
		}
		rows, lead = append(rows, row), indent
	}
	return rows
}

// inline takes out the marks of `code` and **bold**. One that is not closed stays as it is.
func inline(t *theme.Theme, base *lipgloss.Style, line string) (string, []span) {
	var plain strings.Builder
	var spans []span
	add := func(piece string, style *lipgloss.Style) {
		plain.WriteString(piece)
		spans = append(spans, span{plain.Len(), style})
	}
	for {
		at := strings.IndexAny(line, "`*")
		if at < 0 {
			add(line, base)
			return plain.String(), spans
		}
		mark, style := "`", &t.Code
		if line[at] == '*' {
			mark, style = "**", &t.Bold
		}
		rest, opened := strings.CutPrefix(line[at:], mark)
		inside, after, closed := strings.Cut(rest, mark)
		// The stars in "a**b" and "src/**/x/**" are not marks.
		starsInText := mark == "**" && ((at > 0 && !strings.ContainsRune(" (", rune(line[at-1]))) ||
			strings.Trim(inside, " /") != inside)
		if !opened || !closed || inside == "" || starsInText {
			run := len(line) - len(strings.TrimLeft(line[at:], mark[:1]))
			add(line[:run], base)
			line = line[run:]
			continue
		}
		add(line[:at], base)
		add(inside, style)
		line = after
	}
}
