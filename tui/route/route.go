// Package route is what the root and its screens say to each other, so that no screen imports another.
//
// The root keeps a stack of screens and draws the top one, with a status line and a footer under it. A screen is made
// by a constructor that takes its data (a context, the project, the theme and its route); tui/screens.go calls
// them all. It then gets Resize, Init and messages. It asks for anything else by returning one
// of the commands in this package from Update.
//
// Keys and the mouse go to the top screen only. Every other message goes to every screen on the stack, so that a tick
// survives while its screen is covered: give your messages unexported types. The root itself takes Ctrl+C, and "?"
// unless the screen is Typing. A screen handles keys.Back itself, most often by returning Back.
// Layer: screens.
package route

import (
	tea "github.com/charmbracelet/bubbletea"

	"loopgate/tui/keys"
)

// Route names a screen, and what it shows.
type Route interface{ route() }

// Home is the board of runs, above the specs.
type Home struct{}

// Watch follows one run: the viewer, and the gate when it opens.
type Watch struct {
	ID     string
	Replay bool // play it from its start
}

// Research shows the search that a run belongs to.
type Research struct {
	ID         string
	FromViewer bool // the rounds are one step back
}

func (Research) route() {}

// Stats is the dashboard.
type Stats struct{}

// Memory is the vault, its lessons, and the agents' own notes.
type Memory struct {
	Agent string // sorts the inbox and verifies lessons
}

func (Memory) route() {}

// Grill is the form that writes a spec.
type Grill struct {
	Idea    string
	Edit    string // the slug of a spec to change
	Agent   string
	Offline bool
}

// Define is the interview that writes a mission's anchor. Package tui/mission adds what it needs.
type Define struct{}

func (Define) route() {}

func (Home) route()  {}
func (Watch) route() {}
func (Stats) route() {}
func (Grill) route() {}

// Screen is one page of the program. It changes in place, and does its I/O in commands.
type Screen interface {
	// Resize gives the room that View may fill. It comes before Init, and whenever the window or status line changes.
	Resize(width, height int)
	Init() tea.Cmd
	// Update gets mouse positions counted from the screen's own top left corner.
	Update(tea.Msg) tea.Cmd
	// View is cut and padded to size by the root.
	View() string
	// Footer lists the keys that work now, the most useful first. The root adds "?" and drops what does not fit.
	Footer() []keys.Binding
	// Help is what "?" lists.
	Help() []keys.Section
	// Typing reports whether a text field has the focus, and so owns every printable key.
	Typing() bool
}

// Closer is a Screen with something to do, such as keeping a draft, when it leaves the stack or the program ends for
// any reason. Run returns its error if the program is ending.
type Closer interface{ Close() error }
