package textedit

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

func TestEveryCharacterIsDrawnWithinTheWidth(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"word", " ", "        ", "\n", "\t", "日本語", "e\u0301", strings.Repeat("x", 25)})
	rapid.Check(t, func(t *rapid.T) {
		typed, width := strings.Join(rapid.SliceOfN(pieces, 1, 12).Draw(t, "text"), ""), rapid.IntRange(4, 30).Draw(t, "width")
		e := New(theme.Plain(), 0)
		e.Press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(typed)})
		if rows, cursor := e.Draw(width, ""); cursor != len(rows)-1 {
			t.Fatalf("the cursor is in row %d of %q", cursor, rows)
		}
		for range rapid.IntRange(0, 20).Draw(t, "moves") {
			e.Press(tea.KeyMsg{Type: tea.KeyLeft})
		}
		rows, _ := e.Draw(width, "")
		if drawn := ansi.Strip(strings.Join(rows, "")); e.Text() != typed || drawn != strings.NewReplacer("\n", " ", "\t", " ").Replace(typed)+" " {
			t.Fatalf("%q is held as %q and drawn as %q", typed, e.Text(), rows)
		}
		for _, row := range rows {
			if layout.Width(row) > width {
				t.Fatalf("%q is wider than %d", row, width)
			}
		}
	})
}
