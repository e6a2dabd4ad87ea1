package plan

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"loopgate/internal/mdfile"
	"loopgate/internal/tasklist"
	"loopgate/internal/text"
	"loopgate/runner/series"
	"loopgate/specs"
)

const (
	mostTasks        = 300
	largestChecklist = 256 << 10
	largestCopy      = 1 << 20 // with what the planner and the user have added
)

var sentence = text.Pattern(`^\p{Lu}\p{Ll}+ `)

// Checklist is a plan as a person writes it, in Markdown.
type Checklist struct {
	Goal   string        `json:"goal"`
	Tasks  []series.Task `json:"tasks,omitempty"`  // those to be run
	Source string        `json:"source,omitempty"` // the whole text

	read tasklist.List // its Items are the Tasks
}

// NotRun names, each with its line, what the file holds and the plan does not run.
func (c Checklist) NotRun() []string { return c.read.NotRun() }

// Read takes what `loopgate plan` was given: a checklist's file, or a goal in words.
func Read(goalOrFile string) (Checklist, error) {
	info, _ := os.Stat(goalOrFile) // most goals name no file
	namesFile := slices.Contains([]string{".md", ".json"}, strings.ToLower(filepath.Ext(goalOrFile))) && !strings.Contains(goalOrFile, " ")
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
		err = fmt.Errorf("every task is %s, so there is nothing to do", list.read.WhyNone())
	}
	if err != nil {
		return list, fmt.Errorf("%s: %w", goalOrFile, err)
	}
	// The gate shows what is left to do, unless the rest would then read differently.
	if left, err := parse(list.read.Unfinished()); err == nil && reflect.DeepEqual(left.Tasks, list.Tasks) {
		list.Source = left.Source
	}
	return list, nil
}

// parse reads a checklist. Its title is the goal.
func parse(source string) (Checklist, error) {
	read, err := tasklist.Checkboxes(source)
	if err != nil {
		return Checklist{}, err
	}
	list := Checklist{Goal: read.Title(), Source: read.Without(nil), read: read}
	for _, item := range read.Items {
		task, err := taskOf(item)
		if err != nil {
			return list, err
		}
		list.Tasks = append(list.Tasks, task)
	}
	switch {
	case read.Empty():
		return list, errors.New("it has no task; write each as a line that starts with `- [ ]`, or as a section headed `### Task 1: TITLE`")
	case len(list.Tasks) > mostTasks:
		return list, fmt.Errorf("it has over %d tasks; split it", mostTasks)
	}
	return list, nil
}

// taskOf picks the proofs out of an item's details. Plans that other tools write say "Check:" before words too, so with
// a capital it is a proof only if it reads as one.
func taskOf(item tasklist.Item) (series.Task, error) {
	task := series.Task{Title: item.Title}
	for _, line := range item.Details {
		label, rest := line.Proof()
		isCheck := strings.EqualFold(label, "check")
		command, err := commandIn(rest)
		words := unquote(rest) == "" || isCheck && (err != nil || sentence().MatchString(rest) || item.Section && command == rest)
		switch {
		case label == "" || words && label != strings.ToLower(label):
			task.Detail += line.Text + "\n"
		case unquote(rest) == "":
			return task, fmt.Errorf("line %d: put the %s on the same line", line.Number, label)
		case isCheck && err != nil:
			return task, fmt.Errorf("line %d: %w", line.Number, err)
		case isCheck:
			task.Checks = append(task.Checks, command)
		default:
			task.Rules = append(task.Rules, rest)
		}
	}
	task.Detail = strings.TrimSpace(task.Detail)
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

func proved(task series.Task) bool { return len(task.Checks)+len(task.Rules) > 0 }

// unproved names the first task that nothing would show to be done.
func (c Checklist) unproved() error {
	for i, task := range c.Tasks {
		if !proved(task) {
			return fmt.Errorf("line %d: the task %q has no `check:` or `done when:` line", c.read.Items[i].Line, task.Title)
		}
	}
	return nil
}

// render writes a list that has no text of its own.
func render(goal string, done []series.Outcome, toDo []series.Task) string {
	out := fmt.Sprintf("# %s\n\n", cmp.Or(text.Head(text.Line(goal), 200), "Plan"))
	for _, outcome := range done {
		out += checkbox("x", outcome.Task)
	}
	for _, task := range toDo {
		// Detail must not read back as a command that nobody saw as one, or hide one.
		if list, err := parse(checkbox(" ", task)); err != nil || len(list.Tasks) != 1 || !slices.Equal(proofLines(list.Tasks[0]), proofLines(task)) {
			marks := mdfile.Backticks(task.Detail, 3)
			task.Detail = marks + "\n" + task.Detail + "\n" + marks
		}
		out += checkbox(" ", task)
	}
	return out
}

func checkbox(tick string, task series.Task) string {
	out := fmt.Sprintf("- [%s] %s\n", tick, task.Title)
	for _, line := range append(slices.Collect(strings.Lines(task.Detail)), proofLines(task)...) {
		out += strings.TrimRight("  "+line, " \t\n") + "\n"
	}
	return out
}

func proofLines(task series.Task) (lines []string) {
	for _, command := range task.Checks {
		if strings.Contains(command, "`") {
			command = "` " + command + " `"
		}
		lines = append(lines, "check: `"+command+"`")
	}
	for _, rule := range task.Rules {
		lines = append(lines, "done when: "+rule)
	}
	return lines
}
