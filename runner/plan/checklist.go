package plan

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"loopgate/internal/tasklist"
	"loopgate/internal/text"
	"loopgate/runner/series"
	"loopgate/specs"
)

const (
	mostTasks        = 100
	largestChecklist = 256 << 10
)

var proofLine = text.Pattern(`(?i)^\s*(?:[-*+]\s+)?[*_]*(check|done when)[*_]*\s*:(?:\*\*)?\s*(.*)$`)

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
func parse(source string) (list Checklist, err error) {
	read, err := tasklist.Checkboxes(source)
	if err != nil {
		return list, err
	}
	for _, line := range read.Outside {
		if line.Code {
			list.Goal += "\n" + line.Text
		} else {
			list.Goal = strings.TrimSpace(list.Goal + "\n" + strings.TrimLeft(line.Text, "# "))
		}
	}
	for _, item := range read.Items {
		if item.Ticked {
			list.ticked = append(list.ticked, item.Title)
			continue
		}
		task, err := taskOf(item)
		if err != nil {
			return list, err
		}
		list.Tasks = append(list.Tasks, task)
	}
	switch {
	case len(read.Items) == 0:
		return list, errors.New("it has no task; write each as a line that starts with `- [ ]`")
	case len(list.Tasks) > mostTasks:
		return list, fmt.Errorf("it has over %d tasks; split it", mostTasks)
	}
	return list, nil
}

// taskOf picks the proofs out of an item's details.
func taskOf(item tasklist.Item) (series.Task, error) {
	task := series.Task{Title: item.Title}
	for _, line := range item.Details {
		switch proof := proofLine().FindStringSubmatch(line.Text); {
		case line.Code:
			task.Detail += "\n" + line.Text
		case proof == nil:
			task.Detail = strings.TrimSpace(task.Detail + "\n" + line.Text)
		case unquote(proof[2]) == "":
			return task, fmt.Errorf("line %d: put the %s on the same line", line.Number, strings.ToLower(proof[1]))
		case strings.EqualFold(proof[1], "check"):
			command, err := commandIn(proof[2])
			if err != nil {
				return task, fmt.Errorf("line %d: %w", line.Number, err)
			}
			task.Checks = append(task.Checks, command)
		default:
			task.Rules = append(task.Rules, strings.TrimSpace(proof[2]))
		}
	}
	return task, nil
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
