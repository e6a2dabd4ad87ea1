package scored

import (
	"context"
	"fmt"
	"strings"

	"loopgate/runner"
	"loopgate/state"
)

// The kinds of mark.
const (
	rewarded     = "reward"
	circuitReset = "circuit-reset"
)

const phaseRestore state.Phase = "restore"

// policy runs the ordinary round, and puts the reward between the checks and the checker.
type policy struct{}

// New is the entry for runner.ScoredPolicy in Project.Policies.
func New(*runner.Project, *state.Run) (runner.Policy, error) { return policy{}, nil }

// Finish leaves the best work at the tip when a budget ends the run.
func (policy) Finish(ctx context.Context, e *runner.Engine) error {
	// Work that is paid for and not yet measured is judged first if the run is given more room.
	if round := e.Run().Current(); round == nil || (round.Made != nil && !round.Closed && !round.Checked) {
		return nil
	}
	c := Read(e.Run())
	if c.Last().Outcome == Reached {
		return nil // it waits for the checker
	}
	return e.GoBack(ctx, c.offer().Snapshot)
}

// Labels points to the reward, and to the breaker once that has ended the run.
func (policy) Labels(run *state.Run) runner.Labels {
	labels := runner.Labels{CheckerWaits: "Its turn comes when the reward reaches the target.", ExplainsGate: true}
	if run.Ending != nil && run.Ending.Limit == state.OutOfProgress {
		labels.GoOn = []string{"history RUN", "reset circuit RUN"}
	}
	return labels
}

// Next follows the round: maker, checks, reward, and from the target on as for any spec.
func (policy) Next(run *state.Run) runner.Step {
	round, usual := run.Current(), runner.Review{}.Next(run)
	switch {
	case run.Approved || round == nil:
		return usual
	case round.Rebased:
		return rebase(run)
	case round.Closed:
		return between(run, usual)
	case round.Made == nil || round.Made.Question != "" || !round.Checked:
		return usual
	}
	c := Read(run)
	// The best work, checked again at the end, is no new attempt: a lucky second measurement must not pass it.
	now, isNew := attemptOf(run, round), c.Last().Round == round.Number
	worse := isNew && c.Last().Outcome == Worse
	switch {
	case !state.HasMark(round.Marks, rewarded):
		return runner.Step{Event: state.Marked{Kind: rewarded, Text: c.tell(run, now)}}
	case worse && !run.InPlace && run.Tip != c.home():
		return runner.Step{Phase: phaseRestore, Do: func(ctx context.Context, e *runner.Engine) error { return e.GoBack(ctx, c.home()) }}
	case worse || !c.meets(now) || !isNew:
		return runner.Step{Event: state.RoundFailed{Why: c.shortfall(now)}}
	}
	if gate, is := usual.Event.(state.Gate); is && gate.Kind == state.Review {
		gate.Text = fmt.Sprintf("The reward is %s, from %s; the target is %s. %s",
			now.Points(), state.Points(c.Attempts[0].Reward), state.Points(c.Target), gate.Text)
		usual.Event = gate
	}
	return usual
}

func (c Climb) tell(run *state.Run, now Attempt) string {
	line := fmt.Sprintf("reward %s (target %s)", now.Points(), state.Points(c.Target))
	last := c.Last()
	if last.Round != now.Round {
		return line
	}
	switch {
	case last.Outcome == Worse && run.InPlace:
		line += fmt.Sprintf(": worse than %s (%s); in place, nothing is reverted", c.Best.Name(), c.Best.Points())
	case last.Outcome == Worse:
		line += fmt.Sprintf(": worse than %s (%s), so it is undone", c.Best.Name(), c.Best.Points())
	case last.Outcome == Better:
		line += ": the best so far"
	case last.Outcome == Level:
		line += ": no gain"
	}
	if c.Breaker.Circuit != Closed {
		line += fmt.Sprintf("; the breaker is %s: %s", c.Breaker.Circuit, c.Breaker.Why)
	}
	return line
}

func (c Climb) shortfall(a Attempt) string {
	switch {
	case !a.Green:
		return "required checks are red: " + strings.Join(state.Red(a.Checks), ", ")
	case !c.meets(a):
		return fmt.Sprintf("the reward %s is below the target %s", a.Points(), state.Points(c.Target))
	case a.Round != c.Last().Round:
		return "this work did not pass when it was made"
	}
	return "it is worse than " + c.Best.Name()
}

