package viewer

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/state"
	"loopgate/tui/field"
	"loopgate/tui/keys"
	"loopgate/tui/route"
	"loopgate/tui/scroll"
)

type promptKind int

const (
	noting promptKind = iota
	searching
	stopping
	leaving
)

// prompt is a text field, or a question that "y" answers.
type prompt struct {
	kind    promptKind
	field   *field.Field
	sending bool
}

func (m *Model) press(key tea.KeyMsg) tea.Cmd {
	switch {
	case m.prompt != nil:
		return m.answer(key)
	case m.details != nil:
		if m.details.Key(key); keys.Cancel.Matches(key) || keys.Back.Matches(key) || detailsKey.Matches(key) {
			m.details = nil
		}
		return nil
	case m.replay != nil:
		if cmd, taken := m.pressInReplay(key); taken {
			return cmd
		}
		return m.browse(key)
	}
	switch running := m.status() == state.Running; {
	case keys.Back.Matches(key) && m.owns && running:
		m.prompt = &prompt{kind: leaving}
	case keys.Back.Matches(key):
		return route.Back()
	case noteKey.Matches(key) && m.takesNotes():
		m.prompt = &prompt{kind: noting, field: field.New(m.theme, "Note to both agents", "They get it with their next call.", m.draft)}
	case pauseKey.Matches(key) && running:
		return m.pause(false)
	case stopKey.Matches(key) && running:
		m.prompt = &prompt{kind: stopping}
	case resumeKey.Matches(key) && m.status() == state.OnPause:
		return m.drive()
	case checkKey.Matches(key) && m.canSkipMaker():
		return m.skipMaker()
	case gateKey.Matches(key) && m.gate != nil:
		return m.openGate()
	case commitKey.Matches(key) && m.gate != nil && m.live.run.Uncommitted():
		m.gate.AskDestination()
		return m.openGate()
	case archiveKey.Matches(key) && m.labels().HasArchive:
		return route.Open(route.Research{ID: m.id, FromViewer: true})
	case replayKey.Matches(key) && (m.status().Finished() || m.Recorded):
		return m.replayFrom(0)
	case roundKey.Matches(key):
		if round := max(1, m.shownRound()+direction(key)); round < len(m.live.run.Rounds) {
			return m.turnTo(round)
		}
		return m.turnTo(0)
	default:
		return m.browse(key)
	}
	return nil
}

// direction is -1 for the keys that go back, and 1 for those that go on.
func direction(key tea.KeyMsg) int {
	switch key.String() {
	case "left", "h", "[", "N", "-":
		return -1
	}
	return 1
}

// browse takes the keys that only change what is in view.
func (m *Model) browse(key tea.KeyMsg) tea.Cmd {
	focused, found := m.panes[m.focus], true
	switch {
	case paneKey.Matches(key):
		m.focus, m.chosenFocus = 1-m.focus, true
	case zoomKey.Matches(key):
		m.zoomed = !m.zoomed
	case followKey.Matches(key):
		return m.turnTo(0)
	case toolKey.Matches(key):
		found = focused.ChooseTool(direction(key))
	case expandKey.Matches(key):
		found = focused.Toggle()
	case allKey.Matches(key):
		focused.ToggleAll()
	case searchKey.Matches(key):
		m.prompt = &prompt{kind: searching, field: field.New(m.theme, "Search this round", "", "")}
	case matchKey.Matches(key) && m.query != "":
		return m.nextMatch(direction(key))
	case keys.Cancel.Matches(key):
		m.search("")
		m.zoomed = false
	case detailsKey.Matches(key):
		m.details = &scroll.View{}
	default:
		focused.Scroll(scroll.Distance(key, m.boxes()[m.focus].height-2))
	}
	if !found {
		return route.Status("This pane has no tool call.")
	}
	return nil
}

func (m *Model) search(query string) {
	m.query = query
	m.panes[left].Search(query)
	m.panes[right].Search(query)
}

// nextMatch looks in the other pane if this one has none.
func (m *Model) nextMatch(step int) tea.Cmd {
	for _, side := range []int{m.focus, 1 - m.focus} {
		if m.panes[side].Next(step) {
			m.focus, m.chosenFocus = side, true
			return nil
		}
	}
	return route.Status("No match for " + m.query + " in this round.")
}

func (m *Model) answer(key tea.KeyMsg) tea.Cmd {
	p := m.prompt
	switch {
	case p.sending:
	case p.field == nil:
		if m.prompt = nil; yesKey.Matches(key) && p.kind == leaving {
			return route.Back()
		} else if keepGoingKey.Matches(key) && p.kind == leaving && m.canKeepGoing() {
			return route.KeepGoing()
		} else if yesKey.Matches(key) {
			return m.pause(true)
		}
	case keys.Cancel.Matches(key):
		if m.prompt = nil; p.kind == noting {
			m.draft = p.field.Value()
		}
	case !field.Submit.Matches(key):
		p.field.Press(key)
	case p.field.Value() == "":
		m.prompt = nil
	case p.kind == searching:
		m.prompt = nil
		m.search(p.field.Line())
		return m.nextMatch(1)
	case m.live.run.Status == state.AtGate:
		m.prompt, m.draft = nil, p.field.Value()
		return route.Status("The gate opened first, so your note was not sent. It is waiting under r.")
	default:
		p.sending = true
		note := p.field.Value()
		return m.act(func(ctx context.Context) acted { return acted{note: true, err: m.project.Note(ctx, m.id, note)} })
	}
	return nil
}

// canKeepGoing is false in the demo, whose agents and workspaces only this process knows.
func (m *Model) canKeepGoing() bool { return !m.live.run.Scripted && !m.live.run.PauseAsked }

func (m *Model) pause(now bool) tea.Cmd {
	return m.act(func(ctx context.Context) acted { return acted{err: m.project.Pause(ctx, m.id, now)} })
}

// point takes a mouse event, counted from the top of the timeline.
func (m *Model) point(mouse tea.MouseMsg) {
	if m.details != nil {
		m.details.Mouse(mouse)
		return
	}
	x, y := mouse.X, mouse.Y-timelineRows
	for side, box := range m.boxes() {
		if x < box.x || x >= box.x+box.width || y < box.y || y >= box.y+box.height {
			continue
		}
		m.panes[side].Scroll(scroll.Wheel(mouse))
		if scroll.Clicked(mouse) {
			m.panes[side].Click(y - box.y - 1)
			m.focus, m.chosenFocus = side, true
		}
	}
}
