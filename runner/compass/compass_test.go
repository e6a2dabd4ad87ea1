package compass

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"loopgate/internal/atomicfile"
	"loopgate/presets"
	"loopgate/state"
)

// situation has one spec of the user's, which has passed.
func situation(t testing.TB) Situation {
	root := t.TempDir()
	if err := atomicfile.Write(filepath.Join(root, ".loops/specs/commas.yaml"), []byte("goal: Make the parser accept trailing commas"), 0o644); err != nil {
		t.Fatal(err)
	}
	listings, err := presets.Catalog(state.NewStore(root, root))
	if err != nil {
		t.Fatal(err)
	}
	listings[0].Last = &presets.Outcome{Run: "20260101-000000-commas", State: state.Accepted}
	return Situation{Specs: listings, Initialised: true}
}

func TestWishes(t *testing.T) {
	s := situation(t)
	for wish, want := range map[string]string{
		"the export crashes":                 "run bug-hunt --task 'the export crashes'",
		"fix the stats page":                 "run bug-hunt --task 'fix the stats page'",
		"add a review button":                "run test-first --task 'add a review button'",
		"Review my branch":                   "run pr-review",
		"fix the README":                     "run readme-sync",
		"are my dependencies old?":           "run dep-bump",
		"trailing commas in parsers":         "run commas",
		"commas":                             "run commas",
		"bug-hunt":                           "run bug-hunt",
		"hand over to a colleague":           "baton commas",
		"turn that into issues":              "harvest commas --issues",
		"what is my pass rate":               "stats",
		"make the prefix table look nicer":   "run 'make the prefix table look nicer'",
		"do everything in docs/TODO.md.":     "run --each docs/TODO.md",
		"ten unrelated chores overnight":     "run --each tasks.md",
		"do TODO.md in order":                "plan TODO.md",
		"fix issues #12 and 13":              "run --issue 12 13",
		"remove the unrelated import":        "run 'remove the unrelated import'",
		"what does this project do":          "grill 'what does this project do'",
		"compete":                            "grill compete",
		"make the solver score higher":       "research init 'make the solver score higher'",
		"fix the data race":                  "run bug-hunt --task 'fix the data race'",
		"fix the benchmark score":            "run bug-hunt --task 'fix the benchmark score'",
		"review it before it goes into main": "run pr-review",
		"merge my branch into main":          "tx open change",
		"where is the parser?":               "grill 'where is the parser?'",
		"queue these tasks every night":      "run --each tasks.md",
		"check the deps weekly":              "cron dep-bump",
		"migrate to YAML":                    "plan 'migrate to YAML'",
		"work on it overnight":               "mission define",
		"plan the move to YAML":              "plan 'plan the move to YAML'",
		"what's going on?":                   "status",
		"install in Cursor":                  "install --tool all",
		"npm install in CI fails":            "run bug-hunt --task 'npm install in CI fails'",
		"undo that":                          "undo",
		"take back the last change":          "undo",
		"stop the run":                       "stop",
		"stop the agent from logging":        "run 'stop the agent from logging'",
		"cancel the task on timeout":         "run 'cancel the task on timeout'",
		"cancel the task":                    "abandon",
		"what did the agent change?":         "diff",
		"why did it fail?":                   "logs",
		"what is running right now":          "status",
		"look over my changes":               "run pr-review",
		"review PR 42":                       "run pr-review --pr 42",
		"review pull request #7":             "run pr-review --pr 7",
		"review https://h.test/a/b/pull/7":   "run pr-review --pr https://h.test/a/b/pull/7",
		"check for security problems":        "run 'check for security problems' --report-only",
		"add a check for nil":                "run test-first --task 'add a check for nil'",
		"--force":                            "grill force",
	} {
		if got := s.Recommend(wish)[0].Command; got != "loopgate "+want {
			t.Errorf("%q: got %s, want %s", wish, got, want)
		}
	}
}

// These would go to a preset that demands a test which fails first, or to one that edits nothing.
func TestWorkThatNoPresetCanFinishIsAPlainTask(t *testing.T) {
	s := situation(t)
	for _, wish := range []string{
		"fix the lint warnings", "fix a typo in the usage text", "the tests are failing", "fix the build", "TestBytes is flaky",
		"add tests for the parser", "add comments to the lexer", "write docs for the exported functions", "add an example to the docs",
	} {
		if got := s.Recommend(wish)[0]; !slices.Equal(got.Args, []string{"run", wish}) {
			t.Errorf("%q: got %s", wish, got.Command)
		}
	}
}

