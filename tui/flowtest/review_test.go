package flowtest

import (
	"strings"
	"testing"
)

func TestAKeyMakesATaskOfAReviewsChosenFindings(t *testing.T) {
	w := newWorld(t, nil)
	w.sh("git checkout -qb feature; echo broken >a.txt; git commit -qam 'Break it'")
	w.write("~/maker.sh", `echo '{"recommendation": "request_changes", "findings": [
{"id": "R1", "severity": "blocker", "file": "a.txt", "line": 1, "text": "It lost its word.", "repro": {"run": "grep old a.txt"}},
{"id": "R2", "severity": "nit", "file": "a.txt", "line": 1, "text": "A matter of taste."}]}'`)
	term := w.start("run", "pr-review", "--agent", "scripted")
	term.WaitFor("Request changes", "[x] R1", "F fix 2", "p run proof")
	term.Press("p")
	term.WaitFor("grep old a.txt", "Run this on your machine?")
	term.Press("y")
	term.WaitFor("1 blocker (1 proven)", "F fix 2")
	term.Press("down")
	term.WaitFor("› [x] R2")
	term.Press(" ")
	term.WaitFor("[ ] R2", "F fix 1")

	w.write("~/maker.prompts", "")
	w.write("~/maker.sh", "echo old, mended >a.txt; echo Done.")
	term.Press("F")
	term.WaitFor("a approve", "✓ proofs 1/1")
	term.Press("a")
	w.exits(term, 0)
	w.has("a.txt", "old, mended")
	if prompt := w.read("~/maker.prompts"); !strings.Contains(prompt, "It lost its word.") || strings.Contains(prompt, "taste") {
		t.Errorf("the task should hold R1 alone:\n%s", prompt)
	}
}

func TestAFixTakesTheUsersCommentsAlong(t *testing.T) {
	w := newWorld(t, nil)
	w.sh("git checkout -qb feature; echo broken >a.txt; git commit -qam 'Break it'")
	w.write("~/maker.sh", `echo '{"recommendation": "request_changes", "findings": [
{"id": "C1", "severity": "blocker", "file": "a.txt", "line": 1, "text": "It lost its word."}]}'`)
	term := w.start("run", "pr-review", "--agent", "scripted")
	term.WaitFor("[x] C1", "F fix 1")
	term.Press("enter")
	term.WaitFor("c comment")
	term.Press("c")
	term.WaitFor("Comment on a.txt:1")
	term.Type("Say why, too.")
	term.Press("enter")
	term.WaitFor("1 comment", "F fix 1")

	w.write("~/maker.prompts", "")
	w.write("~/checker.prompts", "")
	w.write("~/maker.sh", "echo old, since it was >a.txt; echo Done.")
	term.Press("F")
	term.WaitFor("a approve")
	for _, role := range []string{"maker", "checker"} {
		prompt := w.read("~/" + role + ".prompts")
		for _, want := range []string{"It lost its word.", "comment C2 on a.txt:1: Say why, too.", "1  broken"} {
			if !strings.Contains(prompt, want) {
				t.Errorf("the %s's prompt lacks %q:\n%s", role, want, prompt)
			}
		}
	}
}
