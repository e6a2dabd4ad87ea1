package layout

// Columns lines cells up by their width on screen, which a tabwriter does not know. The first row is the longest.
func Columns(rows [][]string) (lines []string) {
	if len(rows) == 0 {
		return nil
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], Width(cell))
		}
	}
	for _, row := range rows {
		var line string
		for i, cell := range row {
			line += Fit(cell, widths[i]+2)
		}
		lines = append(lines, line)
	}
	return lines
}
