// Package scroll moves a window over lines, with the keys and wheel steps that all screens share.
// Layer: screens.
package scroll

import (
	"fmt"
	"math"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/tui/keys"
)

// End is the distance of a jump to the bottom; -End is one to the top.
const End = math.MaxInt32

const wheelStep = 3

// Distance is how many lines a key moves a window of this height. It is zero for a key that does not scroll.
func Distance(key tea.KeyMsg, height int) int {
	page := max(1, height-1)
	switch {
	case keys.Up.Matches(key):
		return -1
	case keys.Down.Matches(key):
		return 1
	case keys.PageUp.Matches(key):
		return -page
	case keys.PageDown.Matches(key):
		return page
	case keys.Top.Matches(key):
		return -End
	case keys.Bottom.Matches(key):
		return End
	}
	return 0
}

// Wheel is how many lines a mouse event scrolls.
func Wheel(mouse tea.MouseMsg) int {
	switch mouse.Button {
	case tea.MouseButtonWheelUp:
		return -wheelStep
	case tea.MouseButtonWheelDown:
		return wheelStep
	}
	return 0
}

// Clicked reports whether the event is a press of the left button.
func Clicked(mouse tea.MouseMsg) bool {
	return mouse.Button == tea.MouseButtonLeft && mouse.Action == tea.MouseActionPress
}

// View is a window on lines that are already laid out.
type View struct {
	lines       []string
	top, height int
}

// Set replaces the lines and the height, and keeps the position if it can.
func (v *View) Set(lines []string, height int) {
	v.lines, v.height = lines, max(0, height)
	v.Go(v.top)
}

// Go puts a line at the top, or as near as the end allows.
func (v *View) Go(line int) { v.top = max(0, min(line, len(v.lines)-v.height)) }

// Top is the first line in view.
func (v *View) Top() int { return v.top }

// Key scrolls, and reports whether the key was one that does.
func (v *View) Key(key tea.KeyMsg) bool {
	distance := Distance(key, v.height)
	v.Go(v.top + distance)
	return distance != 0
}

// Mouse scrolls by the wheel.
func (v *View) Mouse(mouse tea.MouseMsg) { v.Go(v.top + Wheel(mouse)) }

// Visible returns the lines in view.
func (v *View) Visible() []string { return v.lines[v.top:min(len(v.lines), v.top+v.height)] }

// Position says how much is out of view: "↓ 12 more", "end", or nothing when all of it fits.
func (v *View) Position() string {
	if below := len(v.lines) - v.top - v.height; below > 0 {
		return fmt.Sprintf("↓ %d more", below)
	} else if v.top > 0 {
		return "end"
	}
	return ""
}
