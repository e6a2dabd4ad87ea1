package viewer

import (
	"os"
	"strings"
	"testing"

	"loopgate/state"
	"loopgate/tui/tuitest"
)

func TestRejectThenApprove(t *testing.T) {
	p := newProject(t, editSpec, edits, passes)
	term := p.start("run", "greet")
	term.WaitFor("a approve", "✓ Stay polite", "it says hello", "✓ greets passed", "as before the run", "cost unknown")
	term.Press("tab")
	term.WaitFor("1 - hi", "1 + hello 1")
	term.Press("r")
	term.Type("say it twice? a q")
	term.Press("enter")
	term.WaitFor("round 2/4", "a approve", "? say it twice? a q (your note)")
	term.Press("d")
	term.WaitFor("since your last look", "1 - hello 1", "1 + hello 2")
	term.Press("a")
	p.ends(term, 0, "hello 2\n")
	if term.Bells() != 2 || !strings.Contains(term.Raw(), "\x1b]9;loopgate: greet is waiting") {
		t.Errorf("%d bells for two gates, or no notification", term.Bells())
	}
}

func TestCommentsOutlastLeavingAndAPartLands(t *testing.T) {
	const verifies = `echo '{"verdict":"pass","rules":[{"rule":1,"met":true,"evidence":"hello"},{"rule":2,"met":true,"evidence":"done"}]}'`
	p := newProject(t, editSpec, edits+"echo scratch >notes.txt", verifies)
	term := p.start("run", "greet")
	term.WaitFor("a approve")
	term.Press("2", "j", "j", "c")
	term.Type("count on\r")
	term.Press("]", "D")
	term.WaitFor("1 dropped", "1 comment", "a approve the rest")
	term.Press("q")
	p.ends(term, 3, "hi\n")

	term = p.start("watch", "greet")
	term.WaitFor("1 dropped", "1 comment", "r reject")
	term.Press("r", "enter")
	term.WaitFor("round 2/4", "1 dropped", "a approve the rest")
	if prompt := p.read(p.home, "maker-2.prompt"); !strings.Contains(prompt, "count on") || !strings.Contains(prompt, "1  hello 1") {
		t.Errorf("the maker did not get the comment with its code:\n%s", prompt)
	}
	term.Press("a")
	term.WaitFor("✓ accepted")
	term.Press("q")
	p.ends(term, 0, "hello 2\n")
	if _, err := os.Stat(p.dir + "/notes.txt"); err == nil {
		t.Error("the dropped file landed")
	}
}

func TestEarlyKeysAndPastesNeverAnswer(t *testing.T) {
	p := newProject(t, editSpec, edits, "echo reading; await go\n"+passes)
	term := p.start("run", "greet")
	term.WaitFor("reading")
	term.Press("a", "enter", "a")
	p.release("go")
	term.WaitFor("a approve")
	term.Paste("a")
	term.WaitFor("Text does nothing here", "a approve")
	term.Type("a b") // a paste in a terminal that does not mark it
	term.Press("q")
	p.ends(term, 3, "hi\n")
}

func TestTheGateWaitsForSomeoneWhoIsTyping(t *testing.T) {
	p := newProject(t, editSpec, edits, "echo reading; await go\n"+passes)
	term := p.start("run", "greet")
	term.WaitFor("reading")
	term.Press("m")
	term.Type("mind the ")
	p.release("go")
	term.WaitFor("The gate is open", "mind the")
	term.Press("g", "a", "p", "enter")
	term.WaitFor("your note was not sent", "a approve")
	term.Press("r")
	term.WaitFor("Reject with a note", "mind the gap")
	term.Press("esc", "q")
	p.ends(term, 3, "hi\n")
}

func TestAReportAtL1(t *testing.T) {
	p := newProject(t, "goal: Review it\n", `printf '# Review\n- the greeting is **short**\n'`, "echo PASS")
	term := p.start("run", "greet")
	if screen := term.WaitFor("a approve", "[2 report]", "• the greeting is short"); strings.Contains(screen, "diff") {
		t.Errorf("a diff is offered at L1:\n%s", screen)
	}
	term.Press("a")
	p.ends(term, 0, "hi\n")
}

