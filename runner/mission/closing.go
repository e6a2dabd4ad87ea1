package mission

import (
	"context"

	"loopgate/runner"
	"loopgate/state"
)

const phaseClosing state.Phase = "closing"

// closing says why this round may be the last.
func (p policy) closing(run *state.Run) cause {
	switch {
	case p.overdue(run):
		return byDeadline
	case len(run.Rounds) >= run.MaxRounds:
		return byRounds
	case idle(run):
		return byIdleness
	case p.Standing && nearlySpent(run):
		return byBudget
	}
	return ""
}

// nearlySpent leaves a purpose enough of its budget for the audit that brings its work to the gate. That audit is
// taken to cost as much as a round.
func nearlySpent(run *state.Run) bool {
	near := func(used, limit float64) bool {
		return limit > 0 && (used >= 0.9*limit || used+2*used/float64(len(run.Rounds)) > limit)
	}
	budget, spend := run.Budget, run.Spend()
	return near(spend.USD, budget.USD) || near(float64(spend.Counted()), float64(budget.Tokens)) || near(run.Worked.Seconds(), budget.Time.Seconds())
}

// owesLastAudit reports that the mission is ending on work that has had no last audit, because the worker was cut off
// or the deadline passed while it stood still.
func (p policy) owesLastAudit(run *state.Run) bool {
	round, audited := run.Current(), lastAudited(run)
	ends := p.overdue(run) || (round.Closed && len(run.Rounds) >= run.MaxRounds)
	// An earlier pass did not bring a purpose to the gate, so it needs this one even on the same files.
	seen := !p.Standing && audited != nil && audited.Made.Snapshot == run.Tip
	return ends && auditOf(round) == "" && !round.ByUser && run.Tip != run.Base && !seen
}

// beginLastAudit starts a round with no worker, on the work as it was left.
func beginLastAudit(ctx context.Context, e *runner.Engine) error {
	run := e.Run()
	made, err := e.Describe(ctx, run.Tip)
	if err != nil {
		return err
	}
	if result := run.Result(); result != nil {
		made.Message = result.Made.Message
	}
	return e.Record(state.RoundBegan{Round: len(run.Rounds) + 1, Rechecks: &made, Why: "The mission is ending, so its work is audited as it stands."})
}

// allowedRounds leaves out the rounds with no worker, which a run adds to its limit.
func allowedRounds(run *state.Run) int {
	allowed := run.MaxRounds
	for i := range run.Rounds {
		if run.Rounds[i].ByUser {
			allowed--
		}
	}
	return allowed
}
