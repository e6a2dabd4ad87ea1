// Package home is the first screen: the runs that need attention, the project's specs and the presets.
// Layer: screens.
package home

import (
	"cmp"
	"context"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/runner"
	"loopgate/tui/editor"
	"loopgate/tui/keys"
	"loopgate/tui/route"
	"loopgate/tui/scroll"
	"loopgate/tui/theme"
)

const pollEvery = time.Second

// Screen is the home screen.
type Screen struct {
	ctx           context.Context
	project       *runner.Project
	theme         *theme.Theme
	now           func() time.Time
	width, height int

	overview
	cursor int
	list   scroll.View
	lineOf []int // where each row is in the list
	launch launch

	reader  *reader
	reading bool
	stale   bool // read all of it again
	covered bool
	grilled bool // the form was open, so a spec that appears is the one just written
}

type (
	polled   struct{ overview }
	tick     struct{}
	edited   struct{ err error }
	runAsked struct{ slug string }
)

// New returns the home screen.
func New(ctx context.Context, project *runner.Project, t *theme.Theme, now func() time.Time) *Screen {
	return &Screen{ctx: ctx, project: project, theme: t, now: now, reader: &reader{store: project.Store}, stale: true}
}

// Run asks the home screen, which must be on top by then, to run a spec.
func Run(slug string) tea.Cmd { return func() tea.Msg { return runAsked{slug} } }

// Resize implements route.Screen.
func (s *Screen) Resize(width, height int) { s.width, s.height = width, height }

// Typing implements route.Screen.
func (s *Screen) Typing() bool { return s.launch.task != nil }

// Init starts polling.
func (s *Screen) Init() tea.Cmd { return s.Update(tick{}) }

func (s *Screen) poll() tea.Cmd {
	if s.reading || s.covered {
		return nil
	}
	fresh := s.stale
	s.reading, s.stale = true, false
	return func() tea.Msg { return polled{s.reader.read(fresh)} }
}

// Update implements route.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tick:
		return tea.Batch(s.poll(), tea.Tick(pollEvery, func(time.Time) tea.Msg { return tick{} }))
	case route.Shown:
		s.covered, s.stale = false, true
		return s.poll()
	case edited:
		return tea.Batch(route.Fail(msg.err), tea.EnableMouseCellMotion, s.Update(route.Shown{}))
	case polled:
		s.take(msg.overview)
	case runAsked:
		return s.start(runner.Options{Slug: msg.slug})
	case started:
		return s.takeStart(msg)
	case tea.KeyMsg:
		return s.press(msg)
	case tea.MouseMsg:
		s.mouse(msg)
	}
	return nil
}

// take keeps the cursor on its row while others come and go, so that a key never lands on a row that slid under it.
func (s *Screen) take(fresh overview) {
	was, first := s.selected(), len(s.rows) == 0
	known := func(r row) bool {
		return r.section != ownSpecs || slices.ContainsFunc(s.rows, func(old row) bool { return old.section == ownSpecs && old.slug == r.slug })
	}
	at := slices.IndexFunc(fresh.rows, func(r row) bool { return r.slug == was.slug && r.section == was.section })
	if at < 0 {
		at = slices.IndexFunc(fresh.rows, func(r row) bool { return r.slug == was.slug })
	}
	if added := slices.IndexFunc(fresh.rows, func(r row) bool { return !known(r) }); added >= 0 && s.grilled {
		at = added
	}
	if launched := slices.IndexFunc(fresh.rows, func(r row) bool { return r.run.id == s.launch.id }); s.launch.id != "" && !s.covered {
		at, s.launch.id = launched, ""
	}
	if first {
		at = 0
	}
	s.overview, s.reading, s.grilled = fresh, false, s.grilled && s.stale
	s.cursor = max(at, 0)
}

func (s *Screen) selected() row {
	if len(s.rows) == 0 {
		return row{}
	}
	return s.rows[s.cursor]
}

func (s *Screen) move(by int) { s.cursor = max(0, min(s.cursor+by, len(s.rows)-1)) }

func (s *Screen) open(to route.Route) tea.Cmd {
	s.covered = true
	_, s.grilled = to.(route.Grill)
	return route.Open(to)
}

func (s *Screen) press(key tea.KeyMsg) tea.Cmd {
	if s.covered {
		return nil // a second key must not open a second screen
	}
	if s.launch.active() {
		return s.pressInLaunch(key)
	}
	s.move(scroll.Distance(key, s.listBox().Height-2))
	switch row, going := s.selected(), choose.Matches(key) || run.Matches(key); {
	case keys.Back.Matches(key):
		return route.Back()
	case dashboard.Matches(key):
		return s.open(route.Stats{})
	case memory.Matches(key):
		return s.open(route.Memory{Agent: cmp.Or(s.config.Maker, s.config.Agent, s.agent)})
	case create.Matches(key), choose.Matches(key) && row.section == firstStep:
		return s.open(route.Grill{})
	case row.slug == "":
	case going && row.run.unfinished(), watch.Matches(key) && row.run.id != "":
		return s.open(route.Watch{ID: row.run.id})
	case watch.Matches(key):
		return route.Status(row.slug + " has no run here to watch")
	case row.err != nil && (going || edit.Matches(key)):
		return editor.Open(s.ctx, s.project.Store.Root, row.path, func(err error) tea.Msg { return edited{err} })
	case edit.Matches(key):
		return s.open(route.Grill{Edit: row.slug})
	case going:
		return s.start(runner.Options{Slug: row.slug})
	}
	return nil
}

func (s *Screen) mouse(mouse tea.MouseMsg) {
	const firstLine = 2 // under the header and the box's edge
	if s.launch.active() {
		s.launch.commands.Mouse(mouse)
		return
	}
	s.move(max(-1, min(scroll.Wheel(mouse), 1)))
	box, line := s.listBox(), mouse.Y-firstLine
	if at := slices.Index(s.lineOf, s.list.Top()+line); scroll.Clicked(mouse) && at >= 0 && mouse.X < box.Width && line >= 0 && line < box.Height-2 {
		s.move(at - s.cursor)
	}
}
