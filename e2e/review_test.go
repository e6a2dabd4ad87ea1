//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"loopgate/tui/tuitest"
)

const requestsChanges = `The greeting lost its name.

{"findings": [{"id": "R1", "severity": "blocker", "file": "greeting.txt", "line": 1, "text": "It greets nobody.",
  "repro": {"run": "sh greets.sh", "files": [{"path": "greets.sh", "content": "grep world greeting.txt\n"}]}}],
 "recommendation": "request_changes"}`

func TestPRReviewLeadsToAFixThatLands(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.put("greeting.txt", "hello world\n")
	w.commit()
	w.git("checkout", "-qb", "feature")
	w.put("greeting.txt", "hello\n")
	w.git("commit", "-qam", "Shorten the greeting")
	w.script("claude", say(requestsChanges), shell("echo 'hello, world' >greeting.txt"), say("R1: It greets the world again."))
	w.script("gemini", verdict(pass), verdict(pass))

	term := tuitest.Start(t, tuitest.Options{
		Argv: strings.Fields("loopgate run pr-review --maker claude --checker gemini"), Dir: w.repo, Env: w.env, Width: 120, Height: 40,
	})
	term.WaitFor("Request changes", "It greets nobody.", "hello world", "p run proof")
	term.Press("p")
	term.WaitFor("grep world greeting.txt", "Run this on your machine?")
	term.Press("y")
	term.WaitFor("1 blocker (1 proven)", "F fix 1")
	term.Press("F")
	term.WaitFor("a approve", "hello, world")
	term.Press("a")
	if status := term.Wait(); status != 0 {
		t.Fatalf("exit status %d:\n%s", status, term.Screen())
	}

	claude := w.received("claude")
	claude[0].want(t, "Shorten the greeting")
	claude[1].want(t, "sh greets.sh")
	w.received("gemini")[1].want(t, "its proof now passes")
	w.wantStatus("pr-review", "accepted", 1)
	w.wantStatus("task", "accepted", 1)
	if got := w.read("greeting.txt"); got != "hello, world\n" || w.read("greets.sh") != "" {
		t.Errorf("landed %q, and the proof's file as %q", got, w.read("greets.sh"))
	}
}
