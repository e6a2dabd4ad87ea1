package viewer

import (
	"strings"
	"testing"

	"loopgate/internal/text"
	"loopgate/runner/scored"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

func TestThePlotKeepsTheNewestAttemptsInItsWidth(t *testing.T) {
	climb := scored.Climb{Target: 0.5}
	for round := range 300 {
		climb.Attempts = append(climb.Attempts, scored.Attempt{Round: round, Reward: float64(round%7) / 6, Green: round%2 == 0})
		rows := plot(theme.Plain(), climb, 46, 3)
		for _, row := range rows {
			if layout.Width(row) > 47 {
				t.Fatalf("after %d attempts:\n%s", round, strings.Join(rows, "\n"))
			}
		}
		if round == 299 && !strings.Contains(text.Clean(rows[3]), "298  299✗") {
			t.Errorf("the axis is %q", rows[3])
		}
	}
}

func TestAScoredRunShowsItsRewards(t *testing.T) {
	p := newProject(t, editSpec+"target: 0.9\nchecks: [{name: speed, run: cat speed || echo 0.2, score: number}]\n",
		`set -- 0.6 0.3 0.9; shift $((LOOPGATE_ROUND - 1)); [ $1 = 0.9 ] && await go; echo $1 >speed; echo done`, passes)
	term := p.start("run", "greet", "--checker", "none")
	term.WaitFor("reward 0.300 of 0.900", "best *      0.600", "breaker half-open", "0  1* 2", "The checks alone judge this run.")
	p.release("go")
	term.WaitFor("gate: your review", "no checker", "The reward is 0.900, from 0.200", "0  1  2  3*")
}
