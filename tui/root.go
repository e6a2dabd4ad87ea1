package tui

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/internal/text"
	"loopgate/tui/keys"
	"loopgate/tui/layout"
	"loopgate/tui/route"
	"loopgate/tui/theme"
)

const longestError = 4 // lines

// root routes messages to a stack of screens, and draws the status line and footer under the top one.
type root struct {
	env
	options       Options
	stack         []route.Screen
	width, height int
	status        route.StatusMsg
	help          *help
	alert         func(text string)

	drives   sync.WaitGroup
	ending   error // why the program ends
	mu       sync.Mutex
	driveErr error // of the last Drive to return
}

func newRoot(e env, o Options) *root {
	return &root{env: e, options: o, width: 80, height: 24, alert: func(string) {}}
}

func (r *root) top() route.Screen { return r.stack[len(r.stack)-1] }

func (r *root) Init() tea.Cmd {
	open := r.open(r.options.Open, r.options.Owns)
	if watch, ok := r.options.Open.(route.Watch); ok && r.options.Owns {
		return tea.Batch(open, r.drive(route.DriveMsg{ID: watch.ID}))
	}
	return open
}

func (r *root) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if len(r.stack) == 0 {
		return r, tea.Quit
	}
	return r, r.route(msg)
}

func (r *root) route(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		if msg.Width > 0 && msg.Height > 0 { // a bare PTY reports no size
			r.width, r.height = msg.Width, msg.Height
			r.resize()
		}
	case tea.KeyMsg:
		return r.press(msg)
	case tea.MouseMsg:
		if r.help == nil {
			return r.top().Update(msg)
		}
		r.help.view.Mouse(msg)
	case route.OpenMsg:
		return r.open(msg.To, false)
	case route.ReplaceMsg:
		return tea.Batch(route.Fail(r.pop()), r.open(msg.To, msg.Owns))
	case route.BackMsg:
		if len(r.stack) == 1 {
			return tea.Quit
		}
		return tea.Batch(route.Fail(r.pop()), r.top().Update(route.Shown{}))
	case route.DriveMsg:
		return r.drive(msg)
	case route.KeepGoingMsg:
		r.ending = ErrKeepGoing
		return tea.Quit
	case route.StatusMsg:
		r.setStatus(msg)
	case route.AlertMsg:
		r.alert(msg.Text)
	case route.Driven:
		return tea.Batch(route.Fail(msg.Err), r.broadcast(msg))
	default:
		return r.broadcast(msg)
	}
	return nil
}

func (r *root) broadcast(msg tea.Msg) tea.Cmd {
	var cmds []tea.Cmd
	for _, screen := range r.stack {
		cmds = append(cmds, screen.Update(msg))
	}
	return tea.Batch(cmds...)
}

func (r *root) press(key tea.KeyMsg) tea.Cmd {
	switch {
	case keys.Quit.Matches(key):
		r.ending = ErrInterrupted
		return tea.Quit
	case isLateReply(key):
		return nil
	case r.help != nil:
		if r.help.press(key) {
			r.help = nil
			return r.top().Update(route.Shown{})
		}
		return nil
	case r.status.Failed && keys.Cancel.Matches(key):
		r.setStatus(route.StatusMsg{})
		return nil
	case !r.status.Failed:
		r.setStatus(route.StatusMsg{})
	}
	if r.top().Typing() {
		return r.top().Update(key)
	}
	if keys.Help.Matches(key) {
		r.help = &help{sections: append(r.top().Help(), keys.Everywhere)}
		r.resize()
		return nil
	}
	var cmds []tea.Cmd
	for _, key := range repeats(key) {
		cmds = append(cmds, r.top().Update(key))
	}
	return tea.Batch(cmds...)
}

