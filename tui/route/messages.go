package route

import tea "github.com/charmbracelet/bubbletea"

// Shown tells a screen that it is visible again, after another screen or the help covered it.
type Shown struct{}

// The messages that the root acts on. Screens send them with the functions below.
type (
	// OpenMsg puts a screen on top of the current one.
	OpenMsg struct{ To Route }
	// ReplaceMsg puts a screen in the place of the current one.
	ReplaceMsg struct {
		To   Route
		Owns bool
	}
	// BackMsg closes the top screen. Closing the last one ends the program.
	BackMsg struct{}
	// DriveMsg sets a run going.
	DriveMsg struct {
		ID   string
		Root string // of its checkout; empty for this one
	}
	// KeepGoingMsg ends the program, and has the run that it drives go on in the background.
	KeepGoingMsg struct{}
	// StatusMsg fills the status line.
	StatusMsg struct {
		Text   string
		Failed bool
	}
	// AlertMsg rings the bell and sends a terminal notification.
	AlertMsg struct{ Text string }
)

// Driven tells every screen that a call made by Drive has returned. The root has already shown Err.
type Driven struct {
	ID  string
	Err error
}

// Decided tells the screens that a person has answered a run's gate, and that its viewer is closing.
type Decided struct{ ID string }

// Open shows another screen. Back returns to this one.
func Open(to Route) tea.Cmd { return send(OpenMsg{To: to}) }

// Replace closes this screen for another, which owns its run if this one did.
func Replace(to Route, owns bool) tea.Cmd { return send(ReplaceMsg{to, owns}) }

// Back closes this screen.
func Back() tea.Cmd { return send(BackMsg{}) }

// Drive sets a run going after Start, Decide or Extend, through tui.Options.Drive.
func Drive(id string) tea.Cmd { return send(DriveMsg{ID: id}) }

// DriveIn is Drive for a run of any checkout.
func DriveIn(root, id string) tea.Cmd { return send(DriveMsg{id, root}) }

// KeepGoing sends a KeepGoingMsg.
func KeepGoing() tea.Cmd { return send(KeepGoingMsg{}) }

// Status shows a line until the next key. An empty one clears the status line, an error included.
func Status(text string) tea.Cmd { return send(StatusMsg{Text: text}) }

// Fail shows an error until Esc or the next Status. It does nothing for nil.
func Fail(err error) tea.Cmd {
	if err == nil {
		return nil
	}
	return send(StatusMsg{Text: err.Error(), Failed: true})
}

// Alert calls a person who is looking at another window.
func Alert(text string) tea.Cmd { return send(AlertMsg{text}) }

func send(msg tea.Msg) tea.Cmd { return func() tea.Msg { return msg } }
