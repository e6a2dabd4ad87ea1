package home

import (
	"errors"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/runner"
	"loopgate/tui/interview"
	"loopgate/tui/keys"
	"loopgate/tui/layout"
	"loopgate/tui/route"
	"loopgate/tui/scroll"
	"loopgate/tui/theme"
)

// launch is a run on its way to starting, and what it has to ask first.
type launch struct {
	options   runner.Options
	starting  bool
	id        string // of the run that it became; the cursor goes there on the way back
	task      *interview.Model
	untrusted *runner.Untrusted
	commands  scroll.View
}

type started struct {
	id  string
	err error
}

func (l *launch) active() bool { return l.starting || l.task != nil || l.untrusted != nil }

// unread reports whether some of the commands to be trusted have yet to be scrolled into view.
func (l *launch) unread() bool {
	return len(l.commands.Visible()) == 0 || strings.HasSuffix(l.commands.Position(), "more")
}

func (s *Screen) start(options runner.Options) tea.Cmd {
	if !slices.ContainsFunc(s.rows, func(r row) bool { return r.slug == options.Slug && r.spec.Agent != "" }) {
		options.Agent = s.agent
	}
	s.launch = launch{options: options, starting: true}
	return func() tea.Msg {
		id, err := s.project.Start(s.ctx, options)
		return started{id, err}
	}
}

func (s *Screen) takeStart(msg started) tea.Cmd {
	s.launch.starting = false
	if needs, ok := errors.AsType[*runner.NeedsTask](msg.err); ok {
		s.launch.task = interview.New(s.theme, &interview.Question{
			Topic: "Run " + s.launch.options.Slug, Prompt: needs.Question, Help: "Both agents read your answer.",
			Validate: func(answer string) error {
				if answer == "" {
					return errors.New("this spec cannot run without an answer")
				}
				return nil
			},
		})
		return nil
	}
	if untrusted, ok := errors.AsType[*runner.Untrusted](msg.err); ok {
		s.launch.untrusted = untrusted
		return nil
	}
	if msg.err != nil {
		return route.Fail(msg.err)
	}
	s.launch.id = msg.id
	return tea.Sequence(route.Status(""), route.Drive(msg.id), s.open(route.Watch{ID: msg.id}))
}

func (s *Screen) pressInLaunch(key tea.KeyMsg) tea.Cmd {
	switch options := s.launch.options; {
	case s.launch.starting:
	case s.launch.task != nil:
		switch s.launch.task.Update(key) {
		case interview.Left:
			s.launch = launch{}
		case interview.Answered:
			options.Task = s.launch.task.Current().Text()
			return s.start(options)
		}
	case keys.Cancel.Matches(key), keys.Back.Matches(key):
		s.launch = launch{}
	case trust.Matches(key) && !s.launch.unread():
		options.Trust = true
		return s.start(options)
	default:
		s.launch.commands.Key(key)
	}
	return nil
}

func (s *Screen) trustBox(width, height int) []string {
	t, inner := s.theme, width-4
	lines := slices.Concat(
		interview.Paragraph(t.Warning, theme.Warn+" ", "This branch changed "+s.launch.untrusted.Subject()+" on your machine:", inner), []string{""})
	for _, command := range s.launch.untrusted.Commands {
		lines = append(lines, interview.Paragraph(t.Code, "  • ", command, inner)...)
	}
	lines = append(append(lines, ""), interview.Paragraph(t.Text, "", "Go on only if you trust whoever wrote it. You are asked again when it changes.", inner)...)
	s.launch.commands.Set(lines, height-2)
	box := layout.Box{
		Title: t.Title.Render("Trust this branch?"), Foot: s.label(s.launch.commands.Position()),
		Width: width, Height: height, Focused: true,
	}
	return box.Draw(t, s.launch.commands.Visible())
}