// isLateReply picks out the pieces of a terminal's answer about its background, which on a slow link comes after the
// wait for it has ended.
func isLateReply(key tea.KeyMsg) bool {
	name := key.String()
	return name == "alt+]" || name == `alt+\` || strings.HasPrefix(name, "11;rgb")
}

// repeats takes apart the "jjj" of a held scroll key, which a slow link delivers as one message.
func repeats(key tea.KeyMsg) []tea.KeyMsg {
	if key.Type != tea.KeyRunes || key.Paste {
		return []tea.KeyMsg{key}
	}
	var presses []tea.KeyMsg
	for _, letter := range key.Runes {
		press := tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{letter}, Alt: key.Alt}
		if !keys.Up.Matches(press) && !keys.Down.Matches(press) {
			return []tea.KeyMsg{key}
		}
		presses = append(presses, press)
	}
	return presses
}

func (r *root) open(to route.Route, owns bool) tea.Cmd {
	screen := r.screen(to, owns)
	if screen == nil {
		r.ending = fmt.Errorf("there is no screen for %T", to)
		return tea.Quit
	}
	r.stack, r.help = append(r.stack, screen), nil
	r.resize()
	return screen.Init()
}

func (r *root) pop() error {
	screen := r.top()
	r.stack, r.help = r.stack[:len(r.stack)-1], nil
	if closer, ok := screen.(route.Closer); ok {
		return closer.Close()
	}
	return nil
}

// drive starts its goroutine here rather than in the command, which a program that is ending may never run.
func (r *root) drive(run route.DriveMsg) tea.Cmd {
	done := make(chan error, 1)
	r.drives.Go(func() {
		var err error
		if run.Root == "" || run.Root == r.project.Store.Root {
			err = r.options.Drive(r.ctx, run.ID)
		} else if r.options.DriveElsewhere != nil {
			err = r.options.DriveElsewhere(r.ctx, run.Root, run.ID)
		}
		if r.ctx.Err() != nil && errors.Is(err, r.ctx.Err()) {
			err = nil
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.driveErr = err
		done <- err
	})
	return func() tea.Msg { return route.Driven{ID: run.ID, Err: <-done} }
}

// finish closes the screens and waits for every Drive. The context has ended.
func (r *root) finish() error {
	errs := []error{r.ending}
	for len(r.stack) > 0 {
		errs = append(errs, r.pop())
	}
	r.drives.Wait()
	if r.options.Owns && r.driveErr != nil {
		if errors.Is(r.ending, ErrKeepGoing) {
			errs[0] = nil // a run that failed cannot go on
		}
		errs = append(errs, r.driveErr)
	}
	return errors.Join(errs...)
}

func (r *root) setStatus(status route.StatusMsg) {
	if status != r.status {
		r.status = status
		r.resize()
	}
}

func (r *root) statusLines() []string {
	switch {
	case r.status.Text == "":
		return nil
	case !r.status.Failed:
		return []string{" " + r.theme.Accent.Render(text.Line(r.status.Text))}
	}
	lines := layout.Hang(" "+theme.Fail+" ", text.Line(text.Head(r.status.Text, 2000))+" (esc)", r.width)
	lines = lines[:min(len(lines), longestError)]
	for i, line := range lines {
		lines[i] = r.theme.Bad.Render(line)
	}
	return lines
}

func (r *root) room() int { return max(0, r.height-1-len(r.statusLines())) }

func (r *root) resize() {
	for _, screen := range r.stack {
		screen.Resize(r.width, r.room())
	}
	if r.help != nil {
		r.help.resize(r.theme, r.width, r.room())
	}
}

func (r *root) View() string {
	var body []string
	var footer string
	switch {
	case len(r.stack) == 0:
		return ""
	case r.help != nil:
		body, footer = r.help.draw(r.theme), keys.Footer(r.theme, r.width, []keys.Binding{keys.Up, keys.Cancel.As("close")})
	case r.top().Typing():
		body, footer = strings.Split(r.top().View(), "\n"), keys.Footer(r.theme, r.width, r.top().Footer())
	default:
		body, footer = strings.Split(r.top().View(), "\n"), keys.Footer(r.theme, r.width, r.top().Footer(), keys.Help)
	}
	lines := append(append(layout.Block(body, r.width, r.room()), r.statusLines()...), footer)
	lines = lines[max(0, len(lines)-r.height):]
	for i := r.room(); i < len(lines); i++ {
		lines[i] = layout.Fit(lines[i], r.width)
	}
	return strings.Join(lines, "\n")
}
