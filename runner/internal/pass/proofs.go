package pass

import (
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

// Untried lists the blockers of the round's verdict whose reproductions have yet to run.
func Untried(run *state.Run) state.Ledger {
	round := run.Current()
	if round.Verdict == nil {
		return nil
	}
	return run.Ledger.Blockers().Where(func(e state.Entry) bool {
		tried := e.Repro == nil || e.Proof != nil && e.Proof.Same(*e.Repro) && (e.Proof.Round == round.Number || e.Proof.Is(state.Proven))
		return !tried && !e.Required() && slices.ContainsFunc(round.Verdict.Findings, func(f state.Finding) bool { return f.ID == e.ID })
	})
}

// Stale lists the proven findings whose proofs have yet to run on the round's work.
func Stale(run *state.Run) state.Ledger {
	return run.Ledger.Required().Where(func(e state.Entry) bool {
		return e.Latest().Round != len(run.Rounds) || e.Latest().Snapshot != run.Tip
	})
}

// contested lists the blockers of a failing verdict, if their reproductions speak against all of them.
func contested(run *state.Run, round *state.Round) state.Ledger {
	blockers := run.Ledger.Blockers()
	if round.Verdict == nil || round.Verdict.Verdict != state.Fail || len(blockers.Contested()) < len(blockers) {
		return nil
	}
	return blockers
}

// Untold names the blockers that were not reproduced, if they alone fail the work and the checker has yet to hear of one.
func Untold(run *state.Run) []string {
	round := run.Current()
	all := contested(run, round)
	if round.Challenged != nil || !slices.ContainsFunc(all, func(e state.Entry) bool { return !e.Insisted }) {
		return nil
	}
	return all.IDs()
}

// proofsMissing holds the round's work to the proofs of all proven findings.
func proofsMissing(run *state.Run, round *state.Round) (needs state.Phase, failure string) {
	red := run.Ledger.Red()
	answered := slices.ContainsFunc(red, func(e state.Entry) bool { return round.Made.Answers[e.ID] != "" })
	switch {
	case len(Stale(run)) > 0:
		return state.PhaseProofs, "the proofs have not run on this work"
	case len(red) == 0, round.Verdict != nil && round.Verdict.Verdict == state.Blocked:
		return "", ""
	// A red proof spares the checker's call as a red check does, unless the checker has a dispute to hear.
	case answered && round.Verdict == nil && len(round.Unread) < CheckerTries && !run.Spec.Unjudged():
		return state.PhaseChecker, "the checker has not heard the maker's answer"
	}
	return "", "required proofs are red: " + strings.Join(red.IDs(), ", ")
}

// dispute is the question for a person, where no round of a maker's could settle why the work has no pass.
func dispute(run *state.Run, round *state.Round) string {
	if round.Closed || len(state.Red(round.Checks)) > 0 && run.Spec.Autonomy.Edits() {
		return ""
	}
	if waiting := run.Ledger.Required().Where(func(e state.Entry) bool { return e.Latest().Is(state.NotRun) }); len(waiting) > 0 {
		return fmt.Sprintf("The proof of %s has to pass, but %s. Run it from this gate, or waive it.", waiting[0].ID, waiting[0].Latest().Why)
	}
	if all := contested(run, round); len(all) > 0 {
		return fmt.Sprintf("The checker stands by %s, which was not reproduced: %s\nWaive it, or reply to send it to the maker.", text.Few(all.IDs()), all[0].Text)
	}
	return ""
}
