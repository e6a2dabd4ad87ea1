// Package viewer follows one run through its journal: live, at its gate, or in replay. It looks the same whether this
// process drives the run or another does.
// Layer: screens.
package viewer

import (
	"cmp"
	"context"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/runner"
	"loopgate/state"
	"loopgate/tui/gate"
	"loopgate/tui/pane"
	"loopgate/tui/route"
	"loopgate/tui/scroll"
	"loopgate/tui/theme"
)

const (
	busyTick = 80 * time.Millisecond
	idleTick = 400 * time.Millisecond
	// With word of each change, a tick only moves the clocks and finds a driver that has died.
	clockTick = time.Second
	// changeGap is the least time between two readings. In a flood, which nobody can read as it passes, it is longer.
	changeGap, floodGap = 4 * time.Millisecond, 100 * time.Millisecond
	floodBytes          = 8 << 10 // of text in one reading
	// handover is how long a run may look paused while another process takes it up.
	handover = 2 * time.Second
)

// The panes.
const (
	left  = 0 // the maker
	right = 1 // the checks and the checker
)

// Model is the screen of one run.
type Model struct {
	Autoplay  bool // start a replay as soon as the journal is read
	Recorded  bool // the run is from elsewhere, so nothing can be decided here
	FromBoard bool // close after a decision, since the board has the next one

	ctx          context.Context
	project      *runner.Project
	policyLabels *runner.Labels // see labels
	theme        *theme.Theme
	id           string
	owns         bool // leaving interrupts the run, and the screen closes when the run stands still

	feed    *feed
	reading bool
	epoch   int    // counts this screen's own changes to the run; a reading from before the last is out of date
	readErr string // already shown
	events  []state.Event
	live    *story
	replay  *replay
	now     time.Time

	driving  int
	drivenAt time.Time
	acting   int
	closing  bool // a key must not close the screen below as well

	pinned, pass int // the round chosen, or zero to follow; see request
	loaded       int // the round in the panes
	panes        [2]*pane.Pane
	lastCall     [2]int
	lastOutput   time.Time
	behind       bool // the files changed during the reading that is under way
	flooded      bool
	ticks        int
	tickEvery    time.Duration
	focus        int
	chosenFocus  bool // a person chose the pane, so it does not follow the agents
	zoomed       bool
	query        string
	prompt       *prompt
	draft        string
	details      *scroll.View

	gate      *gate.Model
	gateStop  int // the story's stop that gate was made for
	knownStop int // the one that a watcher came to see, which needs no bell
	atGate    bool
	gateIsDue bool // it opens when the prompt closes

	width, height int
}

// New returns the screen of a run. With owns, the root has started to drive it.
func New(ctx context.Context, project *runner.Project, t *theme.Theme, id string, owns bool) *Model {
	m := &Model{
		ctx: ctx, project: project, theme: t, id: id, owns: owns, live: newStory(), now: time.Now(),
		feed:  &feed{store: project.Store, id: id, follower: project.Store.Follow(id)},
		panes: [2]*pane.Pane{pane.New(t), pane.New(t)},
	}
	if owns {
		m.driving = 1
	}
	return m
}

// Init starts to read the run.
func (m *Model) Init() tea.Cmd {
	m.feed.changes = m.project.Store.Changes(m.id)
	return tea.Batch(m.read(), m.nextTick(), m.nextChange())
}

// Close implements route.Closer.
func (m *Model) Close() error {
	m.feed.changes.Close()
	return nil
}

// Resize sets the room for View.
func (m *Model) Resize(width, height int) {
	m.width, m.height = width, height
	m.arrange()
}

// Update takes a message.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	cmd := tea.Batch(m.handle(msg), m.syncGate())
	if m.arrange(); m.pace() < m.tickEvery {
		return tea.Batch(cmd, m.nextTick())
	}
	return cmd
}

func (m *Model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tick:
		if msg.model == m && msg.number == m.ticks {
			m.now = time.Now()
			if m.play(); m.tickEvery == clockTick && m.owns && m.driving > 0 { // the driver is this process
				return m.nextTick()
			}
			return tea.Batch(m.read(), m.nextTick())
		}
	case changed:
		if msg.model == m {
			m.now, m.behind = time.Now(), m.reading
			return tea.Batch(m.read(), m.nextChange())
		}
	case reading:
		if msg.feed == m.feed {
			return m.take(msg)
		}
	case acted:
		if msg.model == m {
			return m.settle(msg)
		}
	case edited:
		if msg.model == m {
			return m.afterEditor(msg.list, msg.err)
		}
	case route.Driven:
		if msg.ID == m.id {
			m.driving, m.epoch = max(0, m.driving-1), m.epoch+1
			if !m.owns {
				m.drivenAt = time.Now()
			}
			return m.read()
		}
	case route.Shown:
		if m.atGate {
			return m.gate.Show()
		}
	case tea.KeyMsg:
		if m.closing {
			return nil
		} else if !m.atGate {
			return m.press(msg)
		}
		return m.toGate(msg)
	case tea.MouseMsg:
		if msg.Y -= headerRows; m.atGate {
			return m.toGate(msg)
		}
		m.point(msg)
	default:
		if m.gate != nil {
			return m.toGate(msg)
		}
	}
	return nil
}

// isDone reports whether a screen that owns its run has nothing more to show. It stays while a field is open, or the
// rest of the typing would go to the shell.
func (m *Model) isDone() bool {
	if !m.owns || m.driving > 0 || m.acting > 0 || m.prompt != nil || (m.atGate && m.gate.Editing()) {
		return false
	}
	status := m.status()
	return status == state.Accepted || status == state.Abandoned || status == state.OnPause || m.live.events == 0
}

// status is the live run's state, but a run that is being taken up counts as running.
func (m *Model) status() state.Status {
	run := m.live.run
	if run.State() != state.OnPause {
		return run.State()
	}
	justStarted := m.live.events == 1 && !m.owns
	justDecided := len(m.events) > 0 && isDecision(m.events[len(m.events)-1].Data)
	if m.driving > 0 || (m.now.Sub(m.drivenAt) < handover && run.UpdatedAt.Before(m.drivenAt)) ||
		((justStarted || justDecided) && m.now.Sub(run.UpdatedAt) < handover) {
		return state.Running
	}
	return state.OnPause
}

func isDecision(event state.Payload) bool {
	switch event.(type) {
	case state.Decided, state.Extended:
		return true
	}
	return false
}

func (m *Model) waitsForPerson() bool {
	return !m.Recorded && (m.live.run.Status == state.AtGate || m.live.run.Status == state.NoPass)
}

func (m *Model) takesNotes() bool {
	return !m.Recorded && (m.status() == state.Running || m.status() == state.OnPause)
}

// story is what the screen shows: the replay's part of the run, or all of it.
func (m *Model) story() *story {
	if m.replay != nil {
		return m.replay.story
	}
	return m.live
}

func (m *Model) clock() time.Time {
	if m.replay != nil {
		return m.replay.clock
	}
	return m.now
}

// labels asks the run's policy once, since a frame must not wait for it. The gate asks again as it opens.
func (m *Model) labels() runner.Labels {
	if m.policyLabels == nil && m.live.run.ID != "" {
		m.policyLabels = new(m.project.Labels(m.live.run))
	}
	return *cmp.Or(m.policyLabels, &runner.Labels{})
}
