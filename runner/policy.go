package runner

import (
	"context"
	"fmt"
	"slices"

	"loopgate/runner/internal/pass"
	"loopgate/specs"
	"loopgate/state"
)

// Policy is what sets one workflow apart from another. The engine owns processes, snapshots, budgets and the journal.
// What a policy keeps in memory must follow from the journal, so that it gives the same answer after a crash as before.
type Policy interface {
	// Next says what follows from the run as it stands.
	Next(run *state.Run) Step
	// Prompt is what a role is told in the maker and checker phases.
	Prompt(ctx context.Context, e *Engine, role state.Role) (string, error)
}

// Finisher is a Policy with something to put in order when the engine ends its run, as it does for a spent budget.
type Finisher interface {
	Finish(ctx context.Context, e *Engine) error
}

// Closer is a Policy that decides for itself how a run whose budget is spent comes to rest, since the work so far may
// be worth a gate. Close may wait, but can call no agent. Like a Step.Do, it must record the ending or an event that
// makes Next move on.
type Closer interface {
	Close(ctx context.Context, e *Engine, spent state.Ended) error
}

// Step is a phase to carry out or, if Event is set, an event to record.
type Step struct {
	Phase state.Phase
	Event state.Payload
	// Do, if set, is the policy's own work for Phase. It must record an event that makes Next move on, or have a
	// failed call to wait out. After a crash it may be called again.
	Do func(ctx context.Context, e *Engine) error
}

func (p *Project) policyFor(run *state.Run) (Policy, error) {
	if run.Policy == "" || run.FollowUp != nil { // whatever made the work, mending it is an ordinary run
		return Review{}, nil
	}
	if build, known := p.Policies[run.Policy]; known {
		return build(p, run)
	}
	return nil, refuse("run %s is of the kind %q, which this loopgate does not know; upgrade to continue it", run.ID, run.Policy)
}

const (
	streakLimit    = 3
	unchangedLimit = 2
)

const lateNote = "a note from the user came after the maker had started"

// ScoredPolicy is the key in Project.Policies for a spec with a target.
const ScoredPolicy = "scored"

// Review is the policy of an ordinary spec: rounds until checks and checker agree, and then a person decides.
type Review struct{}

// Prompt renders the maker or checker template.
func (Review) Prompt(ctx context.Context, e *Engine, role state.Role) (string, error) {
	return e.prompt(ctx, role)
}

// Next follows the round: maker, checks, checker, gate, landing.
func (Review) Next(run *state.Run) Step {
	round := run.Current()
	switch {
	case run.Approved:
		return Step{Phase: state.PhaseLand}
	case run.Baseline == nil:
		return Step{Phase: state.PhaseBaseline}
	case round == nil && len(untried(run.Ledger)) > 0:
		return Step{Phase: state.PhaseProofs, Do: proveInherited}
	case round == nil || round.Closed:
		return Step{Event: betweenRounds(run)}
	case round.Made == nil:
		return Step{Phase: state.PhaseMaker}
	case round.Made.Question != "" && !asksOnlyOfOld(run, round):
		return Step{Event: gate(run, state.Question, "The maker asks: "+round.Made.Question)}
	case awaitsReviewProofs(round):
		return Step{Phase: state.PhaseProofs, Do: proveReview}
	}
	return afterMaker(run, round)
}

