package runner

import (
	"context"
	"fmt"
	"slices"

	"loopgate/runner/internal/pass"
	"loopgate/state"
)

// TurnTo gives the event that makes a candidate's work the run's own. From there it is checked and judged like any other.
func (p *Project) TurnTo(run *state.Run, number int, why string) (state.RoundBegan, error) {
	candidate := run.Race.Candidate(number)
	began := state.RoundBegan{Round: len(run.Rounds) + 1, Candidate: number, Why: fmt.Sprintf("%s %s", candidate, why)}
	if round := run.LastRoundOf(number); round != nil {
		began.Rechecks = round.Made
		return began, nil
	}
	own, err := p.Store.Load(candidate.Run)
	if err != nil {
		return began, err
	}
	result := own.Result()
	if result == nil {
		return began, fmt.Errorf("the journal of %s has lost its work", candidate.Run)
	}
	made := *result.Made
	made.Call, made.Unchanged, made.Flags = 0, false, slices.Clone(made.Flags)
	for _, flag := range candidate.Flags { // the checks will raise the others again
		if flag.Kind == state.RaceFlag || flag.Kind == flakyKind {
			made.Flags = append(made.Flags, flag)
		}
	}
	began.Rechecks = &made
	return began, nil
}

// Pick has a race go on with another of its candidates, unless that is the one shown. Drive then has it judged.
func (p *Project) Pick(ctx context.Context, id string, number int) (turned bool, err error) {
	s, err := p.open(ctx, id)
	if err != nil {
		return false, err
	}
	defer s.close()
	candidate := s.run.Race.Candidate(number)
	switch {
	case len(s.run.Makers) == 0:
		return false, refuse("run %s is not a race, so there is nothing to pick; start one with --tries N or --maker A,B", id)
	case s.run.Racing() || s.run.Status != state.AtGate && s.run.Status != state.NoPass:
		return false, refuse("run %s is not at a gate: its state is %s", id, s.run.State())
	case candidate == nil:
		return false, refuse("there is no candidate %d; pick one from 1 to %d", number, len(s.run.Makers))
	case number == s.run.Race.Shown:
		return false, nil
	case candidate.Snapshot == "":
		return false, refuse("%s handed nothing in: %s", candidate, candidate.Problem)
	case s.run.LastSentBack() != nil, s.run.Pull != nil:
		return false, refuse("the race has moved on to the project as it is now, which %s has not seen; `loopgate diff %s` prints its patch", candidate, candidate.Run)
	}
	if _, err := s.recheck(ctx, false); err != nil { // edits by hand stay with the candidate that they were made to
		return false, err
	}
	began, err := p.TurnTo(s.run, number, "is your pick")
	if began.Picked = true; err == nil {
		err = s.record(began)
	}
	if err == nil && s.site != nil {
		err = s.site.Rest(ctx, s.run.Tip)
	}
	return err == nil, err
}

// PickStands reports a run that waits at its gate with the very snapshot that was picked, and has no doubt to show
// which the person has not seen, in the matrix or at an earlier gate.
func PickStands(run *state.Run, snapshot string) bool {
	if run.Gate == nil || run.Gate.Kind != state.Review || run.Gate.Snapshot != snapshot {
		return false
	}
	isNew := func(doubt state.Flag) bool {
		aboutFiles := slices.Contains(run.Current().Flags(), doubt) || len(run.HandEdits) > 0
		return doubt.Kind != state.RaceFlag && !slices.ContainsFunc(run.Rounds[:len(run.Rounds)-1], func(round state.Round) bool {
			wasShown := round.Verdict != nil && round.Failure == ""
			return wasShown && (!aboutFiles || round.Made.Snapshot == snapshot) && slices.Contains(pass.Doubts(run, &round), doubt)
		})
	}
	return !slices.ContainsFunc(pass.Of(run).Doubts, isNew)
}
