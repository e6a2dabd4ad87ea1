package rulefile

import (
	"fmt"
	"slices"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
)

// Edit is one change to a file: Count lines from index At give way to Added. Curation's undo records store it.
type Edit struct {
	At    int      `json:"at"`
	Count int      `json:"count"`
	Added []string `json:"added"`
	Core  []string `json:"core"` // the entry itself, without the heading or blank lines that came with it
}

// Apply leaves the bytes of every other line as they are.
func (e Edit) Apply(lines []mdfile.Line) []mdfile.Line {
	return mdfile.Splice(lines, e.At, e.Count, e.Added)
}

// EntryAt is the index of the added entry's first line, once the edit is made.
func (e Edit) EntryAt() int { return e.At + occurrences(e.Added, e.Core)[0] }

// Removal takes a block out, with the blank line that would be left over.
func Removal(lines []string, b Block) Edit {
	e := Edit{At: b.Start, Count: b.End - b.Start}
	switch gapAbove := b.Start > 0 && IsBlank(lines[b.Start-1]); {
	case b.End < len(lines) && IsBlank(lines[b.End]) && (gapAbove || b.Start == 0):
		e.Count++
	case b.End == len(lines) && gapAbove:
		e.At, e.Count = e.At-1, e.Count+1
	}
	return e
}

var closingMark = text.Pattern(`(?i)^\s*<!--.*(?:\bend\b|\s/\w).*-->\s*$`)

// Insertion adds an item at the end of a section, which it makes if need be. With no section it adds to the file's end.
// An error reads on from the file's name.
func Insertion(lines []string, section string, item []string) (Edit, error) {
	o := Parse(lines)
	start, end, found := o.Section(section, len(lines))
	if o.Unclosed != "" && end == len(lines) {
		return Edit{}, fmt.Errorf("ends inside a code block or comment, which would swallow the entry; close it with %s", o.Unclosed)
	}
	at := end
	// A comment or a rule before the next heading belongs to that heading.
	for at > start && (IsBlank(lines[at-1]) || end < len(lines) && !closingMark().MatchString(lines[at-1]) &&
		(opensComment(lines[at-1]) || ruleLine().MatchString(lines[at-1]) && at-2 > start && IsBlank(lines[at-2]))) {
		at--
	}
	var added []string
	if section != "" && !found {
		added = newSection(section)
	}
	last := slices.IndexFunc(o.Blocks, func(b Block) bool { return b.End == at })
	if last >= 0 && added == nil && IsItem(item[0]) && slices.Contains([]string{"- ", "* ", "+ "}, listMarker().FindString(lines[o.Blocks[last].Start])) {
		item = slices.Concat([]string{lines[o.Blocks[last].Start][:1] + item[0][1:]}, item[1:])
	} else if at > 0 {
		added = slices.Insert(added, 0, "")
	}
	if added = append(added, item...); at < len(lines) && !IsBlank(lines[at]) {
		added = append(added, "")
	}
	return Edit{At: at, Added: added, Core: item}, nil
}

func newSection(title string) []string { return []string{"## " + title, ""} }
