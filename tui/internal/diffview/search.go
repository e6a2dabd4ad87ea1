package diffview

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
)

type search struct {
	query     string
	anyCase   bool
	at, total int     // the match that was last gone to, from 1
	matches   []match // nil after a new layout
}

type match struct{ file, order, offset int }

// Search marks where query is in the lines shown, in any case unless it has a capital. An empty one ends the search.
func (v *View) Search(query string) {
	v.search = search{query: query, anyCase: query == strings.ToLower(query)}
}

// Searching says what is searched for and which match was last gone to, or is empty.
func (v *View) Searching() string {
	if v.search.query == "" {
		return ""
	}
	return fmt.Sprintf("/%s %d/%d", Visible(v.search.query), v.search.at, v.search.total)
}

func (s search) index(text string) int {
	if s.anyCase {
		if lower := strings.ToLower(text); len(lower) == len(text) { // else its offsets are not those of text
			text = lower
		}
	}
	return strings.Index(text, s.query)
}

// found marks the bytes of a cell that are in a match, which may begin or end in another row. It is nil for no match.
func (v *View) found(c cell) (marks []bool) {
	size := len(v.search.query)
	if size == 0 {
		return nil
	}
	end := min(len(c.line.text), c.end+size-1)
	for from := max(0, c.start-size+1); from < end; from += size {
		i := v.search.index(c.line.text[from:end])
		if i < 0 {
			break
		}
		if from += i; marks == nil {
			marks = make([]bool, c.end-c.start)
		}
		for at := max(from, c.start); at < min(from+size, c.end); at++ {
			marks[at-c.start] = true
		}
	}
	return marks
}

func (v *View) findMatches() (matches []match) {
	for i, f := range v.Files {
		if v.search.index(Visible(f.Path)) >= 0 {
			matches = append(matches, match{file: i})
		}
		for _, l := range f.lines {
			if l.hidden {
				continue
			}
			if offset := v.search.index(l.text); offset >= 0 {
				matches = append(matches, match{i, l.order(), offset})
			}
		}
	}
	return matches
}

// StepMatch goes to the next or the previous line or file name that matches, in folded files too. It reports whether
// there is any.
func (v *View) StepMatch(forward bool) bool {
	if v.fresh(); v.search.matches == nil {
		v.search.matches = v.findMatches()
	}
	matches := v.search.matches
	if v.search.total = len(matches); len(matches) == 0 {
		return false
	}
	here := match{file: v.Index(), order: v.row().order}
	// Side by side, two matches may share a row, so the row alone does not say which is next.
	if last := v.search.at - 1; last >= 0 && last < len(matches) && matches[last].file == here.file {
		if left := v.row().cells[0].line; left != nil && left.order() == matches[last].order {
			here.order = left.order()
		}
	}
	i, on := slices.BinarySearchFunc(matches, here, func(a, b match) int { return cmp.Or(a.file-b.file, a.order-b.order) })
	if !forward {
		i--
	} else if on && v.search.at > 0 {
		i++
	}
	i = (i + len(matches)) % len(matches)
	m, f := matches[i], v.Files[matches[i].file]
	if v.search.at = i + 1; m.order > 0 && f.folded() {
		f.unfolded, v.stale = true, true
		v.fresh()
	}
	start, end := v.rowsOf(f)
	within := slices.IndexFunc(v.rows[start:end], func(r row) bool {
		return slices.ContainsFunc(r.cells[:], func(c cell) bool { return c.line != nil && c.line.order() == m.order && m.offset < c.end })
	})
	v.jump(start+max(0, within), v.height/3)
	return true
}

// Find gives the first changed line that the test accepts, or else the first one after a line that it accepts.
func (f *File) Find(accepts func(line string) bool) (Place, bool) {
	for _, after := range []bool{false, true} {
		accepted := false
		for _, l := range f.lines {
			accepted = (after && accepted) || accepts(l.raw)
			if old := l.kind == deleted; accepted && l.kind != same {
				return Place{Line: l.number(old), Old: old}, true
			}
		}
	}
	return Place{}, false
}

// Lines yields the number and the text of each line of one side that is known.
func (f *File) Lines(old bool) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for _, l := range f.lines {
			if number := l.number(old); number > 0 && !yield(number, l.raw) {
				return
			}
		}
	}
}
