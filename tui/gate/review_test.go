package gate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/internal/git"
	"loopgate/specs"
	"loopgate/state"
	"loopgate/tui/theme"
)

// work is a real repository, and the folder of a run in it.
type work struct {
	testing.TB
	repo         *git.Repo
	base, folder string
}

func newWork(t testing.TB, files map[string]string) *work {
	w, dir := &work{TB: t, folder: t.TempDir()}, t.TempDir()
	w.write(dir, files)
	var err error
	w.repo, err = git.Init(context.Background(), dir, "first")
	w.must(err)
	w.base, err = w.repo.Resolve(context.Background(), "HEAD")
	w.must(err)
	return w
}

func (w *work) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w *work) write(dir string, files map[string]string) {
	for name, content := range files {
		w.must(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
}

// gate changes files, and opens a gate on them with the cursor at the top of the diff.
func (w *work) gate(files map[string]string, flags []state.Flag, events ...state.Payload) *Model {
	w.write(w.repo.Root, files)
	snapshot, err := w.repo.Snapshot(context.Background(), "")
	w.must(err)
	run := &state.Run{}
	for _, event := range append(append([]state.Payload{
		state.Started{ID: "run", Spec: specs.Spec{Autonomy: specs.L2}, Base: w.base}, state.RoundBegan{Round: 1},
		state.Made{Snapshot: snapshot.Commit, Flags: flags},
	}, events...), state.Gate{Kind: state.Review, Snapshot: snapshot.Commit}) {
		run.Apply(state.Event{Data: event})
	}
	m := New(context.Background(), theme.Plain(), w.repo, run)
	w.must(m.SetFolder(w.folder))
	m.Resize(80, 50)
	settle(m, m.Init())
	play(m, "…")
	settle(m, func() tea.Msg { return tea.KeyMsg{Type: tea.KeyTab} })
	return m
}

// settle runs a command, and all that follow from it.
func settle(m *Model, cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	switch msg := cmd().(type) {
	case tea.BatchMsg:
		for _, cmd := range msg {
			settle(m, cmd)
		}
	default:
		_, cmd = m.Update(msg)
		settle(m, cmd)
	}
}

// shows fails unless the screen has each of these, with runs of spaces and box edges as one space.
func (w *work) shows(m *Model, wanted ...string) {
	w.Helper()
	flat := strings.Join(strings.Fields(strings.NewReplacer("│", "", "›", "").Replace(screen(m))), " ")
	for _, words := range wanted {
		if absent, not := strings.CutPrefix(words, "not "); strings.Contains(flat, absent) == not {
			w.Errorf("want %q in\n%s", words, flat)
		}
	}
}

// numbered is a file of 60 lines, with some of them replaced.
func numbered(replacements ...string) string {
	var file string
	for n := range 60 {
		file += fmt.Sprintf("line %02d\n", n+1)
	}
	return strings.NewReplacer(replacements...).Replace(file)
}

func TestContextOnDemand(t *testing.T) {
	w := newWork(t, map[string]string{"a": numbered()})
	m := w.gate(map[string]string{"a": numbered("line 30\n", "thirty\nmore\n")}, nil)
	w.shows(m, "⋯ 26 lines · line 26 27 line 27", "34 line 33 ⋯ 27 lines")
	play(m, "}", "o")
	w.shows(m, "⋯ 16 lines 17 line 17", "44 line 43 ⋯ 17 lines")
	play(m, "g", "j", "o")
	w.shows(m, "⋯ 6 lines 7 line 07")
	play(m, "O", "G")
	w.shows(m, "61 line 60", "not ⋯")
}

func TestFindingsFlagsAndProofsStandBesideTheirLines(t *testing.T) {
	w := newWork(t, map[string]string{"a": numbered("line 02", "func TestAll()", "line 20", "func TestA()"), "caller": numbered()})
	m := w.gate(map[string]string{"a": numbered("line 02", "func TestAll()", "line 20", "func TestA()", "line 05", "x # noqa", "line 30\n", "")},
		[]state.Flag{{File: "a", Text: "Edits TestA."}, {File: "a", Text: "Adds # noqa to it."}},
		state.Judged{Verdict: state.Verdict{Findings: []state.Finding{
			{ID: "F1", Severity: state.Blocker, File: "./a", Line: 50, Text: "far\x1b[2J off"}, {ID: "F2", File: "caller", Line: 9, Text: "missed"},
			{ID: "F3", File: "a", Line: 999, Text: "nowhere"}, {ID: "F4", File: "../outside", Line: 1},
		}}},
		state.Tried{Finding: "F1", Proof: state.Proof{Repro: state.Repro{Run: "make it"}, Outcome: state.Proven, Output: "it broke"}})
	w.shows(m, "5 + x # noqa ┃ ! flag ┃ Adds", "30 - line 30 ┃ ! flag ┃ Edits TestA", "┃ nowhere 1 line 01", "not outside")
	play(m, "G")
	w.shows(m, "50 line 51 ┃ ✗ F1 · blocker · line 50 · proven ┃ far off ┃ $ make it ┃ it broke", "caller not changed", "9 line 09 ┃ ○ F2")
}

func TestViewedMarksLastUntilTheFileChanges(t *testing.T) {
	w := newWork(t, map[string]string{"a": "1\n", "b": "1\n", "c": "1\n"})
	play(w.gate(map[string]string{"a": "2\n", "b": "2\n", "c": "2\n"}, nil), " ", " ")
	m := w.gate(map[string]string{"b": "3\n"}, nil)
	w.shows(m, "a +1 -1 ✓ viewed b +1 -1 1 - 1 1 + 3 c +1 -1 1 - 1")
	play(m, "f", "j", "j", " ")
	w.shows(m, "✓ M a +1 -1 M b +1 -1 ✓ M c", "2/3 viewed")
}

func TestCommentsAreKeptUntilTheyAreSent(t *testing.T) {
	w := newWork(t, map[string]string{"a": numbered()})
	m := w.gate(map[string]string{"a": numbered("line 10", "ten", "line 40", "forty")}, nil)
	play(m, "}", "c", "why?", "enter", "}", "V", "j", "j", "j", "c", "typo", "esc", "c", "s", "enter", "k", "c", "gone", "enter", "j", "c")
	m.dialog.field.Press(tea.KeyMsg{Type: tea.KeyCtrlU})
	if choice := play(m, "enter", "a", "…"); choice != nil {
		t.Fatalf("chose %v with comments unsent", choice)
	}
	w.shows(m, "Approve without sending 2 comments?")

	m = w.gate(map[string]string{"a": numbered("line 10", "ten\nmore", "line 40", "forty")}, nil)
	want := &state.Comments{{File: "a", Line: 10, Old: true, Text: "why?"}, {File: "a", Line: 41, EndLine: 43, Text: "typos"}}
	if got, _ := play(m, "r", "enter").(Decide); !reflect.DeepEqual(got.Comments, want) {
		t.Fatalf("sent %+v, want %+v", got.Comments, want)
	}
	m.Done(errors.New("busy"))
	w.shows(w.gate(nil, nil), "2 comments")
	play(m, "enter")
	m.Done(nil)
	w.shows(w.gate(nil, nil), "not comment")
}

func TestASentCommentIsListedWithItsWords(t *testing.T) {
	w := newWork(t, map[string]string{"a": "1\n"})
	sent := state.Decided{Action: state.Reject, Comments: &state.Comments{{ID: "C1", File: "a", Line: 1, Text: "name the number"}}}
	m := w.gate(map[string]string{"a": "2\n"}, nil, sent)
	play(m, "3")
	w.shows(m, "C1 open · comment · a:1 you, round 1 name the number")
}

func TestACommentWhoseLineIsGoneJoinsTheNote(t *testing.T) {
	w := newWork(t, map[string]string{"a": "1\n"})
	play(w.gate(map[string]string{"a": "2\n"}, nil), "G", "c", "even", "enter")
	if got, _ := play(w.gate(map[string]string{"a": "3\n"}, nil), "r", "enter").(Decide); got.Note != "On what was a:1: even" || got.Comments != nil {
		t.Errorf("chose %+v", got)
	}
}

func TestAnApprovalLeavesOutWhatIsDropped(t *testing.T) {
	w := newWork(t, map[string]string{"a": numbered()})
	play(w.gate(map[string]string{"a": numbered("line 10\n", "", "line 40", "forty"), "b": "new\n"}, nil), "}", "D", "D", "}", "D", "]", "D")

	m := w.gate(map[string]string{"a": numbered("line 40", "forty"), "b": "newer\n"}, nil)
	want := &state.Part{Except: []string{"b"}, Hunks: []state.Hunk{{File: "a", Line: 37, EndLine: 43, OldLine: 37, OldEndLine: 43}}}
	if got, _ := play(m, "a", "…").(Decide); !reflect.DeepEqual(got.Part, want) {
		t.Errorf("approved %+v, want %+v", got.Part, want)
	}
	w.shows(w.gate(map[string]string{"a": numbered("line 40", "40")}, nil), "1 dropped", "1 drop lapsed", "is no longer dropped")

	early := New(context.Background(), theme.Plain(), w.repo, m.run)
	w.must(early.SetFolder(w.folder))
	if choice := play(early, "…", "a", "…"); choice != nil {
		t.Errorf("chose %+v before the diff was read", choice)
	}
}

func TestStrayTextLeavesNoMark(t *testing.T) {
	w := newWork(t, map[string]string{"a": "1\n"})
	play(w.gate(map[string]string{"a": "2\n"}, nil), "G", "i", " ", "D", "c", "at", "enter", "…")
	if _, err := os.Stat(filepath.Join(w.folder, marksFile)); err == nil {
		t.Error("something was marked")
	}
}

// BenchmarkFrame presses a key and draws, in a diff of 20,000 changed lines. A frame has 16 ms.
func BenchmarkFrame(b *testing.B) {
	for _, files := range []int{1, 100} {
		before, after := map[string]string{}, map[string]string{}
		for file := range files {
			var old strings.Builder
			for n := range 10_000 / files {
				fmt.Fprintf(&old, "\tif total := sum(rows[%d], \"größe\"); total < limit { // stay below the limit\n", n)
			}
			name := fmt.Sprintf("f%03d.go", file)
			before[name], after[name] = old.String(), strings.ReplaceAll(old.String(), "< limit", "<= most")
		}
		w := newWork(b, before)
		run := w.gate(after, nil).run
		for _, size := range [][2]int{{80, 24}, {200, 60}} {
			for _, action := range []string{"scroll", "next-match", "new-search", "resize"} {
				m := New(context.Background(), theme.New(true, theme.Colors256), w.repo, run)
				m.Resize(size[0], size[1])
				settle(m, m.Init())
				play(m, "…", "/", "total", "enter")
				b.Run(fmt.Sprintf("%d-files/%dx%d/%s", files, size[0], size[1], action), func(b *testing.B) {
					for i := 0; b.Loop(); i++ {
						switch action {
						case "scroll":
							m.Update(tea.KeyMsg{Type: tea.KeyPgDown})
						case "next-match":
							play(m, "n")
						case "new-search":
							play(m, "/", "total", "enter")
						default:
							m.Resize(size[0]-i%2, size[1])
						}
						m.View()
					}
				})
			}
		}
	}
}
