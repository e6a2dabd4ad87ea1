package home

import (
	"loopgate/state"
	"loopgate/tui/keys"
)

var (
	choose    = keys.Binding{Keys: []string{"enter"}, Short: "run", Help: "Run the spec, or watch its run if that is unfinished"}
	run       = keys.Binding{Keys: []string{"r"}, Short: "run", Help: "The same, on a spec or preset"}
	watch     = keys.Binding{Keys: []string{"w"}, Short: "last run", Help: "Watch or replay the spec's latest run"}
	create    = keys.Binding{Keys: []string{"n"}, Short: "new spec", Help: "Write a spec with the grilling form"}
	edit      = keys.Binding{Keys: []string{"e"}, Short: "edit", Help: "Change the spec with the form, or a broken one in $EDITOR"}
	dashboard = keys.Binding{Keys: []string{"s"}, Short: "stats", Help: "Open the stats dashboard"}
	memory    = keys.Binding{Keys: []string{"m"}, Short: "memory", Help: "Open the memory screen"}
	trust     = keys.Binding{Keys: []string{"y"}, Short: "trust and run", Help: "When asked, agree to run the commands that this branch put in .loops/"}
)

// Keys are the keys of the home screen.
var Keys = keys.Section{Title: "Home", Bindings: []keys.Binding{choose, run, watch, create, edit, dashboard, memory, trust}}

// Help implements route.Screen.
func (s *Screen) Help() []keys.Section { return []keys.Section{Keys} }

// Footer implements route.Screen.
func (s *Screen) Footer() []keys.Binding {
	switch {
	case s.launch.task != nil:
		return []keys.Binding{choose, keys.Cancel}
	case s.launch.untrusted != nil && s.launch.unread():
		return []keys.Binding{keys.Up.As("read to the end"), keys.Cancel}
	case s.launch.untrusted != nil:
		return []keys.Binding{trust, keys.Cancel}
	}
	var footer []keys.Binding
	switch row := s.selected(); {
	case row.section == firstStep:
		footer = []keys.Binding{choose.As("start")}
	case row.run.unfinished() && row.run.state == state.AtGate:
		footer = []keys.Binding{choose.As("decide"), create}
	case row.run.unfinished():
		footer = []keys.Binding{choose.As("watch"), create}
	case row.err != nil:
		footer = []keys.Binding{edit.As("fix in $EDITOR"), create}
	case row.run.id != "":
		footer = []keys.Binding{choose, watch, edit, create}
	default:
		footer = []keys.Binding{choose, edit, create}
	}
	return append(footer, dashboard, memory, keys.Back.As("quit"), keys.Up.As("select"))
}
