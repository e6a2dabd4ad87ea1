package memory

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/tui/field"
	"loopgate/tui/keys"
	"loopgate/tui/layout"
	"loopgate/tui/route"
	"loopgate/tui/scroll"
)

// action is a key that works now. The footer and the keyboard both go by these, so they cannot disagree.
type action struct {
	keys.Binding
	do func() tea.Cmd
}

// dialog shows what is about to happen. Only "y" lets it.
type dialog struct {
	title    string
	write    func(*layout.Sheet)
	yes      action
	more     []action
	mustRead bool // "y" waits until the last line has been in view
	view     scroll.View
}

func (s *Screen) confirm(title, verb string, write func(*layout.Sheet), do func() tea.Cmd) tea.Cmd {
	s.dialog = &dialog{title: title, write: write, yes: action{agree.As(verb), do}}
	return nil
}

func (d *dialog) actions() []action {
	if d.mustRead && (len(d.view.Visible()) == 0 || strings.HasSuffix(d.view.Position(), "more")) {
		return d.more
	}
	return append([]action{d.yes}, d.more...)
}

// prompt is a text field under the list.
type prompt struct {
	*field.Field
	submit func(value string) tea.Cmd
	typed  func(value string) tea.Cmd // nil unless every key counts; Esc gives it ""
}

func (s *Screen) ask(title, hint, value string, submit func(string) tea.Cmd) tea.Cmd {
	s.prompt = &prompt{Field: field.New(s.theme, title, hint, value), submit: submit}
	return nil
}

func (s *Screen) press(key tea.KeyMsg) tea.Cmd {
	back := keys.Cancel.Matches(key) || keys.Back.Matches(key)
	switch {
	case s.prompt != nil:
		return s.pressInPrompt(key)
	case s.dialog != nil:
		return s.pressInDialog(key, back)
	case back && s.task != nil && s.task.stop != nil:
		s.task.stop()
	case back && s.reading:
		s.reading = false
	case keys.Back.Matches(key):
		return s.leave()
	case nextTab.Matches(key):
		s.show(s.at + 1)
	case lastTab.Matches(key):
		s.show(s.at + len(tabNames) - 1)
	case goToTab.Matches(key):
		s.show(int(key.Runes[0] - '1'))
	case refresh.Matches(key):
		return s.reload()
	default:
		return s.pressInTab(key)
	}
	return nil
}

func (s *Screen) pressInTab(key tea.KeyMsg) tea.Cmd {
	for _, a := range s.actions() {
		if a.Matches(key) {
			return a.do()
		}
	}
	if s.reading {
		s.detail.Key(key)
	} else {
		s.tab().page().move(scroll.Distance(key, s.arrange().list.Height-2))
	}
	return nil
}

// actions are the tab's. While a task runs there are none, so that two never overlap.
func (s *Screen) actions() (all []action) {
	page := s.tab().page()
	if s.task == nil && page.loaded {
		all = s.tab().actions()
	}
	if page.selected().value != nil && !s.reading {
		all = append(all, action{open, func() tea.Cmd { s.reading = true; return nil }})
	}
	return all
}

func (s *Screen) pressInDialog(key tea.KeyMsg, back bool) tea.Cmd {
	d := s.dialog
	for _, a := range d.actions() {
		if a.Matches(key) {
			s.dialog = nil
			return a.do()
		}
	}
	if back || decline.Matches(key) {
		s.dialog = nil
	}
	d.view.Key(key)
	return nil
}

func (s *Screen) pressInPrompt(key tea.KeyMsg) tea.Cmd {
	p := s.prompt
	switch {
	case field.Submit.Matches(key):
		s.prompt = nil
		return p.submit(p.Line())
	case keys.Cancel.Matches(key):
		if s.prompt = nil; p.typed != nil {
			return p.typed("")
		}
	case p.typed != nil && (key.Type == tea.KeyUp || key.Type == tea.KeyDown):
		s.tab().page().move(scroll.Distance(key, 1))
	default:
		if p.Press(key); p.typed != nil {
			return p.typed(p.Line())
		}
	}
	return nil
}

func (s *Screen) show(at int) { s.at, s.reading = at%len(tabNames), false }

func (s *Screen) leave() tea.Cmd {
	if s.task != nil {
		s.leaving = true
		return nil
	}
	if !s.inbox.unfiled() {
		return route.Back()
	}
	return s.confirm("Leave without filing?", "leave", func(sheet *layout.Sheet) {
		sheet.Add(s.theme.Text, "", "You have sorted items in the inbox, and not filed them. They stay there, and your choices are forgotten.")
	}, route.Back)
}

func (s *Screen) mouse(mouse tea.MouseMsg) {
	if s.dialog != nil {
		s.dialog.view.Mouse(mouse)
		return
	}
	at, page, clicked := s.arrange(), s.tab().page(), scroll.Clicked(mouse) && s.prompt == nil
	switch y := mouse.Y - at.top; {
	case mouse.Y == tabRow && clicked:
		edge := 0
		for i, label := range s.tabLabels() {
			if edge += layout.Width(label); mouse.X < edge {
				s.show(i)
				break
			}
		}
	case y < 0:
	case y < at.list.Height && mouse.X < at.list.Width:
		if s.prompt == nil || s.prompt.typed != nil {
			page.move(max(-1, min(scroll.Wheel(mouse), 1)))
		}
		if line := page.top + y - 1; clicked && y > 0 && y < at.list.Height-1 && line < len(page.rows) && page.rows[line].value != nil {
			page.cursor, s.reading = line, false
		}
	default:
		s.detail.Mouse(mouse)
		s.reading = s.reading || clicked && page.selected().value != nil
	}
}
