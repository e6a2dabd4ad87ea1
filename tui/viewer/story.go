package viewer

import (
	"slices"
	"strings"
	"time"

	"loopgate/state"
)

// step is one phase of one round. Round 0 is the set-up.
type step struct {
	round int
	phase state.Phase
}

// story is a run up to some event, with the working time of each step.
type story struct {
	run        *state.Run
	events     int
	took       map[step]time.Duration
	stages     map[int][]state.Phase // by round
	checkBegan time.Time
	stop       int // the event that last opened a gate or ended the run
}

func newStory() *story {
	return &story{run: &state.Run{}, took: map[step]time.Duration{}, stages: map[int][]state.Phase{}}
}

func (s *story) step() step {
	if s.run.Phase == state.PhaseTrace {
		return step{len(s.run.Rounds), state.PhaseRedFirst}
	}
	return step{len(s.run.Rounds), s.run.Phase}
}

func (s *story) apply(event state.Event) {
	during, worked := s.step(), s.run.Worked
	s.run.Apply(event)
	s.took[during] += s.run.Worked - worked
	s.events++
	switch event.Data.(type) {
	case state.Gate, state.Ended, state.Committed:
		s.stop = s.events
	case state.Entered:
		s.noteStage(s.run.Phase)
	case state.CheckBegan:
		s.checkBegan = event.At
	}
}

// duration includes the time since the last event, for the step under way.
func (s *story) duration(of step, now time.Time) time.Duration {
	if of == s.step() {
		return s.took[of] + s.run.Elapsed(now) - s.run.Worked
	}
	return s.took[of]
}

var ordinaryPhases = []state.Phase{
	state.PhaseSetup, state.PhaseBaseline, state.PhaseMaker, state.PhaseChecks, state.PhaseRedFirst, state.PhaseChecker,
	state.PhaseQueued, state.PhaseOriginals, state.PhaseTrace, state.PhaseProofs, state.PhaseGate, state.PhaseLand,
}

// noteStage keeps the phases that are of a policy's own. Of "find 1/9" and "find 2/9", the later takes the earlier's place.
func (s *story) noteStage(phase state.Phase) {
	if slices.Contains(ordinaryPhases, phase) {
		return
	}
	round := len(s.run.Rounds)
	name, _, _ := strings.Cut(string(phase), " ")
	earlier := slices.DeleteFunc(s.stages[round], func(p state.Phase) bool { return strings.HasPrefix(string(p)+" ", name+" ") })
	s.stages[round] = append(earlier, phase)
}
