// Package scored is the policy of a spec with a target: attempts climb a reward that the checks measure.
// Layer: policies and tools.
package scored

import (
	"cmp"
	"fmt"
	"slices"

	"loopgate/runner/checks"
	"loopgate/state"
)

// Outcome is what became of an attempt.
type Outcome string

// The outcomes.
const (
	Start      Outcome = "baseline"
	Better     Outcome = "better"
	Level      Outcome = "level"
	Worse      Outcome = "worse"
	Unmeasured Outcome = "unmeasured" // the maker timed out, or the round was voided
	Reached    Outcome = "reached"
	SetAside   Outcome = "set aside" // it reached the target, and the checker or the user did not pass it
	Edited     Outcome = "edited"    // by a person, so it stands whatever it scores
)

// Attempt is one measured snapshot. The run's baseline is the attempt of round 0.
type Attempt struct {
	Round    int     `json:"round"`
	Reward   float64 `json:"reward"`
	Green    bool    `json:"green"` // no required check is red
	Outcome  Outcome `json:"outcome"`
	Mode     Mode    `json:"mode,omitempty"`
	Circuit  Circuit `json:"circuit"` // after it
	Snapshot string  `json:"snapshot,omitempty"`
	Flags    int     `json:"flags,omitempty"`

	Checks []state.CheckResult `json:"-"`

	deficit float64 // see checks.Deficit
	unheard bool    // it was set aside only because the checker gave no verdict
}

// Name reads "the baseline" or "attempt 3".
func (a Attempt) Name() string {
	if a.Round == 0 {
		return "the baseline"
	}
	return fmt.Sprintf("attempt %d", a.Round)
}

// Points is the reward in words, which never hide a red check.
func (a Attempt) Points() string {
	if !a.Green {
		return state.Points(a.Reward) + ", red"
	}
	return state.Points(a.Reward)
}

func (a Attempt) missingTests() (n int) {
	for _, result := range a.Checks {
		if result.Score != nil {
			n += result.Score.Missing
		}
	}
	return n
}

// compare ranks any green attempt over any red one, and then by reward. One that loses tests is worse whatever it gains.
func (a Attempt) compare(b Attempt) int {
	switch {
	case a.missingTests() > b.missingTests():
		return -1
	case a.Green == b.Green:
		return cmp.Or(checks.Compare(a.Reward, b.Reward), checks.Compare(b.deficit, a.deficit))
	case a.Green:
		return 1
	}
	return -1
}

// Climb is what a scored run's rounds add up to. It is worked out from the run alone, so a crash cannot lose any of it.
type Climb struct {
	Target   float64
	Attempts []Attempt // empty until the baseline is measured
	Best     Attempt
	Breaker  Breaker

	since  int    // the index of the standard in Attempts; rewards before it are on another scale
	anchor string // work that a checker or a person has responded to since Best
}

// Read follows a run's rounds.
func Read(run *state.Run) Climb {
	c := Climb{Target: run.Spec.Scoring.Target, Breaker: Breaker{Circuit: Closed, limits: run.Spec.Scoring.Breaker}}
	if run.Baseline == nil {
		return c
	}
	c.restart(measured(run, 0, run.Base, run.Baseline.Results))
	rebased := false
	for i := range run.Rounds {
		round := &run.Rounds[i]
		if i > 0 && editedAtGate(&run.Rounds[i-1], round) {
			c.anchor = round.From
		}
		switch {
		case round.Made != nil && round.Checked && rebased:
			rebased = false
			c.restart(attemptOf(run, round))
		case round.Made != nil && round.Checked:
			c.take(attemptOf(run, round), round)
		case round.Failure != "":
			mode := c.Mode()
			c.Breaker.count(false, false, "")
			c.Attempts = append(c.Attempts, Attempt{Round: round.Number, Outcome: Unmeasured, Mode: mode, Circuit: c.Breaker.Circuit})
		}
		if round.SentBack != nil { // no earlier attempt fits the new base, so none may be gone back to
			c.restart(Attempt{Round: round.Number, Snapshot: round.SentBack.Snapshot})
			c.Breaker.reset()
		}
		rebased = rebased || round.Rebased
		if round.Rebased || state.HasMark(round.Marks, circuitReset) {
			c.Breaker.reset()
		}
	}
	return c
}

func editedAtGate(before, round *state.Round) bool {
	return len(before.Decisions) > 0 && before.Made != nil && before.Made.Snapshot != round.From
}

func measured(run *state.Run, round int, snapshot string, results []state.CheckResult) Attempt {
	return Attempt{
		Round: round, Snapshot: snapshot, Checks: results, Green: len(state.Red(results)) == 0,
		Reward: checks.Reward(run.Spec.Checks, results), deficit: checks.Deficit(run.Spec.Checks, results),
	}
}

func attemptOf(run *state.Run, round *state.Round) Attempt {
	a := measured(run, round.Number, round.Made.Snapshot, round.Checks)
	a.Flags = len(state.Stopping(round.Flags()))
	a.unheard = !run.Spec.Unjudged() && round.Verdict == nil && len(round.Decisions) == 0 && (round.RedFirst == nil || round.RedFirst.Held)
	return a
}

func (c *Climb) restart(a Attempt) {
	a.Outcome, a.Circuit = Start, c.Breaker.Circuit
	c.Best, c.anchor, c.since = a, "", len(c.Attempts)
	c.Attempts = append(c.Attempts, a)
}

func (c *Climb) take(a Attempt, round *state.Round) {
	if round.Why != "" {
		return // the best, measured again
	}
	if !round.ByUser {
		a.Mode = c.Mode()
	}
	switch order := a.compare(c.Best); {
	case c.meets(a) && (order >= 0 || round.ByUser):
		if a.Outcome = Reached; round.Closed {
			a.Outcome, c.anchor = SetAside, a.Snapshot
		}
		c.Breaker.reset()
	case round.ByUser:
		a.Outcome = Edited
		c.Breaker.reset()
	case order > 0:
		a.Outcome = Better
	case order == 0 && a.Flags <= c.Best.Flags:
		a.Outcome = Level
	default:
		a.Outcome = Worse
	}
	if a.Outcome == Better || a.Outcome == Level || a.Outcome == Worse {
		c.Breaker.count(a.Outcome == Better, c.Breaker.declined(a, c.Best), fingerprint(a.Checks))
	}
	a.Circuit = c.Breaker.Circuit
	c.Attempts = append(c.Attempts, a)
	if a.Outcome != Worse && a.Outcome != SetAside {
		c.Best, c.anchor = a, ""
	}
}

func (c Climb) meets(a Attempt) bool { return a.Green && checks.Compare(a.Reward, c.Target) >= 0 }

// Last is the newest attempt.
func (c Climb) Last() Attempt { return c.Attempts[len(c.Attempts)-1] }

// home is where the next attempt starts after a regression.
func (c Climb) home() string { return cmp.Or(c.anchor, c.Best.Snapshot) }

// offer is what a run that ends without a pass leaves at its tip. Work that was set aside beats no work at all,
// and keeps its rank if nobody turned it down.
func (c Climb) offer() Attempt {
	for _, a := range slices.Backward(c.Attempts[c.since:]) {
		switch {
		case a.Outcome == SetAside && (c.Best.Round == 0 || (a.unheard && a.compare(c.Best) > 0)):
			return a
		case a.Outcome == SetAside || a.Outcome == Edited:
			return c.Best
		}
	}
	return c.Best
}
