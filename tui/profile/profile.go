// Package profile is the interview that fills the user's voice or taste profile.
// Layer: screens.
package profile

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/state/vault"
	"loopgate/tui/interview"
	"loopgate/tui/keys"
	"loopgate/tui/layout"
	"loopgate/tui/route"
	"loopgate/tui/theme"
)

const widestForm = 100

var finish = keys.Binding{Keys: []string{"ctrl+s"}, Short: "save and stop", Help: "Stop here, and keep the answers so far"}

// Route opens the interview.
type Route struct {
	route.Define
	Profile   vault.Profile
	Questions []vault.Question
	// Save gets the new answers when the screen closes, for whatever reason.
	Save func([]vault.Question) error
}

// Screen is the interview.
type Screen struct {
	to            Route
	theme         *theme.Theme
	width, height int
	interview     *interview.Model
	asks          []*interview.Question
}

// New returns the interview, with earlier answers filled in.
func New(t *theme.Theme, to Route) *Screen {
	s := &Screen{to: to, theme: t}
	for _, q := range to.Questions {
		s.asks = append(s.asks, &interview.Question{
			ID: q.ID, Topic: strings.ToUpper(q.ID[:1]) + strings.ReplaceAll(q.ID[1:], "-", " "), Kicker: q.Category, Prompt: q.Text,
			Help: "Your words are kept as you type them. Leave it empty to skip.", Answer: []string{q.Answer},
			Validate: vault.VetAnswer, Challenge: vault.Probe,
		})
	}
	s.asks[len(s.asks)-1].Verb = "save"
	s.interview = interview.New(t, s.asks...)
	return s
}

// Init implements route.Screen.
func (s *Screen) Init() tea.Cmd { return nil }

// Resize implements route.Screen.
func (s *Screen) Resize(width, height int) { s.width, s.height = width, height }

// Typing implements route.Screen.
func (s *Screen) Typing() bool { return true }

// Footer implements route.Screen.
func (s *Screen) Footer() []keys.Binding { return s.interview.Footer(finish) }

// Help implements route.Screen.
func (s *Screen) Help() []keys.Section {
	return []keys.Section{{Title: "Profile interview", Bindings: append([]keys.Binding{finish}, interview.Keys...)}}
}

// Update implements route.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	key, isKey := msg.(tea.KeyMsg)
	if !isKey {
		return nil
	}
	if finish.Matches(key) {
		return route.Back()
	}
	if event := s.interview.Update(key); event == interview.Left || event == interview.Answered && !s.interview.Next() {
		return route.Back()
	}
	return nil
}

// Close saves what has been typed. An answer that was refused does not take the others with it.
func (s *Screen) Close() error {
	var answered []vault.Question
	for i, q := range s.to.Questions {
		if typed := s.asks[i].Text(); typed != "" && typed != q.Answer && vault.VetAnswer(typed) == nil {
			q.Answer = typed
			answered = append(answered, q)
		}
	}
	return s.to.Save(answered)
}

// View implements route.Screen.
func (s *Screen) View() string {
	t := s.theme
	header := t.Heading("Your " + string(s.to.Profile))
	return strings.Join(append([]string{layout.Fit(header, s.width)}, s.interview.View(min(s.width, widestForm), s.height-1, nil)...), "\n")
}
