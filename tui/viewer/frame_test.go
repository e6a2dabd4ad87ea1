package viewer

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"pgregory.net/rapid"

	"loopgate/internal/git"
	"loopgate/runner"
	"loopgate/specs"
	"loopgate/state"
	"loopgate/tui/theme"
	"loopgate/tui/tuitest"
)

var update = flag.Bool("update", false, "write the golden frames")

func init() { _ = flag.Set("rapid.seed", "4") }

var dawn = time.Date(2030, 1, 2, 3, 4, 0, 0, time.UTC)

// history is a run of two rounds up to its gate. Words ends up in every place that an agent or a spec can write to.
func history(words, base, snapshot string) []state.Payload {
	spec := specs.Spec{
		Slug: "commas", Goal: "Accept trailing commas" + words, Autonomy: specs.L2, MaxRounds: 4, Maker: "claude", Checker: "gemini",
		Rules:  []string{"No public API changes" + words, "Errors keep their positions"},
		Checks: []specs.Check{{Name: "tests"}, {Name: "lint" + words}}, Budget: specs.Budget{USD: 5},
	}
	green := []state.CheckResult{{Name: "tests", Passed: true, Duration: 1200 * time.Millisecond},
		{Name: "lint" + words, Optional: true, ExitCode: 1, Duration: 40 * time.Millisecond, Output: "a.go:3: unused" + words}}
	finding := state.Finding{ID: "F1", Severity: state.Blocker, File: "list.go" + words, Line: 3, Text: "[,] parses" + words}
	round := func(n int, verdict state.Verdict) []state.Payload {
		return []state.Payload{
			state.RoundBegan{Round: n}, state.Entered{Phase: state.PhaseMaker},
			state.Called{Number: 2*n - 1, Role: state.Maker, Agent: "claude"},
			state.Returned{Usage: state.Usage{Tokens: 6200, USD: 0.21, HasTokens: true, HasCost: true}},
			state.Made{Snapshot: snapshot, Message: "Done." + words, Files: 1, Added: 1, Deleted: 1, Answers: map[string]string{"F1": "Fixed." + words},
				Flags: []state.Flag{{File: "list_test.go", Text: "an assertion was removed" + words}}},
			state.Entered{Phase: state.PhaseChecks}, state.Checked{Results: green}, state.Entered{Phase: state.PhaseChecker},
			state.Called{Number: 2 * n, Role: state.Checker, Agent: "gemini"}, state.Returned{}, state.Judged{Verdict: verdict},
		}
	}
	events := []state.Payload{
		state.Started{ID: "20300102-030400-commas", Spec: spec, Base: base},
		state.Readied{Agents: []state.AgentInfo{{Role: state.Maker, Name: "claude", Billing: "Claude subscription" + words},
			{Role: state.Checker, Name: "gemini", Billing: "GEMINI_API_KEY (metered)"}}},
		state.Noticed{Text: "gemini reports no cost, so the cap cannot count it" + words},
		state.Checked{Results: []state.CheckResult{{Name: "tests", ExitCode: 1}}},
	}
	events = append(events, round(1, state.Verdict{Verdict: state.Fail, Findings: []state.Finding{finding}})...)
	events = append(events, state.RoundFailed{Why: "the checker failed it"}, state.Noted{Text: "Mind empty lists" + words})
	events = append(events, round(2, state.Verdict{Verdict: state.Pass, Summary: "Both list forms parse." + words,
		Rules: []state.RuleResult{{Rule: 1, Met: true, Evidence: "go doc is unchanged" + words}}})...)
	return append(events, state.Gate{Kind: state.Review, Round: 2, Snapshot: snapshot})
}

func chatter(words string) []piece {
	return []piece{
		{3, state.Maker, state.Output{Kind: state.Text, Text: "## Plan\n- allow **one** comma before `]`\n- 空のリストは拒否する 🎉" + words + "\n"}},
		{3, state.Maker, state.Output{Kind: state.ToolCall, Tool: "Bash", Text: "go test ./..." + words, ID: "1"}},
		{3, state.Maker, state.Output{Kind: state.ToolResult, Text: "ok" + words, ID: "1"}},
		{4, state.Checker, state.Output{Kind: state.Text, Text: "Trying `[1,]` and `[,]`." + words, At: dawn.Add(75 * time.Second)}},
	}
}

