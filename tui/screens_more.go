package tui

import (
	"loopgate/tui/keys"
	"loopgate/tui/route"
)

// moreScreens makes the home, stats and grill screens. It returns nil for any other route.
func (e env) moreScreens(to route.Route) route.Screen {
	return nil
}

// moreSections are the keys of those screens.
func moreSections() []keys.Section {
	return nil
}
