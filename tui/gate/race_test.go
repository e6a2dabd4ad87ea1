package gate

import (
	"strings"
	"testing"

	"loopgate/state"
	"loopgate/tui/layout"
)

func TestARaceShowsItsMatrixAndDiffsAndTakesAPick(t *testing.T) {
	m := open(diffs{"base": {Text: patchOf("a.go", "new")}}, reviewGate)
	passed, failed := state.TestPassed, state.TestFailed
	m.run.Apply(state.Event{Data: state.Ranked{Race: state.Race{
		Shown: 2, Tests: []state.CrossTest{{Name: "TestEdge\x1b[2J", Author: 2, Outcomes: []state.TestOutcome{failed, passed, passed, state.TestInapplicable}}},
		Candidates: []state.Candidate{
			{Number: 1, Rank: 3, Maker: "claude", Snapshot: "one"}, {Number: 2, Rank: 1, Maker: "codex", Snapshot: "snap1"},
			{Number: 3, Rank: 2, Maker: "gemini", Snapshot: "three"}, {Number: 4, Rank: 4, Maker: "cursor", Problem: "logged out"},
		},
	}}})
	m.Update(m.loadRivals()())
	shows := func(wanted ...string) {
		t.Helper()
		for _, want := range wanted {
			if !strings.Contains(screen(m), want) {
				t.Fatalf("no %q in\n%s", want, screen(m))
			}
		}
	}
	play(m, "…", "5")
	shows("> 2 codex", "FAIL  pass  pass  -     2   TestEdge ", "logged out", "candidate 2 (codex)", "│ candidate 3 (gemini)")
	play(m, ">")
	shows("│ candidate 1 (claude)")
	for width := 20; width < 130; width += 8 {
		m.Resize(width, 21)
		for _, row := range m.View()[1:] {
			if layout.Width(row) > width {
				t.Fatalf("at %d cells: %q", width, row)
			}
		}
	}
	if choice := play(m, "P", "4"); choice != nil {
		t.Errorf("picked %v, which has no work", choice)
	}
	if choice := play(m, "esc", "z", "P", "3"); choice != nil {
		t.Errorf("stray text picked %v", choice)
	}
	if choice := play(m, "esc", "…", "P", "3"); choice != (Pick{3}) {
		t.Errorf("chose %v", choice)
	}
}
