// Package tasklist reads a list of tasks as a person writes it: checkboxes, bullets, numbers, or one task a line.
// Layer: plumbing.
package tasklist

import (
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
)

var (
	checkboxLine = text.Pattern(`^(\s*)(?:[-*+]|\d+[.)])\s*\[([ xX]?)\](?:\s+(.*))?$`)
	bulletLine   = text.Pattern(`^(\s*)(?:[-*+•]|\d+[.)])()(?:\s+(.*))?$`)
	plainLine    = text.Pattern(`^(\s*)(?:\[([ xX])\]\s+)?(\S.*)$`)
	fenceLine    = text.Pattern("^(?:```+|~~~+)")
	headingLine  = text.Pattern(`^#+(?:\s|$)`)
	ruleLine     = text.Pattern(`^(?:[-*_=]\s*){3,}$`)
	comment      = text.Pattern(`(?ms)^<!--.*?-->`)
)

// List is the items of a file, and the lines that belong to none.
type List struct {
	Items   []Item
	Outside []Line
}

// Item is one task. All that stands under it, up to the next item or heading, is its details.
type Item struct {
	Line    int
	Title   string
	Ticked  bool
	Details []Line // without the indent that only puts them under the item
}

// Line is a line of the file. Its Number counts from 1.
type Line struct {
	Number int
	Text   string
	Code   bool // in a code block that starts at the margin
}

// Text is the item whole: its title, and its details under it.
func (item Item) Text() string {
	lines := []string{item.Title}
	for _, line := range item.Details {
		lines = append(lines, line.Text)
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// Prose lists the lines outside the items that say something, which headings do not.
func (l List) Prose() []Line {
	return slices.DeleteFunc(slices.Clone(l.Outside), func(line Line) bool { return !line.speaks() })
}

func (l Line) heading() bool { return !l.Code && headingLine().MatchString(l.Text) }

func (l Line) speaks() bool {
	return strings.TrimSpace(l.Text) != "" && !l.heading() && !ruleLine().MatchString(l.Text)
}

// Checkboxes reads a list whose only items are its checkboxes.
func Checkboxes(source string) (List, error) {
	lines, err := split(source)
	if err != nil {
		return List{}, err
	}
	return gather(lines, func(line Line) []string { return checkboxLine().FindStringSubmatch(line.Text) })
}

// Parse reads any list. Beside checkboxes, a list that has none is notes. A file with no list has a task on each line.
func Parse(source string) (List, error) {
	lines, err := split(source)
	if err != nil {
		return List{}, err
	}
	_, body, _ := mdfile.FrontMatter(mdfile.Texts(mdfile.Split(text.Clean(source))))
	lines = lines[min(body, len(lines)):]
	first := slices.IndexFunc(lines, func(line Line) bool { return listed(line) != nil })
	if first < 0 || onlyDetails(lines) {
		return gather(lines, func(line Line) []string { return plainLine().FindStringSubmatch(line.Text) })
	}
	// Lists are parted by headings and paragraphs.
	margin, list := len(listed(lines[first])[1]), 0
	listOf, hasBox := map[int]int{}, map[int]bool{}
	for _, line := range lines {
		if item := listed(line); item != nil && len(item[1]) <= margin {
			listOf[line.Number] = list
			if checkboxLine().MatchString(line.Text) {
				hasBox[list] = true
			}
		} else if line.Text != "" && mdfile.Indent(line.Text) == 0 && !line.Code {
			list++
		}
	}
	return gather(lines, func(line Line) []string {
		if list, top := listOf[line.Number]; top && (hasBox[list] || len(hasBox) == 0) {
			return listed(line)
		}
		return nil
	})
}

// onlyDetails reports a file whose bullets are all indented under plain lines, of which it has several.
func onlyDetails(lines []Line) bool {
	plain := 0
	for _, line := range lines {
		switch atMargin := mdfile.Indent(line.Text) == 0 && line.speaks() && !line.Code; {
		case listed(line) != nil && (atMargin || plain == 0 || checkboxLine().MatchString(line.Text)):
			return false
		case atMargin:
			plain++
		}
	}
	return plain > 1
}

// listed takes a list item apart: the whole, its indent, its tick and its title.
func listed(line Line) []string {
	if line.Code || !line.speaks() {
		return nil
	} else if item := checkboxLine().FindStringSubmatch(line.Text); item != nil {
		return item
	}
	return bulletLine().FindStringSubmatch(line.Text)
}

func split(source string) (lines []Line, err error) {
	source = comment().ReplaceAllStringFunc(text.Clean(source), func(c string) string { return strings.Repeat("\n", strings.Count(c, "\n")) })
	fence := ""
	for i, line := range strings.Split(source, "\n") {
		code := fence != ""
		if marks := fenceLine().FindString(line); code && strings.HasPrefix(marks, fence) {
			fence = ""
		} else if !code && marks != "" {
			fence, code = marks, true
		}
		lines = append(lines, Line{i + 1, line, code})
	}
	if fence != "" {
		return nil, fmt.Errorf("a code block that starts with %s is never closed", fence)
	}
	return lines, nil
}

// gather sorts lines into items. opens takes apart a line that may begin one, as listed does.
func gather(lines []Line, opens func(Line) []string) (list List, err error) {
	margin, inItem := 0, false
	for _, line := range lines {
		switch item := opens(line); {
		case item != nil && !line.Code && line.speaks() && (len(list.Items) == 0 || len(item[1]) <= margin):
			if text.Line(item[3]) == "" {
				return list, fmt.Errorf("line %d: this task has no title", line.Number)
			}
			list.Items = append(list.Items, Item{Line: line.Number, Title: text.Line(item[3]), Ticked: strings.TrimSpace(item[2]) != ""})
			margin, inItem = len(item[1]), true
		case len(list.Items) > 0 && line.heading():
			inItem = false // what follows is about the whole, and not about the item above
		case !inItem:
			list.Outside = append(list.Outside, line)
		default:
			if indent := len(line.Text) - len(strings.TrimLeft(line.Text, " \t")); !line.Code {
				line.Text = line.Text[min(indent, margin+2):]
			}
			last := &list.Items[len(list.Items)-1]
			last.Details = append(last.Details, line)
		}
	}
	return list, nil
}
