package flowtest

import (
	"os"
	"testing"

	"loopgate/tui/tuitest"
)

// wordMaker writes the word that its task asks for into a.txt, or both words once it is asked to merge.
const wordMaker = `if grep -q '<<<<' a.txt; then echo both >a.txt
else case $prompt in *"Say one"*) echo one >a.txt ;; *) echo two >a.txt ;; esac; fi; echo Done.`

func decide(term *tuitest.Terminal, row, offer string) {
	term.WaitFor("› ! "+row, "enter decide")
	term.Press("enter")
	term.WaitFor(offer)
	term.Press(offer[:1])
}

func TestTasksAreStartedAndTheirGatesAnsweredFromTheBoard(t *testing.T) {
	w := newWorld(t, map[string]string{"~/maker.sh": wordMaker, "~/.config/loopgate/config.yaml": config + "agent: scripted\n"})
	term := w.start()
	answer(term, "› Describe a task", "")
	term.WaitFor("What should be done?", "Maker: scripted")
	term.Paste("Say one\r\nin a.txt?")
	term.Press("alt+enter")
	answer(term, "in a.txt?", "quite")
	term.WaitFor("1 waiting for you")
	w.has("~/maker.prompts", "Say one\nin a.txt?\nquite")
	term.Press("t")
	answer(term, "What should be done?", "Say two")
	term.WaitFor("2 waiting for you", "› ! Say two")
	term.Press("up")

	decide(term, "Say one", "a approve")
	term.WaitFor("in your files")
	decide(term, "Say two", "a approve")
	term.WaitFor("Finished 1", "conflict")
	decide(term, "Say two", "m have it merged")
	term.WaitFor("Finished 1", "waiting at the gate")
	decide(term, "Say two", "a approve")
	term.WaitFor("Finished 2")
	w.rested("task")
	w.has("a.txt", "both")

	w.sh("loopgate undo")
	term.WaitFor("← Say two", "undone")
	term.Press("/")
	term.Type("QUITE")
	term.WaitFor("Finished 1", "› ✓ Say one", "--land commit, to commit it", "loopgate undo 2")
}

func TestTheTaskBoxSaysThatItsAgentIsNotInstalled(t *testing.T) {
	w := newWorld(t, nil)
	term := w.start()
	answer(term, "› Describe a task", "")
	term.WaitFor("claude is not installed", "set agent in .loops/config.yaml")
	w.write(".loops/config.yaml", "maker: scripted\nchecker: codex:big\n")
	term.WaitFor("codex is not installed")
	w.write(".loops/config.yaml", "agent: scripted\n")
	term.WaitFor("Maker: scripted")
}

func TestARunIsContinuedAndAbandonedFromTheBoard(t *testing.T) {
	w := newWorld(t, map[string]string{".loops/specs/fix.yaml": fix, "~/maker.sh": `echo Reading a.txt; cat "$HOME/go"`})
	w.mkfifo("~/go")
	driver, term := w.start("run", "fix"), w.start()
	term.WaitFor("1 running")
	term.Press("g")
	term.WaitFor("Doing   Reading a.txt")
	driver.Press("ctrl+c")
	term.WaitFor("1 paused", "c continue")
	term.Press("c")
	term.WaitFor("1 running")
	term.Press("x")
	term.WaitFor("Abandon fix?")
	term.Press("y")
	term.WaitFor("Finished 1", "abandoned")
}

func TestTheBoardShowsAndDecidesTheRunsOfOtherRepositories(t *testing.T) {
	w := newWorld(t, map[string]string{".loops/specs/fix.yaml": fix})
	w.sh(`for name in "the shop" gone; do git clone -q . "$HOME/$name"; (cd "$HOME/$name"; loopgate run fix || [ $? = 3 ]); done`)
	if err := os.RemoveAll(w.path("~/gone")); err != nil {
		t.Fatal(err)
	}
	term := w.start()
	term.WaitFor("› fix")
	term.Press("A")
	term.WaitFor("all repositories", "1 waiting for you")
	decide(term, "the shop", "a approve")
	term.WaitFor("✓ the shop", "in your files")
	if there, here := w.read("~/the shop/a.txt"), w.read("a.txt"); there != "new\n" || here != "old\n" {
		t.Errorf("a.txt holds %q there and %q here", there, here)
	}
}
