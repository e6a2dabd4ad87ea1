package grill

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"pgregory.net/rapid"

	"loopgate/internal/git"
	"loopgate/runner"
	"loopgate/runner/grill"
	"loopgate/state"
	"loopgate/tui/theme"
	"loopgate/tui/tuitest"
)

var update = flag.Bool("update", false, "write the golden frames")

func init() { _ = flag.Set("rapid.seed", "1") }

// opener returns a function that opens a form, with no agent, on one small repository.
func opener(t *testing.T) func(*theme.Theme) *Screen {
	dir := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", dir)
	err := errors.Join(os.WriteFile(filepath.Join(dir, "go.mod"), nil, 0o644), os.WriteFile(filepath.Join(dir, "list.go"), nil, 0o644))
	repo, initErr := git.Init(t.Context(), dir, "start")
	if err = errors.Join(err, initErr); err != nil {
		t.Fatal(err)
	}
	project := &runner.Project{Repo: repo, Store: state.NewStore(repo.Root, repo.CommonDir)}
	form, err := grill.Open(t.Context(), project, "")
	if err != nil {
		t.Fatal(err)
	}
	return func(th *theme.Theme) *Screen {
		to := Route{}
		to.Offline = true
		s := New(t.Context(), project, th, to, nil)
		s.Update(opened{form: form})
		return s
	}
}

var named = map[string]tea.KeyType{
	"enter": tea.KeyEnter, "esc": tea.KeyEsc, "tab": tea.KeyTab, "down": tea.KeyDown, "ctrl+x": tea.KeyCtrlX, "ctrl+s": tea.KeyCtrlS,
}

func press(s *Screen, keys ...string) {
	for _, name := range keys {
		if kind, ok := named[name]; ok {
			s.Update(tea.KeyMsg{Type: kind})
		} else {
			s.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)})
		}
	}
}

func TestGoldenFrames(t *testing.T) {
	s := opener(t)(theme.Plain())
	s.Resize(80, 23)
	press(s, "Make list.go better", "enter")
	tuitest.Golden(t, "testdata/challenge.txt", s.View(), *update)

	s.setAdvice(grill.Advice{Rules: []grill.Proposal{{Rule: "[1,,] is still an error.", Why: "The loop in list.go would take any number of commas."}}})
	press(s, "enter", "空のリストは拒否する", "enter", "enter")
	tuitest.Golden(t, "testdata/proposal.txt", s.View(), *update)

	s.Resize(130, 30)
	press(s, "enter", "enter", "enter")
	tuitest.Golden(t, "testdata/wide.txt", s.View(), *update)
}

func TestAProposalThatWasNotSeenIsNotTaken(t *testing.T) {
	s := opener(t)(theme.Plain())
	s.setAdvice(grill.Advice{Rules: []grill.Proposal{{Rule: "seen"}, {Rule: "open"}, {Rule: "unseen"}}})
	press(s, "Accept trailing commas", "enter", "it parses", "enter", "enter", "enter", "ctrl+s")
	if rules := s.answers()[grill.Rule]; s.interview.Current() != s.steps.save || !slices.Equal(rules, []string{"seen"}) {
		t.Errorf("%q at %s", rules, s.interview.Current().ID)
	}
}

func TestNoFrameExceedsItsWindow(t *testing.T) {
	open := opener(t)
	pieces := []string{"word ", "語", "👩‍👩‍👧", "\x1b[2J", "\t", "a\n# b\n", strings.Repeat("long", 40)}
	keys := slices.Concat(pieces, []string{"enter", "enter", "enter", "enter", "esc", "tab", "down", "ctrl+x", "ctrl+s"})
	rapid.Check(t, func(t *rapid.T) {
		s, words := open(theme.New(true, theme.Colors256)), strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6).Draw(t, "words"), "")
		s.setAdvice(grill.Advice{Questions: []grill.FollowUp{{Question: words, Why: words}}, Rules: []grill.Proposal{{Rule: words, Replaces: words}}})
		press(s, "goal")
		for _, key := range rapid.SliceOfN(rapid.SampledFrom(keys), 15, 30).Draw(t, "keys") {
			width, height := rapid.IntRange(0, 160).Draw(t, "width"), rapid.IntRange(0, 40).Draw(t, "height")
			s.Resize(width, height)
			press(s, key)
			s.trial = trial{command: words, result: state.CheckResult{Output: words}}
			frame := s.View()
			if tuitest.CheckFits(t, frame, width, height); strings.Contains(frame, "\x1b[2J") {
				t.Fatalf("an escape code got through: %q", frame)
			}
		}
	})
}
