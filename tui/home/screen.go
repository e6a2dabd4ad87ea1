// Package home is the first screen: a board of the runs, above the project's specs and the presets.
// Layer: screens.
package home

import (
	"cmp"
	"context"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/presets"
	"loopgate/runner"
	"loopgate/tui/editor"
	"loopgate/tui/field"
	"loopgate/tui/internal/board"
	"loopgate/tui/keys"
	"loopgate/tui/route"
	"loopgate/tui/scroll"
	"loopgate/tui/theme"
)

const (
	pollEvery = 500 * time.Millisecond
	// The board starts with a few finished runs, so that the specs stay near, and shows more by the page.
	fewFinished, pageOfFinished = 8, 50
)

// Screen is the home screen.
type Screen struct {
	ctx           context.Context
	project       *runner.Project
	theme         *theme.Theme
	now           func() time.Time
	width, height int

	overview
	agent      string // plays the roles that nothing fills; "" until that is known
	query      query
	cursor     cursor
	list       scroll.View
	lineOf     []int // where each row is in the list
	launch     launch
	draft      string // a task that was typed and not started
	searching  *field.Field
	abandoning board.Card // until the user has said yes or no

	reader  *reader
	reading bool
	stale   bool // read all of it again
	covered bool
}

type (
	polled   struct{ overview }
	tick     struct{}
	edited   struct{ err error }
	runAsked struct{ slug string }
)

// New returns the home screen.
func New(ctx context.Context, project *runner.Project, t *theme.Theme, now func() time.Time) *Screen {
	store := project.Store
	return &Screen{
		ctx: ctx, project: project, theme: t, now: now, stale: true, query: query{finished: fewFinished}, cursor: cursor{seeksGate: true},
		reader: &reader{store: store, boards: map[string]*board.Reader{store.Root: {Store: store}}},
	}
}

// Run asks the home screen, which must be on top by then, to run a spec.
func Run(slug string) tea.Cmd { return func() tea.Msg { return runAsked{slug} } }

// Resize implements route.Screen.
func (s *Screen) Resize(width, height int) { s.width, s.height = width, height }

// Typing implements route.Screen.
func (s *Screen) Typing() bool { return s.launch.task != nil || s.searching != nil }

// Init starts polling.
func (s *Screen) Init() tea.Cmd { return s.Update(tick{}) }

func (s *Screen) poll() tea.Cmd {
	if s.reading || s.covered {
		return nil
	}
	fresh, asked := s.stale, s.query
	s.reading, s.stale = true, false
	return func() tea.Msg { return polled{s.reader.read(asked, fresh, s.now())} }
}

// refresh follows a change that was made here. A reading that is under way may be from before it, and is dropped.
func (s *Screen) refresh() tea.Cmd {
	s.stale = true
	return s.poll()
}

// Update implements route.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tick:
		return tea.Batch(s.poll(), tea.Tick(pollEvery, func(time.Time) tea.Msg { return tick{} }))
	case route.Shown:
		s.covered = false
		return s.refresh()
	case route.Decided:
		s.passGate(msg.ID)
	case route.Driven:
		return s.refresh()
	case edited:
		return tea.Batch(route.Fail(msg.err), tea.EnableMouseCellMotion, s.Update(route.Shown{}))
	case polled:
		if s.reading = false; s.stale && len(s.rows) > 0 {
			return s.poll()
		}
		if len(s.rows) > 0 && s.sameAgents(msg.overview) {
			return s.take(msg.overview)
		}
		s.agent = ""
		taken := s.take(msg.overview)
		return tea.Batch(taken, s.findDefault())
	case defaultFound:
		s.agent = msg.agent
	case runAsked:
		return s.start(runner.Options{Slug: msg.slug})
	case started:
		return s.takeStart(msg)
	case unopened:
		s.covered = false
		return route.Fail(msg.err)
	case abandoned:
		return tea.Batch(route.Fail(msg.err), s.refresh())
	case tea.KeyMsg:
		return s.press(msg)
	case tea.MouseMsg:
		s.mouse(msg)
	}
	return nil
}

func (s *Screen) open(to route.Route) tea.Cmd {
	s.covered = true
	_, s.cursor.seeksNewSpec = to.(route.Grill)
	return route.Open(to)
}

func (s *Screen) press(key tea.KeyMsg) tea.Cmd {
	switch {
	case s.covered:
		return nil // a second key must not open a second screen
	case s.launch.active():
		return s.pressInLaunch(key)
	case s.searching != nil:
		return s.pressInSearch(key)
	case s.abandoning.ID != "":
		return s.answerAbandon(key)
	}
	s.move(scroll.Distance(key, s.listBox().Height-2))
	switch row := s.selected(); {
	case keys.Back.Matches(key):
		return route.Back()
	case newTask.Matches(key), choose.Matches(key) && row.offer == firstTask:
		s.askTask(runner.Options{Slug: presets.Task}, "What should be done?")
		return s.findDefault() // the user may have logged in since
	case dashboard.Matches(key):
		return s.open(route.Stats{})
	case memory.Matches(key):
		return s.open(route.Memory{Agent: cmp.Or(s.config.Maker, s.config.Agent, s.agent)})
	case create.Matches(key), choose.Matches(key) && row.offer == firstSpec:
		return s.open(route.Grill{})
	case find.Matches(key):
		s.searching = field.New(s.theme, "Search the runs", "words of a task, a name or an outcome", s.query.words)
	case keys.Cancel.Matches(key):
		return s.searchFor("")
	case jump.Matches(key):
		s.jump()
	case everywhere.Matches(key):
		s.query.everywhere, s.cursor = !s.query.everywhere, cursor{seeksGate: true, seeksTop: true, at: s.cursor.at}
		return s.refresh()
	case choose.Matches(key) && row.offer == showOlder:
		s.query.finished += pageOfFinished
		s.move(-1)
		return s.refresh()
	case row.isRun():
		return s.pressOnRun(key, row.card)
	case row.slug != "":
		return s.pressOnSpec(key, row)
	}
	return nil
}

func (s *Screen) pressInSearch(key tea.KeyMsg) tea.Cmd {
	switch {
	case keys.Cancel.Matches(key):
		s.searching = nil
		return s.searchFor("")
	case field.Submit.Matches(key):
		s.searching = nil
	case key.Type == tea.KeyUp, key.Type == tea.KeyDown:
		s.move(scroll.Distance(key, 1))
	default:
		s.searching.Press(key)
		return s.searchFor(s.searching.Line())
	}
	return nil
}

func (s *Screen) searchFor(words string) tea.Cmd {
	if words == s.query.words {
		return nil
	}
	s.query.words, s.cursor = words, cursor{at: s.cursor.at, seeksTop: words != ""}
	return s.refresh()
}

func (s *Screen) pressOnSpec(key tea.KeyMsg, row row) tea.Cmd {
	switch going := choose.Matches(key) || run.Matches(key); {
	case going && row.open.ID != "":
		return s.watch(row.open)
	case watch.Matches(key):
		return s.watchLatest(row.slug)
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
	if s.launch.active() {
		s.launch.commands.Mouse(mouse)
		return
	}
	s.move(max(-1, min(scroll.Wheel(mouse), 1)))
	box, line := s.listBox(), mouse.Y-s.listTop()-1 // under the box's edge
	if at := slices.Index(s.lineOf, s.list.Top()+line); scroll.Clicked(mouse) && at >= 0 && mouse.X < box.Width && line >= 0 && line < box.Height-2 {
		s.move(at - s.cursor.at)
	}
}
