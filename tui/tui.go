// Package tui runs the screens. Its root model only routes: see package route for what a screen gets and may ask for.
package tui

import (
	"context"
	"errors"
	"fmt"
	"os"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/runner"
	"loopgate/tui/route"
	"loopgate/tui/theme"
)

// ErrInterrupted means that the user pressed Ctrl+C.
var ErrInterrupted = errors.New("interrupted")

// Options say what to show, and where.
type Options struct {
	Project *runner.Project
	Open    route.Route
	// Drive sets a run going. It may block while it drives the run in this process, or detach and return.
	Drive func(ctx context.Context, id string) error
	// Owns calls Drive on opening. Leaving then interrupts the run, and the program ends by itself once the run is
	// accepted, abandoned or paused.
	Owns    bool
	Theme   string // auto, light or dark
	In, Out *os.File
}

// Run shows the screens until the user leaves or ctx ends. It returns once the terminal is restored and every Drive
// has returned.
func Run(ctx context.Context, o Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r := newRoot(env{ctx, o.Project, theme.New(o.Theme != "light", theme.Colors256)}, o)
	_, err := tea.NewProgram(r, tea.WithContext(ctx), tea.WithInput(o.In), tea.WithOutput(o.Out), tea.WithAltScreen(),
		tea.WithMouseCellMotion(), tea.WithoutSignalHandler()).Run()
	cancel()
	if err != nil {
		err = fmt.Errorf("draw the screen: %w", err)
	}
	return errors.Join(err, r.finish())
}
