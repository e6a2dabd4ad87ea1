package diffview

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

// Place is a range of lines in a file. With Line 0 it is the file as a whole.
type Place struct {
	Line, EndLine int
	Old           bool // the lines are of the old side
}

// Note is shown under the last line of its place, or under the file's name if there is no such line.
type Note struct {
	Place
	Style       lipgloss.Style
	Title, Text string // untrusted
	Owner       any    // for the caller to know it by
}

// cell is the part of a line that fits in one row.
type cell struct {
	line       *line
	start, end int
}

// row is one row of the screen. Code gets its colours only when it is in view.
type row struct {
	file  *File
	order int     // of the line that it shows or belongs to; 0 for the head of a file
	cells [2]cell // the second is for the right half
	split bool
	text  string // of a row that is not code
	note  *Note
	hunk  *Hunk
}

func (f *File) folded() bool { return (f.Viewed || f.Dropped) && !f.unfolded }

// gutter is the width of the cursor, a line number and a sign, with their spaces.
func (v *View) gutter() int { return v.digits + 4 }

// half is the width of the left side. A rule stands between the two.
func (v *View) half() int { return (v.width - 1) / 2 }

func (v *View) layOut() {
	v.rows, v.starts, v.digits = v.rows[:0], v.starts[:0], 3
	for _, f := range v.Files {
		if len(f.lines) > 0 {
			last := f.lines[len(f.lines)-1]
			v.digits = max(v.digits, len(strconv.Itoa(max(last.old, last.new))))
		}
	}
	for _, warning := range v.Warnings {
		v.say(row{}, v.theme.Warning, "", warning)
	}
	for i, f := range v.Files {
		if len(v.rows) > 0 && (i == 0 || !v.Files[i-1].folded()) {
			last := v.rows[len(v.rows)-1]
			v.rows = append(v.rows, row{file: last.file, order: last.order})
		}
		v.starts = append(v.starts, len(v.rows))
		v.layOutHead(f)
		if !f.folded() {
			v.layOutLines(f)
		}
	}
}

// say adds rows of words, after the cursor's column.
func (v *View) say(r row, style lipgloss.Style, lead, words string) {
	for _, words := range layout.Wrap(words, v.width-1-layout.Width(lead)) {
		r.text = lead + style.Render(words)
		v.rows = append(v.rows, r)
	}
}

func (v *View) layOutHead(f *File) {
	t, name := v.theme, Visible(f.Path)
	if f.OldPath != "" {
		name = Visible(f.OldPath) + " → " + name
	}
	v.say(row{file: f}, t.Title, "", name)
	tags := []string{v.size(f)}
	tag := func(when bool, style lipgloss.Style, words string) {
		if when {
			tags = append(tags, style.Render(words))
		}
	}
	tag(f.Status == 'A', t.Muted, "new")
	tag(f.Status == 'D', t.Muted, "deleted")
	tag(f.Status == Unchanged, t.Muted, "not changed")
	tag(f.crlf, t.Muted, "CRLF")
	tag(f.Viewed, t.Good, theme.Pass+" viewed")
	tag(f.Drops() != "", t.Bad, f.Drops())
	tag(f.folded() && len(f.Notes) > 0, t.Warning, theme.Warn+" "+state.Plural(len(f.Notes), "note"))
	all := strings.TrimSpace(strings.Join(tags, "  "))
	if last := &v.rows[len(v.rows)-1]; layout.Width(last.text+all)+3 <= v.width {
		last.text += "  " + all
	} else {
		v.rows = append(v.rows, row{file: f, text: all})
	}
}

// Drops says whether the file or a part of it is dropped, or is empty.
func (f *File) Drops() string {
	switch {
	case f.Dropped:
		return theme.Fail + " dropped"
	case slices.ContainsFunc(f.Hunks, func(h *Hunk) bool { return h.Dropped }):
		return theme.Fail + " partly dropped"
	}
	return ""
}

func (v *View) size(f *File) string {
	if f.Added+f.Deleted == 0 {
		return ""
	}
	return v.theme.Good.Render(fmt.Sprintf("+%d", f.Added)) + " " + v.theme.Bad.Render(fmt.Sprintf("-%d", f.Deleted))
}

