package learn

import (
	"testing"
	"time"

	"loopgate/state"
	"loopgate/state/vault"
)

func TestWordingsAreAlikeOnlyWhenTheyPlainlyAgree(t *testing.T) {
	for _, c := range []struct {
		a, b string
		like bool
	}{
		{"Wrap each error with its file name", "Please wrap errors with the file name.", true},
		{"Don't use global variables", "Never use global variables!", true},
		{"Use global variables", "Do not use global variables", false},
		{"Update the changelog", "Update the README", false},
		{"Use tabs, not spaces", "Use spaces, not tabs", false},
		{"Use pnpm instead of npm", "Use npm instead of pnpm", false},
		{"Migrate before you deploy", "Deploy before you migrate", false},
		{"Use tabs, not spaces", "Please use tabs and never spaces", true},
		{"Run the linter before finishing", "Before finishing, run the linter", true},
		{"Do it", "Do that", false},
	} {
		if same(c.a, c.b) != c.like {
			t.Errorf("%q and %q: want %t", c.a, c.b, c.like)
		}
	}
}

func TestARunWasShownALessonByAnyRoute(t *testing.T) {
	now := time.Now()
	lesson := vault.Lesson{ID: "L000001", Aliases: []string{"L000002"}, Text: "The changelog gets forgotten.", Change: "Add a changelog line."}
	applied, reverted := lesson, lesson
	applied.AppliedAt = now.Add(-time.Hour)
	reverted.AppliedAt, reverted.RevertedAt = now.Add(-time.Hour), now.Add(-time.Minute)
	quoted := state.Memory{Text: "- Open: fix: the changelog gets forgotten"}
	for name, c := range map[string]struct {
		lesson vault.Lesson
		memory state.Memory
		told   string
		source string
		shown  bool
	}{
		"not at all":           {lesson: lesson, told: "Keep the changelog short."},
		"by id":                {lesson: lesson, memory: state.Memory{Lessons: []string{"L000001"}}, shown: true},
		"by a merged id":       {lesson: lesson, memory: state.Memory{Lessons: []string{"L000002"}}, shown: true},
		"in a frozen prompt":   {lesson: lesson, told: "Before you finish, ADD a changelog line, and run the tests", shown: true},
		"in its memory":        {lesson: lesson, memory: quoted, shown: true},
		"only to its maker":    {lesson: lesson, memory: quoted, source: fromFinding},
		"while it was applied": {lesson: applied, shown: true},
		"after its revert":     {lesson: reverted},
	} {
		w := &witness{Run: &state.Run{Started: state.Started{Memory: c.memory}, StartedAt: now}, told: []string{c.told}}
		if got := new(Learner).shown(t.Context(), w, c.lesson, c.source); got != c.shown {
			t.Errorf("%s: shown is %t", name, got)
		}
	}
}
