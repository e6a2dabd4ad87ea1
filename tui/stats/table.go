package stats

import (
	"fmt"
	"slices"
	"strings"

	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

const (
	tableEdges  = 3 // the box's two edges and the column names
	longestName = 40
	shortName   = 14 // cells that a flexible column keeps while others can still go
	extra       = 5  // a column this spare is shown only where there is ample room
)

// column is a table's heading, and how readily it goes when the window is narrow.
type column struct {
	name  string
	left  bool
	flex  bool // may be cut
	spare int  // the highest goes first; 0 always stays
	width int
}

// table is rows with a cursor. Only the rows in view are drawn.
type table struct {
	columns     []column
	rows        [][]string
	cursor, top int
}

func newTable(columns []column, rows [][]string) table {
	for i := range columns {
		columns[i].width = layout.Width(columns[i].name)
		for _, row := range rows {
			columns[i].width = max(columns[i].width, layout.Width(row[i]))
		}
	}
	return table{columns: columns, rows: rows}
}

func (t *table) move(by int) { t.cursor = max(0, min(t.cursor+by, len(t.rows)-1)) }

// fit returns each column's width, zero for one that is left out, and the gap between them. Extra columns go first,
// then the gaps close and names are cut, and only then do other columns go.
func (t *table) fit(room int) (widths []int, gap int) {
	widths = make([]int, len(t.columns))
	excess := func(spare, gap, longest int) int {
		total := -gap
		for i, c := range t.columns {
			if widths[i] = c.width; c.flex {
				widths[i] = min(c.width, longest)
			}
			if c.spare > spare || c.width == 0 {
				widths[i] = 0
			} else {
				total += widths[i] + gap
			}
		}
		return total - room
	}
	spare, longest := len(t.columns), longestName
	for spare >= extra && excess(spare, 2, longest) > 0 {
		spare--
	}
	for spare > 0 && excess(spare, 1, shortName) > 0 {
		spare--
	}
	for gap = 3; gap > 1 && excess(spare, gap, longest) > 0; {
		gap--
	}
	for excess(spare, gap, longest) > 0 && longest > 4 {
		longest--
	}
	return widths, gap
}

func (t *table) draw(th *theme.Theme, box layout.Box) []string {
	visible := max(1, box.Height-tableEdges)
	t.top = max(0, min(max(t.top, t.cursor-visible+1), t.cursor, len(t.rows)-visible))
	widths, gap := t.fit(box.Width - 6)
	line := func(cell func(i int) string) string {
		var cells []string
		for i, width := range widths {
			switch content := cell(i); {
			case width == 0:
			case t.columns[i].left:
				cells = append(cells, layout.Fit(content, width))
			default:
				cells = append(cells, strings.Repeat(" ", width-layout.Width(content))+content)
			}
		}
		return strings.Join(cells, strings.Repeat(" ", gap))
	}
	lines := []string{"  " + th.Muted.Render(line(func(i int) string { return t.columns[i].name }))}
	for at := t.top; at < min(len(t.rows), t.top+visible); at++ {
		row, lead := slices.Clone(t.rows[at]), "  "
		if at == t.cursor {
			row[0], lead = th.Title.Render(row[0]), th.Title.Render(theme.Cursor)+" "
		}
		lines = append(lines, lead+line(func(i int) string { return row[i] }))
	}
	if len(t.rows) > visible {
		box.Foot = th.Muted.Render(fmt.Sprintf("%d of %d", t.cursor+1, len(t.rows)))
	}
	return box.Draw(th, lines)
}
