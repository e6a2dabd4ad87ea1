package mission

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/runner/mission"
	"loopgate/state"
	"loopgate/tui/theme"
	"loopgate/tui/tuitest"
)

func TestEveryQuestionFitsItsWindow(t *testing.T) {
	long := strings.Repeat("幅の広い \x1b[2J words ", 12)
	draft := mission.Answers{Goal: long, Background: long, Requirements: []string{long, "faster"}, Constraints: []string{long}, Deadline: "8h"}
	s := New(state.NewStore(t.TempDir(), ""), theme.Plain(), time.Now, Route{Draft: draft, Outcome: &Outcome{}})
	random := rand.New(rand.NewPCG(1, 1))
	for presses := 0; !s.saving; presses++ {
		for range 20 {
			width, height := 20+random.IntN(180), 6+random.IntN(50)
			s.Resize(width, height)
			tuitest.CheckFits(t, s.View(), width, height)
			if strings.Contains(s.View(), "\x1b[2J") || presses > 20 {
				t.Fatalf("after %d presses:\n%q", presses, s.View())
			}
		}
		s.Update(tea.KeyMsg{Type: tea.KeyEnter})
	}
}