func afterMaker(run *state.Run, round *state.Round) Step {
	answer := pass.Of(run)
	canAsk := !run.Spec.Unjudged() && round.Checked && round.Verdict == nil && len(round.Unread) < pass.CheckerTries
	// In the last round the checker is called even for failed work, if that is its one chance to see a note.
	owed := canAsk && round.Number >= run.MaxRounds &&
		slices.ContainsFunc(run.Notes, func(n state.Note) bool { return n.ToMaker && !n.ToChecker })
	switch waive := askToWaive(run, round); {
	case answer.Needs != "":
		return Step{Phase: answer.Needs}
	case waive != "":
		return Step{Event: gate(run, state.Stalled, waive)}
	case owed:
		return Step{Phase: state.PhaseChecker}
	case answer.Asks != "":
		return Step{Event: gate(run, state.Question, "The checker asks: "+answer.Asks)}
	case answer.Dispute != "":
		return Step{Event: gate(run, state.Stalled, answer.Dispute)}
	case !answer.Passed():
		return Step{Event: state.RoundFailed{Why: answer.Failure}}
	case len(run.Undelivered()) > 0:
		return Step{Event: state.RoundFailed{Why: lateNote}}
	case answer.MayLand():
		return Step{Phase: state.PhaseLand}
	}
	return Step{Event: reviewGate(run, answer)}
}

func reviewGate(run *state.Run, answer pass.Answer) state.Gate {
	text, size := "The checker passed the report.", run.Current().Made.Size()
	if review := run.CodeReview(); review != nil && review.Recommendation != "" {
		text = fmt.Sprintf("The review says %s. The checker found it sound.", review)
	} else if run.Spec.Unjudged() {
		text = fmt.Sprintf("No checker has read the work (%s), so the pass rests on the checks alone.", size)
	} else if run.Spec.Autonomy.Edits() {
		text = fmt.Sprintf("The checker passed the work (%s).", size)
	}
	if pass.HeldForIssue(run) && run.Spec.Autonomy == specs.L3 {
		text += " Its task is an issue, so it lands only with your approval."
	}
	return gate(run, state.Review, text+answer.Remarks()+publishingRemark(run)+postingNote(run))
}

func betweenRounds(run *state.Run) state.Payload {
	next := state.RoundBegan{Round: len(run.Rounds) + 1}
	switch why := stall(run); {
	case HasFreshNote(run):
		return next
	case diverges(run) != "":
		return gate(run, state.Stalled, diverges(run))
	case next.Round > run.MaxRounds:
		return state.Ended{Status: state.NoPass, Limit: state.OutOfRounds, Text: "the rounds ran out; in the last, " + run.Current().Failure}
	case refusesWaiver(run) != "":
		return gate(run, state.Stalled, refusesWaiver(run))
	case why != "" && (!escalationDue(run) || deniedRemark(run) != ""): // a stronger maker is no cure for a denied tool
		return gate(run, state.Stalled, why+deniedRemark(run))
	}
	return next
}

// HasFreshNote reports a note written since a maker last began a round. It earns one more round, and only one.
func HasFreshNote(run *state.Run) bool {
	since := 0
	for _, round := range run.Rounds {
		if !round.ByUser {
			since = round.Number
		}
	}
	return slices.ContainsFunc(run.Notes, func(n state.Note) bool { return !n.ToMaker && n.Round >= since })
}

func stall(run *state.Run) string {
	for _, entry := range run.Ledger.Blockers() {
		if entry.Streak >= streakLimit && entry.Red() {
			return fmt.Sprintf("Stalled: the proof of %s was red %d rounds running: %s", entry.ID, entry.Streak, entry.Text)
		} else if entry.Streak >= streakLimit {
			return fmt.Sprintf("Stalled: %s was raised %d rounds running: %s", entry.ID, entry.Streak, entry.Text)
		}
	}
	if !run.Spec.Autonomy.Edits() || len(run.Rounds) < unchangedLimit {
		return ""
	}
	for _, round := range run.Rounds[len(run.Rounds)-unchangedLimit:] {
		if round.ByUser || run.FollowUp != nil && round.Number <= run.FollowUp.After || round.Made == nil || !round.Made.Unchanged || len(round.Decisions) > 0 {
			return ""
		}
	}
	return "Stalled: the maker left the tree unchanged twice running, and " + run.Current().Failure + "."
}

func gate(run *state.Run, kind state.GateKind, text string) state.Gate {
	return state.Gate{Kind: kind, Round: len(run.Rounds), Snapshot: run.Tip, Text: text}
}
