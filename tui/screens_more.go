package tui

import (
	"time"

	"loopgate/tui/compass"
	"loopgate/tui/grill"
	"loopgate/tui/home"
	"loopgate/tui/keys"
	"loopgate/tui/memory"
	"loopgate/tui/mission"
	"loopgate/tui/profile"
	"loopgate/tui/research"
	"loopgate/tui/route"
	"loopgate/tui/stats"
)

// moreScreens makes the home, stats and grill screens. It returns nil for any other route.
func (e env) moreScreens(to route.Route) route.Screen {
	switch to := to.(type) {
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

// moreSections are the keys of those screens.
func moreSections() []keys.Section {
	return append([]keys.Section{home.Keys, grill.Keys, stats.Keys, research.Keys}, memory.Keys...)
}
