package plan

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/series"
	"loopgate/specs"
)

const (
	mostTasks        = 100
	largestChecklist = 256 << 10
)

var (
	itemLine    = text.Pattern(`^(\s*)(?:[-*+]|\d+[.)])\s*\[([ xX]?)\](?:\s+(.*))?$`)
	proofLine   = text.Pattern(`(?i)^\s*(?:[-*+]\s+)?[*_]*(check|done when)[*_]*\s*:(?:\*\*)?\s*(.*)$`)
	fenceLine   = text.Pattern("^(?:```+|~~~+)")
	headingLine = text.Pattern(`^#+(?:\s|$)`)
	comment     = text.Pattern(`(?ms)^<!--.*?-->`)
)

// Checklist is a plan as a person writes it, in Markdown.
type Checklist struct {
	Goal  string        `json:"goal"`
	Tasks []series.Task `json:"tasks,omitempty"` // those not ticked

	ticked []string // the titles of the others
}

// Read takes what `loopgate plan` was given: a checklist's file, or a goal in words.
func Read(goalOrFile string) (Checklist, error) {
	info, _ := os.Stat(goalOrFile) // most goals name no file
	namesFile := strings.EqualFold(filepath.Ext(goalOrFile), ".md") && !strings.Contains(goalOrFile, " ")
	switch goal := strings.TrimSpace(text.Clean(goalOrFile)); {
	case goal == "":
		return Checklist{}, errors.New("the goal is empty; say what the plan is for")
	case !namesFile && (info == nil || info.IsDir()):
		return Checklist{Goal: goal}, nil
	}
	source, err := specs.ReadText(goalOrFile, largestChecklist)
	if err != nil {
		return Checklist{}, err
	}
	list, err := parse(source)
	if err == nil && len(list.Tasks) == 0 {
		err = errors.New("every task is ticked, so there is nothing to do")
	}
	if err != nil {
		return list, fmt.Errorf("%s: %w", goalOrFile, err)
	}
	return list, nil
}

// parse reads a checklist. The text outside its items is the goal.
func parse(source string) (Checklist, error) {
	var list Checklist
	var task *series.Task
	items, margin, fence := 0, 0, ""
	source = comment().ReplaceAllStringFunc(text.Clean(source), func(c string) string { return strings.Repeat("\n", strings.Count(c, "\n")) })
	for i, line := range strings.Split(source, "\n") {
		item, proof := itemLine().FindStringSubmatch(line), proofLine().FindStringSubmatch(line)
		literal := fence != ""
		if marks := fenceLine().FindString(line); literal && strings.HasPrefix(marks, fence) {
			fence = ""
		} else if !literal && marks != "" {
			fence, literal = marks, true
		}
		switch {
		case literal && task == nil:
			list.Goal += "\n" + line
		case literal:
			task.Detail += "\n" + line
		case item != nil && (items == 0 || len(item[1]) <= margin):
			items, margin, task = items+1, len(item[1]), &series.Task{}
			if text.Line(item[3]) == "" {
				return list, fmt.Errorf("line %d: this task has no title", i+1)
			}
			if strings.TrimSpace(item[2]) == "" {
				list.Tasks = append(list.Tasks, series.Task{Title: text.Line(item[3])})
				task = &list.Tasks[len(list.Tasks)-1]
			} else {
				list.ticked = append(list.ticked, text.Line(item[3]))
			}
		case items > 0 && headingLine().MatchString(line):
			task = nil // what follows is about the whole, and not about the task above
		case task == nil:
			list.Goal = strings.TrimSpace(list.Goal + "\n" + strings.TrimLeft(line, "# "))
		case proof != nil && unquote(proof[2]) == "":
			return list, fmt.Errorf("line %d: put the %s on the same line", i+1, strings.ToLower(proof[1]))
		case proof != nil && strings.EqualFold(proof[1], "check"):
			command, err := commandIn(proof[2])
			if err != nil && len(list.Tasks) > 0 && task == &list.Tasks[len(list.Tasks)-1] { // a ticked task is not run
				return list, fmt.Errorf("line %d: %w", i+1, err)
			}
			task.Checks = append(task.Checks, command)
		case proof != nil:
			task.Rules = append(task.Rules, strings.TrimSpace(proof[2]))
		default:
			indent := len(line) - len(strings.TrimLeft(line, " \t"))
			task.Detail = strings.TrimSpace(task.Detail + "\n" + line[min(indent, margin+2):])
		}
	}
	switch {
	case fence != "":
		return list, fmt.Errorf("a code block that starts with %s is never closed", fence)
	case items == 0:
		return list, errors.New("it has no task; write each as a line that starts with `- [ ]`")
	case len(list.Tasks) > mostTasks:
		return list, fmt.Errorf("it has over %d tasks; split it", mostTasks)
	}
	return list, nil
}

// commandIn refuses words mixed with code spans, whose backticks a shell would run.
func commandIn(written string) (string, error) {
	written = strings.TrimSpace(written)
	if strings.HasPrefix(written, "`") && strings.HasSuffix(written, "`.") {
		written = strings.TrimSuffix(written, ".")
	}
	command := unquote(written)
	if doubled := strings.HasPrefix(written, "``") && strings.HasSuffix(written, "``"); !doubled && strings.Contains(command, "`") {
		return "", errors.New("a `check:` line holds one shell command and nothing else; give each command its own line, and put words after `done when:`")
	}
	return command, nil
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
				line = "Note, " + strings.TrimSpace(line)
			}
			fmt.Fprintf(&out, "  %s\n", strings.TrimRight(line, " \t\n"))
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