// between begins the next attempt, or ends the run with its best work at the tip.
func between(run *state.Run, usual runner.Step) runner.Step {
	c, round := Read(run), run.Current()
	next := runner.Step{Event: state.RoundBegan{Round: round.Number + 1}}
	ended := state.Ended{Status: state.NoPass, Limit: state.OutOfRounds, Text: "the rounds ran out"}
	_, stalled := usual.Event.(state.Gate)
	switch {
	case c.Breaker.Circuit == Open && run.Reopened == round.Number && round.Number < run.MaxRounds:
		return runner.Step{Event: state.Marked{Kind: circuitReset, Text: "the run was given more room, which closes the circuit breaker"}}
	case runner.HasFreshNote(run):
		return next
	case round.Number >= run.MaxRounds:
	case c.Breaker.Circuit == Open:
	case stalled && round.Verdict != nil: // any other stall is the breaker's to judge
		return usual
	default:
		return next
	}
	if c.Breaker.Circuit == Open {
		ended.Limit, ended.Text = state.OutOfProgress, "the circuit breaker is open: "+c.Breaker.Why
	}
	best := c.offer()
	if best.Outcome == SetAside {
		ended.Text += fmt.Sprintf("; %s reached the target and was not passed", best.Name())
	} else {
		ended.Text += fmt.Sprintf("; the best is %s (%s), and the target is %s", best.Name(), best.Points(), state.Points(c.Target))
	}
	if run.InPlace && run.Tip != best.Snapshot {
		ended.Text += fmt.Sprintf("; your checkout holds the last attempt, and that one is commit %.12s", best.Snapshot)
	}
	if run.InPlace || (run.Tip == best.Snapshot && round.Made != nil && round.Made.Snapshot == best.Snapshot) {
		return runner.Step{Event: ended}
	}
	return remeasure(run, best.Snapshot, fmt.Sprintf("The run is ending, so its best work, %s, is checked again.", best.Name()))
}

func rebase(run *state.Run) runner.Step {
	snapshot := Read(run).offer().Snapshot
	if run.InPlace {
		snapshot = run.Tip // the checks can run on nothing else
	}
	return remeasure(run, snapshot, "The baseline was reset, so the work so far is measured as the new one.")
}

func remeasure(run *state.Run, snapshot, why string) runner.Step {
	made := state.Made{Snapshot: snapshot}
	for _, round := range run.Rounds {
		if round.Made != nil && (round.Made.Snapshot == snapshot || (run.InPlace && snapshot != run.Base)) {
			made = *round.Made
		}
	}
	made.Question, made.Unchanged = "", false
	return runner.Step{Event: state.RoundBegan{Round: len(run.Rounds) + 1, Rechecks: &made, Why: why}}
}

// ResetCircuit closes a run's breaker, and reopens the run if that had ended it.
func ResetCircuit(ctx context.Context, project *runner.Project, id string) error {
	return reset(ctx, project, id, state.Marked{Kind: circuitReset, Text: "you closed the circuit breaker"})
}

// ResetBaseline has a run measure its best work again, and hold later attempts against that.
func ResetBaseline(ctx context.Context, project *runner.Project, id string) error {
	return reset(ctx, project, id, state.Rebased{})
}

func reset(ctx context.Context, project *runner.Project, id string, event state.Payload) error {
	run, err := Load(project, id)
	switch {
	case err != nil:
		return err
	case len(run.Rounds) == 0:
		return &runner.Refusal{Err: fmt.Errorf("run %s has made no attempt yet, so there is nothing to reset", id)}
	case run.Gate != nil:
		return &runner.Refusal{Err: fmt.Errorf("run %s is at its gate; decide there first", id)}
	}
	return project.Extend(ctx, id, state.Extended{}, event)
}

// Load reads a run, and refuses one that is not scored.
func Load(project *runner.Project, id string) (*state.Run, error) {
	run, err := project.Store.Load(id)
	if err == nil && run.Policy != runner.ScoredPolicy {
		err = fmt.Errorf("run %s is not scored, since its spec has no target; `loopgate status %[1]s` shows it", id)
	}
	if err != nil {
		return nil, &runner.Refusal{Err: err}
	}
	return run, nil
}
