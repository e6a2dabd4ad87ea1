// Package layout cuts, wraps and frames styled text by the cells that it takes on screen.
// Layer: screens.
package layout

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"loopgate/tui/theme"
)

// Width is the number of cells in one line.
func Width(line string) int { return ansi.StringWidth(line) }

// Cut shortens a line to at most width cells, and marks a cut with an ellipsis.
func Cut(line string, width int) string {
	if width <= 0 {
		return ""
	}
	cut := ansi.Truncate(line, width, "…")
	// Truncate counts a keycap emoji as the one cell of its digit.
	for room := width - 1; Width(cut) > width; room-- {
		cut = ansi.Truncate(line, room, "…")
	}
	return cut
}

// Fit cuts or pads a line to exactly width cells.
func Fit(line string, width int) string {
	used := Width(line)
	if used > width {
		line = Cut(line, width)
		used = Width(line)
	}
	return line + strings.Repeat(" ", max(0, width-used))
}

// Spread puts left and right at the two ends of a line. Left is the one that is cut.
func Spread(left, right string, width int) string {
	if room := width - Width(right) - 1; right != "" && room > 0 {
		return Fit(left, room) + " " + right
	}
	return Fit(left, width)
}

// Block cuts or pads lines to exactly width by height cells.
func Block(lines []string, width, height int) []string {
	block := make([]string, max(0, height))
	for i := range block {
		if i < len(lines) {
			block[i] = lines[i]
		}
		block[i] = Fit(block[i], width)
	}
	return block
}

// Beside joins blocks of one height from left to right.
func Beside(blocks ...[]string) []string {
	var lines []string
	for _, block := range blocks {
		for i, line := range block {
			if i == len(lines) {
				lines = append(lines, "")
			}
			lines[i] += line
		}
	}
	return lines
}

// Box is a frame around a pane. Its content has Width-4 by Height-2 cells.
type Box struct {
	Title, Note   string // at the left and right of the top edge
	Foot          string // at the right of the bottom edge
	Width, Height int
	Focused       bool // drawn in the accent colour, with a cursor before the title
}

// Draw returns exactly Height lines of Width cells.
func (b Box) Draw(t *theme.Theme, lines []string) []string {
	if b.Width < 8 || b.Height < 2 {
		return Block(lines, b.Width, b.Height)
	}
	style := t.Border
	if b.Focused {
		style, b.Title = t.Accent, t.Accent.Render(theme.Cursor)+" "+b.Title
	}
	edge := func(start, left, right, end string) string {
		left = spaced(Cut(left, b.Width-6))
		right = spaced(Cut(right, b.Width-7-Width(left)))
		return style.Render(start+"─") + left + style.Render(strings.Repeat("─", b.Width-4-Width(left+right))) +
			right + style.Render("─"+end)
	}
	side := style.Render("│")
	box := append(make([]string, 0, b.Height), edge("╭", b.Title, b.Note, "╮"))
	for _, line := range Block(lines, b.Width-4, b.Height-2) {
		box = append(box, side+" "+line+" "+side)
	}
	return append(box, edge("╰", "", b.Foot, "╯"))
}

func spaced(label string) string {
	if Width(label) == 0 { // an empty text may still have a colour
		return ""
	}
	return " " + label + " "
}

// Span shortens a duration: 30ms, 0.4s, 12s, 3m05s, 2h10m.
func Span(d time.Duration) string {
	switch d = max(d, 0); {
	case d >= time.Hour:
		return fmt.Sprintf("%dh%02dm", int(d.Hours()), int(d.Minutes())%60)
	case d >= time.Minute:
		return fmt.Sprintf("%dm%02ds", int(d.Minutes()), int(d.Seconds())%60)
	case d > 0 && d < 100*time.Millisecond:
		return fmt.Sprintf("%dms", max(1, d.Milliseconds()))
	case d < 10*time.Second && d%time.Second != 0:
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return fmt.Sprintf("%ds", int(d.Seconds()))
}
