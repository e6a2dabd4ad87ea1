package diffview

import (
	"slices"
	"strings"
)

const (
	contextStep = 10 // lines that one request adds at each end
	aroundNote  = 2  // lines of context for a note outside the patch
	leastHidden = 3  // fewer lines are not worth a row that stands for them
)

// Wanted returns the files whose content would give context and truer colours: those in view, and those with
// notes, which may be about lines outside the patch. It returns each file once.
func (v *View) Wanted() (files []*File) {
	want := func(f *File) {
		if f != nil && !f.asked && (f.Divisible() || f.Status == Unchanged) && !f.folded() {
			f.asked, files = true, append(files, f)
		}
	}
	for _, r := range v.inView() {
		want(r.file)
	}
	for _, f := range v.Files {
		if len(f.Notes) > 0 {
			want(f)
		}
	}
	return files
}

// Filled is a file with all of its lines.
type Filled struct {
	file  *File
	lines []*line
}

// Filler returns a function that lays the patch over the file's new content. It may run on any goroutine.
func (f *File) Filler() func(content string) Filled {
	patch := make([]line, len(f.lines))
	for i, l := range f.lines {
		patch[i] = *l
	}
	return func(content string) Filled {
		source := strings.Split(content, "\n")
		if source[len(source)-1] == "" {
			source = source[:len(source)-1]
		}
		var lines []*line
		old, new := 1, 1
		fill := func(until int) {
			for hidden := until-new >= leastHidden; new < until && new <= len(source); old, new = old+1, new+1 {
				raw := source[new-1]
				lines = append(lines, &line{raw: raw, text: Visible(strings.TrimSuffix(raw, "\r")), old: old, new: new, kind: same, hidden: hidden})
			}
		}
		for i := range patch {
			l := &patch[i]
			fill(l.new)
			lines = append(lines, l)
			old, new = l.after()
		}
		fill(len(source) + 1)
		pair(lines)
		f.scan(lines)
		return Filled{f, lines}
	}
}

// after gives the numbers of the next line on each side.
func (l *line) after() (old, new int) {
	switch l.kind {
	case added:
		return l.old, l.new + 1
	case deleted:
		return l.old + 1, l.new
	}
	return l.old + 1, l.new + 1
}

// Fill takes what a Filler made.
func (v *View) Fill(filled Filled) {
	filled.file.lines = filled.lines
	v.Refresh()
}

// Expand shows more of the file at the cursor: what is folded, else more lines around the cursor's, or all of them. It
// reports whether there was more.
func (v *View) Expand(all bool) bool {
	r := v.row()
	f := r.file
	if f == nil {
		return false
	}
	defer v.Refresh()
	if f.folded() {
		f.unfolded = true
		return true
	}
	if all {
		return reveal(f.lines)
	}
	if len(f.lines) == 0 {
		return false
	}
	at, _ := slices.BinarySearchFunc(f.lines, r.order, func(l *line, order int) int { return l.order() - order })
	at = min(at, len(f.lines)-1)
	// The stretch around the cursor that is all hidden, or all shown.
	start, end, hidden := at, at, f.lines[at].hidden
	for start > 0 && f.lines[start-1].hidden == hidden {
		start--
	}
	for end < len(f.lines) && f.lines[end].hidden == hidden {
		end++
	}
	switch {
	case !hidden:
		return reveal(f.lines[max(0, start-contextStep):min(len(f.lines), end+contextStep)])
	case start > 0 && end < len(f.lines):
		reveal(f.lines[start:min(end, start+contextStep)])
		fallthrough
	case end < len(f.lines):
		return reveal(f.lines[max(start, end-contextStep):end])
	}
	return reveal(f.lines[start:min(end, start+contextStep)])
}

func reveal(lines []*line) (any bool) {
	for _, l := range lines {
		any, l.hidden = any || l.hidden, false
	}
	return any
}
