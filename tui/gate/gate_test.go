package gate

import (
	"context"
	"errors"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/internal/git"
	"loopgate/specs"
	"loopgate/state"
	"loopgate/tui/internal/diffview"
	"loopgate/tui/keys"
	"loopgate/tui/theme"
	"loopgate/tui/tuitest"
)

// diffs is a Differ that has a patch for each snapshot to start from.
type diffs map[string]git.Patch

func (d diffs) Changes(_ context.Context, from, _ string) (changes []git.Change, err error) {
	for _, file := range diffview.Parse(d[from].Text) {
		changes = append(changes, git.Change{Path: file.Path, Status: 'M'})
	}
	return changes, nil
}

func (d diffs) Diff(_ context.Context, from, _ string, _ int) (git.Patch, error) { return d[from], nil }

func patchOf(path, added string) string {
	return "diff --git a/" + path + " b/" + path + "\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-old\n+" + added + "\n"
}

var reviewGate = state.Gate{Kind: state.Review, Round: 1, Snapshot: "snap1"}

// open returns an unarmed gate on a round with two open findings, after these events.
func open(repo diffs, last ...state.Payload) *Model {
	run := &state.Run{}
	spec := specs.Spec{Slug: "fix", Autonomy: specs.L2, MaxRounds: 1, Budget: specs.Budget{USD: 1, Tokens: 9000}}
	for _, event := range append([]state.Payload{
		state.Started{ID: "run", Spec: spec, Base: "base"}, state.RoundBegan{Round: 1},
		state.Called{Number: 1}, state.Returned{Usage: state.Usage{USD: 1.5, HasCost: true}},
		state.Made{Snapshot: "snap1", Files: 1},
		state.Judged{Verdict: state.Verdict{Verdict: state.Pass, Findings: []state.Finding{{ID: "F1", Text: "a"}, {ID: "F2", Text: "b"}}}},
	}, last...) {
		run.Apply(state.Event{Data: event})
	}
	m := New(context.Background(), theme.Plain(), repo, run)
	m.Resize(80, 21)
	m.Update(m.Init()())
	m.Show()
	return m
}

// play sends keys, and returns the last choice made. "…" stands for a pause, and "paste:x" for a paste.
func play(m *Model, keys ...string) (chosen Choice) {
	named := map[string]tea.KeyType{"enter": tea.KeyEnter, "esc": tea.KeyEsc, "down": tea.KeyDown, " ": tea.KeySpace}
	for _, name := range keys {
		letters, pasted := strings.CutPrefix(name, "paste:")
		var msg tea.Msg = tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(letters), Paste: pasted}
		if kind, ok := named[name]; ok {
			msg = tea.KeyMsg{Type: kind}
		} else if name == "…" {
			msg = timerRang{m, m.timer}
		}
		if choice, _ := m.Update(msg); choice != nil {
			chosen = choice
		}
	}
	return chosen
}

func screen(m *Model) string { return strings.Join(m.View(), "\n") }

func footer(m *Model) string {
	var hints []string
	for _, b := range m.Footer() {
		hints = append(hints, b.Hint(m.theme))
	}
	return strings.Join(hints, ", ")
}

