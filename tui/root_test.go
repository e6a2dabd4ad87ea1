package tui

import (
	"context"
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/tui/keys"
	"loopgate/tui/route"
	"loopgate/tui/theme"
	"loopgate/tui/tuitest"
)

var update = flag.Bool("update", false, "write docs/keys.md")

func TestKeysPage(t *testing.T) {
	tuitest.Golden(t, "../docs/keys.md", keys.Markdown(sections()), *update)
	for _, section := range sections() {
		for _, binding := range section.Bindings {
			if binding.Help == "" || len(binding.Keys) == 0 {
				t.Errorf("%s has a binding with no key or no help: %+v", section.Title, binding)
			}
		}
	}
}

// sprawler is a screen that ignores its size, and keeps the keys that it gets.
type sprawler struct {
	typing bool
	got    []string
}

func (*sprawler) Resize(int, int)        {}
func (*sprawler) Init() tea.Cmd          { return nil }
func (*sprawler) View() string           { return strings.Repeat(strings.Repeat("漢", 99)+"\n", 99) }
func (*sprawler) Footer() []keys.Binding { return keys.Everywhere.Bindings }
func (*sprawler) Help() []keys.Section   { return sections() }
func (s *sprawler) Typing() bool         { return s.typing }

func (s *sprawler) Update(msg tea.Msg) tea.Cmd {
	if key, ok := msg.(tea.KeyMsg); ok {
		s.got = append(s.got, key.String())
	}
	return nil
}

func rootOver(screen route.Screen) *root {
	r := newRoot(env{ctx: context.Background(), theme: theme.New(true, theme.Colors256)}, Options{})
	r.stack = []route.Screen{screen}
	return r
}

func letters(s string) tea.KeyMsg { return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(s)} }

func TestTheRootFitsAnyWindow(t *testing.T) {
	r := rootOver(&sprawler{})
	for _, msg := range []tea.Msg{
		route.StatusMsg{Text: strings.Repeat("long ", 99)}, route.StatusMsg{Text: strings.Repeat("bad\n", 999), Failed: true}, letters("?"),
	} {
		r.Update(msg)
		for width := 1; width < 130; width += 3 {
			height := 1 + width%31
			r.Update(tea.WindowSizeMsg{Width: width, Height: height})
			tuitest.CheckFits(t, r.View(), width, height)
		}
	}
}

func TestWhichKeysReachAScreen(t *testing.T) {
	screen := &sprawler{typing: true}
	r := rootOver(screen)
	for _, key := range []tea.KeyMsg{letters("?"), letters("jj"), {Type: tea.KeyRunes, Runes: []rune("]"), Alt: true}, letters("11;rgb:0/0/0")} {
		r.Update(key)
	}
	screen.typing = false
	for _, key := range []string{"jj", "aa", "?", "a", "q", "q"} {
		r.Update(letters(key))
	}
	if want := []string{"?", "jj", "j", "j", "aa", "q"}; !slices.Equal(screen.got, want) {
		t.Errorf("the screen got %q, want %q", screen.got, want)
	}
}

func TestFinishWaitsForTheDrive(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	failure := errors.New("the disk is full")
	r := newRoot(env{ctx: ctx}, Options{Owns: true, Drive: func(ctx context.Context, _ string) error {
		<-ctx.Done()
		return failure
	}})
	r.drive(route.DriveMsg{ID: "run"})
	if cancel(); !errors.Is(r.finish(), failure) {
		t.Error("finish did not return the error of the drive")
	}
}
