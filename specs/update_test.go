package specs

import (
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"loopgate/internal/fspath"
)

// The same cases on every run, unless -rapid.seed says otherwise.
func init() {
	for name, value := range map[string]string{"seed": "1", "checks": "40", "nofailfile": "true"} {
		_ = flag.Set("rapid."+name, value)
	}
}

const commented = `# About this loop

goal: Fix it   # the aim

# House rules
rules:
    # first
    - Note: keep it   # why
    - "Second"
    # - parked

max_rounds: 3 # enough
checks:
  - make test # quick
budget: {time: 2h, USD: $5} # agreed
# The end
`

func anySpec(t *rapid.T) Spec {
	awkward := rapid.SampledFrom([]string{"a", "b c", "null", "yes", "1.10", "#12", " #1", ": ", "- ", "\n", "\n  ", "\t", "!", "*", "'", `"`, `\`, "é", "{", ",", "\u2028", "<<", "|"})
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.TrimSpace(strings.Join(rapid.SliceOfN(rapid.OneOf(awkward, awkward, rapid.String()), 1, 4).Draw(t, "parts"), ""))
	}).Filter(func(s string) bool { return s != "" })
	list := func(of *rapid.Generator[string]) []string {
		return append([]string(nil), rapid.SliceOfN(of, 0, 3).Draw(t, "list")...)
	}
	maybe := func() bool { return rapid.Bool().Draw(t, "maybe") }
	duration := func() time.Duration { return time.Duration(rapid.Int64Min(1).Draw(t, "duration")) }

	s := Default()
	s.Goal, s.Rules, s.Inputs = text.Draw(t, "goal"), list(text), list(text)
	s.Scope = list(rapid.SampledFrom([]string{"*.go", "src/**", "{a,b}", "a, b"}))
	s.Autonomy, s.MaxRounds = rapid.SampledFrom([]Level{L1, L2, L3}).Draw(t, "level"), rapid.IntRange(1, mostRounds).Draw(t, "rounds")
	s.HumanGate, s.RedFirst = maybe(), maybe()
	if maybe() {
		s.Maker, s.Ask, s.Timeouts.Idle, s.Checks = text.Draw(t, "maker"), text.Draw(t, "ask"), duration(), []Check{}
	}
	for i, run := range list(text) {
		s.Checks = append(s.Checks, Check{fmt.Sprint(i), strings.ReplaceAll(run, "\u00a0", " "), duration(), maybe(), maybe(), rapid.SampledFrom([]string{"", "hidden", "~/held out"}).Draw(t, "holdout"), anyScore(t)})
	}
	if s.Autonomy.Edits() && maybe() {
		s.Scoring = anyScoring(t)
	}
	if maybe() {
		s.Budget = Budget{rapid.Float64Range(0.01, 1e6).Draw(t, "usd"), rapid.Int64Range(1, 1e12).Draw(t, "tokens"), duration(), rapid.Float64Range(0.001, 1).Draw(t, "quota")}
	}
	return s
}

func TestRenderRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := anySpec(t)
		want.Slug, want.Path = "a", "a.yaml"
		if got, err := Parse(want.Path, Render(want)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s\ngot %#v, %v", Render(want), got, err)
		}
	})
}

func TestUpdateReachesAnySpecAndKeepsEveryComment(t *testing.T) {
	for name, source := range map[string]string{
		"block.yaml": commented, "flow.yaml": "{goal: a, rules: [b]} # all\n", "alias.yaml": "goal: &g a # aim\nrules: [*g] # same\n",
		"indented.yaml": "---\n  goal: |\n    a\n  # more\n  maker: b\n...\n", "tabs.json": "{\n\t\"maker\": \"x\",\n\t\"goal\": \"a\",\n\t\"rules\": [\"b\"]\n}\n",
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), name)
			rapid.Check(t, func(t *rapid.T) {
				want := anySpec(t)
				want.Slug, want.Path = fspath.Stem(name), path
				if err := os.WriteFile(path, []byte(source), 0o644); err != nil {
					t.Fatal(err)
				}
				if err := Update(path, want); err != nil {
					t.Fatal(err)
				}
				data, _ := os.ReadFile(path)
				if got, err := Parse(path, data); err != nil || !reflect.DeepEqual(got, want) || json.Valid(data) != json.Valid([]byte(source)) {
					t.Fatalf("%s\ngot %#v, %v", data, got, err)
				}
				for _, comment := range regexp.MustCompile(`# .*`).FindAllString(source, -1) {
					if !strings.Contains(string(data), comment) {
						t.Fatalf("%s\nlost %q", data, comment)
					}
				}
			})
		})
	}
}

