package grill

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"loopgate/internal/atomicfile"
	"loopgate/specs"
	"loopgate/state"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// formIn opens a form on a folder of these files. No agent is installed unless bin/ holds one.
func formIn(t *testing.T, edit string, files map[string]string) *Form {
	root := t.TempDir()
	t.Setenv("PATH", filepath.Join(root, "bin"))
	t.Setenv("XDG_CONFIG_HOME", root)
	var names []string
	for name, content := range files {
		must(0, atomicfile.Write(filepath.Join(root, name), []byte(content), 0o755))
		names = append(names, name)
	}
	return must(open(state.NewStore(root, root), names, edit))
}

func (f *Form) read(name string) string {
	return string(must(os.ReadFile(filepath.Join(f.store.Root, name))))
}

func TestDefaultsComeFromTheRepository(t *testing.T) {
	f := formIn(t, "", map[string]string{"go.mod": "", "parser/list.go": "", "README.md": "", "bin/gemini": ""})
	s := must(f.Spec(Answers{Goal: {"Fix the parser, see `README.md`."}, Done: {"it parses [1,]"}}))
	want := specs.Default()
	want.Autonomy = specs.L2
	want.Slug, want.Goal, want.Rules = "fix-the-parser-see-readme-md", "Fix the parser, see `README.md`.", []string{"Done when: it parses [1,]"}
	want.Inputs, want.Checks = []string{"parser/", "README.md"}, []specs.Check{{Name: "tests", Run: "go test ./..."}}
	want.Maker, want.Checker = "gemini", "gemini"
	if !reflect.DeepEqual(s, want) {
		t.Errorf("got  %+v\nwant %+v", s, want)
	}
}

func TestChecksFollowTheConfigUntilTheyAreChanged(t *testing.T) {
	f := formIn(t, "", map[string]string{".loops/config.yaml": "checks: [{name: unit, run: make unit, timeout: 1m}]"})
	for _, c := range []struct {
		answer []string
		want   []specs.Check
	}{
		{[]string{"make unit"}, nil},
		{[]string{""}, []specs.Check{}},
		{[]string{"make fast"}, []specs.Check{{Name: "unit", Run: "make fast", Timeout: time.Minute}}},
		{[]string{"go test ./a", "go test ./b", "make unit"}, []specs.Check{
			{Name: "tests", Run: "go test ./a"}, {Name: "tests-2", Run: "go test ./b"}, {Name: "unit", Run: "make unit", Timeout: time.Minute}}},
	} {
		if got := must(f.Spec(Answers{Goal: {"x"}, Check: c.answer})).Checks; !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q: %#v", c.answer, got)
		}
	}
}

func TestBadAnswersNameTheirField(t *testing.T) {
	f := formIn(t, "", nil)
	for field, answer := range map[Field]string{Goal: " ", Autonomy: "L4", Gate: "maybe", Rounds: "0", Budget: "5", Maker: "nobody", Slug: "../x"} {
		a := Answers{Goal: {"x"}}
		a[field] = []string{answer}
		_, err := f.Save(a, true)
		if bad, ok := errors.AsType[*AnswerError](err); !ok || bad.Field != field || f.Validate(field, answer) == nil {
			t.Errorf("%s %q: %v", field, answer, err)
		}
	}
	if entries := must(specs.List(f.store.Root)); len(entries) > 0 {
		t.Errorf("saved %v", entries)
	}
}

func TestSaveReplacesOnlyWhenTold(t *testing.T) {
	f := formIn(t, "", map[string]string{".loops/specs/a.json": `{"goal": "old"}`})
	a := Answers{Goal: {"new"}, Slug: {"a"}}
	if _, err := f.Save(a, false); !errors.As(err, new(*ExistsError)) || f.read(".loops/specs/a.json") != `{"goal": "old"}` {
		t.Fatalf("unasked: %v", err)
	}
	if s := must(f.Save(a, true)); s.Goal != "new" || !strings.HasPrefix(f.read(s.Path), "# ") {
		t.Errorf("replaced by %+v", s)
	}
}

const commented = `# Owned by the parser team.
goal: |
  Accept trailing commas.
  Lists only.
rules:
  - "Done when: [1,] parses"
  - No API change # agreed in review
maker: teammates-agent
checks:
  - {name: unit, run: make unit, required: false}
protect: [Makefile] # never
budget: {usd: 2.5, quota: 7%}
maxRounds: 3 # plenty
`