func TestThePlainTaskFollowsAPreset(t *testing.T) {
	const wish = "upgrade the dependencies"
	if got := situation(t).Recommend(wish); got[0].Command != "loopgate run dep-bump" || !slices.Equal(got[1].Args, []string{"run", wish}) {
		t.Errorf("got %v", got)
	}
}

// The first table of the page gives a wish and a command in each row.
func TestCompassFollowsThePageOnChoosing(t *testing.T) {
	page, err := os.ReadFile("../../docs/choosing.md")
	rows := regexp.MustCompile("(?m)^\\|.*\\| \"(.+)\" \\| \\[`(.+)`\\]").FindAllStringSubmatch(string(page), -1)
	if err != nil || len(rows) < 8 {
		t.Fatalf("the page has %d wishes: %v", len(rows), err)
	}
	s := situation(t)
	for _, row := range rows {
		advice := s.Recommend(row[1])[0]
		for word := range strings.FieldsSeq(row[2]) {
			if word == strings.ToLower(word) && !slices.Contains(advice.Args, word) { // capitals are placeholders
				t.Errorf("%q: got %s, but the page says %s", row[1], advice.Command, row[2])
			}
		}
	}
}

func TestTheSituationDecides(t *testing.T) {
	for _, c := range []struct {
		change     func(*Situation)
		wish, want string
	}{
		{func(*Situation) {}, "", "grill"},
		{func(s *Situation) { s.Initialised = false }, "", "init"},
		{func(s *Situation) { s.Branch = "feature" }, "", "run pr-review"},
		{func(s *Situation) { s.Specs[0].Last = nil }, "", "run commas"},
		{func(s *Situation) { s.Specs[0].Last.State, s.Initialised = state.AtGate, false }, "", "watch commas"},
		{func(s *Situation) { s.Specs[0].Last.State = state.OnPause }, "commas", "resume commas"},
		{func(s *Situation) { s.Specs[0].Last.State = state.OnPause }, "carry on", "resume commas"},
		{func(s *Situation) { s.Specs[0].Error = "line 1" }, "commas", "doctor --quick"},
		{func(s *Situation) { s.Specs[0].Last.State, s.Specs[0].Last.Maker = state.OnPause, "chat" }, "", "chat next commas"},
		{func(s *Situation) { s.Specs[0].Last.State = state.AtGate }, "undo that", "undo"}, // an earlier run may have landed
		{func(s *Situation) { s.NoAgent = true }, "migrate to YAML", "doctor --quick"},
		{func(s *Situation) { s.NoAgent = true }, "review", "doctor --quick"},
		{func(s *Situation) { s.StandIn = "gemini" }, "review", "run pr-review --agent gemini"},
	} {
		s := situation(t)
		if c.change(&s); s.Recommend(c.wish)[0].Command != "loopgate "+c.want {
			t.Errorf("%q with %v: got %s, want %s", c.wish, s.Facts(), s.Recommend(c.wish)[0].Command, c.want)
		}
	}
}

func FuzzAShellReadsTheCommandAsItsArgs(f *testing.F) {
	f.Add("fix it's $HOME `true` \"a\" \\ ; *\n\x1b[2J")
	f.Add("~ 漢字")
	s := situation(f)
	f.Fuzz(func(t *testing.T, wish string) {
		for _, advice := range s.Recommend(wish) {
			out, err := exec.Command("sh", "-c", `printf '%s\n' `+strings.TrimPrefix(advice.Command, "loopgate ")).Output()
			if got := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n"); err != nil || !slices.Equal(got, advice.Args) {
				t.Errorf("%s reads as %q (%v), want %q", advice.Command, got, err, advice.Args)
			}
		}
	})
}

func TestEveryCueMatchesItself(t *testing.T) {
	for _, intent := range intents {
		for cue := range strings.SplitSeq(strings.Join([]string{intent.cues, intent.openers, intent.phrases, intent.unless}, ", "), ", ") {
			if cue != "" && cueAt(cue, cue) != 0 {
				t.Errorf("no wish can match the cue %q", cue)
			}
		}
	}
}
