// Package memory is the screen for the vault, its lessons, and the notes that agents keep for themselves.
// Layer: screens.
package memory

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/runner"
	"loopgate/state/vault"
	"loopgate/tui/editor"
	"loopgate/tui/layout"
	"loopgate/tui/route"
	"loopgate/tui/scroll"
	"loopgate/tui/theme"
)

// tab is one page of the screen. Its rows are in the list that it embeds.
type tab interface {
	page() *list
	// load reads what the tab shows.
	load() tea.Cmd
	// banner is the line above the list.
	banner() string
	// describe writes the selected row's detail, and returns the line to show first.
	describe(*layout.Sheet) int
	// actions are the keys that work on the selected row.
	actions() []action
}

// Screen is the memory screen. It reads when it opens, after a change and when asked, and never by the clock.
type Screen struct {
	ctx           context.Context
	cancel        context.CancelFunc
	project       *runner.Project // nil outside a repository
	agent         string
	theme         *theme.Theme
	now           func() time.Time
	width, height int

	vault *vault.Vault // nil until one is found
	scope vault.Project
	found bool // the search for it has ended

	working *workingTab
	notes   *notesTab
	inbox   *inboxTab
	lessons *lessonsTab
	own     *ownTab
	setup   *setupTab // stands in for the tabs that need a vault
	at      int

	detail     scroll.View
	detailRows []string
	drawn      detailKey
	reading    bool // the detail has the focus
	dialog     *dialog
	prompt     *prompt

	task    *task
	tasks   sync.WaitGroup
	leaving bool // once the task has ended
}

// task is the one change, or call of an agent, that is under way.
type task struct {
	words string
	stop  context.CancelFunc // nil if it is to be seen through
}

// outcome is what background work leaves for Update to do.
type outcome func() tea.Cmd

// New returns the memory screen of the current folder. The project is nil outside a repository.
func New(ctx context.Context, project *runner.Project, t *theme.Theme, now func() time.Time, to route.Memory) *Screen {
	s := &Screen{project: project, agent: cmp.Or(to.Agent, runner.DefaultAgent), theme: t, now: now}
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.working, s.notes, s.lessons = &workingTab{s: s}, &notesTab{s: s}, &lessonsTab{s: s}
	s.inbox, s.own, s.setup = &inboxTab{s: s, chosen: map[string]vault.Item{}}, &ownTab{s: s}, &setupTab{s: s}
	return s
}

var tabNames = []string{"Working", "Notes", "Inbox", "Lessons", "Agent's notes"}

func (s *Screen) tabs() []tab {
	if s.found && s.vault == nil {
		return []tab{s.setup, s.setup, s.setup, s.setup, s.own}
	}
	return []tab{s.working, s.notes, s.inbox, s.lessons, s.own}
}

func (s *Screen) tab() tab { return s.tabs()[s.at] }

// Resize implements route.Screen.
func (s *Screen) Resize(width, height int) { s.width, s.height = width, height }

// Typing implements route.Screen.
func (s *Screen) Typing() bool { return s.prompt != nil }

// Init implements route.Screen.
func (s *Screen) Init() tea.Cmd { return s.reload() }

// Close waits for the task, so that the program leaves no agent running and no change half made.
func (s *Screen) Close() error {
	s.cancel()
	s.tasks.Wait()
	return nil
}

// Update implements route.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case addressed:
		if msg.to == s {
			return tea.Batch(msg.outcome(), s.notes.follow())
		}
	case route.Shown:
		return s.reload()
	case tea.KeyMsg:
		return tea.Batch(s.press(msg), s.notes.follow())
	case tea.MouseMsg:
		s.mouse(msg)
		return s.notes.follow()
	}
	return nil
}

// addressed keeps the late outcome of a closed screen from the one that was opened after it.
type addressed struct {
	to *Screen
	outcome
}

func (s *Screen) background(work func() outcome) tea.Cmd {
	return func() tea.Msg { return addressed{s, work()} }
}

// read fills a list in the background. Of two reads that overlap, the later one counts.
func (s *Screen) read(l *list, work func() (take func(), err error)) tea.Cmd {
	l.reads++
	turn := l.reads
	return s.background(func() outcome {
		take, err := work()
		return func() tea.Cmd {
			if turn == l.reads {
				l.err = err
				take()
				s.reading = s.reading && s.tab().page().selected().value != nil
			}
			return nil
		}
	})
}

func (s *Screen) reload() tea.Cmd {
	return tea.Batch(s.own.load(), s.background(func() outcome {
		v, err := vault.Find()
		scope := vault.ProjectOf(".")
		return func() tea.Cmd {
			if s.vault, s.scope, s.found = v, scope, true; err != nil {
				s.vault, s.setup.fault = nil, err
				return s.setup.load()
			}
			return tea.Batch(s.working.load(), s.notes.load(), s.inbox.load(), s.lessons.load())
		}
	}))
}

// begin starts the task. Its goroutine starts here, since a program that is ending may never run the command.
func (s *Screen) begin(words string, stoppable bool, work func(context.Context) outcome) tea.Cmd {
	ctx, stop := context.WithCancel(s.ctx)
	if s.task = (&task{words: words}); stoppable {
		s.task.stop = stop
	}
	done := make(chan outcome, 1)
	s.tasks.Go(func() {
		defer stop()
		done <- work(ctx)
	})
	return s.background(func() outcome {
		then := <-done
		return func() tea.Cmd {
			s.task = nil
			defer func() { s.leaving = false }()
			return then()
		}
	})
}

// change gives the action that makes one, says how it went, and reads everything again.
func (s *Screen) change(words string, work func(context.Context) (said string, err error)) func() tea.Cmd {
	return func() tea.Cmd {
		return s.begin(words, false, func(ctx context.Context) outcome {
			said, err := work(ctx)
			return func() tea.Cmd {
				if err != nil {
					return tea.Batch(route.Fail(err), s.reload())
				}
				return s.changed(said)
			}
		})
	}
}

func (s *Screen) changed(said string) tea.Cmd {
	if s.leaving {
		return route.Back()
	}
	return tea.Batch(route.Status(said), s.reload())
}

// changeVault is change for what no agent in a run may do.
func (s *Screen) changeVault(words string, work func(context.Context) (string, error)) func() tea.Cmd {
	if err := vault.RefuseInRun(); err != nil {
		return func() tea.Cmd { return route.Fail(err) }
	}
	return s.change(words, work)
}

func (s *Screen) editFile(path string) tea.Cmd {
	return editor.Open(s.ctx, ".", path, func(err error) tea.Msg {
		return addressed{s, func() tea.Cmd { return tea.Batch(route.Fail(err), tea.EnableMouseCellMotion, s.reload()) }}
	})
}

func (s *Screen) editNote(name string) tea.Cmd {
	if err := vault.RefuseInRun(); err != nil {
		return route.Fail(err)
	}
	return s.editFile(s.vault.Root + "/" + name)
}

func failed(err error) outcome {
	return func() tea.Cmd {
		if errors.Is(err, context.Canceled) {
			return route.Status("Stopped")
		}
		return route.Fail(err)
	}
}
