// Package plan is the policy that splits a goal into tasks, has a person approve the list, and runs each in turn.
// Layer: policies and tools.
package plan

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/atomicfile"
	"loopgate/runner"
	"loopgate/runner/series"
	"loopgate/specs"
	"loopgate/state"
)

// Kind is the policy's key in Project.Policies.
const Kind = "plan"

const phase state.Phase = "plan"

const (
	draftMark = "drafted" // holds the number of calls so far
	readMark  = "reread"
)

//go:embed draft.schema.json
var draftSchema []byte

// Options completes the options of a run that carries out a checklist, or a goal if it has no tasks yet.
func Options(o runner.Options, list Checklist) (runner.Options, error) {
	spec := specs.Default()
	spec.Slug, spec.Goal, spec.Autonomy, spec.MaxRounds = o.Slug, cmp.Or(list.Goal, "Carry out the tasks of a checklist"), specs.L2, 1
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
	p.Series = series.Series{Noun: "task", Report: func(run *state.Run) string { return render(run.Spec.Goal, series.Read(run).Outcomes, nil) }}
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
		return p.show(gate, render(run.Spec.Goal, progress.Outcomes, progress.ToDo))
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
		return p.show(p.checkpoint(run, "Approve these tasks and the commands that check them."), round.Made.Message)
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

type drafted struct {
	Tasks []struct{ Title, Detail, Check, DoneWhen string }
}

func (d drafted) checklist() (list Checklist) {
	for _, t := range d.Tasks {
		task := series.Task{Title: series.Line(t.Title), Detail: series.Line(t.Detail)}
		if check := unquote(series.Line(t.Check)); check != "" {
			task.Checks = []string{check}
		}
		if rule := series.Line(t.DoneWhen); rule != "" {
			task.Rules = []string{rule}
		}
		list.Tasks = append(list.Tasks, task)
	}
	return list
}

// Commands are the checks that will run.
func (d drafted) Commands() (commands []string) {
	for _, task := range d.Tasks {
		commands = append(commands, task.Check)
	}
	return commands
}

func (d drafted) usable() bool {
	list, err := parse(render("", nil, d.checklist().Tasks))
	return err == nil && list.unproved() == nil
}

func (p *policy) draft(ctx context.Context, e *runner.Engine) error {
	run := e.Run()
	if len(p.given.Tasks) > 0 && p.given.unproved() == nil && len(run.Notes) == 0 {
		return e.Record(state.Made{Message: render(run.Spec.Goal, nil, p.given.Tasks), Snapshot: run.Tip})
	}
	since := 0
	if len(run.Marks) > 0 {
		_ = json.Unmarshal(run.Marks[len(run.Marks)-1].Data, &since) // only draft marks come before the list
	}
	if why, gaveUp := series.GaveUp(run, since); gaveUp {
		if err := e.Mark(draftMark, "", len(run.Calls)); err != nil {
			return err
		}
		return e.Record(state.Ended{Status: state.NoPass, Limit: state.OutOfProgress, Text: "the planner gave no list with a check for each task: " + why})
	}
	data := struct {
		Run     *state.Run
		Earlier string
	}{Run: run}
	if run.Result() != nil {
		data.Earlier, _ = specs.ReadText(p.path, largestChecklist) // with the person's edits, if it is still there
	} else if len(p.given.Tasks) > 0 {
		data.Earlier = render(run.Spec.Goal, nil, p.given.Tasks)
	}
	answer, ok, err := series.Ask(ctx, e, series.Question{Role: state.Planner, Prompt: "plan", Data: data, Schema: draftSchema}, drafted.usable)
	if !ok {
		return err
	}
	if err := e.Mark(draftMark, "", len(run.Calls)); err != nil {
		return err
	}
	return e.Record(state.Made{Message: render(run.Spec.Goal, nil, answer.checklist().Tasks), Snapshot: run.Tip})
}

func (p *policy) readList() (Checklist, error) {
	source, err := specs.ReadText(p.path, largestChecklist)
	if err != nil {
		return Checklist{}, err
	}
	list, err := parse(source)
	return list, cmp.Or(err, list.unproved())
}

// adopt freezes the list as the person left it.
func (p *policy) adopt(_ context.Context, e *runner.Engine) error {
	list, err := p.readList()
	if err == nil && len(list.Tasks) == 0 {
		err = errors.New("every task is ticked")
	}
	if err != nil {
		return e.Record(p.checkpoint(e.Run(), fmt.Sprintf("The list cannot be used: %v.", err)))
	}
	if err := passOnPreface(e, list); err != nil {
		return err
	}
	return series.List(e, "the plan has "+state.Plural(len(list.Tasks), "task"), list.Tasks)
}

// reread takes up a person's changes to the list after a task has stalled.
func (p *policy) reread(_ context.Context, e *runner.Engine) error {
	run := e.Run()
	list, err := p.readList()
	if err != nil {
		return e.Record(state.Gate{Kind: state.Stalled, Round: len(run.Rounds), Snapshot: run.Tip, File: p.path,
			Text: fmt.Sprintf("The list in %s cannot be used: %v. Mend it, and reply again.", p.path, err)})
	}
	if err := passOnPreface(e, list); err != nil {
		return err
	}
	if before := series.Read(run).ToDo; render("", nil, list.Tasks) != render("", nil, before) {
		revision, fate := revise(before, list, run.Tip)
		line := fmt.Sprintf("the plan was changed, and has %s left; the work on %q %s", state.Plural(len(list.Tasks), "task"), before[0].Title, fate)
		if err := series.Revise(e, line, revision); err != nil {
			return err
		}
	}
	return e.Mark(readMark, "", nil)
}

// revise drops the work on the stalled task only if that task was deleted. Any new title may be the same task reworded.
func revise(before []series.Task, list Checklist, tip string) (revision series.Revision, fate string) {
	titled := func(tasks []series.Task, title string) bool {
		return slices.ContainsFunc(tasks, func(t series.Task) bool { return t.Title == title })
	}
	switch stalled := before[0].Title; {
	case !titled(list.Tasks, stalled) && slices.Contains(list.ticked, stalled):
		return series.Revision{ToDo: list.Tasks, Kept: tip, Ticked: true}, "counts as done"
	case slices.ContainsFunc(list.Tasks, func(t series.Task) bool { return t.Title == stalled || !titled(before, t.Title) }):
		return series.Revision{ToDo: list.Tasks, Kept: tip}, "is kept"
	}
	return series.Revision{ToDo: list.Tasks}, fmt.Sprintf("is dropped with it, and stays in git as %.10s", tip)
}

// passOnPreface makes a note of what a person wrote outside the tasks, since the run's goal is frozen.
func passOnPreface(e *runner.Engine, list Checklist) error {
	shown, _ := parse(render(e.Run().Spec.Goal, nil, nil)) // it has no task, and only its heading is wanted
	added := strings.TrimSpace(strings.TrimPrefix(list.Goal, shown.Goal))
	if added == "" || slices.ContainsFunc(e.Run().Notes, func(n state.Note) bool { return n.Text == added }) {
		return nil
	}
	return e.Record(state.Noted{Text: added})
}
