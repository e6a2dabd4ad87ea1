package viewer

import (
	"strings"

	"loopgate/internal/text"
	"loopgate/tui/layout"
)

// showsHeat reports the part of a race in which its candidates work, each in a run of its own.
func (m *Model) showsHeat() bool {
	run := m.story().run
	return len(run.Makers) > 0 && run.Baseline != nil && m.loaded == 0
}

// drawHeat stands in for the maker's pane, with the latest news of the candidates.
func (m *Model) drawHeat(at box) []string {
	t, run := m.theme, m.story().run
	var rows []string
	for _, mark := range run.Marks {
		if mark.Text != "" && (mark.Kind == "child" || mark.Kind == "race") {
			rows = append(rows, layout.Wrap(text.Line(mark.Text), at.width-4)...)
		}
	}
	frame := layout.Box{
		Title: t.Bold.Render("makers") + " " + text.Line(strings.Join(run.Makers, ", ")), Width: at.width, Height: at.height, Focused: m.focus == left,
		Foot: t.Muted.Render("to follow one: loopgate watch " + text.Line(run.Handle()) + "@1"),
	}
	return frame.Draw(t, rows[max(0, len(rows)-max(0, at.height-2)):])
}
