package main

import "testing"

func TestAGoalIsJudgedOnlyAgainstItsOwnReference(t *testing.T) {
	ms := func(value float64) quantity { return quantity{value, "ms"} }
	for name, c := range map[string]struct {
		figure
		want string
	}{
		"under a limit":    {figure{ours: ms(9), goal: goal{limit: 10}}, "met"},
		"at a limit":       {figure{ours: ms(10), loopAI: ms(1000), goal: goal{limit: 10}}, "MISSED"},
		"beside loopAI":    {figure{ours: ms(10), loopAI: ms(100), floor: ms(1), goal: goal{0.15, ofLoopAI}}, "met"},
		"beside the floor": {figure{ours: ms(10), loopAI: ms(100), floor: ms(1), goal: goal{1.5, ofFloor}}, "MISSED"},
		"without loopAI":   {figure{ours: ms(1), floor: ms(100), goal: goal{0.15, ofLoopAI}}, "not judged"},
	} {
		if _, got := c.judge(); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}
