package tasklist

import (
	"regexp"
	"slices"

	"loopgate/internal/text"
)

var (
	anyHeading = text.Pattern(`^#+\s+(?:(?:- )?\[(.?)\]\s+)?(.*)$`)
	// At the second level, a numbered heading is OpenSpec's group of tasks, whether or not they have numbers.
	numberedHeading = text.Pattern(`^#{3,}\s+(?:(?:- )?\[.?\]\s+)?[^\pL\pN]*(?:(?i:step)\s+\d+|\d{1,3}[a-z]?[.):]\**\s)`)
	groupTitle      = text.Pattern(`(?i)^[^\pL]*(?:phase\b|(?:tasks|steps|to-?dos?|checklist)[^\pL]*$)`)
	boxWithNumber   = text.Pattern(`^\W*(?:\d+\.\d+[\d.a-z]*\W*\s|T-?\d{3}\b|TASK-\d+\b)`)
)

// sectionPattern takes apart a section's heading, into its mark and its title.
func sectionPattern(heading string) *regexp.Regexp {
	if taskHeading().MatchString(heading) {
		return taskHeading()
	}
	return anyHeading()
}

func (line Line) numbered() bool { return line.level > 0 && numberedHeading().MatchString(line.Text) }

// siblings are the indexes of the headings that have the level of line i and stand under the same heading. It is among them.
func siblings(lines []Line, i int) (found []int) {
	level := lines[i].level
	inside := func(j int) bool { return lines[j].level == 0 || lines[j].level >= level }
	for i > 0 && inside(i-1) {
		i--
	}
	for ; i < len(lines) && inside(i); i++ {
		if lines[i].level == level {
			found = append(found, i)
		}
	}
	return found
}

// opensSection reports a heading that is numbered, or stands in a row with one that is.
func opensSection(lines []Line, i int) bool {
	return lines[i].level > 0 && anyHeading().MatchString(lines[i].Text) && !groupTitle().MatchString(lines[i].words()) &&
		slices.ContainsFunc(siblings(lines, i), func(j int) bool { return lines[j].numbered() })
}

// numberedSections finds headings such as "### 1. Title" that have boxes as their steps. There are none if any box is a
// task by itself: one with a number or a proof of its own, or one that would be left out.
func numberedSections(lines []Line) (starts []int) {
	aside := asides(lines, Line.box)
	start, numbered := -1, 0
	for i, line := range lines {
		if start >= 0 && line.level > 0 && line.level <= lines[start].level {
			start = -1
		}
		if start < 0 && aside[i] == "" && opensSection(lines, i) {
			start = i
		}
		switch box := line.box(); {
		case box == nil, start < 0 && aside[i] != "":
		case start < 0, box.indent == 0 && boxWithNumber().MatchString(box.title), hasProof(lines[i:], *box), unwanted().MatchString(aside[i]):
			return nil
		case !slices.Contains(starts, start):
			starts = append(starts, start)
			if lines[start].numbered() {
				numbered++
			}
		}
	}
	if numbered < 2 { // a lone one is the chapter that holds the tasks
		return nil
	}
	return starts
}

// gatherNumbered also names a numbered section among the tasks that has no steps, since it may be a task or a note.
func (l *List) gatherNumbered(lines []Line, starts []int) {
	l.gatherSections(lines, starts)
	for i, line := range lines {
		if !line.numbered() || slices.Contains(starts, i) || unwanted().MatchString(line.words()) {
			continue
		}
		if slices.ContainsFunc(siblings(lines, i), func(j int) bool { return slices.Contains(starts, j) }) {
			l.Skipped = append(l.Skipped, Skip{line.Number, line.words(), "it has no box to run"})
		}
	}
}
