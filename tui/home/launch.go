package home

import (
	"errors"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/tui/field"
	"loopgate/tui/internal/board"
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
	task      *field.Field // stays open until the run has started
	question  string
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
	s.launch.options, s.launch.starting, s.launch.untrusted = options, true, nil
	return func() tea.Msg {
		id, err := s.project.Start(s.ctx, options)
		return started{id, err}
	}
}

func (s *Screen) askTask(options runner.Options, question string) {
	title, hint := "Run "+text.Line(options.Slug), "Both agents read your answer."
	if options.Slug == presets.Task {
		title, hint = "New task", question
	}
	if s.query.everywhere {
		title += " in " + repoName(s.project.Store.Root)
	}
	s.launch = launch{options: options, question: question, task: field.New(s.theme, title, hint, s.draft)}
}

func (s *Screen) takeStart(msg started) tea.Cmd {
	s.launch.starting = false
	if needs, ok := errors.AsType[*runner.NeedsTask](msg.err); ok {
		s.askTask(s.launch.options, needs.Question)
		return nil
	}
	if untrusted, ok := errors.AsType[*runner.Untrusted](msg.err); ok {
		s.launch.untrusted, s.launch.task = untrusted, nil
		return nil
	}
	if msg.err != nil {
		return route.Fail(msg.err)
	}
	options := s.launch.options
	s.query.words = ""
	if s.launch, s.cursor = (launch{}), (cursor{at: s.cursor.at, seeksRun: msg.id}); options.Task != "" {
		s.draft = ""
	}
	if options.Slug == presets.Task { // the board stays, for the next one
		return tea.Batch(route.Status("Started. It goes on if you quit."), route.Drive(msg.id), s.refresh())
	}
	return tea.Batch(route.Status(""), route.Drive(msg.id), s.watch(board.Card{Root: s.project.Store.Root, ID: msg.id}))
}

func (s *Screen) pressInTask(key tea.KeyMsg) tea.Cmd {
	switch task, options := s.launch.task, s.launch.options; {
	case keys.Cancel.Matches(key):
		s.launch, s.draft = launch{}, task.Value()
	case !field.Submit.Matches(key):
		task.Press(key)
	case task.Value() == "":
		task.Problem = "it cannot run without an answer"
	default:
		options.Task, s.draft = task.Value(), task.Value()
		return s.start(options)
	}
	return nil
}

// taskBox keeps a spec's question in view, since the field shows it only while it is empty.
func (s *Screen) taskBox(width, height int) []string {
	lines := s.recipients(width)
	if s.launch.options.Slug != presets.Task {
		lines = interview.Paragraph(s.theme.Bold, " ", s.launch.question, width)
	}
	lines = layout.Block(lines, width, min(len(lines), height/3))
	s.launch.task.Rows = max(1, height-2-len(lines))
	return append(lines, s.launch.task.Draw(width)...)
}

func (s *Screen) pressInLaunch(key tea.KeyMsg) tea.Cmd {
	switch options := s.launch.options; {
	case s.launch.starting:
	case s.launch.task != nil:
		return s.pressInTask(key)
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
