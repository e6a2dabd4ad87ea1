package memory

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"pgregory.net/rapid"

	"loopgate/runner"
	"loopgate/runner/curate"
	"loopgate/runner/learn"
	"loopgate/state"
	"loopgate/state/vault"
	"loopgate/tui/route"
	"loopgate/tui/theme"
	"loopgate/tui/tuitest"
)

var update = flag.Bool("update", false, "write the golden frames")

func init() { _ = flag.Set("rapid.seed", "1") }

var noon = time.Date(2030, 3, 15, 12, 0, 0, 0, time.UTC)

// showing returns a screen with n made-up rows of each sort, which all hold words.
func showing(t *theme.Theme, n int, words string) *Screen {
	s := New(context.Background(), &runner.Project{}, t, func() time.Time { return noon }, route.Memory{})
	s.vault, s.scope, s.found = &vault.Vault{Root: "/notes"}, vault.Project{Name: "shop", InRepo: true}, true
	var (
		open     []vault.OpenItem
		hits     []vault.Hit
		items    []vault.Item
		lessons  []learn.Standing
		failures []curate.Failure
	)
	review := curate.Review{Health: curate.Health{Level: curate.Warning, Lines: 130}}
	for i := range n {
		id, spot := fmt.Sprint(i), curate.Spot{File: "CLAUDE.md", Line: i + 3, Text: words}
		open = append(open, vault.OpenItem{ID: id, Text: words, Date: noon.AddDate(0, 0, -9*i).Format(time.DateOnly), Run: words})
		hits = append(hits, vault.Hit{Path: "Knowledge/" + id + ".md", Title: words, Excerpt: words, Line: 2})
		items = append(items, vault.Item{ID: id, Path: "Inbox/inbox.md", Text: words, Kind: vault.Kinds[i%5]})
		lesson := learn.Standing{ID: "L" + id, Text: words, Target: "CLAUDE.md", Change: words, State: learn.Held, Why: words, Runs: []string{"1-fix"}, Sightings: []learn.Weighed{
			{Sighting: vault.Sighting{At: noon, Run: "1-fix", Source: "reflection", Text: words}},
			{Sighting: vault.Sighting{At: noon, Run: "2-fix", Source: "finding", Text: words}, Discounted: "an echo"},
		}}
		if i == 0 {
			lesson.State, lesson.Why, lesson.AppliedAt = string(vault.Applied), "", &noon
			lesson.Effect = &learn.Effect{Trend: learn.Worse, Revert: true, Advice: words, Before: learn.Sample{Runs: 5, Passes: 4, PassRate: new(0.8), MeanRounds: new(2.4)}}
		}
		lessons = append(lessons, lesson)
		failures = append(failures, curate.Failure{ID: id, Command: words, Output: words, Category: "test", Count: 2, Last: noon})
		review.Stale = append(review.Stale, curate.Finding{Why: words, Entries: []curate.Spot{spot}})
		review.Candidates = append(review.Candidates, curate.Candidate{Spot: spot, Why: words, Ready: i == 0})
		review.Health.Files = []curate.FileHealth{{File: "MEMORY.md", Path: words, Kind: curate.Index, Reader: "claude", Lines: 130, Level: curate.Warning}}
	}
	s.working.take(state.Memory{Text: strings.Repeat("- "+words+"\n", n)}, "", open)
	s.notes.take(listing{}, hits)
	s.notes.preview = preview{path: "Knowledge/0.md", text: "# Note\n```\nrm\n```\n", fresh: true}
	s.inbox.take(items)
	s.lessons.take(lessons)
	s.own.place = &curate.Place{}
	s.own.take(&review, failures)
	s.setup.take([]vault.Offer{{Path: words, Why: words}})
	return s
}

// press drops the commands, so nothing is read or written.
func press(s *Screen, name string) {
	msg, named := map[string]tea.Msg{
		"down": tea.KeyMsg{Type: tea.KeyDown}, "end": tea.KeyMsg{Type: tea.KeyEnd}, "tab": tea.KeyMsg{Type: tea.KeyTab},
		"enter": tea.KeyMsg{Type: tea.KeyEnter}, "esc": tea.KeyMsg{Type: tea.KeyEsc},
		"click": tea.MouseMsg{X: 5, Y: 6, Button: tea.MouseButtonLeft, Action: tea.MouseActionPress},
		"wheel": tea.MouseMsg{X: 70, Y: 18, Button: tea.MouseButtonWheelDown},
	}[name]
	if !named {
		msg = tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
	}
	s.Update(msg)
}

func TestGoldenFrames(t *testing.T) {
	for name, frame := range map[string]struct {
		width int
		keys  string
	}{"working": {80, "end"}, "filing": {80, "3 n w"}, "lessons": {120, "4"}, "own": {80, "5"}} {
		s := showing(theme.Plain(), 3, "Run the linter before each commit")
		s.Resize(frame.width, 23)
		for key := range strings.FieldsSeq(frame.keys) {
			press(s, key)
		}
		tuitest.Golden(t, "testdata/"+name+".txt", s.View(), *update)
	}
}

func TestNoFrameExceedsItsWindowOrObeysANote(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SampledFrom([]string{"", "解析器🎉", strings.Repeat("long語", 60), "a\tb\r\n\x1b]0;title\a\x1b[2J\u202e"}).Draw(t, "words")
		s := showing(theme.New(true, theme.Colors256), rapid.IntRange(0, 40).Draw(t, "rows"), words)
		if rapid.IntRange(0, 5).Draw(t, "no vault") == 0 {
			s.vault, s.setup.err = nil, errors.New(words)
		}
		keys := strings.Fields("down end tab tab enter esc click wheel 2 3 4 5 / x w f F n a q")
		for _, key := range rapid.SliceOfN(rapid.SampledFrom(keys), 1, 15).Draw(t, "keys") {
			width, height := rapid.IntRange(0, 200).Draw(t, "width"), rapid.IntRange(0, 60).Draw(t, "height")
			s.Resize(width, height)
			press(s, key)
			s.Footer()
			frame := s.View()
			tuitest.CheckFits(t, frame, width, height)
			if strings.ContainsAny(frame, "\a\r\t\u202e") || strings.Contains(frame, "\x1b[2J") {
				t.Fatalf("a control code is in %q", frame)
			}
		}
	})
}
