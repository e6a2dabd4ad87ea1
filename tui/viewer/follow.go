package viewer

import (
	"fmt"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/state"
	"loopgate/tui/route"
)

type tick struct {
	model  *Model
	number int
}

// changed says that the run's files were written to.
type changed struct{ model *Model }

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
		m.loaded, m.lastCall = r.round, [2]int{}
		m.panes[left].Clear()
		m.panes[right].Clear()
	}
	if m.replay == nil {
		m.show(r.pieces)
	} else if r.afresh && r.asked == m.request() {
		m.replay.round, m.replay.pending = r.round, r.pieces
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
