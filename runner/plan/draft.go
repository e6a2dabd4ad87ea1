package plan

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/runner/internal/exitcode"
	"loopgate/runner/series"
	"loopgate/specs"
	"loopgate/state"
)

var (
	//go:embed draft.schema.json
	draftSchema []byte
	//go:embed proofs.schema.json
	proofsSchema []byte
)

// proposal is a list on its way to the gate.
type proposal struct {
	List    string   `json:"list"`
	Users   bool     `json:"users,omitempty"`   // the user wrote or edited it, so the planner may only add proofs
	Added   []proof  `json:"added,omitempty"`   // what the planner gave its tasks
	Refused []string `json:"refused,omitempty"` // what was wrong with the planner's last reply
}

// proof is a `check:` or `done when:` line of the task with this title.
type proof struct {
	Task string `json:"task"`
	Line string `json:"line"`
}

// drafted is the planner's reply. For a list of the user's, a task only has a number and a proof.
type drafted struct{ Tasks []draftedTask }

type draftedTask struct {
	Number                         int
	Title, Detail, Check, DoneWhen string
}

// Commands are the checks that will run.
func (d drafted) Commands() (commands []string) {
	for _, task := range d.Tasks {
		commands = append(commands, task.Check)
	}
	return commands
}

// draft takes one step towards a list in which every task has a proof.
func (p *policy) draft(ctx context.Context, e *runner.Engine) error {
	run := e.Run()
	since, drafts := lastMark[int](run, draftMark)
	draft, proposed := lastMark[proposal](run, proposalMark)
	replied := proposed > drafts
	if !replied {
		draft = p.begin(run, draft)
	}
	list, err := parse(draft.List)
	why, gaveUp := series.GaveUp(run, since)
	if len(draft.Refused) > 0 {
		why = text.Few(draft.Refused)
	}
	switch {
	case draft.Users && (err != nil || list.unproved() == nil), replied && len(draft.Refused) == 0:
		return offer(e, draft) // approving a list that cannot be read says why
	case gaveUp && draft.Users:
		if err := e.Notice("the planner left tasks without a proof, so add a `check:` or `done when:` line to each: %s", why); err != nil {
			return err
		}
		return offer(e, draft)
	case gaveUp:
		if err := e.Mark(draftMark, "", len(run.Calls)); err != nil {
			return err
		}
		return e.Record(state.Ended{Status: state.NoPass, Limit: state.OutOfProgress, Text: "the planner gave no list with a check for each task: " + why})
	}
	data := struct {
		Run              *state.Run
		Earlier          string
		Lacking, Refused []string
	}{Run: run, Earlier: draft.List, Refused: draft.Refused}
	question := series.Question{Role: state.Planner, Prompt: "plan", Data: &data, Schema: draftSchema}
	for i, task := range list.Tasks {
		if draft.Users && !proved(task) {
			data.Lacking, question.Schema = append(data.Lacking, fmt.Sprintf("%d: %s", i+1, task.Title)), proofsSchema
		}
	}
	answer, ok, err := series.Ask(ctx, e, question, func(d drafted) bool { return len(d.Tasks) > 0 })
	if !ok {
		return err
	}
	if draft.Users {
		draft = draft.withProofs(list, answer)
	} else {
		draft = draft.replacedBy(run.Spec.Goal, answer)
	}
	line := ""
	if len(draft.Refused) > 0 {
		line = "the planner's reply falls short: " + text.Few(draft.Refused)
	}
	return e.Mark(proposalMark, line, draft)
}

// begin gives the list to start from. After a rejection that is the gate's file, with the person's edits. If the list is
// theirs, only the planner's own proofs are taken out, to be proposed again.
func (p *policy) begin(run *state.Run, last proposal) proposal {
	draft := proposal{List: p.given.Source, Users: len(p.given.Tasks) > 0 || p.given.Source != ""}
	if draft.Users && draft.List == "" {
		draft.List = render(run.Spec.Goal, nil, p.given.Tasks) // an older journal holds only the tasks
	}
	rejected := run.Result()
	if rejected == nil {
		return draft
	}
	draft.List = rejected.Made.Message
	if edited, err := specs.ReadText(p.path, largestCopy); err == nil && strings.TrimSpace(edited) != "" {
		draft.List = edited
	}
	draft.Users = draft.Users || last.Users || !slices.Equal(strings.Fields(draft.List), strings.Fields(rejected.Made.Message))
	if list, err := parse(draft.List); err == nil && draft.Users {
		var planners []int
		for _, item := range list.read.Items {
			for _, line := range item.Details {
				if slices.Contains(last.Added, proof{item.Title, strings.TrimSpace(line.Text)}) && !line.Code {
					planners = append(planners, line.Number)
				}
			}
		}
		draft.List = list.read.Without(planners)
	}
	return draft
}

