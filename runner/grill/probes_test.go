package grill

import (
	"strings"
	"testing"
)

func TestChallenges(t *testing.T) {
	f := formIn(t, "", map[string]string{"parser/list.go": "", "bin/claude": "", "bin/codex": ""})
	for _, c := range []struct {
		field        Field
		answer, want string
		others       Answers
	}{
		{Goal, "make it better", `"better"`, nil},
		{Goal, "Clean up the codebase", "Which code", nil},
		{Goal, "fix all the bugs", "Which failure", nil},
		{Goal, "make startup faster", "figure", nil},
		{Goal, "auth", "little", nil},
		{Goal, "Make startup faster than 50 ms", "", nil},
		{Goal, "Refactor the lexer so that it has no global state", "", nil},
		{Goal, "Add a breakfast menu to the goods page", "", nil},
		{Goal, "リストの末尾のカンマを許可する", "", nil},
		{Done, "", "finish line", nil},
		{Done, "", "", Answers{Rule: {"[1,] parses"}}},
		{Done, "it works", "Which input", nil},
		{Rule, "Handle errors properly", `"properly"`, nil},
		{Rule, "No public API changes", "", nil},
		{Input, "parser/lists.go", "Did you mean parser/list.go?", nil},
		{Input, "**/*.py", "Nothing", nil},
		{Input, "../other/", "outside", nil},
		{Input, "git log -5", "only command", nil},
		{Input, "*.go", "", nil},
		{Input, "./parser", "", nil},
		{Input, "git diff main...HEAD", "", nil},
		{Input, "https://example.com/a.html", "", nil},
		{Check, "true", "exits 0", nil},
		{Check, "make test || true", "exits 0", nil},
		{Check, "make test | tee log", "exits 0", nil},
		{Check, "make test; echo done", "exits 0", nil},
		{Check, "make 'test", "cannot read", nil},
		{Check, "make test && echo ok", "", nil},
		{Check, "make test || { echo red; exit 1; }", "", nil},
		{Autonomy, "L2", "no check", nil},
		{Autonomy, "L2", "", Answers{Check: {"make test"}}},
		{Autonomy, "L1", "only describes", Answers{Goal: {"Fix the lexer's offsets"}}},
		{Autonomy, "L1", "", Answers{Goal: {"Review the lexer"}}},
		{Gate, "no", "Only L3", nil},
		{Budget, "", "Nobody watches", Answers{Autonomy: {"L3"}, Gate: {"no"}}},
		{Budget, "", "50 rounds", Answers{Rounds: {"50"}}},
		{Budget, "$5", "", Answers{Rounds: {"50"}}},
		{Checker, "", "codex is installed", nil},
		{Checker, "codex", "", nil},
		{Slug, "pr-review", "preset", nil},
	} {
		if got := f.Challenge(c.field, c.answer, c.others); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s %q: %q, want %q", c.field, c.answer, got, c.want)
		}
	}
}

func TestAGoalThatAsksForAChangeStartsAtL2(t *testing.T) {
	f := formIn(t, "", nil)
	for level, goals := range map[string][]string{
		"L2": {"Accept trailing commas", "please fix the lexer", "In parser/, rename isError", "Find the leak and fix it", "The export should keep the last row"},
		"L1": {"Review the fix, and use the style guide", "What should we remove?", "Write a report on the cache", "Address book audit", ""},
	} {
		for _, goal := range goals {
			if got := f.Filled(Answers{Goal: {goal}}).One(Autonomy); got != level {
				t.Errorf("%q starts at %s", goal, got)
			}
		}
	}
}
