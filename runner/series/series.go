// Package series runs a list of tasks on the engine, each as a short loop on top of the last accepted one, and then
// has the whole checked. Plans and sweeps are built on it.
// Layer: policies and tools.
package series

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"loopgate/runner"
	"loopgate/specs"
	"loopgate/state"
)

// tries is how many rounds a task gets: one, and one retry.
const tries = 2

// Task is one piece of work, with the proof that it is done.
type Task struct {
	Title  string   `json:"title"`
	Detail string   `json:"detail,omitempty"`
	Checks []string `json:"checks,omitempty"` // shell commands
	Rules  []string `json:"rules,omitempty"`
}

// Outcome is how a task ended.
type Outcome struct {
	Task     Task   `json:"task"`
	Failure  string `json:"failure,omitempty"` // why it was rolled back
	Round    int    `json:"round"`
	Snapshot string `json:"snapshot"` // what the next task starts from
}

// Progress is what a run's marks add up to.
type Progress struct {
	Listed   bool
	Outcomes []Outcome
	ToDo     []Task
	changed  int    // how many marks there were at the last change
	kept     string // unfinished work that the next task goes on from
}

const (
	listMark    = "tasks"
	outcomeMark = "task"
	reviseMark  = "revised"
)

// List sets the tasks that are left to do.
func List(e *runner.Engine, line string, tasks []Task) error { return e.Mark(listMark, line, tasks) }

// Revision is a person's change to the list, while its first task is unfinished.
type Revision struct {
	ToDo   []Task `json:"toDo"`
	Kept   string `json:"kept,omitempty"`   // the snapshot with the work on that task, unless it is dropped
	Ticked bool   `json:"ticked,omitempty"` // the person counts that work as done
}

// Revise replaces the tasks that are left to do.
func Revise(e *runner.Engine, line string, r Revision) error { return e.Mark(reviseMark, line, r) }

// Read works out a run's progress.
func Read(run *state.Run) (p Progress) {
	for i, mark := range run.Marks {
		var outcome Outcome
		var tasks []Task
		var revision Revision
		switch {
		case mark.Kind == listMark && json.Unmarshal(mark.Data, &tasks) == nil:
			p.Listed, p.ToDo, p.changed = true, tasks, i+1
		case mark.Kind == outcomeMark && json.Unmarshal(mark.Data, &outcome) == nil && len(p.ToDo) > 0:
			p.Outcomes, p.ToDo, p.changed, p.kept = append(p.Outcomes, outcome), p.ToDo[1:], i+1, ""
		case mark.Kind == reviseMark && json.Unmarshal(mark.Data, &revision) == nil && len(p.ToDo) > 0:
			if revision.Ticked {
				task := Task{Title: p.ToDo[0].Title, Detail: "Ticked by the user; its own proof was set aside."}
				p.Outcomes = append(p.Outcomes, Outcome{Task: task, Snapshot: revision.Kept})
			}
			p.ToDo, p.changed, p.kept = revision.ToDo, i+1, revision.Kept
		}
	}
	return p
}

// Accepted lists the outcomes whose work stands.
func (p Progress) Accepted() []Outcome {
	return slices.DeleteFunc(slices.Clone(p.Outcomes), func(o Outcome) bool { return o.Failure != "" })
}

// Series is the part of a policy that works through the tasks.
type Series struct {
	Noun string // what a task is called
	// RollBack drops a task that fails its retry and goes on. Otherwise the run waits for a person.
	RollBack bool
	// Veto, if set, may fail a maker's round before its checks, by giving a step.
	Veto func(run *state.Run, round *state.Round) *runner.Step
	// Report is the result to show at the last gate.
	Report func(run *state.Run) string
	// Around, if set, gives the context of the first task to do, or of the whole if none is left.
	Around func(run *state.Run) string
}

// Next is Policy.Next for a run whose tasks are listed.
func (s Series) Next(run *state.Run) runner.Step {
	progress, round := Read(run), run.Current()
	switch {
	case run.Approved:
		return runner.Review{}.Next(run)
	case run.Focus == nil || run.Focus.Marks < progress.changed:
		return runner.Step{Event: s.focus(run, progress)}
	case len(run.Rounds) == run.Focus.After && len(progress.ToDo) == 0:
		return s.checkWhole(run)
	case round == nil || round.Closed:
		return s.betweenRounds(run, progress)
	}
	if s.Veto != nil && round.Made != nil && !round.ByUser && !round.Checked {
		if step := s.Veto(run, round); step != nil {
			return *step
		}
	}
	step := runner.Review{}.Next(run)
	gate, atGate := step.Event.(state.Gate)
	switch {
	case len(progress.ToDo) == 0 || !atGate:
		return step
	case gate.Kind == state.Review:
		return s.conclude(run, progress, "")
	case s.RollBack: // nobody is asked before the last gate
		return runner.Step{Event: state.RoundFailed{Why: gate.Text}}
	}
	return step
}

