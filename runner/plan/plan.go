// Package plan is the policy that splits a goal into tasks, has a person approve the list, and runs each in turn.
// Layer: policies and tools.
package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"loopgate/internal/atomicfile"
	"loopgate/internal/tasklist"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/runner/series"
	"loopgate/specs"
	"loopgate/state"
)

// Kind is the policy's key in Project.Policies.
const Kind = "plan"

const phase state.Phase = "plan"

const (
	draftMark    = "drafted"  // holds the number of calls so far
	proposalMark = "proposed" // holds a proposal
	adoptedMark  = "adopted"  // holds the list's text, as readMark does
	readMark     = "reread"
)

// Options completes the options of a run that carries out a checklist, or a goal if it has no tasks yet.
func Options(o runner.Options, list Checklist) (runner.Options, error) {
	spec := specs.Default()
	spec.Slug, spec.Goal, spec.Autonomy, spec.MaxRounds = o.Slug, cmp.Or(list.Goal, "Carry out the tasks of a checklist"), specs.L2, 1
	if list.Source != "" {
		list.Tasks = nil // the text holds them
	}
	params, err := json.Marshal(list)
	o.Spec, o.Policy, o.Params, o.BringsChecks = &spec, Kind, params, true
	return o, err
}

type policy struct {
	series.Series
	given Checklist
	path  string // the copy of the list that a person may edit at a gate
}

// New builds the policy of a run.
func New(project *runner.Project, run *state.Run) (runner.Policy, error) {
	p := &policy{path: filepath.Join(project.Store.RunDir(run.ID), "plan.md")}
	p.Series = series.Series{Noun: "task", Around: around, Report: func(run *state.Run) string { return render(run.Spec.Goal, series.Read(run).Outcomes, nil) }}
	return p, json.Unmarshal(run.Params, &p.given)
}

func (p *policy) Next(run *state.Run) runner.Step {
	progress, round := series.Read(run), run.Current()
	if !progress.Listed {
		return p.agree(run)
	}
	if len(progress.ToDo) > 0 && round.Closed && round.Failure != "" && len(round.Decisions) > 0 && !state.HasMark(round.Marks, readMark) {
		return runner.Step{Phase: phase, Do: p.reread}
	}
	step := p.Series.Next(run)
	if gate, is := step.Event.(state.Gate); is && gate.Kind == state.Stalled && len(progress.ToDo) > 0 {
		gate.File, gate.Text = p.path, gate.Text+" Before you reply, you may change the open tasks in "+p.path
		return p.show(gate, progressList(run))
	}
	return step
}

// agree gets a list drafted, and approved by a person.
func (p *policy) agree(run *state.Run) runner.Step {
	if step, needed := series.Open(run); needed {
		return step
	}
	switch round := run.Current(); {
	case round.Made == nil:
		return runner.Step{Phase: phase, Do: p.draft}
	case len(round.Decisions) > 0:
		return runner.Step{Phase: phase, Do: p.adopt}
	default:
		return p.show(p.checkpoint(run, request(run)), round.Made.Message)
	}
}

func (p *policy) checkpoint(run *state.Run, text string) state.Gate {
	return state.Gate{Kind: state.Checkpoint, Round: len(run.Rounds), Snapshot: run.Tip, File: p.path, Text: text + " You may first edit " + p.path}
}

func (p *policy) show(gate state.Gate, list string) runner.Step {
	return runner.Step{Phase: phase, Do: func(_ context.Context, e *runner.Engine) error {
		if err := atomicfile.Write(p.path, []byte(list), 0o644); err != nil {
			return err
		}
		return e.Record(gate)
	}}
}

// request is what the first gate asks.
func request(run *state.Run) string {
	list, err := parse(run.Current().Made.Message)
	if err = cmp.Or(err, list.unproved()); err != nil {
		return fmt.Sprintf("The list cannot be used yet: %v.", err)
	}
	words := fmt.Sprintf("Approve these tasks and the commands that check them (%s).", count(list))
	if draft, _ := lastMark[proposal](run, proposalMark); draft.Users && len(run.Rounds) > 1 {
		words += " The tasks are yours, so the planner has changed none; your note goes to the agents."
	}
	return words
}

// count says how many tasks a gate's list has, and which of its lines are not run.
func count(list Checklist) string {
	var skipped []int
	for _, skip := range list.read.Skipped {
		skipped = append(skipped, skip.Line)
	}
	if len(skipped) == 0 {
		return state.Plural(len(list.Tasks), "task")
	}
	return fmt.Sprintf("%s; not run: %s of this list", state.Plural(len(list.Tasks), "task"), tasklist.Lines(skipped))
}

// adopted is the list as it was last read, and how many of its tasks have been done since.
func adopted(run *state.Run) (list Checklist, done int, ok bool) {
	source, _ := lastMark[string](run, adoptedMark, readMark)
	list, err := parse(source) // an older journal holds no text
	done = len(list.Tasks) - len(series.Read(run).ToDo)
	return list, done, err == nil && done >= 0
}

func around(run *state.Run) string {
	list, done, ok := adopted(run)
	if !ok {
		return ""
	}
	return background(run, list, done)
}

