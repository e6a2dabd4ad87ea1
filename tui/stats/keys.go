package stats

import (
	"loopgate/tui/keys"
)

var (
	drill     = keys.Binding{Keys: []string{"enter"}, Short: "runs", Help: "List the row's runs; on a run, open it in the viewer"}
	nextTab   = keys.Binding{Keys: []string{"tab", "right", "l"}, Short: "group", Help: "Group by spec, pairing or checker"}
	lastTab   = keys.Binding{Keys: []string{"shift+tab", "left", "h"}, Short: "group", Help: "Go back to the grouping before"}
	period    = keys.Binding{Keys: []string{"p"}, Short: "period", Help: "Change the period: all time, 24 hours, 7, 30 or 90 days"}
	raise     = keys.Binding{Keys: []string{"+"}, Short: "raise", Help: "Raise the autonomy in the file of a spec that has earned it"}
	undoRaise = keys.Binding{Keys: []string{"u"}, Short: "undo", Help: "Put back the level that was just raised"}
)

// Keys are the keys of the dashboard.
var Keys = keys.Section{Title: "Stats", Bindings: []keys.Binding{drill, nextTab, lastTab, period, raise, undoRaise}}

// Help implements route.Screen.
func (s *Screen) Help() []keys.Section { return []keys.Section{Keys} }

// Footer implements route.Screen.
func (s *Screen) Footer() []keys.Binding {
	var footer []keys.Binding
	if s.runs != nil {
		if s.journals[s.selectedRun().Run] {
			footer = append(footer, drill.As("open"))
		}
		return append(footer, keys.Up.As("select"), keys.Back)
	}
	if s.tab == byLesson {
		return []keys.Binding{nextTab, keys.Up.As("select"), keys.Back}
	}
	if len(s.groups) == 0 {
		return []keys.Binding{period, keys.Back}
	}
	if group := s.selected(); s.raisable(group) {
		footer = append(footer, raise.As("raise to "+string(group.trust.Next)))
	}
	if s.raised != nil {
		footer = append(footer, undoRaise)
	}
	return append(footer, drill, nextTab, period, keys.Up.As("select"), keys.Back)
}