func (s Series) focus(run *state.Run, progress Progress) state.Focused {
	focus := state.Focused{From: run.Base, Base: run.Base, Rounds: tries*len(progress.ToDo) + 1}
	if s.Around != nil {
		focus.Around = s.Around(run)
	}
	tasks := progress.ToDo[:min(1, len(progress.ToDo))]
	for _, outcome := range slices.Backward(progress.Accepted()) {
		tasks = append([]Task{outcome.Task}, tasks...)
	}
	// The checks of accepted tasks stay, so that no later task undoes one.
	for _, task := range tasks {
		for _, command := range task.Checks {
			if !slices.ContainsFunc(slices.Concat(run.Spec.Checks, focus.Checks), func(c specs.Check) bool { return c.Run == command && !c.Optional }) {
				focus.Checks = append(focus.Checks, specs.Check{Name: command, Run: command})
			}
		}
	}
	if done := len(progress.Outcomes); done > 0 {
		focus.From = progress.Outcomes[done-1].Snapshot
	}
	accepted := focus.From
	if focus.From = cmp.Or(progress.kept, accepted); len(progress.ToDo) == 0 {
		focus.Title = fmt.Sprintf("all %ss together", s.Noun)
		for _, task := range tasks {
			for _, rule := range task.Rules {
				if !slices.Contains(focus.Rules, rule) {
					focus.Rules = append(focus.Rules, rule)
				}
			}
		}
		return focus
	}
	task := progress.ToDo[0]
	focus.Title = fmt.Sprintf("%s %d of %d: %s", s.Noun, len(progress.Outcomes)+1, len(progress.Outcomes)+len(progress.ToDo), task.Title)
	focus.Goal, focus.Rules, focus.Base = task.Title+"\n"+task.Detail, task.Rules, accepted
	return focus
}

func (s Series) checkWhole(run *state.Run) runner.Step {
	begin := func(made state.Made) state.RoundBegan {
		made.Message, made.Question, made.Answers = s.Report(run), "", nil
		return state.RoundBegan{Round: len(run.Rounds) + 1, Rechecks: &made, Why: run.Focus.Title}
	}
	for _, round := range slices.Backward(run.Rounds) {
		if round.Made != nil && round.Made.Snapshot == run.Tip {
			return runner.Step{Event: begin(*round.Made)}
		}
	}
	// The last task was ticked after a person's own edits, or after a maker that never finished.
	return runner.Step{Phase: state.PhaseSetup, Do: func(ctx context.Context, e *runner.Engine) error {
		made, err := e.Describe(ctx, run.Tip)
		if err != nil {
			return err
		}
		return e.Record(begin(made))
	}}
}

func (s Series) betweenRounds(run *state.Run, progress Progress) runner.Step {
	failed := 0
	for _, round := range run.Rounds[run.Focus.After:] {
		if failed++; len(round.Decisions) > 0 {
			failed = 0
		}
	}
	switch {
	case failed < tries:
		return runner.Step{Event: state.RoundBegan{Round: len(run.Rounds) + 1}}
	case s.RollBack && len(progress.ToDo) > 0:
		return s.conclude(run, progress, run.Current().Failure)
	}
	return runner.Step{Event: state.Gate{Kind: state.Stalled, Round: len(run.Rounds), Snapshot: run.Tip,
		Text: fmt.Sprintf("Stalled after a retry of %s. In the last round, %s.", run.Focus.Title, run.Current().Failure)}}
}

func (s Series) conclude(run *state.Run, progress Progress, failure string) runner.Step {
	outcome := Outcome{Task: progress.ToDo[0], Failure: failure, Round: len(run.Rounds), Snapshot: run.Tip}
	line := "accepted " + run.Focus.Title
	if failure != "" {
		outcome.Snapshot, line = run.Focus.Base, "rolled back "+run.Focus.Title
	}
	data, _ := json.Marshal(outcome) // strings and a number always encode
	return runner.Step{Event: state.Marked{Kind: outcomeMark, Text: line, Data: data, Recap: true}}
}

// Prompt is Policy.Prompt: the ordinary prompts, which follow the run's focus.
func (Series) Prompt(ctx context.Context, e *runner.Engine, role state.Role) (string, error) {
	return runner.Review{}.Prompt(ctx, e, role)
}
