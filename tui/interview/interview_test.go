package interview

import (
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"pgregory.net/rapid"

	"loopgate/tui/theme"
	"loopgate/tui/tuitest"
)

func init() { _ = flag.Set("rapid.seed", "1") }

var named = map[string]tea.KeyMsg{
	"<enter>": {Type: tea.KeyEnter}, "<esc>": {Type: tea.KeyEsc}, "<tab>": {Type: tea.KeyTab}, "<up>": {Type: tea.KeyUp},
	"<down>": {Type: tea.KeyDown}, "<left>": {Type: tea.KeyLeft}, "<drop>": {Type: tea.KeyCtrlX}, "<bs>": {Type: tea.KeyBackspace},
	"<break>": {Type: tea.KeyEnter, Alt: true},
}

// press goes on after each answer, as an owner would. Text with a line break is pasted.
func press(m *Model, keys ...string) (last Event) {
	for _, name := range keys {
		key, ok := named[name]
		if !ok {
			key = tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name), Paste: strings.Contains(name, "\n")}
		}
		if last = m.Update(key); last == Answered {
			m.Next()
		}
	}
	return last
}

func shows(m *Model, text string) bool {
	return strings.Contains(strings.Join(m.View(60, 20, nil), "\n"), text)
}

func TestAFieldOwnsEveryPrintableKey(t *testing.T) {
	q := &Question{}
	press(New(theme.Plain(), q), "q", "?", "j", "end", "left", "<break>", "a\tb\r\n\x1b[31mc")
	if q.Text() != "q?jendleft\na\tb\nc" {
		t.Errorf("%q", q.Text())
	}
}

func TestAnErrorHoldsAndAChallengeHoldsOnce(t *testing.T) {
	q := &Question{
		Validate: func(s string) error {
			if s == "" || s == "bad" {
				return errors.New("no good")
			}
			return nil
		},
		Challenge: func(string) string { return "really" },
	}
	m := New(theme.Plain(), q, &Question{})
	if shows(m, "no good") || press(m, "<enter>") != Stayed || !shows(m, "✗ no good") {
		t.Error("an empty answer should be refused, and only on Enter")
	}
	if press(m, "bad"); !shows(m, "no good") || press(m, "<enter>", "<enter>") != Stayed {
		t.Error("a bad answer should be refused as it is typed, and every time")
	}
	if press(m, "ge", "<enter>") != Stayed || !shows(m, "! really") || press(m, "<enter>") != Answered {
		t.Error("a weak answer should take a second Enter")
	}
	if press(m, "<esc>") != WentBack || !shows(m, "badge") || press(m, "<enter>") != Answered || press(m, "<esc>", "<esc>") != Left {
		t.Error("going back should keep the answer, and not challenge it again")
	}
}

func TestList(t *testing.T) {
	for want, keys := range map[string][]string{
		"a b c":   {"c", "<enter>", "a", "<enter>"},
		"a bx c":  {"<up>", "x", "<enter>", "c"},
		"b!":      {"<up>", "<up>", "<drop>", "!"},
		"a c":     {"<up>", "<bs>", "<down>", "c"},
		"a b c d": {"c\n\nd\n"},
	} {
		q := &Question{Kind: List, Answer: []string{"a", "b"}}
		if press(New(theme.Plain(), q), keys...); strings.Join(q.Answer, " ") != want {
			t.Errorf("%q: %q, want %q", keys, q.Answer, want)
		}
	}
}

func TestTabCompletesThenCycles(t *testing.T) {
	q := &Question{Complete: func(prefix string) []string {
		return slices.DeleteFunc([]string{"src/語a", "src/誤b"}, func(s string) bool { return !strings.HasPrefix(s, prefix) })
	}}
	m := New(theme.Plain(), q)
	for _, want := range []string{"src/", "src/語a", "src/誤b", "src/語a"} {
		if press(m, "<tab>"); q.Text() != want {
			t.Fatalf("%q, want %q", q.Text(), want)
		}
	}
}

func TestDefaultsFollowEarlierAnswersUntilChanged(t *testing.T) {
	first := &Question{}
	wait := &Question{Kind: Wait}
	second := &Question{Overtype: true, Default: func() []string { return []string{first.Text() + "!"} }}
	m := New(theme.Plain(), first, wait, second)
	if press(m, "a", "<enter>", "<enter>"); m.Current() != wait {
		t.Fatal("Enter ended the wait")
	}
	if press(m, "<drop>", "<esc>", "b", "<enter>", "<drop>"); second.Text() != "ab!" {
		t.Errorf("%q", second.Text())
	}
	if press(m, "mine", "<esc>", "c", "<enter>", "<drop>"); second.Text() != "mine" {
		t.Errorf("%q", second.Text())
	}
}

func TestNoFrameExceedsItsBox(t *testing.T) {
	pieces := []string{"word ", "語", "👩‍👩‍👧", "1️⃣", "e\u0301", "\x1b[2J", "\t", "a\nb", strings.Repeat("long", 40)}
	keys := slices.Concat(pieces, []string{"<enter>", "<esc>", "<tab>", "<up>", "<down>", "<left>", "<drop>", "<bs>", "<break>"})
	rapid.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "text"), "")
		var questions []*Question
		for _, kind := range rapid.Permutation([]Kind{Text, List, Choice, Wait}).Draw(t, "kinds") {
			questions = append(questions, &Question{
				Kind: kind, Topic: s, Kicker: s, Prompt: s, Help: s, Placeholder: s, Answer: []string{s + "."},
				Options: []Option{{"a", s, s}, {"b", s, ""}}, Challenge: func(string) string { return s },
				Complete: func(prefix string) []string { return []string{prefix + s, prefix + "b"} },
			})
		}
		m := New(theme.New(true, theme.Colors256), questions...)
		width, height := rapid.IntRange(0, 100).Draw(t, "width"), rapid.IntRange(0, 30).Draw(t, "height")
		for _, key := range rapid.SliceOfN(rapid.SampledFrom(keys), 1, 20).Draw(t, "keys") {
			press(m, key)
			frame := strings.Join(m.View(width, height, nil), "\n")
			if tuitest.CheckFits(t, frame, width, height); strings.Contains(frame, "\x1b[2J") {
				t.Fatalf("an escape code got through: %q", frame)
			}
		}
	})
}
