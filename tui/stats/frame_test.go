package stats

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"pgregory.net/rapid"

	"loopgate/specs"
	"loopgate/state"
	"loopgate/state/stats"
	"loopgate/tui/theme"
	"loopgate/tui/tuitest"
)

var update = flag.Bool("update", false, "write the golden frames")

func init() { _ = flag.Set("rapid.seed", "1") }

var noon = time.Date(2030, 3, 15, 12, 0, 0, 0, time.UTC)

// showing returns a dashboard of made-up runs, nine hours apart. The spec "docs" has a clean record.
func showing(t *theme.Theme, runs int, name string) *Screen {
	history := stats.History{Damaged: 1, Levels: map[string]specs.Level{"docs": specs.L1}}
	for i := range runs {
		row := state.Row{
			Slug: []string{"docs", "bug-hunt", name}[i%3], Maker: "claude", Checker: []string{"gemini", name}[i%2], Verdict: state.RowPass,
			Rounds: 1 + i*i%7, Autonomy: "L1", Date: noon.Add(time.Duration(9*(i-runs)) * time.Hour), Version: 1, Run: fmt.Sprint(i),
			Seconds: float64(40 + 13*i), CostUSD: new(0.1 * float64(1+i%9)), Passes: 1, Blockers: 2, Waived: i % 4 / 3, Proven: i % 3 / 2, NotReproduced: i % 5 / 4,
		}
		if row.Slug != "docs" && i%4 == 1 {
			row.Verdict, row.Passes, row.CostUSD = state.RowNoPass, 0, nil
		} else if row.Slug != "docs" && i%10 == 4 {
			row.Overturned = 1
		}
		history.Add(&row)
	}
	s := New(nil, t, func() time.Time { return noon }, time.Time{})
	s.Update(loaded{history: history})
	return s
}

var presses = map[string]tea.Msg{
	"down": tea.KeyMsg{Type: tea.KeyDown}, "end": tea.KeyMsg{Type: tea.KeyEnd}, "tab": tea.KeyMsg{Type: tea.KeyTab},
	"enter": tea.KeyMsg{Type: tea.KeyEnter}, "esc": tea.KeyMsg{Type: tea.KeyEsc}, "p": tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("p")},
	"click": tea.MouseMsg{Y: 5, Button: tea.MouseButtonLeft, Action: tea.MouseActionPress},
}

func TestGoldenFrames(t *testing.T) {
	for name, keys := range map[string][]string{"specs": {"end"}, "checkers": {"tab", "tab"}, "runs": {"click", "enter"}} {
		s := showing(theme.Plain(), 30, "解析器")
		s.Resize(80, 23)
		for _, key := range keys {
			s.Update(presses[key])
		}
		tuitest.Golden(t, "testdata/"+name+".txt", s.View(), *update)
	}
}

func TestNoFrameExceedsItsWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"a", "解析器🎉", strings.Repeat("long語", 20)}).Draw(t, "name")
		s := showing(theme.New(true, theme.Colors256), rapid.IntRange(0, 200).Draw(t, "runs"), name)
		for _, key := range rapid.SliceOfN(rapid.SampledFrom([]string{"down", "end", "tab", "enter", "esc", "p", "click"}), 1, 10).Draw(t, "keys") {
			width, height := rapid.IntRange(0, 200).Draw(t, "width"), rapid.IntRange(0, 60).Draw(t, "height")
			s.Resize(width, height)
			s.Update(presses[key])
			s.Footer()
			tuitest.CheckFits(t, s.View(), width, height)
		}
	})
}
