package runner

import (
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

// whyRound tells both roles why the current round exists. It is empty for the first, which needs no reason.
func whyRound(run *state.Run) string {
	n := len(run.Rounds)
	if n < 2 {
		return ""
	}
	round, before := run.Rounds[n-1], run.Rounds[n-2]
	oneLine := func(s string) string { return strings.TrimRight(text.Head(text.Line(s), 400), ". ") + "." }
	switch {
	case round.Candidate != before.Candidate: // a checker judges each candidate of a race by itself
		return ""
	case round.ByUser && round.Why != "":
		return "No maker ran in this round. The work is checked again: " + oneLine(round.Why)
	case round.ByUser:
		return "No maker ran in this round. The work is checked as it stands, after an edit, a waiver or a request by the user."
	case run.FollowUp != nil && run.FollowUp.After == before.Number:
		return "The work so far is in a pull request, and goes on because of " + oneLine(run.FollowUp.String())
	case run.Focus != nil && run.Focus.After == before.Number:
		return "This round starts a new piece of work."
	}
	var reasons []string
	if before.SentBack != nil {
		reasons = append(reasons, fmt.Sprintf("The work of round %d passed, but could not land: %s", before.Number, oneLine(before.Failure)))
	} else if before.Failure != "" {
		reasons = append(reasons, fmt.Sprintf("Round %d did not pass: %s", before.Number, oneLine(before.Failure)))
	}
	noted := func(kind state.NoteKind) bool {
		return slices.ContainsFunc(run.Notes, func(n state.Note) bool { return n.Kind == kind && n.Round == before.Number })
	}
	if slices.ContainsFunc(before.Decisions, func(d state.Decided) bool { return d.Comments != nil }) {
		reasons = append(reasons, fmt.Sprintf("The user sent back the work of round %d with comments on its lines, which are now the last rules.", before.Number))
	} else if noted(state.Rejection) {
		reasons = append(reasons, fmt.Sprintf("The user sent back the work of round %d with a note, which is now the last rule.", before.Number))
	}
	if noted(state.Answer) {
		reasons = append(reasons, fmt.Sprintf("The run stopped for the user after round %d, and their answer is among the notes.", before.Number))
	}
	return strings.Join(reasons, " ")
}
