// Package tasklist reads a list of tasks as a person or a planning tool writes it: `### Task N` sections, checkboxes,
// bullets, numbers, one task a line, or the stories of a prd.json.
// Layer: plumbing.
package tasklist

import (
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
)

// List is a file taken apart. Every line that says something is in an item, outside them, or under what is not run.
type List struct {
	Items   []Item // to be run
	Ticked  []Item
	Skipped []Skip // neither run nor done
	Outside []Line

	unboxed []int    // the lines of list items that are notes only because others have a checkbox
	source  []string // Markdown, which Line.Number counts in
	origin  []int    // for a file that was not Markdown, where each of those lines came from
}

// Item is one task. All that stands under it is its details.
type Item struct {
	Line, End int // its first and last
	Title     string
	Details   []Line // without the indent that only puts them under the item
	Parent    string // the ticked item that it stands under, if any
	Section   bool   // it is a heading, and its boxes are steps
}

// Skip is an item or a step that is not run.
type Skip struct {
	Line       int
	Title, Why string
}

// Text is the item whole: its title, and its details under it.
func (item Item) Text() string { return strings.TrimSpace(item.Title + "\n" + join(item.Details)) }

func join(lines []Line) string {
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(line.Text + "\n")
	}
	return out.String()
}

// Checkboxes reads a list whose only items are its task sections, or else its checkboxes.
func Checkboxes(source string) (List, error) {
	return read(source, func([]Line) opener { return Line.box })
}

// Parse reads any list. Beside checkboxes, a list that has none is notes. A file with no list has a task on each line.
func Parse(source string) (List, error) { return read(source, anyItems) }

// An opener takes apart a line that may begin an item, and gives nil for any other.
type opener func(Line) *entry

func read(source string, choose func([]Line) opener) (list List, err error) {
	source = strings.TrimPrefix(source, "\uFEFF")
	if isJSON(source) {
		if list.source, list.origin, err = fromStories(source); err != nil {
			return list, err
		}
		choose = func([]Line) opener { return Line.box }
	} else {
		list.source = strings.Split(text.Clean(source), "\n")
	}
	lines, err := split(list.source)
	if err != nil {
		return list, err
	}
	if starts := taskHeadings(lines); len(starts) > 0 {
		list.gatherSections(lines, starts)
		list.nameTasksInCode(lines, starts)
	} else if starts = numberedSections(lines); len(starts) > 0 {
		list.gatherNumbered(lines, starts)
	} else {
		list.gather(lines, choose(lines))
	}
	list.nameQuotedBoxes()
	for _, item := range list.Items {
		if item.Title == "" {
			return list, fmt.Errorf("line %d: this task has no title", list.inFile(item.Line))
		}
	}
	return list, nil
}

func anyItems(lines []Line) opener {
	first := slices.IndexFunc(lines, func(line Line) bool { return line.listed() != nil })
	if first < 0 || onlyDetails(lines) {
		return Line.plain
	}
	// Lists are parted by headings and paragraphs.
	margin, list := lines[first].listed().indent, 0
	listOf, hasBox := map[int]int{}, map[int]bool{}
	labelled := false // as "Files:" is, whose bullets are no part of the boxes below them
	for i, line := range lines {
		if item := line.listed(); item != nil && item.indent <= margin {
			if item.boxed && labelled && !hasBox[list] && lines[i-1].blank() {
				list++
			}
			listOf[line.Number] = list
			if item.boxed {
				hasBox[list] = true
			}
		} else if line.Text != "" && mdfile.Indent(line.Text) == 0 && !line.Code {
			list++
			labelled = strings.HasSuffix(strings.TrimRight(line.Text, "* "), ":")
		}
	}
	return func(line Line) *entry {
		if list, top := listOf[line.Number]; top && (hasBox[list] || len(hasBox) == 0) {
			return line.listed()
		}
		return line.box()
	}
}

// onlyDetails reports a file whose bullets are all indented under plain lines, of which it has several.
func onlyDetails(lines []Line) bool {
	plain := 0
	for _, line := range lines {
		switch atMargin := mdfile.Indent(line.Text) == 0 && line.speaks() && !line.Code; {
		case line.listed() != nil && (atMargin || plain == 0 || line.box() != nil):
			return false
		case atMargin:
			plain++
		}
	}
	return plain > 1
}

// gather sorts the lines of a list into items and the rest.
func (l *List) gather(lines []Line, opens opener) {
	aside := asides(lines, opens)
	for i := 0; i < len(lines); {
		item := opens(lines[i])
		if item == nil || aside[i] != "" && (unwanted().MatchString(aside[i]) || !hasProof(lines[i:], *item)) {
			if listed := lines[i].listed(); item == nil && aside[i] == "" && listed != nil && listed.indent == 0 {
				l.unboxed = append(l.unboxed, l.inFile(lines[i].Number))
			}
			l.leaveOutside(lines[i], item, fmt.Sprintf("it stands under %q", aside[i]))
			i++
			continue
		}
		end := i + 1
		for ; end < len(lines) && aside[end] == aside[i] && !endsItem(*item, lines[end], lines[end-1]); end++ {
			if next := opens(lines[end]); next != nil && next.indent <= item.indent {
				break
			}
		}
		l.add(lines[i:end], *item, "")
		i = end
	}
}

