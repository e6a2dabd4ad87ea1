package viewer

import "testing"

// These projects have no kernel guard, so a proof waits for a key.
func TestAProofIsShownRunAndKept(t *testing.T) {
	const proves = `[ "$LOOPGATE_ROUND" = 1 ] || { ` + passes + `exit; }
echo '{"verdict":"fail","findings":[{"severity":"blocker","text":"greets nobody",
	"repro":{"run":"sh world_test.sh","files":[{"path":"world_test.sh","content":"grep world greeting.txt"}]}}]}'`
	p := newProject(t, editSpec, edits+`[ "$LOOPGATE_ROUND" -lt 4 ] || echo hello world >greeting.txt`, proves)
	term := p.start("run", "greet")
	term.WaitFor("round 2/4", "a approve", "p run proof")
	term.Press("p")
	term.WaitFor("$ sh world_test.sh", "grep world greeting.txt", "y run proof")
	if p.run().Ledger[0].Allowed {
		t.Fatal("the proof ran before the answer")
	}
	term.Press("y") // it fails on the work that had passed, which goes back to the maker
	term.WaitFor("round 4/5", "a approve", "t keep proof as test")
	term.Press("t")
	term.WaitFor("grep world greeting.txt", "y keep proof as test")
	term.Press("y")
	term.WaitFor("round 5/6", "a approve")
	term.Press("a")
	p.ends(term, 0, "hello world\n")
	if last := p.run().Current(); p.read(p.dir, "world_test.sh") != "grep world greeting.txt" || !last.Checked || last.CheckedOn != p.run().Tip {
		t.Error("the kept proof did not land as checked work")
	}
}
