package viewer

import (
	"slices"
	"strings"

	"loopgate/state"
)

var ordinaryPhases = []state.Phase{
	state.PhaseSetup, state.PhaseBaseline, state.PhaseMaker, state.PhaseChecks, state.PhaseRedFirst, state.PhaseChecker,
	state.PhaseGate, state.PhaseLand,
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

// stageMarks is the timeline of a round that a policy has spent on stages of its own, with no maker. Else it is empty.
func (m *Model) stageMarks() string {
	t, story, number := m.theme, m.story(), m.shownRound()
	if _, hasMaker := story.took[step{number, state.PhaseMaker}]; hasMaker || m.round(number).ByUser || story.step().phase == state.PhaseMaker && story.step().round == number {
		return ""
	}
	var marks []string
	for _, phase := range story.stages[number] {
		if at := (step{number, phase}); at == story.step() && !story.run.Status.Finished() {
			marks = append(marks, m.current(t.Title, " "+string(phase)))
		} else {
			marks = append(marks, t.Mark(true)+" "+string(phase))
		}
	}
	return strings.Join(marks, t.Border.Render(" ─ "))
}
