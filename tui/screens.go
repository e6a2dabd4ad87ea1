package tui

import (
	"context"

	"loopgate/runner"
	"loopgate/tui/gate"
	"loopgate/tui/keys"
	"loopgate/tui/route"
	"loopgate/tui/theme"
	"loopgate/tui/viewer"
)

// env is what screens are made from.
type env struct {
	ctx     context.Context // ends with the program
	project *runner.Project
	theme   *theme.Theme
}

// screen makes the screen that a route names, or returns nil.
func (e env) screen(to route.Route, owns bool) route.Screen {
	if watch, ok := to.(route.Watch); ok {
		screen := viewer.New(e.ctx, e.project, e.theme, watch.ID, owns)
		screen.Autoplay = watch.Replay
		return screen
	}
	return e.moreScreens(to)
}

// sections are all the keys, in the order of docs/keys.md.
func sections() []keys.Section {
	return append([]keys.Section{keys.Everywhere, viewer.Keys, viewer.ReplayKeys, gate.Keys}, moreSections()...)
}
