// Package mission is the interview that writes a mission's anchor, beside a preview of the file.
// Layer: screens.
package mission

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/runner/mission"
	"loopgate/state"
	"loopgate/tui/interview"
	"loopgate/tui/keys"
	"loopgate/tui/layout"
	"loopgate/tui/route"
	"loopgate/tui/theme"
)

const (
	narrowestSplit = 76 // columns; below this there is no preview
	widestForm     = 84
)

// Route opens the interview.
type Route struct {
	route.Define
	Draft   mission.Answers
	Outcome *Outcome
}

// Outcome is how the interview ended.
type Outcome struct {
	Saved   string // the anchor's name
	Launch  bool
	Drafted bool
}

// Screen is the interview.
type Screen struct {
	store         *state.Store
	theme         *theme.Theme
	now           func() time.Time
	outcome       *Outcome
	width, height int

	interview *interview.Model
	asks      questions
	saving    bool
}

type saved struct {
	name string
	err  error
}

// New returns the interview, with the draft's answers filled in.
func New(store *state.Store, t *theme.Theme, now func() time.Time, to Route) *Screen {
	s := &Screen{store: store, theme: t, now: now, outcome: to.Outcome}
	s.interview = interview.New(t, s.build(to.Draft)...)
	return s
}

// Init implements route.Screen.
func (s *Screen) Init() tea.Cmd { return nil }

// Resize implements route.Screen.
func (s *Screen) Resize(width, height int) { s.width, s.height = width, height }

// Typing implements route.Screen.
func (s *Screen) Typing() bool { return s.interview.Typing() }

// Footer implements route.Screen.
func (s *Screen) Footer() []keys.Binding { return s.interview.Footer() }

// Help implements route.Screen.
func (s *Screen) Help() []keys.Section {
	return []keys.Section{{Title: "Mission interview", Bindings: interview.Keys}}
}

// Update implements route.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case saved:
		return s.finish(msg)
	case tea.KeyMsg:
		if !s.saving {
			return s.press(msg)
		}
	}
	return nil
}

func (s *Screen) press(key tea.KeyMsg) tea.Cmd {
	if !s.Typing() && keys.Back.Matches(key) {
		return route.Back()
	}
	switch event := s.interview.Update(key); {
	case event == interview.Left:
		return route.Back()
	case event == interview.Answered && !s.interview.Next():
		s.saving = true
		answers, now, root, replace := s.answers(), s.now(), s.store.Root, s.asks.save.Text() == replaceIt
		return func() tea.Msg {
			name, err := answers.Save(root, now, replace)
			return saved{name, err}
		}
	}
	return nil
}

func (s *Screen) finish(msg saved) tea.Cmd {
	if msg.err == nil {
		s.outcome.Saved, s.outcome.Launch = msg.name, s.asks.save.Text() == saveAndLaunch
		return route.Back()
	}
	s.saving = false
	if !errors.Is(msg.err, fs.ErrExist) {
		return route.Fail(msg.err)
	}
	s.asks.save.Options = append(s.asks.save.Options[:2], interview.Option{Value: replaceIt, Label: "Replace it", Help: "The anchor of that name is overwritten."})
	return route.Status(mission.PathOf(msg.name) + " exists: replace it, or go back and rename")
}

// Close keeps unsaved answers for next time.
func (s *Screen) Close() error {
	answers := s.answers()
	if s.outcome.Saved != "" {
		answers = mission.Answers{}
	}
	s.outcome.Drafted = answers.Goal != ""
	return mission.KeepDraft(s.store, answers)
}

// View implements route.Screen.
func (s *Screen) View() string {
	t, height := s.theme, s.height-1
	body := s.interview.View(s.width, height, nil)
	if s.width >= narrowestSplit {
		left := min(s.width*11/20, widestForm)
		body = layout.Beside(s.interview.View(left, height, nil), s.preview(s.width-left, height))
	}
	header := t.Heading("New mission")
	return strings.Join(append([]string{layout.Fit(header, s.width)}, body...), "\n")
}

func (s *Screen) preview(width, height int) []string {
	t, answers, inner := s.theme, s.answers(), max(width-4, 8)
	anchor, _ := answers.Anchor(s.now()) // the question shows what is wrong with its answer
	var lines []string
	focus, current := 0, false // focus is the end of the section that the question fills
	for line := range strings.Lines(strings.TrimSpace(anchor.Markdown())) {
		line, style := strings.TrimSuffix(line, "\n"), t.Text
		if title, is := strings.CutPrefix(line, "# "); is {
			if current, style = title == s.interview.Current().Topic, t.Bold; current {
				style = t.Title
			}
		}
		if lines = append(lines, interview.Paragraph(style, "", line, inner)...); current {
			focus = len(lines)
		}
	}
	box := layout.Box{Title: t.Muted.Render("Preview"), Width: width, Height: height}
	if len(lines) == 0 {
		lines = interview.Paragraph(t.Muted, "", "The anchor grows here as you answer.", inner)
	}
	room := max(height-2, 1)
	top := max(0, focus-room)
	if below := len(lines) - top - room; below > 0 {
		box.Foot = t.Muted.Render(fmt.Sprintf("↓ %d more", below))
	}
	return box.Draw(t, lines[top:])
}
