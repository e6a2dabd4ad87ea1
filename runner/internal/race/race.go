// Package race has several makers try one task, and ranks their work by running each one's new tests on the others'.
// The run then takes the leader's work as its own, and from there is an ordinary run under the pass rule.
// Layer: policies and tools.
package race

import (
	"context"
	"fmt"
	"slices"

	"loopgate/runner"
	"loopgate/runner/internal/pass"
	"loopgate/state"
)

// New builds the policy of a race, or of one of its candidates.
func New(project *runner.Project, run *state.Run) (runner.Policy, error) {
	if run.Outer != "" {
		return candidate{store: project.Store}, nil
	}
	return &policy{}, nil
}

type policy struct {
	runner.Review
	rested bool // the candidates have come to rest in this process, and one has something to rank
	waits  int  // for a usage limit, in this process
}

func (p *policy) Next(run *state.Run) runner.Step {
	switch {
	case run.Baseline == nil:
		return p.Review.Next(run)
	case run.Race == nil && !p.rested:
		return runner.Step{Phase: state.PhaseRace, Do: p.heat}
	case run.Race == nil:
		return runner.Step{Phase: state.PhaseCross, Do: compare}
	}
	if number, why := nextUp(run); number != run.Race.Shown {
		return runner.Step{Phase: state.PhaseSetup, Do: func(_ context.Context, e *runner.Engine) error {
			began, err := e.TurnTo(run, number, why)
			if err != nil {
				return err
			}
			return e.Record(began)
		}}
	}
	step := p.Review.Next(run)
	if gate, is := step.Event.(state.Gate); is {
		gate.Text += fmt.Sprintf(" This is %s, ranked %d of %d.", run.Race.Candidate(run.Race.Shown), run.Race.Candidate(run.Race.Shown).Rank, len(run.Makers))
		step.Event = gate
	}
	return step
}

// nextUp says whose work the run should hold. A verdict on a rival costs less than another round, so each one that did
// as well on the agreed tests is judged before any maker is called again. Once a person has had a say, it stays put.
func nextUp(run *state.Run) (number int, why string) {
	ranking, round := run.Race.Ranking(), run.Current()
	switch {
	case run.Race.Shown == 0:
		return ranking[0].Number, "leads"
	case !round.Closed, run.Race.Picked, run.LastLooked != "", run.LastSentBack() != nil, len(run.Undelivered()) > 0,
		slices.ContainsFunc(run.Rounds, func(round state.Round) bool { return round.Why == "" }): // a maker's, or a person's
		return run.Race.Shown, ""
	}
	ranking = slices.DeleteFunc(ranking, func(c state.Candidate) bool { return c.Problem != "" || c.Fails > ranking[0].Fails })
	for _, c := range ranking {
		if run.LastRoundOf(c.Number) == nil {
			return c.Number, "is next"
		}
	}
	for _, c := range ranking {
		if run.RoundsLeft(c.Number) > 0 {
			return c.Number, "gets another round, as none has passed"
		}
	}
	return run.Race.Shown, ""
}

// Labels says where a rejection goes.
func (p *policy) Labels(run *state.Run) runner.Labels {
	labels := runner.Labels{CheckerWaits: "Its turn comes once the candidates are ranked."}
	if !run.Racing() {
		labels = runner.Labels{RejectHint: fmt.Sprintf("What must change? It goes to %s.", run.Race.Candidate(run.Race.Shown))}
	}
	return labels
}

// ready reports a candidate whose work lacks nothing but a verdict, or a waiver of what failed before the run.
func ready(run *state.Run) bool {
	round := run.Current()
	if round == nil || round.Made == nil || round.Made.Files == 0 {
		return false
	}
	old, alone := run.OldFailuresIn(round.Checks)
	answer := pass.Of(run)
	return answer.Passed() || answer.Needs == state.PhaseChecker || round.Checked && alone && len(old) > 0 && !round.Closed
}