func (v *View) layOutLines(f *File) {
	t, indent := v.theme, strings.Repeat(" ", v.digits+1)
	for _, fact := range f.facts {
		v.say(row{file: f}, t.Muted, "", Visible(fact))
	}
	if f.Cut && len(f.lines) > 0 {
		v.say(row{file: f}, t.Warning, "", theme.Warn+" only the start of this file's diff is shown")
	} else if f.Cut {
		v.say(row{file: f}, t.Warning, "", theme.Warn+" this file's diff is left out")
	}
	notes := f.placeNotes()
	v.layOutNotes(row{file: f}, notes[nil])
	// A file that is all new, all gone or unchanged has only one side to show.
	split := v.Split() && f.Status != 'A' && f.Status != 'D' && f.Status != Unchanged
	old, new := 1, 1
	skip := func(until int, hunk *Hunk) {
		if until <= new {
			return
		}
		words := "⋯ " + state.Plural(until-new, "line")
		if hunk != nil && hunk.heading != "" {
			words += theme.Dot + Visible(hunk.heading)
		}
		v.rows = append(v.rows, row{file: f, order: old + new, hunk: hunk, text: indent + t.Muted.Render(layout.Cut(words, v.width-v.gutter()))})
	}
	add := func(left, right *line) {
		l := cmp.Or(right, left)
		r := row{file: f, order: l.order(), hunk: l.hunk, split: split}
		v.layOutCode(r, left, right)
		if (left != nil && left.unended) || (right != nil && right.unended) {
			v.say(r, t.Muted, indent, unendedNote(left, right))
		}
		if len(notes) > 0 && left != nil {
			v.layOutNotes(r, notes[left])
		}
		if len(notes) > 0 && right != nil && right != left {
			v.layOutNotes(r, notes[right])
		}
	}
	var hunk *Hunk
	for i := 0; i < len(f.lines); i++ {
		l := f.lines[i]
		if l.hidden {
			continue
		}
		skip(l.new, l.hunk)
		if l.hunk != hunk && l.hunk != nil && l.hunk.Dropped {
			v.say(row{file: f, order: l.order(), hunk: l.hunk}, t.Bad, indent, theme.Fail+" dropped: this hunk will not land")
		}
		switch hunk = l.hunk; {
		case !split:
			add(l, nil)
		case l.kind == same:
			add(l, l)
		default:
			gone, come := change(f.lines[i:])
			i += len(gone) + len(come) - 1
			sideBySide(gone, come, add)
		}
		old, new = f.lines[i].after()
	}
	if len(f.lines) > 0 {
		_, end := f.lines[len(f.lines)-1].after()
		skip(end, nil)
	}
}

func unendedNote(left, right *line) string {
	const words = "no newline at the end"
	switch {
	case left == nil || right == nil || left.unended == right.unended:
		return words
	case left.unended:
		return words + " of the old file"
	}
	return words + " of the new file"
}

func sideBySide(gone, come []*line, add func(left, right *line)) {
	for _, l := range gone {
		for l.partner != nil && come[0] != l.partner {
			add(nil, come[0])
			come = come[1:]
		}
		if add(l, l.partner); l.partner != nil {
			come = come[1:]
		}
	}
	for _, l := range come {
		add(nil, l)
	}
}

// layOutCode wraps long lines, so that no part of a change is out of sight.
func (v *View) layOutCode(r row, left, right *line) {
	first, room := len(v.rows), v.width-v.gutter()
	if r.split {
		room = v.half() - v.gutter()
	}
	for side, l := range [2]*line{left, right} {
		at := first
		put := func(start, end int) {
			if at == len(v.rows) {
				v.rows = append(v.rows, r)
			}
			v.rows[at].cells[side] = cell{l, start, end}
			at++
		}
		switch {
		case l == nil:
		case len(l.text) <= room: // no character has more cells than bytes
			put(0, len(l.text))
		default:
			for start, end := range layout.Breaks(l.text, room, true) {
				put(start, end)
			}
		}
	}
}

// placeNotes finds the line of each note, and brings it into view if it is hidden context.
func (f *File) placeNotes() map[*line][]*Note {
	notes := map[*line][]*Note{}
	for i := range f.Notes {
		note := &f.Notes[i]
		first, last := f.index(note.Line, note.Old), f.index(max(note.Line, note.EndLine), note.Old)
		var under *line
		if last >= 0 {
			if under = f.lines[last]; under.hidden {
				reveal(f.lines[max(0, last-aroundNote):min(len(f.lines), last+1+aroundNote)])
			}
			if first >= 0 {
				reveal(f.lines[first:last])
			}
		}
		notes[under] = append(notes[under], note)
	}
	return notes
}

// number is the line's number on one side, or 0 if that side lacks it.
func (l *line) number(old bool) int {
	switch {
	case old && l.kind != added:
		return l.old
	case !old && l.kind != deleted:
		return l.new
	}
	return 0
}

func (f *File) index(number int, old bool) int {
	return slices.IndexFunc(f.lines, func(l *line) bool { return number > 0 && l.number(old) == number })
}

func (v *View) layOutNotes(r row, notes []*Note) {
	for _, note := range notes {
		r.note = note
		lead := strings.Repeat(" ", v.digits+1) + note.Style.Render("┃ ")
		v.say(r, note.Style.Bold(true), lead, text.Line(note.Title))
		if words := strings.TrimSpace(text.Clean(note.Text)); words != "" {
			v.say(r, v.theme.Text, lead, words)
		}
	}
}