func TestOnlyADeliberateKeyDecides(t *testing.T) {
	approval := Decide{Action: state.Approve, Snapshot: "snap1"}
	for name, c := range map[string]struct {
		keys []string
		want Choice
	}{
		"a key after a pause":                   {[]string{"…", "a", "…"}, approval},
		"and Enter by habit":                    {[]string{"…", "a", "enter", "…"}, approval},
		"typed ahead":                           {[]string{"a", "a", "q", "r", "enter", "x", "y", "b", "…", "…"}, nil},
		"pasted":                                {[]string{"…", "paste:a", "…"}, nil},
		"a burst":                               {[]string{"…", "aa", "…"}, nil},
		"the start of an unmarked paste":        {[]string{"…", "a", " ", "word", "…"}, nil},
		"the end of an unmarked paste":          {[]string{"…", "such", " ", "a", "…"}, nil},
		"a word typed slowly":                   {[]string{"…", "t", "h", "a", "…"}, nil},
		"a key after a stray one and a pause":   {[]string{"…", "z", "…", "a", "…"}, approval},
		"text that opens the note and sends it": {[]string{"…", "t", "r", "y", "enter", "…"}, nil},
		"text that holds a waiver":              {[]string{"…", "n", "o", "w", "enter", "…"}, nil},
		"text that holds an abandonment":        {[]string{"…", "p", "x", "y", "b", "e", "…"}, nil},
		"text with a q in it":                   {[]string{"…", "i", "q", "u", "…"}, nil},
		"a word made of the diff's keys":        {[]string{"…", "2", "s", "o", "f", "a", "…"}, nil},
		"and one that opens the note":           {[]string{"…", "2", "s", "o", "r", "r", "y", "enter", "…"}, nil},
		"a key after those and a pause":         {[]string{"…", "2", " ", "…", "a", "…"}, approval},
		"a yes at once":                         {[]string{"…", "x", "y", "…"}, Abandon{}},
		"a word that starts with a yes":         {[]string{"…", "x", "y", "z", "…"}, nil},
		"q after a stray key":                   {[]string{"…", "z", "q", "…"}, Leave{}},
		"a note that holds keys":                {[]string{"…", "r", "a", "q", "…", "enter"}, Decide{Action: state.Reject, Snapshot: "snap1", Note: "aq"}},
		"an empty note":                         {[]string{"…", "r", "enter"}, nil},
		"a note cancelled and taken up":         {[]string{"…", "r", "no", "esc", "r", "!", "enter"}, Decide{Action: state.Reject, Snapshot: "snap1", Note: "no!"}},
		"a waiver":                              {[]string{"…", "w", "down", "down", "enter"}, Decide{Action: state.Waive, Snapshot: "snap1", Finding: "F2"}},
		"abandon":                               {[]string{"…", "x", "…", "y"}, Abandon{}},
		"abandon, not confirmed":                {[]string{"…", "x", "a", "y", "…"}, nil},
	} {
		if got := play(open(diffs{"base": {Text: patchOf("a.go", "new")}}, reviewGate), c.keys...); got != c.want {
			t.Errorf("%s: chose %#v, want %#v", name, got, c.want)
		}
	}
}

func TestEachKeyPutsOffTheArming(t *testing.T) {
	m := open(nil, reviewGate)
	first := timerRang{m, m.timer}
	play(m, "h")
	if m.Update(first); strings.Contains(footer(m), "approve") {
		t.Errorf("armed while the typing goes on: %s", footer(m))
	}
	if play(m, "…"); !strings.HasPrefix(footer(m), "a approve, r reject") {
		t.Errorf("footer after a pause: %s", footer(m))
	}
}

func TestAnUnknownKeyFreezesNothing(t *testing.T) {
	m := open(diffs{"base": {Text: patchOf("a.go", "new")}}, reviewGate)
	play(m, "…", "z", "2", "y", "j")
	if !strings.HasPrefix(footer(m), "a approve") || !strings.Contains(screen(m), "›  1 - old") {
		t.Errorf("%s\n%s", screen(m), footer(m))
	}
}

func TestOnlyAReviewCanBeApproved(t *testing.T) {
	const stuck = "r reply, w waive, b keep on a branch, x abandon, q later"
	for event, want := range map[state.Payload]string{
		state.Gate{Kind: state.Question, Snapshot: "snap1"}:         stuck,
		state.Gate{Kind: state.Stalled, Snapshot: "snap1"}:          stuck,
		state.Gate{Kind: "newer", Snapshot: "snap1"}:                stuck,
		state.Ended{Status: state.NoPass, Limit: state.OutOfRounds}: "+ more rounds, b keep on a branch",
		state.Ended{Status: state.NoPass, Limit: state.OutOfBudget}: "+ new budget, b keep on a branch",
		state.Ended{Status: state.NoPass, Limit: state.Conflict}:    "m have it merged, q later",
		state.Ended{Status: state.Accepted}:                         "q back",
	} {
		m := open(nil, event)
		if choice := play(m, "…", "a", "…"); choice != nil || !strings.HasPrefix(footer(m), want) {
			t.Errorf("%+v: chose %v, footer %q", event, choice, footer(m))
		}
	}
}

func TestANewBudgetMustCoverWhatIsSpent(t *testing.T) {
	m := open(nil, state.Ended{Status: state.NoPass, Limit: state.OutOfBudget})
	if choice := play(m, "…", "+", "$1", "enter"); choice != nil || !strings.Contains(screen(m), "$1.50 is already spent") {
		t.Fatalf("chose %v:\n%s", choice, screen(m))
	}
	if choice, _ := play(m, "0", "enter").(Extend); choice.More.Budget == nil || *choice.More.Budget != (specs.Budget{USD: 10, Tokens: 9000}) {
		t.Errorf("chose %+v", choice.More.Budget)
	}
}

