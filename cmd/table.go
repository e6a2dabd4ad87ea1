package cmd

import (
	"strings"

	"loopgate/tui/layout"
)

// columns lines cells up by their width on screen, which a tabwriter does not know. The first row is the longest.
func columns(rows [][]string) (lines []string) {
	if len(rows) == 0 {
		return nil
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], layout.Width(cell))
		}
	}
	for _, row := range rows {
		var line string
		for i, cell := range row {
			line += layout.Fit(cell, widths[i]+2)
		}
		lines = append(lines, line)
	}
	return lines
}

func (a *app) sayTable(rows [][]string) {
	for _, line := range columns(rows) {
		a.say("%s", strings.TrimRight(line, " "))
	}
}
