package diffview

import (
	"fmt"

	"github.com/charmbracelet/x/ansi"

	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

// ListTop is the index of the first file that List shows.
func (v *View) ListTop(height int) int { return max(0, min(v.Index()-height/2, len(v.Files)-height)) }

// List returns a row for each file around the cursor's.
func (v *View) List(width, height int) (rows []string) {
	t, top, current := v.theme, v.ListTop(height), v.Index()
	for i := top; i < min(len(v.Files), top+height); i++ {
		f, cursor, mark, style := v.Files[i], " ", " ", t.Text
		switch {
		case f.Dropped:
			mark, style = t.Mark(false), t.Muted
		case f.Viewed:
			mark, style = t.Mark(true), t.Muted
		}
		if i == current {
			cursor, style = t.Key.Render(theme.Cursor), t.Bold
		}
		tail := v.size(f)
		if len(f.Notes) > 0 {
			tail = t.Warning.Render(fmt.Sprint(theme.Warn, len(f.Notes))) + " " + tail
		}
		if !f.Dropped && f.Drops() != "" {
			tail = t.Mark(false) + " " + tail
		}
		name := Tail(Visible(f.Path), width-6-layout.Width(tail))
		rows = append(rows, layout.Spread(cursor+mark+" "+t.Accent.Render(string(f.Status))+" "+style.Render(name), tail, width))
	}
	return rows
}

// Tail shortens a path from its start, since its end says more.
func Tail(path string, width int) string {
	if over := layout.Width(path) - width; over > 0 {
		return layout.Cut(ansi.TruncateLeft(path, over+1, "…"), width)
	}
	return path
}