// showing returns a screen that has read these events, three seconds apart.
func showing(t *theme.Theme, repo *git.Repo, payloads []state.Payload, pieces []piece) *Model {
	m := New(context.Background(), &runner.Project{Repo: repo, Store: state.NewStore("/nowhere", "/nowhere")}, t, "run", false)
	r := reading{feed: m.feed, live: true, afresh: true, pieces: pieces}
	for i, payload := range payloads {
		r.events = append(r.events, state.Event{Seq: i + 1, At: dawn.Add(time.Duration(3*i) * time.Second), Data: payload})
		if began, ok := payload.(state.RoundBegan); ok {
			r.round = began.Round
		}
	}
	m.now = dawn.Add(time.Duration(3*len(payloads)+6) * time.Second)
	m.Update(r)
	return m
}

// change makes a repository with two snapshots.
func change(t testing.TB, words string) (repo *git.Repo, base, snapshot string) {
	t.Helper()
	dir, ctx := t.TempDir(), context.Background()
	must(t, os.WriteFile(filepath.Join(dir, "list.go"), []byte("package list\n\nconst trailing = false\n"), 0o644))
	repo, err := git.Init(ctx, dir, "first")
	must(t, err)
	head, err := repo.Head(ctx)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "list.go"), []byte("package list\n\nconst trailing = true"+words+"\n"), 0o644))
	result, err := repo.Snapshot(ctx, "test")
	must(t, err)
	return repo, head.Commit, result.Commit
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestGoldenFrames(t *testing.T) {
	repo, base, snapshot := change(t, "")
	events := history("", base, snapshot)
	checking := showing(theme.Plain(), repo, events[:len(events)-3], chatter(""))
	atGate := showing(theme.Plain(), repo, events, chatter(""))
	atGate.Update(atGate.gate.Init()())
	for name, m := range map[string]*Model{"viewer": checking, "gate": atGate} {
		for _, size := range [][2]int{{80, 23}, {130, 30}} {
			m.Resize(size[0], size[1])
			frame := strings.ReplaceAll(m.View(), snapshot[:7], "abc1234")
			tuitest.Golden(t, fmt.Sprintf("testdata/%s-%d.txt", name, size[0]), frame, *update)
		}
	}
}

func TestWhatStopsARunIsOnScreen(t *testing.T) {
	working := history("", "base", "snapshot")[:7]
	for event, want := range map[state.Payload][]string{
		state.Waiting{Until: dawn.Add(10 * time.Minute), Why: "usage limit"}:                 {"Next try in 9m30s: usage limit"},
		state.Paused{Cause: state.ByAgent, Text: "claude is logged out", Fix: "Run /login."}: {"Paused: claude is logged out", "Run /login."},
		state.PauseAsked{}: {"Pausing when this phase ends", "nothing from the maker yet, 12s", "cost unknown (cap $5.00)"},
	} {
		m := showing(theme.Plain(), nil, append(working[:7:7], event), nil)
		m.Resize(80, 23)
		for _, words := range want {
			if !strings.Contains(m.View(), words) {
				t.Errorf("no %q in\n%s", words, m.View())
			}
		}
	}
}

func TestOnlyAProvedRedFirstGetsATick(t *testing.T) {
	for mark, proved := range map[string]state.Proved{
		theme.Pass: {Held: true, Text: "the outcome"},
		theme.Fail: {Text: "the outcome"},
		theme.Warn: {Held: true, Text: "the outcome", Flags: []state.Flag{{Text: "not proved"}}},
	} {
		events := history("", "base", "snapshot")[:11]
		started := events[0].(state.Started)
		started.Spec.RedFirst = true
		events[0] = started
		m := showing(theme.Plain(), nil, append(events, state.Entered{Phase: state.PhaseRedFirst}, proved), nil)
		m.Resize(160, 44)
		if view := m.View(); !strings.Contains(view, mark+" red-first") || !strings.Contains(view, mark+" the outcome") {
			t.Errorf("want %s twice in\n%s", mark, view)
		}
	}
}

