// Package viewer follows one run through its journal: live, at its gate, or in replay. It looks the same whether this
// process drives the run or another does.
package viewer

import (
	"context"
	"fmt"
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
	Autoplay bool // start a replay as soon as the journal is read

	ctx     context.Context
	project *runner.Project
	theme   *theme.Theme
	id      string
	owns    bool // leaving interrupts the run, and the screen closes when the run stands still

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

	pinned, pass int // the round chosen, or zero to follow; see request
	loaded       int // the round in the panes
	panes        [2]*pane.Pane
	lastCall     [2]int
	lastOutput   time.Time
	behind       bool // the files changed during the reading that is under way
	flooded      bool
	ticks        int
	tickEvery    time.Duration
	summarised   summaryKey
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

type tick struct {
	model  *Model
	number int
}

// changed says that the run's files were written to.
type changed struct{ model *Model }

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
		if !m.atGate {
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

func (m *Model) pace() time.Duration {
	switch {
	case m.replay != nil || m.acting > 0 || m.live.events == 0:
		return busyTick
	case m.feed.changes.Reliable():
		return clockTick
	case m.status() == state.Running:
		return busyTick
	}
	return idleTick
}

// nextTick replaces any tick that is still to come.
func (m *Model) nextTick() tea.Cmd {
	m.ticks, m.tickEvery = m.ticks+1, m.pace()
	next := tick{m, m.ticks}
	return tea.Every(m.tickEvery, func(time.Time) tea.Msg { return next })
}

func (m *Model) nextChange() tea.Cmd {
	changes, gap := m.feed.changes, changeGap
	if m.flooded {
		gap = floodGap
	}
	return func() tea.Msg {
		if !changes.Wait(gap) {
			return nil
		}
		return changed{m}
	}
}

func (m *Model) request() request {
	if m.replay != nil {
		return request{max(1, len(m.replay.run.Rounds)), m.pass}
	}
	return request{m.heldRound(), m.pass}
}

// heldRound is the round that a person chose or has scrolled in, which a new round must not take away; else zero.
func (m *Model) heldRound() int {
	if m.pinned == 0 && m.replay == nil && (!m.panes[left].Following() || !m.panes[right].Following()) {
		return m.loaded
	}
	return m.pinned
}

// turnTo shows a round from its end, or follows the run for round 0.
func (m *Model) turnTo(round int) tea.Cmd {
	m.pinned, m.chosenFocus = round, false
	m.panes[left].Follow()
	m.panes[right].Follow()
	return m.read()
}

func (m *Model) read() tea.Cmd {
	if m.reading {
		return nil
	}
	m.reading, m.behind = true, false
	feed, asked, epoch := m.feed, m.request(), m.epoch
	return func() tea.Msg {
		r := feed.read(asked)
		r.epoch = epoch
		return r
	}
}

func (m *Model) take(r reading) tea.Cmd {
	size := 0
	for _, p := range r.pieces {
		size += len(p.output.Text)
	}
	m.reading, m.flooded = false, size > floodBytes
	for _, event := range r.events {
		m.live.apply(event)
	}
	if m.events == nil && !m.owns {
		m.knownStop = m.live.stop
	}
	m.events = append(m.events, r.events...)
	m.live.run.Live, m.live.run.Damage = r.live, r.damage
	if m.Autoplay && len(m.events) > 0 {
		m.Autoplay = false
		return m.replayFrom(0)
	}
	if m.gate != nil && len(r.events) > 0 {
		m.gate.Refresh()
	}
	if r.afresh {
		m.loaded, m.lastCall, m.summarised = r.round, [2]int{}, summaryKey{}
		m.panes[left].Clear()
		m.panes[right].Clear()
	}
	if m.replay != nil {
		m.replay.queue(r, m.request())
	} else {
		m.show(r.pieces)
	}
	var cmds []tea.Cmd
	if r.err != nil && r.err.Error() != m.readErr {
		m.readErr = r.err.Error()
		cmds = append(cmds, route.Fail(r.err))
	}
	if r.epoch != m.epoch || r.asked != m.request() {
		return tea.Batch(append(cmds, m.read())...)
	}
	if m.isDone() {
		cmds = append(cmds, route.Back())
	} else if m.behind {
		cmds = append(cmds, m.read())
	}
	return tea.Batch(cmds...)
}

// show adds output to the panes.
func (m *Model) show(pieces []piece) {
	for _, p := range pieces {
		side := left
		if p.role.Side() == state.Checker {
			side = right
		}
		if m.lastCall[side] != p.call && m.lastCall[side] != 0 {
			m.panes[side].Divide(fmt.Sprintf("call %d", p.call))
		}
		m.panes[side].Add(p.output)
		m.lastCall[side], m.lastOutput = p.call, p.output.At
	}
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
	return m.live.run.Status == state.AtGate || m.live.run.Status == state.NoPass
}

func (m *Model) takesNotes() bool { return m.status() == state.Running || m.status() == state.OnPause }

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

// syncGate opens and closes the gate as the run moves, but never under a person who is typing.
func (m *Model) syncGate() tea.Cmd {
	run, stop := m.live.run, m.live.stop
	if run.Status != state.AtGate && !run.Status.Finished() {
		stop = 0
	}
	var cmds []tea.Cmd
	if stop != m.gateStop && (!m.atGate || !m.gate.Editing()) {
		if m.gate != nil && m.gate.Draft() != "" {
			m.draft = m.gate.Draft()
		}
		m.gate, m.gateStop, m.atGate, m.gateIsDue = nil, stop, false, stop != 0 && m.waitsForPerson()
		if stop != 0 {
			m.gate = gate.New(m.ctx, m.theme, m.project.Repo, run)
			cmds = append(cmds, m.gate.Init())
		}
		if m.gateIsDue && stop != m.knownStop {
			cmds = append(cmds, route.Alert(run.Spec.Slug+" is waiting for you"))
		}
	}
	if m.gateIsDue && (m.prompt == nil || m.prompt.field == nil) {
		cmds = append(cmds, m.openGate())
	}
	return tea.Batch(cmds...)
}

func (m *Model) openGate() tea.Cmd {
	m.atGate, m.gateIsDue, m.prompt, m.details = true, false, nil, nil
	if m.draft != "" {
		m.gate.SetDraft(m.draft)
		m.draft = ""
	}
	return tea.Batch(m.endReplay(), m.gate.Show())
}