var checkpoint = text.Pattern(`^\*\*Checkpoint\b`)

// endsItem reports a line that is about the whole, and not about the item above. An item that is not run keeps no
// paragraph at the margin, since no agent would get it.
func endsItem(item entry, line, above Line) bool {
	label, _ := line.Proof()
	paragraph := line.speaks() && mdfile.Indent(line.Text) == 0 && label == "" && !item.heads()
	return line.level > 0 || !line.Code && above.blank() && (line.rule() || checkpoint().MatchString(line.Text) || paragraph && !isOpen(item.mark))
}

// heads reports a bold step at the margin, whose text follows it without an indent.
func (e entry) heads() bool { return e.indent == 0 && strings.HasPrefix(e.title, "**") }

// hasProof reports an item with a proof of its own, which makes it a task even where boxes are otherwise notes.
func hasProof(lines []Line, item entry) bool {
	return slices.ContainsFunc(lines[1:stepLength(lines, item)], func(line Line) bool {
		label, _ := line.Proof()
		return label != ""
	})
}

func (l *List) leaveOutside(line Line, item *entry, why string) {
	l.Outside = append(l.Outside, line)
	if item != nil && !isTick(item.mark) && (item.boxed || line.listed() != nil) {
		l.Skipped = append(l.Skipped, Skip{line.Number, item.title, why})
	}
}

// nameQuotedBoxes names the open boxes of a quotation or a callout, which may be somebody's tasks or only their words.
func (l *List) nameQuotedBoxes() {
	for _, line := range l.Outside {
		if !strings.HasPrefix(strings.TrimSpace(line.Text), ">") {
			continue
		}
		line.Text = strings.TrimLeft(line.Text, "> \t")
		if box := line.box(); box != nil && isOpen(box.mark) {
			l.Skipped = append(l.Skipped, Skip{line.Number, box.title, "it stands in a quotation"})
		}
	}
}

func isTick(mark string) bool { return mark != "" && strings.Contains("xX✓✔✅", mark) }

// isOpen counts `[~]` and `[/]`, which say that the work was begun.
func isOpen(mark string) bool { return mark == "" || mark == "~" || mark == "/" }

// add takes an item with all that stands under it. What is open under a ticked item becomes an item of its own.
func (l *List) add(lines []Line, head entry, parent string) {
	for len(lines) > 1 && !lines[len(lines)-1].speaks() {
		lines = lines[:len(lines)-1]
	}
	item := Item{Line: lines[0].Number, End: lines[len(lines)-1].Number, Title: head.title, Parent: parent, Section: lines[0].level > 0}
	if !isOpen(head.mark) && !isTick(head.mark) {
		l.skip(lines, head)
		return
	}
	for i := 1; i < len(lines); {
		step, length := lines[i].box(), 1
		switch {
		case step != nil && isTick(head.mark) && !isTick(step.mark):
			length = stepLength(lines[i:], *step)
			l.add(lines[i:i+length], *step, head.title)
		case step != nil && !isOpen(step.mark) && !isTick(step.mark):
			length = stepLength(lines[i:], *step)
			l.skip(lines[i:i+length], *step)
		default:
			item.Details = append(item.Details, lines[i])
		}
		i += length
	}
	if !item.Section {
		dedent(item.Details, head.indent+2)
	}
	if isTick(head.mark) {
		l.Ticked = append(l.Ticked, item)
	} else {
		l.Items = append(l.Items, item)
	}
}

// stepLength counts a step's line and those indented under it.
func stepLength(lines []Line, step entry) int {
	for i, line := range lines[1:] {
		label, _ := line.Proof()
		heads := step.heads() && line.box() == nil && line.level == 0 && label == ""
		if !line.blank() && !heads && mdfile.Indent(line.Text) <= step.indent && (!line.Code || !lines[i].Code) {
			return i + 1
		}
	}
	return len(lines)
}

func (l *List) skip(lines []Line, head entry) {
	why := "it is cancelled"
	if head.mark != "-" {
		why = fmt.Sprintf("it is marked [%s]; make that [ ] to run it", head.mark)
	}
	l.Skipped = append(l.Skipped, Skip{lines[0].Number, head.title, why})
	for _, line := range lines[1:] {
		if step := line.box(); step != nil && !isTick(step.mark) {
			l.Skipped = append(l.Skipped, Skip{line.Number, step.title, fmt.Sprintf("it is part of %q", text.Head(head.title, longestTitle))})
		}
	}
}

// dedent moves a code block as one, so that its own indents stay.
func dedent(lines []Line, most int) {
	limit := most
	for i, line := range lines {
		indent := len(line.Text) - len(strings.TrimLeft(line.Text, " \t"))
		if !line.Code {
			limit = most
		} else if i == 0 || !lines[i-1].Code {
			limit = min(indent, most)
		}
		lines[i].Text = line.Text[min(indent, limit):]
	}
}
