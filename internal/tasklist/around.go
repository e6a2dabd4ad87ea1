package tasklist

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"loopgate/internal/text"
)

const (
	longestTitle      = 80
	largestBackground = 64 << 10
)

// Title is the file's main heading, or the paragraph that it opens with.
func (l List) Title() string {
	var words []string
	for i, line := range l.Outside {
		switch {
		case len(words) == 0 && line.blank() && line.Number == i+1:
		case len(words) == 0 && line.level == 1 && line.Number == i+1 && !unwanted().MatchString(line.words()):
			return line.words()
		case line.Number != i+1 || !line.speaks() || line.Code || line.listed() != nil || unwanted().MatchString(line.Text):
			return strings.Join(words, " ")
		default:
			words = append(words, line.words())
		}
	}
	return strings.Join(words, " ")
}

// Background is the text around the tasks, under its own headings, with a line that shows where the item stands in it.
// The zero Item stands nowhere.
func (l List) Background(item Item) string {
	lines := slices.Clone(l.Outside)
	if item.Line > 0 {
		here := Line{Number: item.Line, Text: "\n(The present task stands here.)\n"}
		if item.Parent != "" {
			here.Text = fmt.Sprintf("\n(The present task stands here, under the finished item %q.)\n", item.Parent)
		} else if !slices.ContainsFunc(lines, func(line Line) bool { return line.speaks() || line.level > 0 }) {
			return ""
		}
		at, _ := slices.BinarySearchFunc(lines, item.Line, func(line Line, number int) int { return cmp.Compare(line.Number, number) })
		lines = slices.Insert(lines, at, here)
	}
	// Going backwards shows which headings held nothing but other tasks.
	var kept []Line
	const anyLevel = 1 << 10
	heads := 0 // a heading below this level has something under it
	for _, line := range slices.Backward(lines) {
		switch {
		case line.level > 0 && line.level >= heads && line.Number > 1, line.rule():
			continue
		case line.level > 0:
			heads = line.level
		case !line.blank():
			heads = anyLevel
		case !line.Code && (len(kept) == 0 || kept[len(kept)-1].blank() || strings.HasPrefix(kept[len(kept)-1].Text, "\n")):
			continue
		}
		kept = append(kept, line)
	}
	slices.Reverse(kept)
	return text.Ends(strings.TrimSpace(join(kept)), largestBackground)
}

// Empty reports a file in which nothing looks like a task.
func (l List) Empty() bool { return len(l.Items)+len(l.Ticked)+len(l.Skipped) == 0 }

// WhyNone says what every task is, in a list that has none to run.
func (l List) WhyNone() string {
	if len(l.Skipped) > 0 {
		return "ticked or left out"
	}
	return "ticked"
}

// NotRun names with its line each thing that looks like a task and is not run.
func (l List) NotRun() (notes []string) {
	var ticked []int
	for _, item := range l.Ticked {
		ticked = append(ticked, l.inFile(item.Line))
	}
	if len(ticked) > 0 {
		notes = append(notes, Lines(ticked)+": ticked, so not run")
	}
	for _, skip := range l.Skipped {
		skip.Line = l.inFile(skip.Line)
		notes = append(notes, skip.String())
	}
	if len(join(l.Outside)) > largestBackground {
		notes = append(notes, fmt.Sprintf("the text around the tasks is over %d KiB, so agents get only its start and end", largestBackground>>10))
	}
	return notes
}

// Unboxed names the list items that were taken for notes, or is "". Where a bullet alone can be a task, that may surprise.
func (l List) Unboxed() string {
	if len(l.unboxed) == 0 {
		return ""
	}
	return Lines(l.unboxed) + ": not run, since a list without checkboxes is notes where another has them; add [ ] to run an item"
}

func (s Skip) String() string {
	return fmt.Sprintf("line %d: %q is not run: %s", s.Line, text.Head(s.Title, longestTitle), s.Why)
}

// Lines puts line numbers in words, as in "lines 3, 5-9".
func Lines(numbers []int) string {
	numbers = slices.Sorted(slices.Values(numbers))
	var spans []string
	for first := 0; first < len(numbers); {
		last := first
		for last+1 < len(numbers) && numbers[last+1] <= numbers[last]+1 {
			last++
		}
		span := strconv.Itoa(numbers[first])
		if numbers[last] > numbers[first] {
			span += "-" + strconv.Itoa(numbers[last])
		}
		spans, first = append(spans, span), last+1
	}
	if len(numbers) == 1 {
		return "line " + spans[0]
	}
	return "lines " + strings.Join(spans, ", ")
}

func (l List) inFile(line int) int {
	if l.origin == nil {
		return line
	}
	return l.origin[line-1]
}
