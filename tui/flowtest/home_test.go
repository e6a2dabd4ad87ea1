package flowtest

import (
	"strings"
	"testing"
)

const fix = "goal: Say new in a.txt\nautonomy: L2\nmaker: scripted\nchecker: scripted\n"

func TestANewRepositoryOffersTheFirstStep(t *testing.T) {
	w := newWorld(t, nil)
	term := w.start()
	term.WaitFor("› Describe a task", "Write your first spec", "Presets", "pr-review")
	term.Press("?")
	term.WaitFor("Open the stats dashboard")
	term.Press("?", "down", "enter")
	answer(term, "should this loop achieve", "Describe the file")
	term.Press("ctrl+s")
	answer(term, "Save the spec?", "")
	term.WaitFor("Saved .loops/specs/describe-the-file.yaml", "› describe-the-file  L1")
	term.Press("s")
	term.WaitFor("No run has finished here yet")
	term.Press("q")
	term.WaitFor("Presets")
	term.Press("q")
	w.exits(term, 0)
}

func TestHomeAsksForTheTaskRunsAndShowsTheGate(t *testing.T) {
	w := newWorld(t, map[string]string{".loops/specs/fix.yaml": fix + "ask: Which word?\n"})
	term := w.start()
	answer(term, "› fix", "")
	answer(term, "Which word?", "")
	answer(term, "cannot run without an answer", "quite new?")
	term.WaitFor("a approve")
	w.rested("fix")
	term.Press("ctrl+c")
	w.exits(term, 130)
	w.has("~/maker.prompts", "quite new?")

	term = w.start()
	term.WaitFor("1 waiting for you", "waiting at the gate", "round 1/4", "enter decide")
	w.sh("loopgate approve fix")
	term.WaitFor("✓ accepted", "1/1 clean")
	term.Press("w")
	term.WaitFor("round 1/4", "Changed it.")
}

func TestASpecWrittenFromHomeRunsAndHomeShowsItLive(t *testing.T) {
	w := newWorld(t, map[string]string{"~/maker.sh": `cat "$HOME/go"; echo It says old.`})
	w.mkfifo("~/go")
	term := w.start()
	term.WaitFor("Presets")
	term.Press("n")
	answer(term, "should this loop achieve", "Describe the file")
	answer(term, "done look like", "it is described")
	for _, question := range []string{"else must hold", "agents look", "commands must pass", "maker do", "many rounds", "run spend"} {
		answer(term, question, "")
	}
	answer(term, "does the work", "scripted")
	answer(term, "judges it", "scripted")
	answer(term, "be called", "look")
	term.WaitFor("Save the spec?")
	term.Press("down", "enter")
	term.WaitFor("round 1/4", "q leave")
	term.Press("q")
	term.WaitFor("1 running", "› ● look Describe the file", "maker, round 1/4")
	w.sh(`echo >"$HOME/go"`)
	term.WaitFor("1 waiting for you")
	w.rested("look")
}

func TestHomeAsksBeforeRunningWhatABranchBrought(t *testing.T) {
	w := newWorld(t, nil)
	w.sh("git checkout -qb theirs")
	w.write(".loops/specs/look.yaml", "goal: Review\ninputs: [git diff main...HEAD]\nchecks: ['echo >$HOME/ran']\nmaker: scripted\nchecker: scripted\n")
	w.write("b.txt", "theirs\n")
	w.write("~/maker.sh", "echo Fine.")
	w.sh("git add -A; git commit -qm theirs")
	term := w.start()
	answer(term, "› look", "")
	term.WaitFor("y trust and run")
	answer(term, "check: echo >$HOME/ran", "")
	term.Press("esc")
	term.WaitGone("y trust and run") // a frame can arrive in pieces, with the old footer still under the new list
	answer(term, "› look", "")
	term.WaitFor("Trust this branch?", "y trust and run")
	if w.read("~/ran") != "" {
		t.Fatal("the check ran before it was trusted")
	}
	term.Press("y")
	term.WaitFor("a approve")
	w.rested("look")
	w.has("~/ran", "\n")
}

func TestABrokenSpecShowsItsErrorAndOpensInTheEditor(t *testing.T) {
	w := newWorld(t, map[string]string{".loops/specs/oops.yaml": "goal: x\nautonomi: L2\n", "~/editor.sh": `echo "goal: Mended by hand" >"$1"`})
	term := w.start()
	term.WaitFor(`✗ line 2: unknown key "autonomi"`, ".loops/specs/oops.yaml:2:")
	term.Press("e")
	if screen := term.WaitFor("Mended by hand"); strings.Contains(screen, "✗") {
		t.Errorf("still broken:\n%s", screen)
	}
}