func offer(e *runner.Engine, draft proposal) error {
	if err := e.Mark(proposalMark, "", draft); err != nil {
		return err
	}
	if err := e.Mark(draftMark, "", len(e.Run().Calls)); err != nil {
		return err
	}
	return e.Record(state.Made{Message: draft.List, Snapshot: e.Run().Tip})
}

// withProofs takes from a reply the proofs of the tasks that have none, and nothing else.
func (d proposal) withProofs(list Checklist, answer drafted) proposal {
	added := map[int][]string{}
	d.Refused = nil
	for i, task := range list.Tasks {
		if proved(task) {
			continue
		}
		var reply draftedTask
		if at := slices.IndexFunc(answer.Tasks, func(t draftedTask) bool {
			return t.Number == i+1 || t.Number == 0 && strings.EqualFold(text.Line(t.Title), task.Title)
		}); at >= 0 {
			reply = answer.Tasks[at]
		}
		added[i] = proofLines(d.prove(task, reply))
	}
	d.List = list.read.Adding(added)
	return d
}

// replacedBy makes a new list of a reply.
func (d proposal) replacedBy(goal string, answer drafted) proposal {
	var next proposal
	var tasks []series.Task
	for _, reply := range answer.Tasks {
		tasks = append(tasks, next.prove(series.Task{Title: series.Line(reply.Title), Detail: strings.TrimSpace(text.Clean(reply.Detail))}, reply))
	}
	next.List = render(goal, nil, tasks)
	if _, err := parse(next.List); err != nil || len(next.List) > largestChecklist {
		d.Refused = []string{fmt.Sprintf("give each task a title, in a list of at most %d tasks and %d KiB", mostTasks, largestChecklist>>10)}
		return d
	}
	return next
}

// prove gives a task the planner's proof, without a check that could not fail.
func (d *proposal) prove(task series.Task, reply draftedTask) series.Task {
	check, problem := unquote(text.Clean(reply.Check)), ""
	switch always, err := exitcode.AlwaysZero(check); {
	case check == "":
		problem = "has no proof"
	case err != nil || strings.Contains(check, "\n"):
		problem = "has a check that is not one line of shell"
	case always:
		problem = fmt.Sprintf("has the check `%s`, which cannot fail", text.Head(check, 80))
	default:
		task.Checks = []string{check}
	}
	if rule := series.Line(reply.DoneWhen); unquote(rule) != "" {
		task.Rules = []string{rule}
	}
	if !proved(task) {
		d.Refused = append(d.Refused, fmt.Sprintf("%q %s", text.Head(task.Title, 80), problem))
	}
	for _, line := range proofLines(task) {
		d.Added = append(d.Added, proof{task.Title, line})
	}
	return task
}

const readTheWork = "done when: the change itself does all that this task asks; its check passed before any work, so it shows nothing"

// tryPlannersChecks runs them on the untouched project, which may only be done once they are approved. A task whose
// proof is green already gets a rule for the checker.
func tryPlannersChecks(ctx context.Context, e *runner.Engine, list Checklist) (Checklist, error) {
	draft, _ := lastMark[proposal](e.Run(), proposalMark)
	var checks []specs.Check
	tasksOf := map[string][]int{}
	for i, task := range list.Tasks {
		if lines := proofLines(task); len(lines) == 1 && len(task.Checks) == 1 && slices.Contains(draft.Added, proof{task.Title, lines[0]}) {
			command := task.Checks[0]
			if tasksOf[command] == nil {
				checks = append(checks, specs.Check{Name: command, Run: command})
			}
			tasksOf[command] = append(tasksOf[command], i)
		}
	}
	if len(checks) == 0 {
		return list, nil
	}
	results, err := e.TryChecks(ctx, e.Run().Tip, checks)
	if err != nil {
		return list, err
	}
	added := map[int][]string{}
	var green []string
	for _, result := range results {
		if result.Passed {
			green = append(green, "`"+result.Name+"`")
			for _, i := range tasksOf[result.Name] {
				added[i] = []string{readTheWork}
			}
		}
	}
	if len(green) == 0 {
		return list, nil
	}
	if err := e.Notice("these checks of the planner's pass before any work, so the checker must show that their tasks are done: %s", text.Few(green)); err != nil {
		return list, err
	}
	return parse(list.read.Adding(added))
}

// lastMark decodes the latest mark of these kinds that has data. position counts from 1, and is 0 if there is none.
func lastMark[T any](run *state.Run, kinds ...string) (data T, position int) {
	for i, mark := range slices.Backward(run.Marks) {
		if slices.Contains(kinds, mark.Kind) && string(mark.Data) != "null" && json.Unmarshal(mark.Data, &data) == nil {
			return data, i + 1
		}
	}
	return data, 0
}
