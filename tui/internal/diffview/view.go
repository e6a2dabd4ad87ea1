// Package diffview shows a patch as a reviewer wants it: with a cursor, colours, notes beside their lines, search and
// more context, in one column or two. It reads no file and knows no key.
// Layer: screens.
package diffview

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"loopgate/tui/theme"
)

const (
	splitFrom = 120 // the width from which the two sides stand beside each other unasked
	leastHalf = 20
	margin    = 3 // rows kept in view beyond the cursor
)

// View is a window on a patch.
type View struct {
	Files    []*File
	Warnings []string // shown first

	theme         *theme.Theme
	pens          pens
	width, height int
	split         *bool // nil until someone chooses

	stale       bool
	rows        []row
	starts      []int // the first row of each file
	digits      int
	words       map[*line][]bool
	top, cursor int
	anchor      int // where a selection began, or -1
	search      search
}

// New returns a view with the cursor on its first row.
func New(t *theme.Theme, files []*File) *View {
	return &View{Files: files, theme: t, pens: pensOf(t), stale: true, anchor: -1, words: map[*line][]bool{}}
}

// Resize sets the room for Draw.
func (v *View) Resize(width, height int) {
	v.stale = v.stale || v.width != max(1, width)
	if v.width = max(1, width); v.height != max(0, height) {
		v.height = max(0, height)
		v.follow()
	}
}

// Refresh takes in a change to the files or the warnings. The cursor stays on its line.
func (v *View) Refresh() { v.stale = true }

// Split reports whether the old and the new side stand beside each other.
func (v *View) Split() bool {
	if v.split != nil {
		return *v.split && v.width >= 2*leastHalf
	}
	return v.width >= splitFrom
}

// SetSplit overrules the choice that the width makes.
func (v *View) SetSplit(split bool) { v.split, v.stale = &split, true }

// bookmark finds a row again after a new layout.
type bookmark struct {
	file         *File
	order, after int // it is this many rows after the first one with that order
}

func (v *View) bookmark(at int) bookmark {
	if at < 0 || at >= len(v.rows) {
		return bookmark{}
	}
	b := bookmark{file: v.rows[at].file, order: v.rows[at].order}
	for at--; at >= 0 && v.rows[at].file == b.file && v.rows[at].order == b.order; at-- {
		b.after++
	}
	return b
}

func (v *View) find(b bookmark) int {
	start, end := v.rowsOf(b.file)
	best, least := start, math.MaxInt
	for at := start; at < end; at++ {
		r := &v.rows[at]
		distance := max(r.order-b.order, b.order-r.order)
		if left := r.cells[0].line; left != nil && left.order() == b.order {
			distance = 0
		}
		if distance < least {
			best, least = at, distance
		}
	}
	for ; least == 0 && b.after > 0 && best+1 < end && v.rows[best+1].order == b.order; b.after-- {
		best++
	}
	return best
}

// rowsOf gives the rows of a file, or for nil those of the warnings.
func (v *View) rowsOf(f *File) (start, end int) {
	i := slices.Index(v.Files, f)
	if end = len(v.rows); i+1 < len(v.starts) {
		end = v.starts[i+1]
	}
	if i >= 0 {
		start = v.starts[i]
	}
	return start, end
}

// fresh lays the rows out if anything has changed.
func (v *View) fresh() {
	if !v.stale {
		return
	}
	cursor, anchor, above := v.bookmark(v.cursor), v.bookmark(v.anchor), v.cursor-v.top
	v.stale, v.search.matches = false, nil
	v.layOut()
	if v.cursor = v.find(cursor); v.anchor >= 0 {
		v.anchor = v.find(anchor)
	}
	v.top = v.cursor - above
	v.clamp()
}

func (v *View) clamp() {
	v.cursor = max(0, min(v.cursor, len(v.rows)-1))
	v.top = max(0, min(v.top, len(v.rows)-v.height))
}

// follow scrolls until the cursor is in view.
func (v *View) follow() {
	v.clamp()
	room := max(0, min(margin, (v.height-1)/2))
	v.top = max(min(v.top, v.cursor-room), v.cursor+room+1-max(1, v.height))
	v.clamp()
}

func (v *View) inView() []row {
	v.fresh()
	return v.rows[v.top:min(len(v.rows), v.top+v.height)]
}

func (v *View) row() row {
	if v.fresh(); len(v.rows) == 0 {
		return row{}
	}
	return v.rows[v.cursor]
}

// Move moves the cursor by rows. For more than one, the window moves with it. A selection keeps it in its file.
func (v *View) Move(rows int) {
	v.fresh()
	if v.cursor += rows; rows < -1 || rows > 1 {
		v.top += rows
	}
	v.stayInSelectedFile()
	v.follow()
}

func (v *View) stayInSelectedFile() {
	if v.anchor >= 0 {
		start, end := v.rowsOf(v.rows[v.anchor].file)
		v.cursor = max(start, min(v.cursor, end-1))
	}
}

