// Package board reads the runs of a checkout for the home screen, and keeps them up to date at little cost.
// Layer: screens.
package board

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/state"
)

// Kind is where a run stands. The board lists the kinds in this order.
type Kind int

// The kinds.
const (
	Gate Kind = iota // or a conflict, which is decided on the same screen
	Paused
	Working
	Queued
	Finished
)

const (
	// handover is how long a run may have no process while one is being started for it.
	handover = 5 * time.Second
	// conflictWaits is how long a conflict asks for a person. Nothing records that they merged it by hand.
	conflictWaits = 3 * 24 * time.Hour
)

// Card is a copy of what the board shows of a run. Its texts are untrusted.
type Card struct {
	Root, ID, Slug, Name string
	Label                string // what the task's words do not say: a chosen name, or the spec
	Task                 string
	Kind                 Kind
	Status               state.Status
	Standing             string // the phase, what it waits for, or where it landed
	Reason, Fix          string
	Next                 []string // the commands for an accepted run, which the board has no keys for
	Doing                string   // the last thing that the agent at work did or said
	Round                string
	Evidence             string
	Flags                int
	Agents               string
	Spend                state.Spend
	Updated              time.Time
	Undone               bool
	Conflict             bool // it passed, and did not land
	Review               bool
	Objects              bool // it is a review that requests changes
	Hidden               bool // it is part of another run, which stands for it
}

// Same reports whether two cards show one run.
func (c Card) Same(other Card) bool { return c.ID == other.ID && c.Root == other.Root }

// Has reports whether each of the words is somewhere in the run's row.
func (c Card) Has(words string) bool {
	all := strings.ToLower(strings.Join([]string{c.Name, c.Slug, c.Task, c.Standing, filepath.Base(c.Root)}, " "))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(words)), func(word string) bool { return !strings.Contains(all, word) })
}

// Sort puts what has waited longest first, and the finished runs newest first.
func Sort(cards []Card) {
	slices.SortFunc(cards, func(a, b Card) int {
		var byTime int
		switch a.Kind {
		case Gate:
			byTime = a.Updated.Compare(b.Updated)
		case Finished:
			byTime = b.Updated.Compare(a.Updated)
		}
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), byTime, cmp.Compare(a.ID, b.ID), cmp.Compare(a.Root, b.Root))
	})
}

// CardOf sums a run up.
func CardOf(store *state.Store, run *state.Run, now time.Time) Card {
	c := Card{
		Root: store.Root, ID: run.ID, Slug: run.Spec.Slug, Name: run.Handle(), Label: label(run), Task: text.Head(cmp.Or(run.Task, run.Spec.Goal), 4000),
		Status: run.Status, Reason: run.Reason(), Spend: run.Spend(), Updated: run.UpdatedAt, Undone: run.Undone,
		Conflict: run.InConflict(), Review: run.CodeReview() != nil,
		Agents: run.Spec.Maker + " -> " + run.Spec.Checker, Hidden: run.Outer != "" && run.Gate == nil,
	}
	if len(run.Makers) > 0 {
		c.Agents = "a race of " + strings.Join(run.Makers, ", ") + " -> " + run.Spec.Checker
	}
	if run.Scripted {
		c.Agents += " (scripted)"
	}
	if len(run.Rounds) > 0 {
		c.Round = fmt.Sprintf("round %d/%d", len(run.Rounds), run.MaxRounds)
	}
	if run.Pause != nil {
		c.Fix = run.Pause.Fix
	}
	if run.Status == state.Accepted {
		fixedBy := store.RepairsOf(run).AllBy(run)
		if fixedBy != "" {
			c.Reason = "fixed by run " + fixedBy + "; " + c.Reason
		}
		for _, step := range runner.NextSteps(run, runner.Labels{FixedBy: fixedBy}) {
			c.Next = append(c.Next, "loopgate "+strings.ReplaceAll(step, "RUN", run.ID)) // a later run may share its name
		}
	}
	if result := run.Result(); result != nil {
		c.Evidence, c.Flags = evidence(run, result), len(state.Stopping(result.Flags()))
		if review := result.Made.Review; review != nil {
			c.Evidence = review.String()
		}
	}
	switch c.Objects = run.Recommendation() == state.RequestChanges; {
	case c.Objects && run.Status == state.Accepted:
		c.Kind, c.Standing = Finished, run.Recommendation().Words()
	case run.Gate != nil:
		words := map[state.GateKind]string{state.Review: "waiting at the gate", state.Question: "has a question", state.Checkpoint: "asks to go on"}
		c.Kind, c.Standing = Gate, cmp.Or(words[run.Gate.Kind], "stalled")
	case run.InConflict() && runner.CanGoBack(run) && now.Sub(run.UpdatedAt) < conflictWaits && store.Successor(run) == "":
		c.Kind, c.Standing = Gate, "conflict"
	case run.Status.Finished():
		c.Kind, c.Standing = Finished, outcome(run)
	case run.Pause != nil && run.Pause.Cause == state.ByChat:
		c.Kind, c.Standing = Working, "in an agent chat"
	case run.Status == state.Running && !run.Live && now.Sub(run.UpdatedAt) < handover:
		c.Kind, c.Standing, c.Reason = Working, "starting", ""
	case run.State() == state.OnPause:
		c.Kind, c.Standing = Paused, "paused"
	case run.Queued():
		c.Kind, c.Standing, c.Reason = Queued, "queued", "it starts when a job is free"
	case run.Wait != nil:
		c.Kind, c.Standing, c.Reason = Working, "waits until "+run.Wait.Until.Local().Format("15:04"), run.Wait.Why
	default:
		c.Kind, c.Standing, c.Reason = Working, phase(run), activity(run)
		c.Doing = doing(store, run)
	}
	return c
}

