// Package stats is the dashboard of the run history.
// Layer: screens.
package stats

import (
	"fmt"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/presets"
	"loopgate/runner/grill"
	"loopgate/runner/learn"
	"loopgate/specs"
	"loopgate/state"
	"loopgate/state/stats"
	"loopgate/tui/keys"
	"loopgate/tui/route"
	"loopgate/tui/scroll"
	"loopgate/tui/theme"
)

// Route opens the dashboard on a period of the user's own.
type Route struct {
	route.Stats
	Since time.Time
}

// span is one of the periods that the key steps through.
type span struct {
	name  string
	since time.Time
}

// group is one row of the table.
type group struct {
	name string
	stats.Figures
	trust *stats.Trust // only a spec has one
}

// The ways to group runs.
const (
	bySpec = iota
	byPairing
	byChecker
	byLesson
)

var tabs = []string{"Specs", "Pairings", "Checkers", "Lessons"}

// Screen is the dashboard.
type Screen struct {
	store         *state.Store
	theme         *theme.Theme
	now           func() time.Time
	width, height int

	loaded
	ready      bool // the history has been read
	spans      []span
	span       int
	tab        int
	notes      []string
	groups     []group // the first is all runs together
	mostGroups int     // on any tab, so that the layout holds still between them
	table      table
	runs       *table       // the selected group's runs, newest first, after a drill-down
	listed     []*stats.Run // the rows of runs
	changing   bool
	raised     *change
}

type (
	loaded struct {
		history  stats.History
		effects  []learn.Effect
		charges  learn.Charges
		outside  []state.Charge
		journals map[string]bool // the runs that can still be opened
		err      error
	}
	change struct {
		slug     string
		from, to specs.Level
	}
	changed struct {
		change
		spec specs.Spec
		err  error
	}
)

// New returns the dashboard. It starts on the runs since the given time, or on all of them.
func New(store *state.Store, t *theme.Theme, now func() time.Time, since time.Time) *Screen {
	s := &Screen{store: store, theme: t, now: now}
	if !since.IsZero() {
		s.spans = []span{{"since " + since.In(now().Location()).Format("2006-01-02 15:04"), since}}
	}
	s.spans = append(s.spans, span{name: "all time"}, span{"last 24 hours", now().Add(-24 * time.Hour)})
	for _, days := range []int{7, 30, 90} {
		s.spans = append(s.spans, span{fmt.Sprintf("last %d days", days), now().AddDate(0, 0, -days)})
	}
	return s
}

// Resize implements route.Screen.
func (s *Screen) Resize(width, height int) { s.width, s.height = width, height }

// Typing implements route.Screen.
func (s *Screen) Typing() bool { return false }

// Init reads the history.
func (s *Screen) Init() tea.Cmd {
	return func() tea.Msg {
		msg := loaded{journals: map[string]bool{}}
		msg.history, msg.err = stats.Load(s.store, presets.Resolve)
		if msg.err == nil {
			msg.effects, msg.err = learn.Effects(s.store)
		}
		msg.charges, _ = learn.ReadCharges(s.store) // they are only a note
		msg.outside, _ = s.store.Charges()
		ids, _ := s.store.IDs() // without them the figures still stand
		for _, id := range ids {
			msg.journals[id] = true
		}
		return msg
	}
}

// Update implements route.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case route.Shown:
		return s.Init()
	case loaded:
		s.loaded, s.ready = msg, true
		s.tab %= len(s.tabNames())
		s.regroup()
		return route.Fail(msg.err)
	case changed:
		return s.takeChange(msg)
	case tea.KeyMsg:
		return s.press(msg)
	case tea.MouseMsg:
		s.mouse(msg)
	}
	return nil
}

func (s *Screen) active() *table {
	if s.runs != nil {
		return s.runs
	}
	return &s.table
}

func (s *Screen) selected() group { return s.groups[s.table.cursor] }

func (s *Screen) selectedRuns() []*stats.Run {
	return s.history.Runs(s.selected().Figures, s.spans[s.span].since)
}

func (s *Screen) selectedRun() state.Row { return s.listed[s.runs.cursor].Row() }

