// Package compass asks what the user wants, and offers the command for it.
// Layer: screens.
package compass

import (
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/runner/compass"
	"loopgate/tui/interview"
	"loopgate/tui/keys"
	"loopgate/tui/layout"
	"loopgate/tui/route"
	"loopgate/tui/theme"
)

const widest = 100

// Route opens the screen. The caller runs Chosen once the screen has closed, if it has Args.
type Route struct {
	route.Home
	Situation compass.Situation
	Wish      string // if given, the screen opens on the recommendation
	Chosen    *compass.Advice
}

// Screen is a question, then a choice of commands.
type Screen struct {
	theme         *theme.Theme
	to            Route
	interview     *interview.Model
	wish, command *interview.Question
	advice        []compass.Advice // for the wish as it stands
	width, height int
}

// New returns the screen.
func New(t *theme.Theme, to Route) *Screen {
	s := &Screen{
		theme: t, to: to, advice: to.Situation.Recommend(to.Wish),
		wish: &interview.Question{
			Topic: "Compass", Prompt: "What do you want to do?", Help: "Leave it empty to go by the state of the repository.",
			Placeholder: "fix the crash on an empty file", Answer: []string{to.Wish},
		},
		command: &interview.Question{Topic: "Compass", Kind: interview.Choice, Prompt: "Run this?", Verb: "run it"},
	}
	if s.interview = interview.New(t, s.wish, s.command); to.Wish != "" {
		s.offer()
	}
	return s
}

func (s *Screen) offer() {
	s.command.Options, s.command.Answer = nil, nil
	for i, advice := range s.advice {
		s.command.Options = append(s.command.Options, interview.Option{Value: strconv.Itoa(i), Label: advice.Command, Help: advice.Why})
	}
	s.interview.Next()
}

// Init implements route.Screen.
func (s *Screen) Init() tea.Cmd { return nil }

// Resize implements route.Screen.
func (s *Screen) Resize(width, height int) { s.width, s.height = min(width, widest), height }

// Update implements route.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	key, isKey := msg.(tea.KeyMsg)
	if !isKey {
		return nil
	} else if !s.Typing() && keys.Back.Matches(key) {
		return route.Back()
	}
	switch event := s.interview.Update(key); {
	case event == interview.Left:
		return route.Back()
	case event == interview.Answered && s.Typing():
		s.offer()
	case event == interview.Answered:
		chosen, _ := strconv.Atoi(s.command.Text())
		*s.to.Chosen = s.advice[chosen]
		return route.Back()
	case s.Typing():
		s.advice = s.to.Situation.Recommend(s.wish.Text())
	}
	return nil
}

// View implements route.Screen.
func (s *Screen) View() string {
	t, inner := s.theme, max(s.width-4, 4)
	var own []string
	if s.Typing() {
		own = append(interview.Paragraph(t.Code, "→ ", s.advice[0].Command, inner), interview.Paragraph(t.Muted, "  ", s.advice[0].Why, inner)...)
		own = append(own, "")
	}
	own = append(own, layout.HangIn(t.Muted, t.Muted.Render("Here: "), strings.Join(s.to.Situation.Facts(), ", "), inner)...)
	return strings.Join(s.interview.View(s.width, s.height, own), "\n")
}

// Footer implements route.Screen.
func (s *Screen) Footer() []keys.Binding { return s.interview.Footer() }

// Help implements route.Screen.
func (s *Screen) Help() []keys.Section {
	return []keys.Section{{Title: "Compass", Bindings: s.Footer()}}
}

// Typing implements route.Screen.
func (s *Screen) Typing() bool { return s.interview.Typing() }
