package diffview

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"loopgate/tui/internal/syntax"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

// longestColored is the longest line, in bytes, that gets syntax colour and marks on its changed words.
const longestColored = 2000

// pen is the escape codes that start a style. Pens add up, and writing one is far faster than a style's Render.
type pen string

func penOf(style lipgloss.Style) pen {
	codes, _, _ := strings.Cut(style.Render("x"), "x")
	return pen(codes)
}

func (p pen) write(out *strings.Builder, text string) {
	out.WriteString(string(p))
	out.WriteString(text)
	if p != "" {
		out.WriteString("\x1b[0m")
	}
}

// linePens are those for one kind of line.
type linePens struct{ line, word, sign pen }

type pens struct {
	classes        [syntax.Classes]pen
	added, deleted linePens
	muted, reverse pen
}

func pensOf(t *theme.Theme) pens {
	return pens{
		classes: [...]pen{
			syntax.Comment: penOf(t.Muted), syntax.String: penOf(t.Warning), syntax.Number: penOf(t.Warning),
			syntax.Keyword: penOf(t.Code), syntax.Name: penOf(t.Accent),
		},
		added:   linePens{penOf(t.Added), penOf(t.AddedWord), penOf(t.Good)},
		deleted: linePens{penOf(t.Deleted), penOf(t.DeletedWord), penOf(t.Bad)},
		muted:   penOf(t.Muted), reverse: penOf(t.Selected),
	}
}

// Draw returns the rows in view, none wider than the view. Only one that has the focus shows its cursor.
func (v *View) Draw(focused bool) []string {
	rows := v.inView()
	first, last := v.selection()
	drawn := make([]string, len(rows))
	for i, r := range rows {
		at := v.top + i
		mark, chosen := " ", focused && first <= at && at <= last
		if focused && at == v.cursor {
			mark = v.theme.Key.Render(theme.Cursor)
		} else if chosen {
			mark = v.theme.Key.Render("▌")
		}
		var out strings.Builder
		out.WriteString(mark)
		switch {
		case r.cells == [2]cell{}:
			out.WriteString(r.text)
		case r.split:
			v.paint(&out, r.file, r.cells[0], v.half(), true, chosen)
			out.WriteString(v.theme.Border.Render("│") + " ")
			v.paint(&out, r.file, r.cells[1], v.width-1-v.half(), false, chosen)
		default:
			v.paint(&out, r.file, r.cells[0], v.width, r.cells[0].line.kind == deleted, chosen)
		}
		drawn[i] = layout.Fit(out.String(), v.width)
	}
	return drawn
}

// paint writes a cell with its gutter. Width counts the cursor's column, which is already written.
func (v *View) paint(out *strings.Builder, f *File, c cell, width int, old, chosen bool) {
	l := c.line
	if l == nil {
		out.WriteString(strings.Repeat(" ", max(0, width-1)))
		return
	}
	var own linePens
	dropped := f.Dropped || (l.hunk != nil && l.hunk.Dropped)
	switch {
	case dropped:
		own.line = v.pens.muted
	case l.kind == added:
		own = v.pens.added
	case l.kind == deleted:
		own = v.pens.deleted
	}
	number, numberPen := fmt.Sprintf("%*d", v.digits, l.number(old)), v.pens.muted
	if c.start > 0 {
		number = fmt.Sprintf("%*s", v.digits, "~")
	}
	if chosen {
		numberPen = v.pens.reverse
	}
	numberPen.write(out, number)
	out.WriteByte(' ')
	(own.line + own.sign).write(out, string(l.kind)+" ")

	classes, changed := make([]syntax.Class, min(len(l.text), longestColored)), []bool(nil)
	if len(l.text) <= longestColored && !dropped {
		syntax.Of(f.Path).Scan(l.text, l.state, classes)
		if l.partner != nil && len(l.partner.text) <= longestColored {
			changed = v.changedWords(l)
		}
	}
	found := v.found(c)
	penAt := func(i int) [2]pen {
		switch {
		case found != nil && found[i-c.start]:
			return [2]pen{v.pens.reverse}
		case changed != nil && changed[i]:
			return [2]pen{own.word}
		case i < len(classes):
			return [2]pen{own.line, v.pens.classes[classes[i]]}
		}
		return [2]pen{own.line}
	}
	for start := c.start; start < c.end; {
		p, end := penAt(start), start+1
		for end < c.end && (l.text[end]&0xC0 == 0x80 || penAt(end) == p) { // a character is never parted
			end++
		}
		(p[0] + p[1]).write(out, l.text[start:end])
		start = end
	}
	own.line.write(out, strings.Repeat(" ", max(0, width-v.gutter()-layout.Width(l.text[c.start:c.end]))))
}

// changedWords keeps its answers, since a line stays in view for many frames and may fill many rows of each.
func (v *View) changedWords(l *line) []bool {
	changed, known := v.words[l]
	if !known {
		changed = changedWords(l.text, l.partner.text)
		v.words[l] = changed
	}
	return changed
}