func (s *Screen) press(key tea.KeyMsg) tea.Cmd {
	s.active().move(scroll.Distance(key, s.tableHeight()-tableEdges))
	switch {
	case s.runs != nil && (keys.Back.Matches(key) || keys.Cancel.Matches(key)):
		s.runs = nil
	case s.runs != nil && drill.Matches(key):
		if id := s.selectedRun().Run; s.journals[id] {
			return route.Open(route.Watch{ID: id})
		}
		return route.Status("This run's journal is not here, so only its figures remain")
	case s.runs != nil:
	case keys.Back.Matches(key):
		return route.Back()
	case period.Matches(key):
		s.span = (s.span + 1) % len(s.spans)
		s.regroup()
	case nextTab.Matches(key):
		s.show(s.tab + 1)
	case lastTab.Matches(key):
		s.show(s.tab - 1)
	case len(s.groups) == 0:
	case drill.Matches(key):
		s.runs = s.runTable()
	case raise.Matches(key):
		return s.raise()
	case undoRaise.Matches(key) && s.raised != nil:
		return s.change(change{s.raised.slug, s.raised.to, s.raised.from})
	}
	return nil
}

func (s *Screen) mouse(mouse tea.MouseMsg) {
	const firstRow = 3 // under the header, the box's edge and the column names
	list := s.active()
	list.move(scroll.Wheel(mouse))
	if row := mouse.Y - firstRow; scroll.Clicked(mouse) && row >= 0 && row < s.tableHeight()-tableEdges {
		list.move(list.top + row - list.cursor)
	}
}

func (s *Screen) show(tab int) {
	s.tab, s.groups = (tab+len(s.tabNames()))%len(s.tabNames()), nil
	s.regroup()
}

// regroup works the figures out again, and keeps the cursor on the same row.
func (s *Screen) regroup() {
	var was string
	if len(s.groups) > 0 && s.table.cursor > 0 {
		was = s.selected().name
	}
	report := s.history.Report(s.spans[s.span].since)
	s.notes, s.groups = slices.Concat(s.lessonNotes(), report.Notes(), s.learningNotes()), nil
	if s.tab == byLesson {
		s.table, s.runs = s.lessonTable(), nil
		return
	}
	s.mostGroups = max(s.mostGroups, 1+len(report.Specs), 1+len(report.Pairings))
	if report.Total.Runs == 0 {
		s.table, s.runs = table{}, nil
		return
	}
	s.groups = []group{{name: "all runs", Figures: report.Total}}
	switch s.tab {
	case bySpec:
		for _, spec := range report.Specs {
			s.groups = append(s.groups, group{spec.Slug, spec.Figures, &spec.Trust})
		}
	case byPairing:
		for _, pairing := range report.Pairings {
			s.groups = append(s.groups, group{name: pairing.Name(), Figures: pairing.Figures})
		}
	case byChecker:
		for _, checker := range report.Checkers {
			s.groups = append(s.groups, group{name: checker.Checker, Figures: checker.Figures})
		}
	}
	s.table = s.groupTable()
	s.table.move(1 + slices.IndexFunc(s.groups[1:], func(g group) bool { return g.name == was }))
	if old := s.runs; old != nil {
		s.runs = s.runTable()
		s.runs.move(old.cursor)
	}
}

func (s *Screen) raisable(g group) bool {
	return g.trust != nil && g.trust.Next != "" && s.history.Levels[g.name] != ""
}

func (s *Screen) raise() tea.Cmd {
	switch g := s.selected(); {
	case s.raisable(g):
		return s.change(change{g.name, g.trust.Level, g.trust.Next})
	case g.trust == nil:
		return route.Status("Select a spec to raise its autonomy")
	case g.trust.Next != "":
		return route.Status(g.name + " has no readable spec file to change")
	case g.trust.Earned:
		return route.Status(g.name + " is at the highest level already")
	default:
		return route.Status("Not earned yet: " + g.trust.Explain())
	}
}

func (s *Screen) change(c change) tea.Cmd {
	if s.changing {
		return nil
	}
	s.changing = true
	return func() tea.Msg {
		spec, err := grill.ChangeLevel(s.store.Root, c.slug, c.from, c.to)
		return changed{c, spec, err}
	}
}

func (s *Screen) takeChange(msg changed) tea.Cmd {
	if s.changing = false; msg.err != nil {
		return tea.Batch(route.Fail(msg.err), s.Init())
	}
	s.history.Levels[msg.slug], s.raised = msg.to, nil
	s.regroup()
	if msg.to < msg.from {
		return route.Status(fmt.Sprintf("%s is back at %s", msg.slug, msg.to))
	}
	s.raised = &msg.change
	meaning := "its maker may edit, and you still approve"
	if msg.to == specs.L3 && msg.spec.HumanGate {
		meaning = "humanGate: false would let it land by itself"
	} else if msg.to == specs.L3 {
		meaning = "an unflagged pass lands without you"
	}
	return route.Status(fmt.Sprintf("%s is now %s: %s", msg.slug, msg.to, meaning))
}
