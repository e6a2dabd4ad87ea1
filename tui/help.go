package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"loopgate/tui/keys"
	"loopgate/tui/layout"
	"loopgate/tui/scroll"
	"loopgate/tui/theme"
)

// help lists the keys of the top screen, over it.
type help struct {
	sections []keys.Section
	box      layout.Box
	view     scroll.View
}

func (h *help) resize(t *theme.Theme, width, height int) {
	h.box = layout.Box{Title: t.Bold.Render("Keys"), Width: width, Height: height}
	h.view.Set(keys.Page(t, width-4, h.sections), height-2)
}

// press reports whether the key closes the help.
func (h *help) press(key tea.KeyMsg) bool {
	h.view.Key(key)
	return keys.Help.Matches(key) || keys.Cancel.Matches(key) || keys.Back.Matches(key)
}

func (h *help) draw(t *theme.Theme) []string {
	h.box.Foot = t.Muted.Render(h.view.Position())
	return h.box.Draw(t, h.view.Visible())
}
