package flowtest

import (
	"strings"
	"testing"
)

func TestTheInterviewKeepsADraftAndLaunchesItsAnchor(t *testing.T) {
	w := newWorld(t, map[string]string{
		"~/maker.sh":   `echo new >a.txt; printf 'ASSUMPTION: lower case\nSTATUS: done\n'`,
		"~/checker.sh": `echo '{"verdict":"pass","rules":[{"rule":1,"met":true,"evidence":"line 1"},{"rule":2,"met":true,"evidence":"the diff"}]}'`,
		// The interview launches with the default agent.
		".loops/config.yaml": `agents: {claude: {command: [sh, -c, 'cat >/dev/null; . "$HOME/$LOOPGATE_ROLE.sh"']}}`,
	})
	term := w.start("mission", "define")
	answer(term, "when you come back", "Renew a.txt")
	term.WaitFor("finish line")
	term.Press("ctrl+c")
	w.exits(term, 130)

	term = w.start("mission", "define")
	answer(term, "Renew a.txt", "")
	answer(term, "finish line", "")
	answer(term, "Why now", "")
	answer(term, "What must the advisor see", "a.txt says new")
	answer(term, "1. a.txt says new", "")
	answer(term, "What must not happen", "No other file changes")
	answer(term, "2. No other file changes", "")
	answer(term, "What should the worker read", "")
	answer(term, "Is there a deadline", "x")
	term.WaitFor("is not a deadline")
	term.Press("backspace", "enter")
	answer(term, "What should it be called", "")
	term.WaitFor("Save the anchor")
	term.Press("down", "enter")
	term.WaitFor("gate: your review", "rules 2/2", "assumed in round 1: lower case")
	term.Press("ctrl+c")
	term.Wait()

	w.sh(`loopgate mission define 'Renew a.txt' --name flags --requirement 'a.txt says new' --constraint 'No other file changes'`)
	if got := w.read(".loops/missions/renew-a-txt.md"); got != w.read(".loops/missions/flags.md") || !strings.Contains(got, "2. No other") {
		t.Errorf("the interview wrote:\n%s", got)
	}
	if draft := w.read(".loops/state/mission-draft.json"); draft != "" {
		t.Errorf("the draft is left: %s", draft)
	}
}

func TestTheViewerShowsEachRequirementsStatus(t *testing.T) {
	w := newWorld(t, map[string]string{
		"~/maker.sh":         `echo new >a.txt; echo 'STATUS: done'`,
		"~/checker.sh":       `echo '{"verdict":"fail","rules":[{"rule":1,"met":true,"evidence":"line 1"},{"rule":2,"met":false,"evidence":"no b.txt"}]}'`,
		".loops/config.yaml": `agents: {claude: {command: [sh, -c, 'cat >/dev/null; . "$HOME/$LOOPGATE_ROLE.sh"']}}`,
		"two.md":             "# Mission\n\n- a.txt says new\n- b.txt exists\n",
	})
	term := w.start("mission", "launch", "two.md", "--rounds", "1")
	term.WaitFor("no pass", "v rounds") // the ending covers the viewer
	term.Press("v")
	term.WaitFor("requirements  ✓ R1  ✗ R2", "✓ R1 a.txt says new", "✗ R2 b.txt exists", "no b.txt")
	term.Press("ctrl+c")
	term.Wait()
}
