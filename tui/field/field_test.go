package field

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/tui/theme"
)

func TestWordsThatNameKeysAreText(t *testing.T) {
	f := New(theme.Plain(), "Note", "", "go ")
	for _, word := range []string{"home", " ", "left"} {
		f.Press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(word)})
	}
	f.Press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(",\nthen\x1b stop"), Paste: true})
	if got := f.Value(); got != "go home left,\nthen stop" || f.Line() != "go home left, then stop" {
		t.Errorf("value %q", got)
	}
}

func TestLinesAreBrokenPastedAndWalked(t *testing.T) {
	f := New(theme.Plain(), "Note", "", "one")
	f.Press(tea.KeyMsg{Type: tea.KeyEnter, Alt: true})
	f.Press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("\x1b[31m二\r\n\tthree\rfour"), Paste: true})
	for _, move := range []tea.KeyType{tea.KeyHome, tea.KeyUp, tea.KeyEnd, tea.KeyUp, tea.KeyDown} {
		f.Press(tea.KeyMsg{Type: move})
		f.Press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("|")})
	}
	if got := f.Value(); got != "one\n二|\n\t||three|\n|four" {
		t.Errorf("value %q", got)
	}
}

func TestTheCursorStaysInView(t *testing.T) {
	f := New(theme.Plain(), "Note", "", "first "+strings.Repeat("word ", 100)+"last")
	if box := strings.Join(f.Draw(30), "\n"); !strings.Contains(box, "last") || len(f.Draw(30)) != tallest+2 {
		t.Errorf("at the end:\n%s", box)
	}
	f.Press(tea.KeyMsg{Type: tea.KeyHome})
	if box := strings.Join(f.Draw(30), "\n"); !strings.Contains(box, "first") {
		t.Errorf("at the start:\n%s", box)
	}
}