func TestEditKeepsWhatItDoesNotAskAbout(t *testing.T) {
	f := formIn(t, "a", map[string]string{".loops/specs/a.yaml": commented, "go.mod": ""})
	a := f.Filled(nil)
	if must(f.Save(a, false)); f.read(".loops/specs/a.yaml") != commented || f.Differs(a) || a.One(Done) != "[1,] parses" {
		t.Fatalf("with no change:\n%s", f.read(".loops/specs/a.yaml"))
	}
	meanwhile := strings.Replace(commented, "No API change", "No new exports", 1)
	must(0, os.WriteFile(f.base.Path, []byte(meanwhile), 0o644))
	a[Rounds] = []string{"6"}
	if must(f.Save(a, false)); f.read(".loops/specs/a.yaml") != strings.Replace(meanwhile, "3 #", "6 #", 1) {
		t.Errorf("with more rounds:\n%s", f.read(".loops/specs/a.yaml"))
	}
}

func TestChangeLevelCopiesAPresetAndRefusesAStaleLevel(t *testing.T) {
	f := formIn(t, "", nil)
	must(ChangeLevel(f.store.Root, "test-first", specs.L2, specs.L3))
	if file := f.read(".loops/specs/test-first.yaml"); !strings.Contains(file, "\nautonomy: L3 #") || !strings.Contains(file, "redFirst: true") {
		t.Errorf("%s", file)
	}
	if _, err := ChangeLevel(f.store.Root, "test-first", specs.L1, specs.L2); err == nil || must(specs.Load(f.store.Root, "test-first")).Autonomy != specs.L3 {
		t.Errorf("from the wrong level: %v", err)
	}
}

func TestSavedAnswersComeBackInAnEdit(t *testing.T) {
	f := formIn(t, "", nil)
	line := rapid.StringMatching(`[a-z#'"\[-][a-z :#'"語🎉,\]]{0,20}[a-z]`)
	rapid.Check(t, func(t *rapid.T) {
		a := Answers{
			Goal: {line.Draw(t, "goal")}, Done: {line.Draw(t, "done")}, Slug: {"a"},
			Rule: rapid.SliceOfN(line, 0, 3).Draw(t, "rules"), Input: rapid.SliceOfN(line, 0, 3).Draw(t, "inputs"),
			Check:  rapid.SliceOfN(line, 0, 3).Draw(t, "checks"),
			Budget: {rapid.SampledFrom([]string{"", "$0.5, 1h30m, 500000 tokens, 7%"}).Draw(t, "budget")},
		}
		must(f.Save(a, true))
		back := must(open(f.store, nil, "a")).Filled(nil)
		for field := range a {
			if !slices.Equal(back.List(field), a.List(field)) {
				t.Fatalf("%s came back as %q", field, back[field])
			}
		}
	})
}

func TestDrafts(t *testing.T) {
	f := formIn(t, "", nil)
	kept := Draft{At: "rule", Answers: Answers{Goal: {"x"}, Check: nil}, Stage: Asking, Advice: Advice{Questions: []FollowUp{{Question: "q", Answer: "a"}}}}
	must(0, f.Keep(kept))
	kept.Version = draftVersion
	if got, found := f.Draft(); !found || !reflect.DeepEqual(got, kept) || f.read(".loops/state/.gitignore") != "*\n" {
		t.Errorf("%+v", got)
	}
	if _, found := must(open(f.store, nil, "pr-review")).Draft(); found {
		t.Error("an edit was offered the draft of a new spec")
	}
	must(0, os.WriteFile(f.draftPath(), []byte(`{"version": 1, "ans`), 0o600))
	if _, found := f.Draft(); found || f.Discard() != nil || f.Discard() != nil {
		t.Error("a torn draft should be ignored, and discarded")
	}
}

func TestComplete(t *testing.T) {
	f := formIn(t, "", map[string]string{".env": "", "a/b/c": "", "a/b/d": "", "a/b.go": "", "a/b0": "", "ab": ""})
	for prefix, want := range map[string]string{"": "a/ ab", "a/": "a/b.go a/b/ a/b0", "./a/b/": "a/b/c a/b/d", ".": ".env", "z": ""} {
		if got := strings.Join(f.Complete(prefix), " "); got != want {
			t.Errorf("%q: %q, want %q", prefix, got, want)
		}
	}
}
