package vault

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

var (
	//go:embed working.md
	workingPreamble string
	//go:embed taste.md
	tastePreamble string
)

const (
	mostOpenShown = 60
	mostFresh     = 10
	mostLinks     = 200
	mostGoalNotes = 3
	longestQuote  = 1200 // bytes from each of those
	// A note that scores less than this share of the best one only has a word in common with the goal.
	weakestHit = 0.3
)

// Request says whom memory is for.
type Request struct {
	Project Project
	Chat    bool   // a user's own chat, which gets no profile
	Goal    string // finds notes to add
	Secrets *text.Masker
}

// Recall assembles what agents are given, with the text that changes least first so that prompt caches hold.
// With an error, it still gives all that could be read.
func (v *Vault) Recall(r Request) (state.Memory, error) {
	var problem error
	noted := func(err error) {
		if !errors.Is(err, fs.ErrNotExist) {
			problem = cmp.Or(problem, err)
		}
	}
	approved, err := v.ApprovedLessons(r.Project)
	noted(err)
	lessons := lessonsPart(approved)
	index, listed := v.indexPart(r.Project, approved, noted)
	days, err := v.carryQuickly(r.Project)
	noted(err)
	var memory state.Memory
	voice := &part{}
	if !r.Chat {
		voice = v.profilePart(Voice, r.Project, noted)
		memory.Taste = wrap(tastePreamble, r.Secrets, v.profilePart(Taste, r.Project, noted))
	}
	memory.Text = wrap(workingPreamble, r.Secrets,
		voice, index, lessons, v.freshPart(r.Project, days.captured, listed), openPart(days.open), v.goalPart(r, noted))
	for i, lesson := range approved {
		if i < len(lessons.lines) || strings.Contains(memory.Text, lesson.Text) {
			memory.Lessons = append(memory.Lessons, lesson.ID)
		}
	}
	return memory, problem
}

// visible returns the lines that a project may see, without comments, blank lines and headings that have nothing under
// them. Headings sink below those of the parts.
func visible(lines []line, p Project) (kept []string) {
	var pending []line
	commented := false
	for _, l := range lines {
		s := withoutComments(l.text)
		if commented {
			_, after, closed := strings.Cut(s, "-->")
			s, commented = after, !closed
		} else if strings.HasPrefix(s, "<!--") {
			s, commented = "", true
		}
		if l.level > 0 {
			pending, commented = slices.DeleteFunc(pending, func(above line) bool { return above.level >= l.level }), false
		}
		switch {
		case !p.sees(l.audience) || strings.TrimSpace(s) == "" || l.level == 1:
		case l.level > 0:
			pending = append(pending, l)
		default:
			for _, heading := range pending {
				kept = append(kept, "#"+heading.text)
			}
			pending, kept = nil, append(kept, s)
		}
	}
	return kept
}

// indexPart asks each linked note whose it is, since a note may have been marked after its line was written.
func (v *Vault) indexPart(p Project, approved []Lesson, noted func(error)) (_ *part, listed map[string]bool) {
	content, err := v.Read(IndexFile)
	noted(err)
	index := &part{title: "Index", where: IndexFile}
	n, _ := parseFilled(content)
	listed = map[string]bool{}
	n.lines = slices.DeleteFunc(n.lines, func(l line) bool {
		if item, is := l.bullet(); is && slices.ContainsFunc(approved, func(lesson Lesson) bool { return lesson.Text == item }) {
			return true // it is given with the other lessons
		}
		name := linked(l)
		if name == "" || !p.sees(l.audience) {
			return false
		}
		if len(listed) == mostLinks {
			index.omitted++
			return true
		}
		listed[name] = true
		target, _ := v.Read(name)
		return isStub(target) || !p.sees(parseNote(target).audience)
	})
	if index.lines = visible(n.lines, p); len(index.lines) > 0 {
		index.title = "Index (" + IndexFile + " in " + shown(v.Root, 300) + ")"
	}
	return index, listed
}

func lessonsPart(approved []Lesson) *part {
	lessons := &part{title: "Lessons that the user approved", where: "`loopgate memory lessons`"}
	for _, lesson := range approved {
		label := ""
		if strings.HasPrefix(lesson.Target, ".loops/specs/") || strings.HasPrefix(lesson.Target, ".loops/prompts/") {
			label = "For " + lesson.Target + ": "
		}
		lessons.lines = append(lessons.lines, "- "+shown(label+lesson.Text, longestLine))
	}
	return lessons
}

// freshPart lists the notes that wait for close-out to put them in the index.
func (v *Vault) freshPart(p Project, captured []string, listed map[string]bool) *part {
	fresh := &part{title: "Captured lately", where: KnowledgeDir + "/"}
	for _, name := range slices.Backward(captured[max(0, len(captured)-mostFresh):]) {
		if listed[name] || !strings.HasPrefix(name, KnowledgeDir+"/") {
			continue
		}
		listed[name] = true
		if content, err := v.Read(name); err == nil {
			if entry := entryOf(name, parseNote(content)); p.sees(entry.audience) {
				fresh.lines = append(fresh.lines, entry.line)
			}
		}
	}
	return fresh
}

func openPart(open []dayEvent) *part {
	items := &part{title: "Open items, newest first", where: "`loopgate memory open`", omitted: max(0, len(open)-mostOpenShown)}
	for _, event := range slices.Backward(open[items.omitted:]) {
		items.lines = append(items.lines, fmt.Sprintf("- %s (since %s)", shown(event.whole(), longestEntryLine), event.day))
	}
	return items
}

func (v *Vault) goalPart(r Request, noted func(error)) *part {
	notes := &part{title: "Notes that may bear on the goal", where: "`loopgate memory search`"}
	terms := Terms(r.Goal)
	if len(terms) == 0 {
		return notes
	}
	hits, err := v.search(Query{Words: r.Goal, Project: r.Project, Limit: mostGoalNotes}, KnowledgeDir)
	noted(err)
	for _, hit := range hits {
		if hit.Score < weakestHit*hits[0].Score {
			break
		}
		content, err := v.readListed(hit.Path)
		noted(err)
		n, stub := parseFilled(content)
		if stub {
			continue
		}
		notes.lines = append(notes.lines, "### "+text.Line(hit.Title+" ("+hit.Path+")"))
		notes.lines = append(notes.lines, quote(visible(n.lines, r.Project), terms)...)
	}
	return notes
}

// quote keeps a short note whole, and of a long one the lines that have most in common with the goal.
func quote(lines, terms []string) (kept []string) {
	order, matches := make([]int, len(lines)), make([]int, len(lines))
	for i, line := range lines {
		order[i], matches[i] = i, shared(terms, Terms(line))
	}
	slices.SortStableFunc(order, func(a, b int) int { return matches[b] - matches[a] })
	taken := 0
	for size := 0; taken < len(order) && size < longestQuote; taken++ {
		size += len(lines[order[taken]])
	}
	for _, i := range slices.Sorted(slices.Values(order[:taken])) {
		kept = append(kept, lines[i])
	}
	if taken < len(lines) {
		kept = append(kept, fmt.Sprintf("[… %d more lines in the note]", len(lines)-taken))
	}
	return kept
}