// Scroll moves the window, and the cursor only as far as keeps it in view.
func (v *View) Scroll(rows int) {
	v.fresh()
	v.top += rows
	v.clamp()
	v.cursor = max(v.top, min(v.cursor, v.top+v.height-1))
	v.stayInSelectedFile()
	v.clamp()
}

// Click puts the cursor on a row of the window.
func (v *View) Click(y int) {
	if y >= 0 && y < len(v.inView()) {
		v.cursor = v.top + y
		v.stayInSelectedFile()
	}
}

// jump ends a selection and puts the cursor on a row, with this many above it.
func (v *View) jump(at, above int) {
	v.cursor, v.top, v.anchor = at, at-above, -1
	v.clamp()
}

// GoToFile puts a file's name at the top.
func (v *View) GoToFile(i int) {
	if v.fresh(); len(v.starts) > 0 {
		v.jump(v.starts[max(0, min(i, len(v.starts)-1))], 0)
	}
}

// StepFile goes to the next file, or back to the start of this one and then to the one before.
func (v *View) StepFile(forward bool) {
	switch i := v.Index(); {
	case i < 0:
	case forward:
		v.GoToFile(i + 1)
	case v.cursor > v.starts[i]:
		v.GoToFile(i)
	default:
		v.GoToFile(i - 1)
	}
}

// StepHunk goes to the first changed line of the next or the previous hunk.
func (v *View) StepHunk(forward bool) {
	v.fresh()
	var stops []int
	var last *Hunk
	for at := range v.rows {
		r := &v.rows[at]
		if l := cmp.Or(r.cells[0].line, r.cells[1].line); l != nil && l.kind != same && l.hunk != last {
			stops, last = append(stops, at), l.hunk
		}
	}
	v.step(stops, forward, false)
}

// StepNote goes to the next or the previous note, and reports whether there is any.
func (v *View) StepNote(forward bool) bool {
	v.fresh()
	var stops []int
	for i, f := range v.Files {
		if f.folded() && len(f.Notes) > 0 {
			stops = append(stops, v.starts[i])
		}
	}
	for at := 1; at < len(v.rows); at++ {
		if note := v.rows[at].note; note != nil && note != v.rows[at-1].note {
			stops = append(stops, at)
		}
	}
	slices.Sort(stops)
	v.step(stops, forward, true)
	return len(stops) > 0
}

// GoToNote goes to the note with this owner, if it is shown.
func (v *View) GoToNote(owner any) {
	v.fresh()
	for at, row := range v.rows {
		if row.note != nil && row.note.Owner == owner {
			v.jump(at, v.height/2)
			return
		}
	}
}

func (v *View) step(stops []int, forward, around bool) {
	i, on := slices.BinarySearch(stops, v.cursor)
	if !forward {
		i--
	} else if on {
		i++
	}
	if around && len(stops) > 0 {
		i = (i + len(stops)) % len(stops)
	}
	if i >= 0 && i < len(stops) {
		v.jump(stops[i], v.height/3)
	}
}

// Index is that of the file at the cursor, or -1 if there is no file.
func (v *View) Index() int {
	v.fresh()
	next, _ := slices.BinarySearch(v.starts, v.cursor+1)
	return min(max(0, next-1), len(v.starts)-1)
}

// Fold folds a viewed or dropped file again, after Expand or a search has opened it.
func (f *File) Fold() { f.unfolded = false }

// Select starts a selection at the cursor, or ends it.
func (v *View) Select(on bool) {
	if v.anchor = -1; on && v.row().file != nil {
		v.anchor = v.cursor
	}
}

// Selecting reports whether a selection has begun.
func (v *View) Selecting() bool { return v.anchor >= 0 }

func (v *View) selection() (first, last int) {
	if v.anchor < 0 {
		return v.cursor, v.cursor
	}
	return min(v.anchor, v.cursor), max(v.anchor, v.cursor)
}

// Target is what the cursor is on. Each part may be missing.
type Target struct {
	File *File
	Hunk *Hunk
	Note *Note
	Head bool // it is on the file's name, or on what is said of the whole file
	// Place is the selected lines, or the cursor's. They are of the old side only if the new side has none of them.
	Place
}

// Target says what the cursor is on.
func (v *View) Target() Target {
	r := v.row()
	if r.file == nil {
		return Target{}
	}
	target := Target{File: r.file, Hunk: r.hunk, Note: r.note, Head: r.order == 0}
	first, last := v.selection()
	for first > 0 && v.rows[first].cells == [2]cell{} && v.rows[first-1].order == v.rows[first].order && !target.Head {
		first-- // from a note up to its line
	}
	for _, old := range []bool{false, true} {
		for _, r := range v.rows[first : last+1] {
			for _, c := range r.cells {
				if c.line != nil && c.line.number(old) > 0 {
					target.Place = Place{cmp.Or(target.Line, c.line.number(old)), c.line.number(old), old}
				}
			}
		}
		if target.Line > 0 {
			break
		}
	}
	return target
}

// Position says how much is out of view.
func (v *View) Position() string {
	v.fresh()
	if below := len(v.rows) - v.top - v.height; below > 0 {
		return fmt.Sprintf("↓ %d more", below)
	} else if v.top > 0 {
		return "end"
	}
	return ""
}
