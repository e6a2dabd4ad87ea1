package plan

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"loopgate/internal/text"
	"loopgate/runner/series"
)

const (
	mostTasks = 100
	// LargestChecklist is the most bytes that a checklist may have.
	LargestChecklist = 256 << 10
)

var (
	itemLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\s*)(?:[-*+]|\d+[.)])\s*\[([ xX]?)\](?:\s+(.*))?$`)
	})
	proofLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^\s*(?:[-*+]\s+)?[*_]*(check|done when)[*_]*\s*:(?:\*\*)?\s*(.*)$`)
	})
	comment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?ms)^<!--.*?-->`) })
)

// Checklist is a plan as a person writes it, in Markdown.
type Checklist struct {
	Goal  string        `json:"goal"`
	Tasks []series.Task `json:"tasks,omitempty"` // those not ticked
}

// Parse reads a checklist. All that stands before the first item is the goal.
func Parse(source string) (Checklist, error) {
	var list Checklist
	var task *series.Task
	items, margin := 0, 0
	source = comment().ReplaceAllStringFunc(text.Clean(source), func(c string) string { return strings.Repeat("\n", strings.Count(c, "\n")) })
	for i, line := range strings.Split(source, "\n") {
		item, proof := itemLine().FindStringSubmatch(line), proofLine().FindStringSubmatch(line)
		switch {
		case item != nil && (items == 0 || len(item[1]) <= margin):
			items, margin, task = items+1, len(item[1]), &series.Task{}
			if text.Line(item[3]) == "" {
				return list, fmt.Errorf("line %d: this task has no title", i+1)
			}
			if strings.TrimSpace(item[2]) == "" {
				list.Tasks = append(list.Tasks, series.Task{Title: text.Line(item[3])})
				task = &list.Tasks[len(list.Tasks)-1]
			}
		case task == nil:
			list.Goal = strings.TrimSpace(list.Goal + "\n" + strings.TrimLeft(line, "# "))
		case proof != nil && unquote(proof[2]) == "":
			return list, fmt.Errorf("line %d: put the %s on the same line", i+1, strings.ToLower(proof[1]))
		case proof != nil && strings.EqualFold(proof[1], "check"):
			task.Checks = append(task.Checks, unquote(proof[2]))
		case proof != nil:
			task.Rules = append(task.Rules, strings.TrimSpace(proof[2]))
		case !strings.HasPrefix(line, "#"):
			task.Detail = strings.TrimSpace(task.Detail + "\n" + strings.TrimSpace(line))
		}
	}
	switch {
	case items == 0:
		return list, errors.New("it has no task; write each as a line that starts with `- [ ]`")
	case len(list.Tasks) > mostTasks:
		return list, fmt.Errorf("it has over %d tasks; split it", mostTasks)
	}
	return list, nil
}

// unquote takes a command out of a Markdown code span.
func unquote(s string) string {
	s = strings.TrimSpace(s)
	for _, marks := range []string{"``", "`"} {
		if len(s) >= 2*len(marks) && strings.HasPrefix(s, marks) && strings.HasSuffix(s, marks) {
			return strings.TrimSpace(s[len(marks) : len(s)-len(marks)])
		}
	}
	return s
}

// unproved names the first task that nothing would show to be done.
func (c Checklist) unproved() error {
	for _, task := range c.Tasks {
		if len(task.Checks)+len(task.Rules) == 0 {
			return fmt.Errorf("the task %q has no `check:` or `done when:` line", task.Title)
		}
	}
	return nil
}

func render(goal string, done []series.Outcome, toDo []series.Task) string {
	var out strings.Builder
	write := func(tick string, task series.Task) {
		fmt.Fprintf(&out, "- [%s] %s\n", tick, task.Title)
		for line := range strings.Lines(task.Detail) {
			// Detail must not read back as a command that nobody saw as one.
			if proofLine().MatchString(strings.TrimSpace(line)) {
				line = "Note, " + line
			}
			fmt.Fprintf(&out, "  %s\n", strings.TrimSpace(line))
		}
		for _, command := range task.Checks {
			if strings.Contains(command, "`") {
				command = "` " + command + " `"
			}
			fmt.Fprintf(&out, "  check: `%s`\n", command)
		}
		for _, rule := range task.Rules {
			fmt.Fprintf(&out, "  done when: %s\n", rule)
		}
	}
	fmt.Fprintf(&out, "# %s\n\n", cmp.Or(text.Head(text.Line(goal), 200), "Plan"))
	for _, outcome := range done {
		write("x", outcome.Task)
	}
	for _, task := range toDo {
		write(" ", task)
	}
	return out.String()
}
