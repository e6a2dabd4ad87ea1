package rulefile

import (
	"slices"

	"loopgate/internal/mdfile"
)

// Undo takes the edit back in a file that has been edited since, and keeps those edits. before is the file as the edit
// found it, if it existed. complete is false if the added entry has been changed or removed, and so is left alone.
func (e Edit) Undo(lines []mdfile.Line, before []string, existed bool) (result []mdfile.Line, complete bool) {
	lines, complete = e.withoutAdded(lines, before, existed)
	return e.withRemoved(lines, before), complete
}

// Find gives the index of the list item with these words, or -1. One in a code block or a comment is only an example.
func Find(lines []mdfile.Line, words string) int {
	texts := mdfile.Texts(lines)
	for _, b := range Parse(texts).Blocks {
		var fence mdfile.Fence
		for i := b.Start; i < b.End; i++ {
			if !fence.Step(texts[i]) && IsItemOf(texts[i], words) {
				return i
			}
		}
	}
	return -1
}

// Withdraw takes out the one-line entry at this index, where there is no record of its Insertion. If the lines around
// it are those that came with a new section, they go too.
func Withdraw(lines []mdfile.Line, at int, section string) []mdfile.Line {
	e := Edit{Core: []string{lines[at].Text}}
	e.Added = slices.Concat(newSection(section), e.Core)
	if above := at - len(e.Added); above >= 0 && lines[above].Text == "" {
		e.Added = slices.Insert(e.Added, 0, "")
	}
	return e.withoutEntryAt(lines, at, true)
}

// withoutAdded looks for the entry as it was added, and takes it out.
func (e Edit) withoutAdded(lines []mdfile.Line, before []string, existed bool) (result []mdfile.Line, found bool) {
	texts := mdfile.Texts(lines)
	if len(e.Core) == 0 {
		return lines, true
	}
	blocks := Parse(texts).Blocks
	places := slices.DeleteFunc(occurrences(texts, e.Core), func(at int) bool {
		return slices.ContainsFunc(blocks, func(b Block) bool { return b.Start <= at && b.End > at+len(e.Core) }) // it has grown
	})
	if len(places) <= len(occurrences(before, e.Core)) {
		return lines, false
	}
	return e.withoutEntryAt(lines, nearest(places, e.At), existed), true
}

// withoutEntryAt takes the entry out, and its heading too unless something else has come to stand under that. In a file
// that the edit made, what opens the file stays for as long as anything follows.
func (e Edit) withoutEntryAt(lines []mdfile.Line, at int, existed bool) []mdfile.Line {
	texts := mdfile.Texts(lines)
	if start := at - (e.EntryAt() - e.At); slices.Contains(occurrences(texts, e.Added), start) {
		rest := texts[start+len(e.Added):]
		if next := slices.IndexFunc(rest, func(text string) bool { return !IsBlank(text) }); next < 0 || headingLine().MatchString(rest[next]) && existed {
			return mdfile.Splice(lines, start, len(e.Added), nil)
		}
	}
	return mdfile.Splice(lines, at, len(e.Core), nil)
}

// withRemoved puts removed lines back, after the nearest line above them that is still there.
func (e Edit) withRemoved(lines []mdfile.Line, before []string) []mdfile.Line {
	texts, removed := mdfile.Texts(lines), before[min(e.At, len(before)):min(e.At+e.Count, len(before))]
	said := slices.Clone(removed)
	for len(said) > 0 && IsBlank(said[0]) {
		said = said[1:]
	}
	for len(said) > 0 && IsBlank(said[len(said)-1]) {
		said = said[:len(said)-1]
	}
	if len(said) == 0 || len(occurrences(texts, said)) >= len(occurrences(before, said)) {
		return lines
	}
	o := Parse(texts)
	at := o.Body
	for i := e.At - 1; i >= 0; i-- {
		if places := occurrences(texts, before[i:i+1]); !IsBlank(before[i]) && len(places) > 0 {
			at = max(at, nearest(places, i)+1)
			break
		}
	}
	for _, b := range o.Blocks {
		if b.Start < at && at < b.End {
			at = b.End
		}
	}
	if e.At > 0 && IsBlank(before[e.At-1]) && at < len(texts) && IsBlank(texts[at]) {
		at++
	}
	if at > 0 && !IsBlank(texts[at-1]) && !IsItem(removed[0]) && !IsBlank(removed[0]) {
		removed = slices.Concat([]string{""}, removed)
	}
	if at < len(texts) && !IsBlank(texts[at]) && !IsItem(texts[at]) && !IsBlank(removed[len(removed)-1]) {
		removed = slices.Concat(removed, []string{""})
	}
	return mdfile.Splice(lines, at, 0, removed)
}

func occurrences(texts, run []string) (places []int) {
	for i := 0; i+len(run) <= len(texts); i++ {
		if slices.Equal(texts[i:i+len(run)], run) {
			places = append(places, i)
		}
	}
	return places
}

func nearest(places []int, to int) int {
	return slices.MinFunc(places, func(a, b int) int { return max(a-to, to-a) - max(b-to, to-b) })
}
