package tasklist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
)

var (
	taskHeading = text.Pattern(`^#+\s+(?:(?:- )?\[(.?)\]\s+)?([^\pL\pN]*((?:(?i:task|iteration)\s+(?:#?[A-Z]?-?\d[\w.]*|[A-Z]:)|(?:US|(?i:task))-\d+|T-?\d{3})).*)$`)
	// A box with an id is a task by itself, whatever heading it has.
	boxWithID = text.Pattern(`^\W*(?:T-?\d{3}|TASK-\d+)\b`)

	// The whole of a heading or a label, above what must not be done, and above what describes the work.
	unwanted   = text.Pattern(`(?i)^[^\pL]*(?:(?:explicitly )?out[ -]of[ -]scope|not in scope|non[ -]?goals?|won['’]t (?:do|fix)|(?:what )?(?:we['’]re |we are )?not (?:doing|to do)|do not do|future (?:work|enhancements|improvements)|post[ -]completion)` + labelEnd)
	describing = text.Pattern(`(?i)^[^\pL\pN]*(?:overview|context|background|notes|constraints|references|validation (?:commands|checklist)|(?:success|acceptance) criteria|definition of done)` + labelEnd)
)

const labelEnd = `(?:\s*\(.*\)|\s+for .*)?[^\pL\pN]*$`

// asides gives for each line the heading or label that sets it apart from the tasks, or "". A section that describes the
// work is set apart only if there are tasks elsewhere.
func asides(lines []Line, opens opener) []string {
	under := linesUnder(lines, func(s string) bool { return unwanted().MatchString(s) || describing().MatchString(s) })
	for i, line := range lines {
		if under[i] == "" && opens(line) != nil {
			return under
		}
	}
	return linesUnder(lines, unwanted().MatchString)
}

// linesUnder follows a heading up to the next of its level. A label, such as "Out of scope:", holds only the list under it.
func linesUnder(lines []Line, matches func(string) bool) []string {
	under := make([]string, len(lines))
	heading, level, label, bullets := "", 0, "", false
	for i, line := range lines {
		paragraph := line.speaks() && !line.Code && mdfile.Indent(line.Text) == 0 && line.listed() == nil
		if line.level > 0 && line.level <= level {
			heading = ""
		}
		if line.level > 0 || paragraph || bullets && line.box() != nil && lines[i-1].blank() {
			label = ""
		}
		switch {
		case line.level > 0 && !unwanted().MatchString(heading) && matches(line.words()):
			heading, level = line.words(), line.level
		case line.level > 0 && !unwanted().MatchString(heading):
			heading = "" // a title such as "Notes" may have sections of tasks
		case paragraph && (i == 0 || lines[i-1].blank()) && strings.ContainsAny(line.Text, ":*") && unwanted().MatchString(line.Text):
			label, bullets = strings.Trim(line.words(), "*_: "), false
		}
		if item := line.listed(); item != nil {
			bullets = !item.boxed
		}
		under[i] = cmp.Or(label, heading)
	}
	return under
}

// taskHeadings finds the indexes of the lines that start a task's section.
func taskHeadings(lines []Line) (starts []int) {
	boxes := false // since the last of them
	for i, line := range lines {
		if box := line.box(); box != nil {
			if boxWithID().MatchString(box.title) && box.indent == 0 {
				return nil
			}
			boxes = true
		}
		if line.level == 0 || !taskHeading().MatchString(line.Text) {
			continue
		}
		if last := len(starts) - 1; last >= 0 && lines[starts[last]].level < line.level && !boxes {
			starts = starts[:last] // it only groups other tasks
		}
		starts, boxes = append(starts, i), false
	}
	if len(starts) == 1 && lines[starts[0]].level == 1 {
		return nil // the file's title
	}
	return starts
}

// gatherSections sorts the lines of a file that has a section for each task.
func (l *List) gatherSections(lines []Line, starts []int) {
	aside := linesUnder(lines, unwanted().MatchString)
	for i := 0; i < len(lines); {
		if box := lines[i].box(); box != nil && aside[i] == "" && hasProof(lines[i:], *box) {
			length := stepLength(lines[i:], *box)
			l.add(lines[i:i+length], *box, "")
			i += length
			continue
		}
		if !slices.Contains(starts, i) {
			l.leaveOutside(lines[i], lines[i].box(), "it stands in no task's section")
			i++
			continue
		}
		end := i + 1
		for end < len(lines) && !slices.Contains(starts, end) && (lines[end].level == 0 || lines[end].level > lines[i].level) {
			end++
		}
		if head := sectionHead(lines[i:end]); aside[i] == "" {
			l.add(lines[i:end], head, "")
		} else {
			l.Outside = append(l.Outside, lines[i:end]...)
			l.Skipped = append(l.Skipped, Skip{lines[i].Number, head.title, fmt.Sprintf("it stands under %q", aside[i])})
		}
		i = end
	}
}

// sectionHead takes a section's mark from its heading, or else from its steps, once none of them is open.
func sectionHead(lines []Line) entry {
	parts := sectionPattern(lines[0].Text).FindStringSubmatch(lines[0].Text)
	title := text.Line(parts[2])
	head := entry{mark: markOf(parts[1], title), title: title}
	if head.mark != "" {
		return head
	}
	for _, line := range lines[1:] {
		switch step := line.box(); {
		case step == nil:
		case isOpen(step.mark):
			return entry{title: head.title}
		case !isTick(head.mark):
			head.mark = step.mark
		}
	}
	return head
}

// nameTasksInCode names a task that a stray fence may have hidden: one in a code block, whose number no other task has.
func (l *List) nameTasksInCode(lines []Line, starts []int) {
	id := func(line Line) string { return strings.TrimRight(taskHeading().FindStringSubmatch(line.Text)[3], ".") }
	for _, line := range lines {
		if line.Code && taskHeading().MatchString(line.Text) && strings.ContainsAny(id(line), "0123456789") &&
			!slices.ContainsFunc(starts, func(i int) bool { return id(lines[i]) == id(line) }) {
			l.Skipped = append(l.Skipped, Skip{line.Number, strings.TrimLeft(line.Text, "# "), "it stands in a code block"})
		}
	}
}
