package stats

import (
	"strings"
	"testing"

	"loopgate/runner/learn"
	"loopgate/state"
	"loopgate/tui/theme"
	"loopgate/tui/tuitest"
)

func TestALessonThatMadeThingsWorseIsPointedOutAndHasATab(t *testing.T) {
	s := showing(theme.Plain(), 30, "parser")
	sample := func(passes int) learn.Sample {
		return learn.Sample{Runs: 4, Passes: passes, PassRate: new(float64(passes) / 4), MeanRounds: new(2.0)}
	}
	s.Update(loaded{history: s.history, effects: []learn.Effect{
		{Lesson: "L000001", Change: strings.Repeat("long語 ", 40), Trend: learn.TooFew},
		{Lesson: "L000002", Change: "Sort the imports.", Before: sample(4), After: sample(1), Trend: learn.Worse, Revert: true, Advice: "consider a revert"},
	}})
	s.Resize(80, 23)
	if view := s.View(); !strings.Contains(view, "Worse since lesson L000002") {
		t.Errorf("the first tab does not point to it:\n%s", view)
	}
	for _, key := range []string{"tab", "tab", "tab", "enter", "p", "end"} {
		s.Update(presses[key])
	}
	for _, want := range []string{"[Lessons]", "4/4 → 1/4", "1 of 4 passed (25%)", "consider a revert"} {
		if view := s.View(); !strings.Contains(view, want) {
			t.Errorf("no %q in:\n%s", want, view)
		}
	}
	for width := 0; width < 130; width++ {
		s.Resize(width, width%31)
		tuitest.CheckFits(t, s.View(), width, width%31)
	}
}

func TestTheCostOfLearningIsNoted(t *testing.T) {
	s := showing(theme.Plain(), 30, "parser")
	s.Update(loaded{history: s.history, charges: learn.Charges{{At: s.now(), Role: "reflector", Usage: state.Usage{USD: 0.25, HasCost: true}}}})
	s.Resize(100, 23)
	if view := s.View(); !strings.Contains(view, "learning cost $0.25 more") {
		t.Errorf("got:\n%s", view)
	}
}
