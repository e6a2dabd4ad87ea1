package research

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/research/search"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

func short(score float64) string { return strconv.FormatFloat(score, 'g', 5, 64) }

// progress plots the best score so far against the iteration, on the score's own scale.
func (s *Screen) progress(width, height int) []string {
	t, steps := s.theme, s.study.Progress
	box := layout.Box{Title: t.Bold.Render("Best score"), Foot: t.Muted.Render("by iteration"), Width: width, Height: height}
	if len(steps) == 0 {
		return box.Draw(t, nil)
	}
	first, last := steps[0].Score, steps[len(steps)-1].Score
	low, high, latest := min(first, last), max(first, last), max(1, steps[len(steps)-1].Iteration)
	for _, island := range s.study.Islands {
		latest = max(latest, island.Round)
	}
	axis, rows := max(len(short(low)), len(short(high))), height-3
	columns := max(2, width-6-axis)
	heights := make([]int, columns) // in eighths of a row
	for x := range heights {
		found := sort.Search(len(steps), func(i int) bool { return steps[i].Iteration > (x*(latest+1))/columns && (x < columns-1) })
		if found > 0 && high > low {
			// Halves, since the span of two finite scores can overflow.
			heights[x] = 1 + int((steps[found-1].Score/2-low/2)/(high/2-low/2)*float64(rows*8-1))
		} else if found > 0 {
			heights[x] = 1
		}
	}
	blocks := []rune(" ▁▂▃▄▅▆▇█")
	var lines []string
	for row := rows - 1; row >= 0; row-- {
		label, edge := "", "│"
		if row == 0 {
			label, edge = short(low), "┤"
		} else if row == rows-1 && high > low {
			label, edge = short(high), "┤"
		}
		bars := make([]rune, columns)
		for x, eighths := range heights {
			bars[x] = blocks[min(max(eighths-8*row, 0), 8)]
		}
		lines = append(lines, t.Muted.Render(fmt.Sprintf("%*s ", axis, label))+t.Border.Render(edge)+t.Accent.Render(string(bars)))
	}
	return box.Draw(t, append(lines, t.Muted.Render(strings.Repeat(" ", axis+2)+layout.Spread("0", strconv.Itoa(latest), columns))))
}

// shades run from worst to best. They differ in texture, so the map reads without colour.
var shades = []string{"░", "▒", "▓", "█"}

// heat is the grid seen along two of its niches. A place holds the best of all the cells behind it.
type heat struct {
	down, across  int // niches; across is -1 if there is only one
	rows, columns []string
	best          map[[2]int]*search.Solution
	ranked        []*search.Solution
}

func (s *Screen) heat() heat {
	niches := len(s.study.Archive.Niches)
	h := heat{down: s.axes % niches, across: -1, columns: []string{""}, best: map[[2]int]*search.Solution{}}
	if h.rows = s.study.Search.Axis(h.down); niches > 1 {
		h.across = (h.down + 1) % niches
		h.columns = s.study.Search.Axis(h.across)
	}
	for _, elite := range s.study.Search.Elites() {
		if at := h.place(elite); h.best[at] == nil {
			h.best[at], h.ranked = elite, append(h.ranked, elite)
		}
	}
	return h
}

func (h heat) place(solution *search.Solution) (at [2]int) {
	if at[0] = slices.Index(h.rows, solution.Cell[h.down]); h.across >= 0 {
		at[1] = slices.Index(h.columns, solution.Cell[h.across])
	}
	return at
}

// shade goes by rank, so that one bad score does not wash out the rest.
func (h heat) shade(solution *search.Solution) string {
	better := slices.IndexFunc(h.ranked, func(other *search.Solution) bool { return other.Score == solution.Score })
	if better == 0 {
		return shades[len(shades)-1]
	}
	return shades[len(shades)-2-(better-1)*(len(shades)-1)/(len(h.ranked)-1)]
}

func (s *Screen) grid(width, height int) []string {
	t, niches := s.theme, s.study.Archive.Niches
	filled, all := s.study.Search.Coverage()
	box := layout.Box{Title: t.Bold.Render("Niches"), Note: t.Muted.Render(fmt.Sprintf("%d of %d cells", filled, all)), Width: width, Height: height}
	if len(niches) == 0 {
		return box.Draw(t, layout.Wrap("The problem has no archive.niches, so all its solutions share one cell.", width-4))
	}
	h, chosen := s.heat(), [2]int{}
	if list := s.solutions(); len(list) > 0 {
		chosen = h.place(list[s.cursor()])
	}
	box.Foot = t.Muted.Render("worse ") + t.Accent.Render(strings.Join(shades, "")) + t.Muted.Render(" best")
	title, side := text.Line(niches[h.down].Name)+" ↓", 0
	if h.across >= 0 {
		title += "  " + text.Line(niches[h.across].Name) + " →"
	}
	for _, label := range h.rows {
		side = min(max(side, layout.Width(label)), (width-4)/3)
	}
	cell := min(max((width-4-side)/len(h.columns), 3), 14)
	// A grid too large for the box shows the part around the selected solution.
	firstRow, lastRow := window(chosen[0], len(h.rows), height-4)
	firstColumn, lastColumn := window(chosen[1], len(h.columns), (width-4-side)/cell)
	heading := strings.Repeat(" ", side)
	for _, label := range h.columns[firstColumn:lastColumn] {
		if edge, _, binned := strings.Cut(label, ".."); binned && len(label) >= cell {
			label = edge
		}
		heading += " " + layout.Fit(text.Line(label), cell-1)
	}
	lines := []string{t.Muted.Render(title), t.Muted.Render(heading)}
	for row := firstRow; row < lastRow; row++ {
		line := t.Muted.Render(layout.Fit(text.Line(h.rows[row]), side))
		for column := firstColumn; column < lastColumn; column++ {
			line += s.cell(h, [2]int{row, column}, chosen, cell-1)
		}
		lines = append(lines, line)
	}
	return box.Draw(t, lines)
}

func window(chosen, count, room int) (first, end int) {
	room = min(max(room, 1), count)
	first = min(max(0, chosen-room/2), count-room)
	return first, first + room
}

func (s *Screen) cell(h heat, at, chosen [2]int, width int) string {
	solution, lead := h.best[at], " "
	if solution == nil {
		return lead + s.theme.Border.Render(layout.Fit("·", width))
	}
	style, figure := s.theme.Accent, " "+short(solution.Score)
	if at == chosen {
		lead = s.theme.Bold.Render(theme.Cursor)
	}
	if solution.Score == h.ranked[0].Score {
		style = s.theme.Good
	}
	if room := len(" -1.2345"); width >= room+2 && len(figure) <= room {
		return lead + style.Render(strings.Repeat(h.shade(solution), width-room)) + layout.Fit(figure, room)
	}
	return lead + style.Render(strings.Repeat(h.shade(solution), width))
}
