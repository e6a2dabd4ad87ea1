package tui

import (
	"context"
	"time"

	"loopgate/runner"
	"loopgate/tui/compass"
	"loopgate/tui/gate"
	"loopgate/tui/grill"
	"loopgate/tui/home"
	"loopgate/tui/keys"
	"loopgate/tui/memory"
	"loopgate/tui/mission"
	"loopgate/tui/profile"
	"loopgate/tui/research"
	"loopgate/tui/route"
	"loopgate/tui/stats"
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
	switch to := to.(type) {
	case route.Watch:
		screen := viewer.New(e.ctx, e.project, e.theme, to.ID, owns)
		screen.Autoplay, screen.Recorded = to.Replay, to.Replay
		return screen
	case home.Watch:
		screen := viewer.New(e.ctx, to.Project, e.theme, to.ID, false)
		screen.FromBoard = true
		return screen
	case route.Home:
		return home.New(e.ctx, e.project, e.theme, time.Now)
	case route.Stats:
		return stats.New(e.project.Store, e.theme, time.Now, time.Time{})
	case stats.Route:
		return stats.New(e.project.Store, e.theme, time.Now, to.Since)
	case route.Memory:
		return memory.New(e.ctx, e.project, e.theme, time.Now, to)
	case compass.Route:
		return compass.New(e.theme, to)
	case mission.Route:
		return mission.New(e.project.Store, e.theme, time.Now, to)
	case profile.Route:
		return profile.New(e.theme, to)
	case route.Research:
		return research.New(e.project.Store, e.theme, to)
	case route.Grill:
		return grill.New(e.ctx, e.project, e.theme, grill.Route{Grill: to}, home.Run)
	case grill.Route:
		return grill.New(e.ctx, e.project, e.theme, to, nil)
	}
	return nil
}

// sections are all the keys, in the order of docs/keys.md.
func sections() []keys.Section {
	return append([]keys.Section{keys.Everywhere, viewer.Keys, viewer.ReplayKeys, gate.Keys, gate.DiffKeys, gate.RaceKeys, gate.ReviewKeys, home.Keys, grill.Keys, stats.Keys, research.Keys}, memory.Keys...)
}
