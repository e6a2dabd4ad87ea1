package viewer

import (
	"strings"
	"testing"

	"loopgate/internal/soak"
)

const proposes = edits + `printf 'It greets now.\n\nCommit message:\nGreet\n\n# Why\nManners.\n'` + "\n"

func TestTheGateChoosesABranchAndEditsTheMessage(t *testing.T) {
	p := newProject(t, editSpec, proposes, passes)
	term := p.start("run", "greet")
	term.WaitFor("A approve to", "It greets now.", "commit: Greet")
	term.Press("A", "3", "enter")
	term.Type("two..dots\r")
	term.WaitFor("Commit message", "Manners.")
	term.Type(" the wörld\r")
	term.WaitFor("not a valid branch name", "Name of the new branch")
	term.Press("ctrl+u")
	term.Type("greeting\r")
	term.WaitFor("Greet the wörld")
	term.Press("enter")
	p.ends(term, 0, "hi\n")
	if run := p.run(); run.Landing.Branch != "greeting" || run.CommitMessage() != "Greet the wörld\n\n# Why\nManners." {
		t.Errorf("it landed on %q as %q", run.Landing.Branch, run.CommitMessage())
	}
}

func TestAppliedWorkIsCommittedByKey(t *testing.T) {
	if !soak.On() {
		t.Skip("make soak runs this")
	}
	p := newProject(t, editSpec, proposes, passes)
	term := p.start("run", "greet")
	term.WaitFor("a approve")
	term.Press("a")
	p.ends(term, 0, "hello 1\n")

	term = p.start("watch", "greet")
	term.WaitFor("A commit")
	term.Press("A", "enter")
	term.WaitFor("Commit message")
	term.Press("enter")
	term.WaitFor("Committed.")
	if run := p.run(); !strings.HasPrefix(run.Reason(), "landed as commit") {
		t.Errorf("the run says: %s", run.Reason())
	}
}