// background is the text around the task with this index, unless that only repeats the goal.
func background(run *state.Run, list Checklist, index int) string {
	var item tasklist.Item
	if index < len(list.Tasks) {
		item = list.read.Items[index]
	}
	if all := list.read.Background(tasklist.Item{}); item.Parent == "" && all == strings.TrimSpace(render(run.Spec.Goal, nil, nil)) {
		return ""
	}
	return list.read.Background(item)
}

// progressList is the person's own text, with the accepted tasks ticked.
func progressList(run *state.Run) string {
	if list, done, ok := adopted(run); ok {
		return list.read.Ticking(list.read.Items[:done])
	}
	progress := series.Read(run)
	return render(run.Spec.Goal, progress.Outcomes, progress.ToDo)
}

// readList reads the gate's file. Ticking a task that the run already has ticks its steps with it.
func (p *policy) readList(run *state.Run) (Checklist, error) {
	source, err := specs.ReadText(p.path, largestCopy)
	if err != nil {
		return Checklist{}, err
	}
	read, err := tasklist.Checkboxes(source)
	if err != nil {
		return Checklist{}, err
	}
	progress := series.Read(run)
	known := slices.Clone(progress.ToDo)
	for _, outcome := range progress.Outcomes {
		known = append(known, outcome.Task)
	}
	steps := slices.DeleteFunc(slices.Clone(read.Items), func(item tasklist.Item) bool {
		return !slices.ContainsFunc(known, func(t series.Task) bool {
			return t.Title == item.Parent && strings.Contains(text.Line(t.Detail), item.Title)
		})
	})
	list, err := parse(read.Ticking(steps))
	return list, cmp.Or(err, list.unproved())
}

// nameNewlySkipped names what a person's edit has left out.
func nameNewlySkipped(e *runner.Engine, list, shown Checklist) error {
	for _, skip := range list.read.Skipped {
		if !slices.ContainsFunc(shown.read.Skipped, func(old tasklist.Skip) bool { return old.Title == skip.Title }) {
			if err := e.Notice("plan.md: %s", skip); err != nil {
				return err
			}
		}
	}
	return nil
}

// adopt freezes the list as the person left it.
func (p *policy) adopt(ctx context.Context, e *runner.Engine) error {
	list, err := p.readList(e.Run())
	if err == nil && len(list.Tasks) == 0 {
		err = fmt.Errorf("every task is %s", list.read.WhyNone())
	}
	if err != nil {
		return e.Record(p.checkpoint(e.Run(), fmt.Sprintf("The list cannot be used: %v.", err)))
	}
	shown, _ := parse(e.Run().Current().Made.Message) // if it could not be read, all is new
	if err := nameNewlySkipped(e, list, shown); err != nil {
		return err
	}
	if list, err = tryPlannersChecks(ctx, e, list); err != nil {
		return err
	}
	if err := e.Mark(adoptedMark, "", list.Source); err != nil {
		return err
	}
	return series.List(e, "the plan has "+state.Plural(len(list.Tasks), "task"), list.Tasks)
}

// reread takes up a person's changes to the list after a task has stalled.
func (p *policy) reread(_ context.Context, e *runner.Engine) error {
	run := e.Run()
	list, err := p.readList(run)
	if err != nil {
		return e.Record(state.Gate{Kind: state.Stalled, Round: len(run.Rounds), Snapshot: run.Tip, File: p.path,
			Text: fmt.Sprintf("The list in %s cannot be used: %v. Mend it, and reply again.", p.path, err)})
	}
	shown, _ := parse(progressList(run)) // it was written from a list that could be read
	if err := nameNewlySkipped(e, list, shown); err != nil {
		return err
	}
	if before := series.Read(run).ToDo; !reflect.DeepEqual(list.Tasks, before) || background(run, list, 0) != background(run, shown, 0) {
		revision, fate := revise(before, list, run.Tip)
		line := fmt.Sprintf("the plan was changed, and has %s left; the work on %q %s", state.Plural(len(list.Tasks), "task"), before[0].Title, fate)
		if err := series.Revise(e, line, revision); err != nil {
			return err
		}
	}
	return e.Mark(readMark, "", list.Source)
}

// revise drops the work on the stalled task only if that task was deleted. Any new title may be the same task reworded.
func revise(before []series.Task, list Checklist, tip string) (revision series.Revision, fate string) {
	titled := func(tasks []series.Task, title string) bool {
		return slices.ContainsFunc(tasks, func(t series.Task) bool { return t.Title == title })
	}
	switch stalled := before[0].Title; {
	case !titled(list.Tasks, stalled) && slices.ContainsFunc(list.read.Ticked, func(item tasklist.Item) bool { return item.Title == stalled }):
		return series.Revision{ToDo: list.Tasks, Kept: tip, Ticked: true}, "counts as done"
	case slices.ContainsFunc(list.Tasks, func(t series.Task) bool { return t.Title == stalled || !titled(before, t.Title) }):
		return series.Revision{ToDo: list.Tasks, Kept: tip}, "is kept"
	}
	return series.Revision{ToDo: list.Tasks}, fmt.Sprintf("is dropped with it, and stays in git as %.10s", tip)
}