func TestANoteOutlastsAnError(t *testing.T) {
	m := open(nil, reviewGate)
	play(m, "…", "r", "paste:keep me", "enter")
	if m.Done(errors.New("busy")); !strings.Contains(screen(m), "keep me") {
		t.Errorf("the note is gone:\n%s", screen(m))
	}
}

func TestTheDiffSaysWhatItLeavesOut(t *testing.T) {
	m := open(diffs{"base": {Text: patchOf("big.txt", "new"), Cut: []string{"big.txt"}}}, reviewGate)
	play(m, "…", "2")
	for _, want := range []string{"! diff cut", "This diff is cut to fit: 1 file", "only the start of this file", "1 + new"} {
		if !strings.Contains(screen(m), want) {
			t.Errorf("no %q in\n%s", want, screen(m))
		}
	}
}

func TestTheDiffSinceTheLastLook(t *testing.T) {
	m := open(diffs{"base": {Text: patchOf("a.go", "all")}, "snap1": {Text: patchOf("b.go", "recent")}},
		reviewGate, state.Decided{Action: state.Reject, Note: "more"}, state.RoundBegan{Round: 2},
		state.Made{Snapshot: "snap2", Files: 2}, state.Gate{Kind: state.Review, Snapshot: "snap2"})
	play(m, "…")
	_, load := m.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("d")})
	if m.Update(load()); !strings.Contains(screen(m), "+ recent") || strings.Contains(screen(m), "+ all") {
		t.Errorf("since the last look:\n%s", screen(m))
	}
	if choice := play(m, "d", "E"); choice != (Edit{"a.go"}) {
		t.Errorf("chose %v in the whole diff", choice)
	}
}

func TestDialogsFitTheWindow(t *testing.T) {
	for _, keys := range [][]string{{"r", "paste:" + strings.Repeat("漢字 ", 200)}, {"w", "down"}, {"x"}, {"A"}, {"A", "2", "enter"}} {
		m := open(diffs{"base": {Text: patchOf("a.go", strings.Repeat("👩‍💻", 90))}}, reviewGate)
		play(m, append([]string{"…", "2"}, keys...)...)
		for width := range 140 {
			m.Resize(width, width%30)
			if frame := screen(m); width >= 80 && width%30 >= 10 { // the viewer cuts a smaller one
				tuitest.CheckFits(t, frame, width, width%30)
			}
		}
	}
}

func TestNoKeyHasTwoMeanings(t *testing.T) {
	meanings := map[string]string{}
	for _, section := range []keys.Section{Keys, DiffKeys, RaceKeys, {Bindings: []keys.Binding{keys.Up, keys.Down, keys.Top, keys.Bottom, keys.Help}}} {
		for _, b := range section.Bindings {
			for _, key := range b.Keys {
				if other, taken := meanings[key]; taken {
					t.Errorf("%q is both %q and %q", key, other, b.Help)
				}
				meanings[key] = b.Help
			}
		}
	}
}

func TestTheEvidenceClaimsNoMoreThanWasShown(t *testing.T) {
	red := state.Checked{Results: []state.CheckResult{{Name: "tests", ExitCode: 1}}}
	for level, hasBaseline := range map[specs.Level]bool{specs.L1: false, specs.L2: true} {
		m := open(nil, red, state.Proved{Held: true, Text: "not proved", Flags: []state.Flag{{Text: "see above"}}}, reviewGate)
		m.run.Baseline, m.run.Spec.Autonomy = &red, level
		m.Resize(120, 40)
		if view := screen(m); !strings.Contains(view, theme.Warn+" not proved") || strings.Contains(view, "it failed before") != hasBaseline {
			t.Errorf("%s shows\n%s", level, view)
		}
	}
}

func TestTheSelectedFilesWholePathStaysInView(t *testing.T) {
	path := strings.Repeat("a-long-folder/", 6) + "config.schema.json"
	m := open(diffs{"base": {Text: patchOf(path, "new") + patchOf("z.go", "new")}}, reviewGate)
	m.Resize(160, 42)
	if play(m, "…", "2"); !strings.Contains(screen(m), " "+path+" 1/2") {
		t.Errorf("the foot lacks the path:\n%s", screen(m))
	}
}
