//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"loopgate/tui/tuitest"
)

func TestPRReviewIsApprovedByAKey(t *testing.T) {
	w := newWorld(t)
	w.git("checkout", "-qb", "feature")
	w.put("greeting.txt", "hello there\n")
	w.commit()
	before := w.tree()
	review, releaseMaker := held(say("The new greeting reads well."))
	judgement, releaseChecker := held(verdict(pass))
	w.script("claude", shell("git show --stat"), review)
	w.script("gemini", shell("git log --oneline"), judgement)

	term := tuitest.Start(t, tuitest.Options{
		Argv: strings.Fields("loopgate run pr-review --maker claude --checker gemini"), Dir: w.repo, Env: w.env, Width: 120, Height: 40,
	})
	term.WaitFor("git show --stat") // each agent's work is in its pane while the agent still runs
	releaseMaker()
	term.WaitFor("git log --oneline")
	releaseChecker()
	term.WaitFor("a approve", "The new greeting reads well.")
	w.wantStatus("pr-review", "gate", 1)
	term.Press("a")
	if status := term.Wait(); status != 0 {
		t.Fatalf("exit status %d:\n%s", status, term.Screen())
	}
	term.CheckRestored()

	w.received("claude")[0].want(t, "+hello there")
	w.received("gemini")[0].want(t, "The new greeting reads well.")
	w.wantStatus("pr-review", "accepted", 1)
	w.wantRecords("pr-review", "The new greeting reads well.")
	w.wantTree(before)
}
