package runner

import (
	"loopgate/internal/git"
	"loopgate/state"
)

// NextSteps lists the commands that a person may want next. RUN stands for the run's name.
func NextSteps(run *state.Run, labels Labels) []string {
	var steps []string
	if review := run.CodeReview(); review != nil && review.Fixable() && labels.FixedBy == "" && (run.Gate != nil || run.Status == state.Accepted) {
		steps = append(steps, "run --fix RUN")
	}
	if run.Unlanded() && run.State() != state.Running {
		steps = append(steps, "diff RUN")
	}
	switch {
	case run.State() == state.Running:
		return []string{"watch RUN"}
	case run.State() == state.OnPause && run.Spec.Maker == ChatAgent:
		return []string{"chat next RUN, from the agent chat"}
	case run.State() == state.OnPause:
		return []string{"resume RUN"}
	case run.Gate != nil && run.Gate.Kind.Approvable():
		return append(steps, "approve RUN", `reject RUN -m "what to change"`)
	case run.Gate != nil && len(run.Ledger.Blockers()) > 0:
		return append(steps, `reject RUN -m "your reply"`, "waive RUN "+run.Ledger.Blockers()[0].ID, "abandon RUN")
	case run.Gate != nil && onlyOldFail(run):
		return append(steps, "waive RUN "+state.EveryOldFailure, `reject RUN -m "your reply"`, "abandon RUN")
	case run.Gate != nil:
		return append(steps, `reject RUN -m "your reply"`, "abandon RUN")
	case run.Drafted() && run.Pull.Number != 0:
		return []string{"resume RUN, once there is red CI or a review comment"}
	case run.Drafted(), run.Landed && run.Land == git.LandPR:
		return nil
	case run.Uncommitted():
		return []string{"approve RUN --land commit, to commit it", "undo RUN, to take it back"}
	case run.Landed && !run.Undone:
		return []string{"undo RUN, to take it back"}
	}
	if run.Status == state.NoPass && onlyOldFail(run) {
		steps = append(steps, "waive RUN "+state.EveryOldFailure+", if what failed before the run may stay")
	}
	steps = append(steps, labels.GoOn...)
	if run.Unlanded() {
		steps = append(steps, "keep RUN")
	}
	return steps
}

func onlyOldFail(run *state.Run) (alone bool) {
	if round := run.Current(); round != nil {
		_, alone = run.OldFailuresIn(round.Checks)
	}
	return alone
}
