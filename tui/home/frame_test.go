package home

import (
	"context"
	"errors"
	"flag"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"pgregory.net/rapid"

	"loopgate/runner"
	"loopgate/specs"
	"loopgate/state"
	"loopgate/state/stats"
	"loopgate/tui/internal/board"
	"loopgate/tui/route"
	"loopgate/tui/theme"
	"loopgate/tui/tuitest"
)

var update = flag.Bool("update", false, "write the golden frames")

func init() { _ = flag.Set("rapid.seed", "1") }

var noon = time.Date(2030, 3, 15, 12, 0, 0, 0, time.UTC)

// sample has one row of each kind. Words ends up in every place that a file or an agent can write to.
func sample(words string) []row {
	spec := specs.Default()
	spec.Goal, spec.Rules, spec.Checks = "Accept trailing commas"+words, []string{"No API change" + words}, []specs.Check{{Run: "make test" + words}}
	card := func(kind board.Kind, task, standing string, age time.Duration) row {
		return row{section: sectionOf[kind], card: board.Card{
			Root: "/shop", ID: "20300315-115000-" + standing, Name: specs.Slugify(task), Task: task + words, Kind: kind, Standing: standing + words,
			Updated: noon.Add(-age), Round: "round 2/4", Agents: "claude -> codex" + words,
			Spend: state.Spend{Usage: state.Usage{USD: 0.42, HasCost: kind != board.Queued}},
		}}
	}
	waiting, landed := card(board.Gate, "Accept trailing commas", "waiting at the gate", 5*time.Minute), card(board.Finished, "Document the flags", "commit 1a2b3c4", time.Hour)
	waiting.card.Label, waiting.card.Reason, waiting.card.Evidence = "commas"+words, "the checker passed it"+words, "2 files, +10 -3"+words
	undone := card(board.Finished, "Drop the cache", "undone", 50*time.Hour)
	landed.card.Status, undone.card.Status, undone.card.Undone = state.Accepted, state.Accepted, true
	return []row{
		waiting, card(board.Working, "Rename isError to isErr\nin every package, and in the docs", "checker, round 2/4", 0),
		card(board.Queued, "空のリストは拒否する", "queued", time.Minute), landed, undone,
		{section: ownSpecs, slug: "commas", spec: spec, open: waiting.card},
		{section: ownSpecs, slug: "文書" + words, path: "/shop/.loops/specs/文書.yaml", spec: spec,
			last: &state.Row{Verdict: state.RowPass, Date: noon.Add(-3 * time.Hour)}, trust: stats.Trust{Level: specs.L1, Sample: 4, Clean: 4, Earned: true, Next: specs.L2}},
		{section: ownSpecs, slug: "oops", err: &specs.Error{File: "/shop/.loops/specs/oops.yaml", Line: 2, Message: `unknown key "autonomi"` + words}},
		{section: builtIn, slug: "bug-hunt", spec: spec},
	}
}

func showing(t *theme.Theme, rows []row) *Screen {
	s := New(context.Background(), &runner.Project{Store: state.NewStore("/shop", "/shop/.git")}, t, func() time.Time { return noon })
	s.stale = false
	s.Update(polled{overview{rows: rows}})
	return s
}

func letter(s string) tea.KeyMsg { return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(s)} }

func TestGoldenFrames(t *testing.T) {
	s := showing(theme.Plain(), sample(""))
	s.Resize(80, 23)
	tuitest.Golden(t, "testdata/narrow.txt", s.View(), *update)
	s.Resize(130, 26)
	s.Update(tea.MouseMsg{X: 5, Y: 6, Button: tea.MouseButtonLeft, Action: tea.MouseActionPress})
	tuitest.Golden(t, "testdata/wide.txt", s.View(), *update)
}

func TestTheCursorStaysOnItsRowAsRunsComeAndGo(t *testing.T) {
	s := showing(theme.Plain(), sample("")[5:])
	s.move(2)
	if s.Update(polled{overview{rows: sample("")}}); s.selected().slug != "oops" {
		t.Errorf("the cursor slid to %s", s.selected().slug)
	}
}

func TestAfterADecisionTheCursorGoesToTheNextGate(t *testing.T) {
	rows := func(kinds ...board.Kind) (rows []row) {
		for i, kind := range kinds {
			rows = append(rows, row{section: sectionOf[kind], card: board.Card{ID: "abc"[i : i+1], Kind: kind}})
		}
		return rows
	}
	s := showing(theme.Plain(), rows(board.Gate, board.Gate, board.Gate))
	expect := func(msg tea.Msg, want string) {
		t.Helper()
		if s.Update(msg); s.selected().card.ID != want {
			t.Fatalf("after %+v it is on %s", msg, s.selected().card.ID)
		}
	}
	expect(tea.KeyMsg{Type: tea.KeyDown}, "b")
	expect(route.Decided{ID: "b"}, "c")
	expect(polled{overview{rows: rows(board.Gate, board.Working, board.Gate)}}, "c")
	expect(route.Decided{ID: "c"}, "a")
	expect(polled{overview{rows: rows(board.Working, board.Working, board.Working)}}, "a")
	expect(polled{overview{rows: rows(board.Working, board.Gate, board.Working)}}, "b")
	expect(tea.KeyMsg{Type: tea.KeyDown}, "c")
	expect(polled{overview{rows: rows(board.Gate, board.Gate, board.Working)}}, "c")
}

func TestTrustWaitsUntilEveryCommandHasBeenShown(t *testing.T) {
	s := showing(theme.Plain(), sample(""))
	s.Resize(80, 23)
	s.Update(started{err: &runner.Untrusted{Commands: append(strings.Fields(strings.Repeat("true ", 40)), "the-last-one")}})
	yes := letter("y")
	if s.Update(yes) != nil || strings.Contains(s.View(), "the-last-one") || s.Update(yes) != nil {
		t.Fatal("it was trusted unseen")
	}
	s.Update(tea.KeyMsg{Type: tea.KeyEnd})
	if !strings.Contains(s.View(), "the-last-one") || s.Update(yes) == nil || !s.launch.options.Trust {
		t.Fatal("it could not be trusted once seen")
	}
}

func TestNoFrameExceedsItsWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := []string{" word", "語", "👩‍👩‍👧", "\x1b[2J", "\t", "\n", strings.Repeat("long", 40)}
		words := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "words"), "")
		s := showing(theme.New(false, theme.Colors256), sample(words))
		messages := []tea.Msg{
			tea.KeyMsg{Type: tea.KeyDown}, tea.KeyMsg{Type: tea.KeyEnd}, tea.KeyMsg{Type: tea.KeyEsc}, letter("t"), letter("x"), letter("A"), letter("/"), letter(words),
			started{err: &runner.NeedsTask{Question: words}}, started{err: &runner.Untrusted{Commands: []string{words}}},
			polled{overview{rows: append([]row{{section: firstStep, offer: firstTask}}, sample(words)[8]), err: errors.New(words)}},
		}
		for _, msg := range rapid.SliceOfN(rapid.SampledFrom(messages), 1, 10).Draw(t, "messages") {
			width, height := rapid.IntRange(0, 200).Draw(t, "width"), rapid.IntRange(0, 60).Draw(t, "height")
			s.Resize(width, height)
			s.Update(msg)
			frame := s.View()
			if tuitest.CheckFits(t, frame, width, height); strings.Contains(frame, "\x1b[2J") {
				t.Fatalf("an escape code got through: %q", frame)
			}
		}
	})
}
