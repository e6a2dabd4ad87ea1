package viewer

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/runner"
	"loopgate/state"
	"loopgate/tui/gate"
	"loopgate/tui/route"
)

// acted is the outcome of something asked of the runner.
type acted struct {
	model   *Model
	gate    *gate.Model // that asked for it
	note    bool        // it was a steering note
	drive   bool
	decided bool   // the person is done with this gate
	next    string // a run that was started, and takes this one's place on screen
	say     string
	err     error
}

func (m *Model) act(do func(context.Context) acted) tea.Cmd {
	m.acting++
	var from *gate.Model
	if m.atGate {
		from = m.gate
	}
	return func() tea.Msg {
		a := do(m.ctx)
		a.model, a.gate = m, from
		return a
	}
}

func (m *Model) settle(a acted) tea.Cmd {
	if a.next != "" && m.FromBoard { // the board lists it, in whichever repository it is
		return tea.Batch(route.DriveIn(m.project.Store.Root, a.next), m.backToBoard(acted{say: "The fix has started."}))
	} else if a.next != "" { // it stays acting, so that it does not close first
		return tea.Sequence(route.Replace(route.Watch{ID: a.next}, m.owns), route.Drive(a.next))
	}
	m.acting, m.epoch = m.acting-1, m.epoch+1
	if a.gate != nil {
		a.gate.Done(a.err)
	}
	if a.note && m.prompt != nil {
		if m.prompt.sending = false; a.err == nil {
			m.prompt, m.draft = nil, ""
		}
	}
	if a.err != nil {
		return tea.Batch(route.Fail(a.err), m.read())
	}
	if m.FromBoard && a.decided {
		return m.backToBoard(a)
	}
	if a.drive {
		return tea.Batch(route.Status(a.say), m.drive(), m.turnTo(0))
	}
	return tea.Batch(route.Status(a.say), m.read())
}

func (m *Model) drive() tea.Cmd {
	m.driving++
	return route.DriveIn(m.project.Store.Root, m.id)
}

func (m *Model) backToBoard(a acted) tea.Cmd {
	m.closing = true
	back := tea.Sequence(func() tea.Msg { return route.Decided{ID: m.id} }, route.Back(), route.Status(a.say))
	if a.drive {
		return tea.Batch(m.drive(), back)
	}
	return back
}

func (m *Model) canSkipMaker() bool {
	return m.status() == state.OnPause && runner.CanSkipMaker(m.live.run)
}

func (m *Model) skipMaker() tea.Cmd {
	return m.act(func(ctx context.Context) acted {
		return acted{drive: true, say: "The files are being checked as they are.", err: m.project.SkipMaker(ctx, m.id)}
	})
}
