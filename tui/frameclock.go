package tui

import (
	"reflect"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

const (
	framesPerSecond = 40
	frameGap        = time.Second / framesPerSecond
	// A resting clock still ticks, so a frame that a busy machine missed is late and never lost.
	restingGap = 250 * time.Millisecond
	restAfter  = 3 * frameGap
)

// paced is the root, drawn at the full rate only after a message.
type paced struct {
	*root
	program *tea.Program
	clock   frameClock
}

func (p *paced) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	_, cmd := p.root.Update(msg)
	return p, cmd
}

func (p *paced) View() string {
	defer p.clock.wake(p.program)
	return p.root.View()
}

// frameClock slows Bubble Tea's renderer while there is nothing to draw. Left alone it wakes for every frame, which
// costs a waiting screen over 1% of a core.
type frameClock struct {
	mu      sync.Mutex
	ticker  *time.Ticker
	rest    *time.Timer
	resting bool
}

// rendererTicker reaches into a running program, since Bubble Tea fixes its frame rate at the start. It gives nil
// for a release that is built otherwise, and the rate then stays as it is.
func rendererTicker(program *tea.Program) *time.Ticker {
	field := reflect.ValueOf(program)
	for _, name := range []string{"renderer", "ticker"} {
		for field.Kind() == reflect.Interface || field.Kind() == reflect.Pointer {
			field = field.Elem()
		}
		if field.Kind() != reflect.Struct {
			return nil
		}
		field = field.FieldByName(name)
	}
	if !field.IsValid() || field.Type() != reflect.TypeFor[*time.Ticker]() {
		return nil
	}
	return (*time.Ticker)(field.UnsafePointer())
}

// wake keeps the full rate for the next few frames. Call it from View, on the program's own goroutine.
func (c *frameClock) wake(program *tea.Program) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ticker == nil {
		if c.ticker = rendererTicker(program); c.ticker == nil {
			return
		}
		c.rest = time.AfterFunc(restAfter, c.slow)
	}
	if c.resting {
		c.ticker.Reset(frameGap)
		c.resting = false
	}
	c.rest.Reset(restAfter)
}

func (c *frameClock) slow() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ticker.Reset(restingGap)
	c.resting = true
}
