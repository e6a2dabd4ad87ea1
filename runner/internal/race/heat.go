package race

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/state"
)

// mostWaits bounds how often a race waits for a usage limit that has stopped all its candidates.
const mostWaits = 5

// heat has the candidates work. If none gets anywhere, the race stops for the reason that it can be resumed from.
func (p *policy) heat(ctx context.Context, e *runner.Engine) error {
	run := e.Run()
	if err := e.Mark("race", "a race of "+strings.Join(run.Makers, ", "), nil); err != nil {
		return err
	}
	waits := make([]state.Waiting, len(run.Makers)) // here and in phases, each candidate writes to its own place
	known := slices.Clone(run.Notices)
	phases := make([]state.Phase, len(run.Makers))
	err := e.DriveCandidates(ctx, func(number int, event state.Payload) string {
		switch event := event.(type) {
		case state.Entered:
			phases[number-1] = event.Phase
		case state.Waiting:
			waits[number-1] = event
		case state.Noticed:
			if slices.Contains(known, event.Text) || strings.HasPrefix(event.Text, run.ID) { // said already, or of a rival's turn
				return ""
			}
		case state.Called:
			waits[number-1] = state.Waiting{}
		}
		if line := progress(event, phases[number-1]); line != "" {
			return fmt.Sprintf("candidate %d: %s", number, text.Head(text.Line(line), longestLine))
		}
		return ""
	})
	if err != nil || run.PauseAsked {
		return err
	}
	var runs []*state.Run
	for _, id := range run.CandidateIDs() {
		candidate, err := e.Store.Load(id)
		if err != nil {
			return err
		}
		runs = append(runs, candidate)
	}
	if stop := p.setback(runs, waits); stop != nil {
		return e.Record(stop)
	}
	p.rested = true
	return nil
}

// setback is the event that stops a race with no candidate ready, or nil if there is nothing to do but rank them.
func (p *policy) setback(runs []*state.Run, waits []state.Waiting) state.Payload {
	if slices.ContainsFunc(runs, ready) {
		return nil
	}
	var paused *state.Paused
	var reasons []string
	for i, run := range runs {
		if run.Ending != nil && run.Ending.Limit == state.OutOfBudget {
			return *run.Ending
		}
		if reasons = append(reasons, fmt.Sprintf("candidate %d: %s", i+1, run.Reason())); paused == nil {
			paused = run.Pause
		}
	}
	why := "no candidate is ready\n" + strings.Join(reasons, "\n")
	waits = slices.DeleteFunc(waits, func(wait state.Waiting) bool { return wait.Until.IsZero() })
	handedIn := slices.ContainsFunc(runs, func(run *state.Run) bool { return run.Status.Finished() && run.Result() != nil })
	switch {
	case len(waits) > 0 && p.waits < mostWaits:
		p.waits++
		return slices.MinFunc(waits, func(a, b state.Waiting) int { return a.Until.Compare(b.Until) })
	case handedIn:
		return nil
	case paused != nil:
		return state.Paused{Cause: paused.Cause, Text: why, Fix: paused.Fix}
	}
	return state.Ended{Status: state.NoPass, Limit: state.OutOfRounds, Text: why}
}

const longestLine = 400

// progress is what the race tells of a candidate's event, or "".
func progress(payload state.Payload, phase state.Phase) string {
	switch event := payload.(type) {
	case state.Called:
		return fmt.Sprintf("%s (%s)", event.Role, event.Agent)
	case state.Returned:
		if event.Failure != "" {
			return "the call failed: " + event.Failure
		}
	case state.Made:
		if event.Question != "" {
			return "asks: " + event.Question
		}
		return "change: " + event.Size()
	case state.CheckEnded:
		if phase == state.PhaseChecks {
			return fmt.Sprintf("check %s: %s", event.Result.Name, event.Result.Outcome())
		}
	case state.RoundFailed:
		return "the round failed: " + event.Why
	case state.Noticed:
		return "note: " + event.Text
	case state.Paused:
		return "paused: " + event.Text
	}
	return ""
}
