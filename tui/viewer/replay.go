package viewer

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/state"
)

const (
	longestLull = 600 * time.Millisecond // at normal speed; a longer one is skipped
	fastest     = 64
)

// replay plays the journal and the transcripts by their times.
type replay struct {
	*story
	clock   time.Time
	speed   int
	held    bool
	round   int // whose output is in pending
	pending []piece
}

// replayFrom starts at the beginning of a round, or of the run for round 0.
func (m *Model) replayFrom(round int) tea.Cmd {
	r := &replay{story: newStory(), speed: 1}
	if m.replay != nil {
		r.speed, r.held = m.replay.speed, m.replay.held
	}
	for r.events < len(m.events) && (r.events == 0 || len(r.run.Rounds) < round) {
		r.apply(m.events[r.events])
	}
	r.clock, r.run.Live = r.run.UpdatedAt, true
	m.replay, m.pass, m.pinned, m.chosenFocus, m.lastOutput = r, m.pass+1, 0, false, time.Time{}
	return m.read()
}

func (m *Model) endReplay() tea.Cmd {
	if m.replay == nil {
		return nil
	}
	m.replay, m.pass = nil, m.pass+1
	return m.read()
}

func (r *replay) atEnd(events []state.Event) bool {
	return r.events == len(events) && len(r.pending) == 0
}

// play moves the replay on by one tick. It stops at a new round until that round's output is read.
func (m *Model) play() {
	r := m.replay
	if r == nil || r.held {
		return
	}
	for left := busyTick * time.Duration(r.speed); r.round == m.request().round && !r.atEnd(m.events); {
		isOutput := len(r.pending) > 0 && (r.events == len(m.events) || !m.events[r.events].At.Before(r.pending[0].output.At))
		var at time.Time
		if isOutput {
			at = r.pending[0].output.At
		} else {
			at = m.events[r.events].At
		}
		wait := max(0, min(at.Sub(r.clock), longestLull))
		if wait > left {
			r.clock = at.Add(left - wait)
			return
		}
		if r.clock, left = at, left-wait; isOutput {
			m.show(r.pending[:1])
			r.pending = r.pending[1:]
		} else {
			r.apply(m.events[r.events])
		}
	}
}

func (m *Model) pressInReplay(key tea.KeyMsg) (cmd tea.Cmd, taken bool) {
	switch r := m.replay; {
	case playKey.Matches(key):
		r.held = !r.held
	case speedKey.Matches(key) && direction(key) > 0:
		r.speed = min(r.speed*2, fastest)
	case speedKey.Matches(key):
		r.speed = max(r.speed/2, 1)
	case roundKey.Matches(key):
		cmd = m.replayFrom(max(1, min(len(r.run.Rounds)+direction(key), len(m.live.run.Rounds))))
	case replayKey.Matches(key):
		cmd = m.replayFrom(0)
	case endKey.Matches(key):
		cmd = m.endReplay()
	default:
		return nil, false
	}
	return cmd, true
}