func TestAnEmptyDiffIsNoChange(t *testing.T) {
	p := newProject(t, editSpec, "echo nothing to do", passes)
	term := p.start("run", "greet")
	term.WaitFor("a approve", "no change")
	term.Press("x")
	term.WaitFor("Abandon this run?")
	term.Press("y")
	term.Wait()
	if run := p.run(); run.Status != state.Abandoned {
		t.Errorf("the run is %s", run.Status)
	}
}

func TestAQuestionIsAnswered(t *testing.T) {
	p := newProject(t, editSpec, `[ $LOOPGATE_ROUND = 1 ] && echo 'BLOCKED: Which language?' && exit`+"\n"+edits, passes)
	term := p.start("run", "greet")
	term.WaitFor("Which language?", "r reply")
	term.Press("r")
	term.Type("Welsh\r")
	term.WaitFor("a approve")
	if !strings.Contains(p.read(p.home, "maker-2.prompt"), "Welsh") {
		t.Error("the maker did not get the reply")
	}
}

func TestAStallIsEndedByAWaiver(t *testing.T) {
	p := newProject(t, editSpec, edits+"echo 'F1: terse is fine'", "if [ $LOOPGATE_ROUND -gt 3 ]; then\n"+passes+"else\n"+objects+"fi")
	term := p.start("run", "greet")
	term.WaitFor("gate: stalled", "w waive")
	term.Press("w")
	term.WaitFor("Waive F1?", "checker, round 1", "too terse", "maker, round 2", "terse is fine")
	term.Press("enter")
	term.WaitFor("a approve", "1 waived")
	term.Press("a")
	p.ends(term, 0, "hello 3\n")
}

func TestNoPassOffersMoreRoundsOrABranch(t *testing.T) {
	p := newProject(t, editSpec+"maxRounds: 1\n", edits, objects)
	term := p.start("run", "greet")
	term.WaitFor("✗ no pass", "round 1/1", "+ more rounds")
	term.Press("+", "1", "enter")
	term.WaitFor("✗ no pass", "round 2/2", "b keep on a branch")
	term.Press("b")
	term.WaitFor("The work is on the branch")
	term.Press("q")
	p.ends(term, 1, "hi\n")
	if p.run().KeptOn == "" {
		t.Error("no branch is on record")
	}
}

func TestAnEditInTheEditorIsCheckedAgain(t *testing.T) {
	p := newProject(t, editSpec, edits, passes)
	editor := p.home + "/my editor"
	must(t, os.WriteFile(editor, []byte(`echo "type a line"; read line; echo "$line" >"$1/greeting.txt"`), 0o644))
	term := p.startWith(tuitest.Options{Env: []string{"EDITOR=sh '" + editor + "'"}}, "run", "greet")
	term.WaitFor("a approve")
	term.Press("e")
	term.WaitFor("type a line")
	term.Type("howdy\r")
	term.WaitFor("round 2/5", "a approve")
	term.Press("a")
	p.ends(term, 0, "howdy\n")
}

func TestAnErrorStaysOnScreen(t *testing.T) {
	p := newProject(t, editSpec, edits, passes)
	term := p.startWith(tuitest.Options{Env: []string{"EDITOR=false"}}, "run", "greet")
	term.WaitFor("a approve")
	term.Press("e")
	term.WaitFor(`the editor "false" failed`, "a approve")
	term.Press("tab")
	term.WaitFor("[2 diff]", `the editor "false" failed`)
	term.Press("esc")
	term.WaitGone("failed")
}

func TestWatchAnswersADetachedRunThenReplaysIt(t *testing.T) {
	p := newProject(t, editSpec, edits, "if [ $LOOPGATE_ROUND = 1 ]; then\n"+objects+"else\n"+passes+"fi")
	p.ends(p.start("run", "greet", "--detach"), 0, "hi\n")
	term := p.start("watch", "greet")
	term.WaitFor("a approve")
	term.Press("a")
	term.WaitFor("✓ accepted", "R replay")
	term.Press("R", "space", "right", "left")
	term.WaitFor("held", "round 1/4", "[1 ●]")
	term.Press("+", "space")
	term.WaitFor("end of the replay", "round 2/4", "pass: Fine.")
	term.Press("esc", "left")
	term.WaitFor("[1 ✗]", "too terse")
	term.Press("v")
	term.WaitFor("Outcome", "it says hello")
	term.Press("q")
	p.ends(term, 0, "hello 2\n")
}
