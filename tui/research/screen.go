// Package research is the screen of a search: its progress, its grid, its operators and its solutions.
// Layer: screens.
package research

import (
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/runner/research"
	"loopgate/runner/research/search"
	"loopgate/state"
	"loopgate/tui/keys"
	"loopgate/tui/route"
	"loopgate/tui/scroll"
	"loopgate/tui/theme"
)

const readEvery = 500 * time.Millisecond

// Screen is the research screen.
type Screen struct {
	store         *state.Store
	theme         *theme.Theme
	route         route.Research
	width, height int

	study    *research.Study // nil until it is read
	readErr  string
	selected string // a solution's id, so that the cursor stays on it as others arrive; empty follows the best
	top      int
	axes     int // which pair of niches the grid shows
	detail   *detail
}

// detail is one solution, opened.
type detail struct {
	solution *search.Solution
	code     string
	view     scroll.View
}

type (
	// reading carries the tracker between commands, so that only one uses it at a time.
	reading struct {
		screen  *Screen
		tracker *research.Tracker
		study   *research.Study
		err     error
	}
	opened struct {
		screen *Screen
		detail *detail
		err    error
	}
)

// New returns the screen of the search that a run belongs to.
func New(store *state.Store, t *theme.Theme, to route.Research) *Screen {
	return &Screen{store: store, theme: t, route: to}
}

// Resize implements route.Screen.
func (s *Screen) Resize(width, height int) {
	s.width, s.height = width, height
	s.arrange()
}

// Typing implements route.Screen.
func (s *Screen) Typing() bool { return false }

// Init starts to read the search.
func (s *Screen) Init() tea.Cmd { return func() tea.Msg { return s.read(nil) } }

func (s *Screen) read(tracker *research.Tracker) reading {
	r := reading{screen: s, tracker: tracker}
	if tracker == nil {
		r.tracker, r.err = research.Track(s.store, s.route.ID)
	}
	if r.err == nil {
		r.study, r.err = r.tracker.Study()
	}
	return r
}

// Update implements route.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	defer s.arrange()
	switch msg := msg.(type) {
	case reading:
		if msg.screen == s {
			return tea.Batch(s.take(msg), tea.Tick(readEvery, func(time.Time) tea.Msg { return s.read(msg.tracker) }))
		}
	case opened:
		if msg.screen == s && msg.err == nil {
			s.detail = msg.detail
		}
		return route.Fail(msg.err)
	case tea.KeyMsg:
		return s.press(msg)
	case tea.MouseMsg:
		s.point(msg)
	}
	return nil
}

func (s *Screen) take(r reading) tea.Cmd {
	if r.err == nil {
		s.study = r.study
	} else if r.err.Error() != s.readErr {
		s.readErr = r.err.Error()
		return route.Fail(r.err)
	}
	return nil
}

func (s *Screen) solutions() []*search.Solution {
	if s.study == nil {
		return nil
	}
	return s.study.Search.Ranked()
}

func (s *Screen) cursor() int {
	return max(0, slices.IndexFunc(s.solutions(), func(solution *search.Solution) bool { return solution.ID == s.selected }))
}

func (s *Screen) move(rows int) {
	if list := s.solutions(); len(list) > 0 && rows != 0 {
		at := min(max(0, s.cursor()+rows), len(list)-1)
		if s.selected = list[at].ID; at == 0 {
			s.selected = ""
		}
	}
}

func (s *Screen) press(key tea.KeyMsg) tea.Cmd {
	switch {
	case s.detail != nil && (keys.Back.Matches(key) || keys.Cancel.Matches(key)):
		s.detail = nil
	case keys.Back.Matches(key), roundsKey.Matches(key) && s.route.FromViewer:
		return route.Back()
	case roundsKey.Matches(key) && s.study != nil:
		return route.Open(route.Watch{ID: s.study.Islands[0].Run})
	case s.detail != nil && parentKey.Matches(key) && s.parent() != nil:
		return s.open(s.parent())
	case s.detail != nil:
		s.detail.view.Key(key)
	case openKey.Matches(key) && len(s.solutions()) > 0:
		return s.open(s.solutions()[s.cursor()])
	case axesKey.Matches(key):
		s.axes++
	default:
		s.move(scroll.Distance(key, s.listRows()))
	}
	return nil
}

func (s *Screen) parent() *search.Solution {
	if lineage := s.study.Search.Lineage(s.detail.solution); len(lineage) > 1 {
		return lineage[1]
	}
	return nil
}

func (s *Screen) open(solution *search.Solution) tea.Cmd {
	study := s.study
	return func() tea.Msg {
		code, err := study.Code(solution.ID)
		return opened{s, &detail{solution: solution, code: code}, err}
	}
}

func (s *Screen) point(mouse tea.MouseMsg) {
	if s.detail != nil {
		s.detail.view.Mouse(mouse)
		return
	}
	s.move(scroll.Wheel(mouse))
	const aboveRows = 2 // the box's edge and the column names
	row := mouse.Y - headerRows - s.chartHeight() - aboveRows
	if scroll.Clicked(mouse) && row >= 0 && row < s.listRows() && mouse.X < s.listWidth() {
		s.move(s.top + row - s.cursor())
	}
}

// arrange keeps the cursor in view, and the open solution laid out for the window.
func (s *Screen) arrange() {
	s.top = max(0, min(s.top, s.cursor(), len(s.solutions())-s.listRows()), s.cursor()-s.listRows()+1)
	if s.detail != nil {
		s.detail.view.Set(s.detailLines(), max(1, s.height-headerRows-2))
	}
}
