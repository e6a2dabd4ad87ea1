package flowtest

import (
	"strings"
	"testing"
)

func TestTheDashboardRaisesAutonomyAndKeepsComments(t *testing.T) {
	const before = "# ours\ngoal: Check the docs\nautonomy: L1 # for now\n"
	row := `{"slug":"docs","agent":"claude","verdict":"PASS","rounds":1,"autonomy":"L1","date":"2020-01-02T03:04:05.000Z"}` + "\n"
	w := newWorld(t, map[string]string{".loops/specs/docs.yaml": before, ".loops/history.jsonl": strings.Repeat(row, 3) + "{torn"})
	term := w.start("stats")
	term.WaitFor("earns L2 (3/3)", "1 damaged row skipped", "cost unknown", "Rounds needed")
	term.Press("down", "+")
	term.WaitFor("docs is now L2")
	term.Press("+")
	term.WaitFor("Not earned yet")
	if got := w.read(".loops/specs/docs.yaml"); got != strings.Replace(before, "L1", "L2", 1) {
		t.Errorf("raised:\n%s", got)
	}
	term.Press("u")
	term.WaitFor("docs is back at L1")
	term.Press("enter", "enter")
	term.WaitFor("loopAI", "journal is not here")
	term.Press("q", "p")
	term.WaitFor("last 24 hours", "No run finished in this period")
	term.Press("q")
	if w.exits(term, 0); w.read(".loops/specs/docs.yaml") != before {
		t.Errorf("undone:\n%s", w.read(".loops/specs/docs.yaml"))
	}
}

func TestTheDashboardGradesTheCheckerAndOpensARun(t *testing.T) {
	w := newWorld(t, map[string]string{".loops/specs/fix.yaml": fix, "~/maker.sh": `echo "new $LOOPGATE_ROUND" >a.txt; echo Changed it.`})
	w.sh(`loopgate run fix || [ $? = 3 ]; loopgate reject fix -m again; loopgate resume fix || [ $? = 3 ]; loopgate approve fix`)
	term := w.start("stats", "--since", "1d")
	term.WaitFor("since 2", "0/1 clean", "overturned by a person: 1 of 2")
	term.Press("tab")
	term.WaitFor("[Pairings]", "scripted -> scripted")
	term.Press("enter")
	term.WaitFor("✓ accepted", "enter open")
	term.Press("enter")
	term.WaitFor("round 2/4")
	term.Press("q")
	term.WaitFor("enter open")
}
