package memory

import (
	"slices"

	"github.com/charmbracelet/lipgloss"

	"loopgate/internal/text"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

// row is a line of a list. One with no value is a heading or a remark, which the cursor passes over.
type row struct {
	id           string
	mark         string // styled
	words, aside string // untrusted
	title        string // of its detail
	value        any
	remark       bool
}

// list is a tab's rows. Only those in view are laid out, so their number costs nothing.
type list struct {
	rows        []row
	cursor, top int
	empty       string // shown in place of no rows
	loaded      bool
	err         error // of the last read, which may still have given rows
	reads       int
	version     int // of the rows and their details
}

func (l *list) page() *list { return l }

func (l *list) selected() row {
	if l.cursor >= len(l.rows) {
		return row{}
	}
	return l.rows[l.cursor]
}

// set keeps the cursor on its row, or else near where that was.
func (l *list) set(rows []row, empty string) {
	was := l.selected()
	if at := slices.IndexFunc(rows, func(r row) bool { return r.value != nil && r.id == was.id }); at >= 0 {
		l.cursor = at
	}
	l.rows, l.empty, l.loaded = rows, empty, true
	l.version++
	l.move(0)
}

func (l *list) move(by int) {
	want, step := max(0, min(l.cursor+by, len(l.rows)-1)), 1
	if by < 0 {
		step = -1
	}
	l.cursor = want
	for _, step := range []int{step, -step} {
		for at := want; 0 <= at && at < len(l.rows); at += step {
			if l.rows[at].value != nil {
				l.cursor = at
				return
			}
		}
	}
}

// section adds rows under a heading, if there are any.
func section(rows []row, title string, more ...row) []row {
	if len(more) == 0 {
		return rows
	} else if len(rows) > 0 {
		rows = append(rows, row{})
	}
	return append(append(rows, row{words: title}), more...)
}

func (l *list) draw(t *theme.Theme, box layout.Box) []string {
	width, height := box.Width-4, max(0, box.Height-2)
	if len(l.rows) == 0 {
		sheet := layout.Sheet{Width: width, Rows: []string{""}}
		sheet.Add(t.Text, "", l.empty)
		return box.Draw(t, sheet.Rows)
	}
	l.top = max(0, l.cursor-height+1, min(l.top, l.cursor-1, len(l.rows)-height)) // one line above, for a heading
	var lines []string
	for at := l.top; at < min(len(l.rows), l.top+height); at++ {
		lines = append(lines, l.rows[at].draw(t, width, at == l.cursor))
	}
	if below := len(l.rows) - l.top - height; below > 0 {
		box.Foot = t.Muted.Render("↓ " + thousands(below) + " more")
	}
	return box.Draw(t, lines)
}

func (r row) draw(t *theme.Theme, width int, selected bool) string {
	words, lead, style := safeLine(r.words), "  ", t.Text
	switch {
	case r.remark:
		return t.Muted.Render(lead + words)
	case r.value == nil:
		return t.Bold.Render(words)
	case selected:
		lead, style = theme.Cursor+" ", t.Title
	}
	line := style.Render(lead)
	if r.mark != "" {
		line += r.mark + " "
	}
	if line += style.Render(words); r.aside == "" {
		return line
	}
	return layout.Spread(line, " "+t.Muted.Render(layout.Cut(safeLine(r.aside), width*2/5)), width)
}

func safeLine(s string) string { return text.Line(text.Head(s, 1000)) }

// badge is a mark and a word, padded so that what follows lines up.
func badge(style lipgloss.Style, words string, width int) string {
	return style.Render(layout.Fit(words, width))
}
