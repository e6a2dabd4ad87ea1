package interview

import (
	"cmp"

	"loopgate/tui/keys"
)

var (
	accept   = keys.Binding{Keys: []string{"enter"}, Short: "next", Help: "Take the answer, or keep one that was challenged; in a list, add the line"}
	previous = keys.Binding{Keys: []string{"esc", "shift+tab"}, Short: "back", Help: "Go back a question; from the first, leave"}
	complete = keys.Binding{Keys: []string{"tab"}, Short: "complete", Help: "Complete the answer; again for the next match"}
	above    = keys.Binding{Keys: []string{"up", "ctrl+p"}, Label: "↑↓", Short: "choose", Help: "Move to the option or line above"}
	below    = keys.Binding{Keys: []string{"down", "ctrl+n"}, Short: "down", Help: "Move to the option or line below"}
	drop     = keys.Binding{Keys: []string{"ctrl+x"}, Short: "drop", Help: "Drop the line or the proposal, or stop waiting for the agent"}
)

// Keys are the keys of every interview, for its owner's help.
var Keys = []keys.Binding{accept, previous, complete, above, below, drop}

// Footer lists the keys that work now, with the owner's after Enter and Esc.
func (m *Model) Footer(own ...keys.Binding) []keys.Binding {
	q, enter, back := m.Current(), accept.As(cmp.Or(m.Current().Verb, accept.Short)), previous
	onItem := q.Kind == List && m.field.Text() != ""
	switch {
	case m.challenge != "":
		enter = accept.As("keep it")
	case onItem && m.row == len(m.items)-1:
		enter = accept.As("add")
	case onItem:
		enter = accept.As("done")
	}
	if m.before() < 0 {
		back = previous.As("leave")
	}
	footer := []keys.Binding{enter}
	if q.Kind == Wait {
		footer = []keys.Binding{drop.As("skip")}
	}
	if onItem || q.Droppable {
		footer = append(footer, drop)
	}
	footer = append(footer, back)
	if len(m.matches) > 0 {
		footer = append(footer, complete)
	}
	if q.Kind == Choice {
		footer = append(footer, above)
	} else if q.Kind == List && len(m.items) > 1 {
		footer = append(footer, above.As("edit"))
	}
	return append(footer, own...)
}
