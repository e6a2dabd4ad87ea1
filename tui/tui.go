// Package tui runs the screens. Its root model only routes: see package route for what a screen gets and may ask for.
// Layer: screens.
package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/runner"
	"loopgate/tui/route"
	"loopgate/tui/terminal"
)

const hangUpGrace = 500 * time.Millisecond

// ErrInterrupted means that the user pressed Ctrl+C.
var ErrInterrupted = errors.New("interrupted")

// ErrKeepGoing means that the user left a run that the screen Owns, and wants it to go on. Its Drive was interrupted.
var ErrKeepGoing = errors.New("the run is to go on in the background")

// Options say what to show, and where.
type Options struct {
	Project *runner.Project
	Open    route.Route
	// Drive sets a run going. It may block while it drives the run in this process, or detach and return.
	Drive func(ctx context.Context, id string) error
	// DriveElsewhere is Drive for a run of the checkout at root, which the home screen may show.
	DriveElsewhere func(ctx context.Context, root, id string) error
	// Owns calls Drive on opening. Leaving then interrupts the run, and the program ends by itself once the run is
	// accepted, abandoned or paused.
	Owns    bool
	Theme   string // auto, light or dark
	In, Out *os.File
}

const framesPerSecond = 40

// Run shows the screens until the user leaves or ctx ends, which is not an error. It returns once the terminal is
// restored and every Drive has returned. With Owns, the error of the last Drive is among its own.
func Run(ctx context.Context, o Options) error {
	inner, cancel := context.WithCancel(ctx)
	defer cancel()
	r := newRoot(env{inner, o.Project, terminal.Theme(o.Theme, o.In, o.Out)}, o)
	r.alert = func(message string) { terminal.Alert(o.Out, message) }
	program := tea.NewProgram(r, tea.WithContext(inner), tea.WithInput(o.In), tea.WithOutput(o.Out), tea.WithAltScreen(),
		tea.WithMouseCellMotion(), tea.WithoutSignalHandler(), tea.WithFPS(framesPerSecond))
	_, err := program.Run()
	if err != nil {
		// A closed terminal fails the read a moment before its signal ends ctx.
		select {
		case <-ctx.Done():
			err = nil
		case <-time.After(hangUpGrace):
			err = fmt.Errorf("the screen failed (--plain runs without one): %w", err)
		}
	}
	cancel()
	return errors.Join(err, r.finish())
}
