package flowtest

import (
	"os"
	"strings"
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
	term.WaitFor("Finished 1", "did not land: landing conflict in a.txt")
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

func TestTheBoardPicksNoneOfSeveralAgents(t *testing.T) {
	w := newWorld(t, map[string]string{"~/bin/codex": "#!/bin/sh\n", "~/qwen": "#!/bin/sh\n"})
	for _, name := range []string{"~/bin/codex", "~/qwen"} {
		if err := os.Chmod(w.path(name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	term := tuitest.Start(t, tuitest.Options{Argv: []string{bin + "/loopgate"}, Dir: w.repo, Env: tuitest.Env(w.home, "PATH="+bin+":"+w.path("~/bin"))})
	answer(term, "› Describe a task", "")
	term.WaitFor("Maker: codex")
	if err := os.Rename(w.path("~/qwen"), w.path("~/bin/qwen")); err != nil {
		t.Fatal(err)
	}
	answer(term, "claude is not installed", "Say one")
	term.WaitFor("paused", "claude: not found on PATH")
	w.rested("task")
}

func TestTheBoardOffersAReviewsFixOnlyWhileItIsNeeded(t *testing.T) {
	w := newWorld(t, map[string]string{"~/maker.sh": `echo '{"recommendation": "request_changes", "findings": [{"id": "R1", "severity": "blocker", "text": "Wrong."}]}'`})
	w.sh("git checkout -qb feature; echo broken >a.txt; git commit -qam 'Break it'; loopgate run pr-review --agent scripted || loopgate approve pr-review")
	w.write("~/maker.sh", "echo mended >a.txt; echo Done.")
	term := w.start()
	term.WaitFor("request changes")
	term.Press("/")
	term.Type("request changes")
	term.WaitFor("loopgate run --fix")
	w.sh("loopgate run --fix pr-review || loopgate approve task")
	term.WaitFor("fixed by run")
	term.WaitGone("loopgate run --fix")
	review := w.start("watch", "pr-review")
	review.WaitFor("✗ the review requests changes", "v evidence")
	review.Press("v")
	if screen := review.WaitFor("R1", "v rounds"); strings.Contains(screen, "F fix") {
		t.Errorf("the gate still offers the fix:\n%s", screen)
	}
	w.sh("loopgate undo")
	term.WaitFor("loopgate run --fix")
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