func TestNewsOfTestsNamesItsCheck(t *testing.T) {
	tests := &state.Tests{Passed: 2, TestNews: state.TestNews{New: state.TestGroup{Count: 1, Names: []string{"adds"}}}}
	events := append(history("", "base", "snapshot")[:10], state.Checked{Results: []state.CheckResult{{Name: "unit", Passed: true, Tests: tests}}})
	m := showing(theme.Plain(), nil, events, chatter(""))
	m.Resize(160, 44)
	if view := m.View(); !strings.Contains(view, "check unit, new: adds") {
		t.Error(view)
	}
}

func TestOnlyAMovingRunHasTheRunningMarker(t *testing.T) {
	working := history("", "base", "snapshot")[:7:7]
	for marker, events := range map[string][]state.Payload{theme.Active: working, theme.Paused: append(working, state.Paused{Text: "interrupted"})} {
		m := showing(theme.Plain(), nil, events, nil)
		m.Resize(80, 23)
		if view := m.View(); !strings.Contains(view, marker+" maker") || strings.Contains(view, theme.Active) != (marker == theme.Active) {
			t.Errorf("want %s alone in\n%s", marker, view)
		}
	}
}

// The gate of a finished run takes keys at once, so its pages are among the frames.
func TestNoFrameExceedsItsWindow(t *testing.T) {
	nasty := " 漢字👩‍💻1️⃣\t\x1b[31m\x1b]0;title\a\u202e\r\n" + strings.Repeat("long", 40) + "\xff end"
	repo, base, snapshot := change(t, nasty)
	events, colors := history(nasty, base, snapshot), theme.New(true, theme.Colors256)
	var presses []tea.Msg
	for _, letter := range "1234[]/dfijkmnNrstvwxzGg+R" {
		presses = append(presses, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{letter}})
	}
	for _, kind := range []tea.KeyType{tea.KeyTab, tea.KeyEnter, tea.KeyEsc, tea.KeyLeft, tea.KeyPgUp, tea.KeyPgDown} {
		presses = append(presses, tea.KeyMsg{Type: kind})
	}
	presses = append(presses, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(nasty), Paste: true},
		tea.MouseMsg{X: 9, Y: 5, Button: tea.MouseButtonLeft}, tea.MouseMsg{X: 9, Y: 5, Button: tea.MouseButtonWheelUp})
	endings := [][]state.Payload{
		nil, {state.Gate{Kind: state.Question, Snapshot: snapshot, Text: nasty}}, {state.Paused{Text: nasty, Fix: nasty}},
		{state.Ended{Status: state.NoPass, Limit: state.OutOfRounds, Text: nasty}}, {state.Ended{Status: state.Accepted, Text: nasty}},
	}
	rapid.Check(t, func(t *rapid.T) {
		n := len(events) - rapid.IntRange(0, len(events)-1).Draw(t, "events left out")
		m := showing(colors, repo, append(events[:n:n], rapid.SampledFrom(endings).Draw(t, "ending")...), chatter(nasty))
		if m.gate != nil {
			m.Update(m.gate.Init()())
		}
		for range 10 {
			m.Update(rapid.SampledFrom(presses).Draw(t, "press"))
			width, height := rapid.IntRange(0, 200).Draw(t, "width"), rapid.IntRange(0, 60).Draw(t, "height")
			m.Resize(width, height)
			frame := m.View()
			if strings.Contains(frame, "\x1b]") || strings.Contains(frame, "\x1b[31m") || strings.ContainsAny(frame, "\t\r\a\u202e") {
				t.Fatalf("a control code got through: %q", frame)
			}
			tuitest.CheckFits(t, frame, width, height)
			if width >= 80 && height >= 20 { // here the layout must fit by itself, with nothing cut off
				tuitest.CheckFits(t, strings.Join(m.rows(), "\n"), width, height)
			}
		}
	})
}