func TestUpdateTouchesOnlyWhatDiffers(t *testing.T) {
	const pretty = "{\n  \"goal\": \"a\",\n  \"maker\": \"x\",\n  \"maxRounds\": \"3\"\n}"
	replace := func(old, next string) string { return strings.Replace(commented, old, next, 1) }
	windows := encoding{binary.LittleEndian, true, true}
	for _, tc := range []struct {
		name, source, want string
		edit               func(*Spec)
	}{
		{"nothing.yaml", commented, commented, func(*Spec) {}},
		{"value.yaml", commented, replace("3 #", "5 #"), func(s *Spec) { s.MaxRounds = 5 }},
		{"nested.yaml", commented, replace("{time: 2h, USD: $5}", "{time: 2h, USD: 7}"), func(s *Spec) { s.Budget.USD = 7 }},
		{"added.yaml", commented, commented + "autonomy: L2\n", func(s *Spec) { s.Autonomy = L2 }},
		{"item.yaml", commented, replace("quick\n", "quick\n  - name: b\n    run: c\n"), func(s *Spec) { s.Checks = append(s.Checks, Check{Name: "b", Run: "c"}) }},
		{"issue.yaml", "goal: Fix #12 # now\n", "goal: Fix it # now\n", func(s *Spec) { s.Goal = "Fix it" }},
		{"windows.yaml", string(windows.encode("goal: a\n")), string(windows.encode("goal: b\n")), func(s *Spec) { s.Goal = "b" }},
		{"pretty.json", pretty, "{\n  \"goal\": \"a\",\n  \"maxRounds\": \"3\",\n  \"rules\": [\n    \"a < b\"\n  ]\n}", func(s *Spec) { s.Maker, s.Rules = "", []string{"a < b"} }},
		{"line.json", `{"goal": "a"}`, `{"goal": "a", "humanGate": false}`, func(s *Spec) { s.HumanGate = false }},
	} {
		t.Run(tc.name, func(t *testing.T) {
			path := filepath.Join(folder(t, tc.name, tc.source), tc.name)
			s := mustParse(t, path, tc.source)
			tc.edit(&s)
			err := Update(path, s)
			if got, _ := os.ReadFile(path); err != nil || string(got) != tc.want {
				t.Errorf("got %v\n%s\nwant\n%s", err, got, tc.want)
			}
		})
	}
}

func TestUpdateKeepsLinkAndModeAndRefusesABadSpec(t *testing.T) {
	dir := t.TempDir()
	link, target := filepath.Join(dir, "a.yaml"), filepath.Join(dir, "shared.yaml")
	if os.WriteFile(target, []byte("goal: a\n"), 0o600) != nil || os.Symlink(target, link) != nil {
		t.Fatal("cannot make the files")
	}
	s := Default()
	s.Goal = "b"
	if err := Update(link, s); err != nil {
		t.Fatal(err)
	}
	s.Goal, s.MaxRounds = "c", 0
	if Update(link, s) == nil {
		t.Error("zero rounds were accepted")
	}
	got, _ := os.ReadFile(target)
	if info, err := os.Stat(target); err != nil || string(got) != "goal: b\n" || info.Mode().Perm() != 0o600 {
		t.Errorf("got %q, %v, %v", got, info, err)
	}
}