func label(run *state.Run) string {
	task := strings.ToLower(run.Task)
	chosen := slices.ContainsFunc(strings.Split(strings.TrimRight(run.Name, "-0123456789"), "-"), func(word string) bool { return !strings.Contains(task, word) })
	switch {
	case chosen:
		return run.Name
	case run.Spec.Slug == presets.Task:
		return ""
	}
	return run.Spec.Slug
}

func phase(run *state.Run) string {
	switch {
	case run.Approved:
		return "landing"
	case run.Phase == state.PhaseRace:
		return fmt.Sprintf("%d makers racing", len(run.Makers))
	case len(run.Rounds) == 0 || run.Phase == "" || run.Phase == state.PhaseGate:
		return cmp.Or(strings.TrimPrefix(string(run.Phase), string(state.PhaseGate)), "starting")
	}
	return fmt.Sprintf("%s, round %d/%d", run.Phase, len(run.Rounds), run.MaxRounds)
}

// activity says what the phase alone does not.
func activity(run *state.Run) string {
	switch rounds := len(run.Rounds); {
	case run.PauseAsked:
		return "it pauses when this phase ends"
	case run.RunningCheck != "":
		return "running " + run.RunningCheck
	case run.Focus != nil:
		return run.Focus.Title
	case rounds > 1 && run.Rounds[rounds-2].Failure != "":
		return fmt.Sprintf("after round %d: %s", rounds-1, run.Rounds[rounds-2].Failure)
	}
	return ""
}

func doing(store *state.Store, run *state.Run) string {
	if len(run.Calls) == 0 || !run.Calls[len(run.Calls)-1].EndedAt.IsZero() {
		return ""
	}
	outputs, _ := store.Transcript(run.ID, run.Calls[len(run.Calls)-1].Number, 16<<10).Poll() // the viewer reports a fault
	var said string
	for _, output := range outputs {
		switch output.Kind {
		case state.ToolCall:
			said = text.Line(output.Tool+" "+output.Text) + "\n"
		case state.Text:
			said += output.Text
		}
	}
	said = strings.TrimSpace(said)
	return text.Head(said[strings.LastIndexByte(said, '\n')+1:], 300)
}

func outcome(run *state.Run) string {
	switch landing := run.Landing; {
	case run.Undone:
		return "undone"
	case run.InConflict():
		return "conflict"
	case run.Status == state.Abandoned:
		return "abandoned"
	case run.Status == state.NoPass && run.Ending.Limit == state.OutOfBudget:
		return "out of budget"
	case run.Status == state.NoPass:
		return "no pass"
	case landing == nil && !run.Spec.Autonomy.Edits():
		return "report accepted"
	case landing == nil:
		return "accepted"
	case landing.Mode == git.LandApply:
		return "in your files"
	case landing.Mode == git.LandCommit:
		return fmt.Sprintf("commit %.7s", landing.Commit)
	case run.Drafted() && run.Pull.Number != 0:
		return fmt.Sprintf("pull request #%d", run.Pull.Number)
	case landing.Mode == git.LandPR:
		return "merged into " + landing.Branch
	}
	return "on " + run.Landing.Branch
}

func evidence(run *state.Run, round *state.Round) string {
	var parts []string
	if run.Spec.Autonomy.Edits() {
		parts = append(parts, round.Made.Size())
	}
	failed := slices.DeleteFunc(slices.Clone(round.Checks), func(c state.CheckResult) bool { return c.Passed })
	switch red := state.Red(round.Checks); {
	case len(red) > 0:
		parts = append(parts, "red: "+text.Few(red))
	case round.Checked && len(failed) > 0:
		parts = append(parts, state.Plural(len(failed), "optional or waived check")+" red")
	case round.Checked && len(round.Checks) > 0:
		parts = append(parts, "checks green")
	}
	if round.Verdict != nil {
		parts = append(parts, "checker: "+round.Verdict.Verdict)
	}
	return strings.Join(parts, " · ")
}
