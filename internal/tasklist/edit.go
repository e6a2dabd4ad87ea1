package tasklist

import (
	"slices"
	"strings"
)

// Each of these gives the list as Markdown with one kind of change, and every other line as it was written.

// Unfinished leaves out the ticked items that have nothing else under them.
func (l List) Unfinished() string {
	var drop []int
	for _, item := range l.Ticked {
		if len(item.Details) == item.End-item.Line {
			for number := item.Line; number <= item.End; number++ {
				drop = append(drop, number)
			}
		}
	}
	return l.Without(drop)
}

// Without leaves out the lines with these numbers.
func (l List) Without(numbers []int) string {
	var kept []string
	for i, line := range l.source {
		if !slices.Contains(numbers, i+1) {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n")
}

// Adding puts lines at the end of items. Its keys are indexes into Items.
func (l List) Adding(added map[int][]string) string {
	source := slices.Clone(l.source)
	for i, item := range l.Items {
		first := l.source[item.Line-1]
		indent := first[:len(first)-len(strings.TrimLeft(first, " \t"))] + "  "
		if item.Section {
			indent = ""
		}
		for _, line := range added[i] {
			source[item.End-1] += "\n" + indent + line
		}
	}
	return strings.Join(source, "\n")
}

// Ticking ticks items and their steps. A section with no steps is ticked in its heading.
func (l List) Ticking(items []Item) string {
	source := slices.Clone(l.source)
	tick := func(number int) {
		before, after, _ := strings.Cut(source[number-1], "[")
		_, after, _ = strings.Cut(after, "]")
		source[number-1] = before + "[x]" + after
	}
	for _, item := range items {
		steps := 0
		for _, line := range item.Details {
			if line.box() != nil {
				tick(line.Number)
				steps++
			}
		}
		head := plainMarks(source[item.Line-1])
		if parts := sectionPattern(head).FindStringSubmatchIndex(head); !item.Section || parts != nil && parts[2] >= 0 {
			tick(item.Line)
		} else if steps == 0 {
			words := strings.TrimLeft(head, "# \t")
			source[item.Line-1] = strings.TrimSuffix(head, words) + "[x] " + words
		}
	}
	return strings.Join(source, "\n")
}
