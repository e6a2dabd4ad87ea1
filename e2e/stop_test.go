//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func newHeldChat(t *testing.T, rounds int) *world {
	t.Parallel()
	w := newWorld(t)
	w.put("speed", "20\n")
	w.put(".loops/specs/climb.yaml", fmt.Sprintf("goal: Go faster\nautonomy: L2\nchecker: none\ntarget: 0.9\nmaxRounds: %d\n"+
		"checks: [{name: speed, run: cat speed, score: number, best: 100}]\n", rounds))
	w.run(0, "loopgate", "install", "--tool", "claude")
	w.commit()
	w.script("claude", shell("loopgate chat start climb"))
	return w
}

func TestStopHookHoldsClaudeUntilTheTarget(t *testing.T) {
	w := newHeldChat(t, 12)
	for speed := 40; speed <= 90; speed += 5 {
		w.script("claude", shell(fmt.Sprintf("echo %d > speed", speed)), say("It is fast enough now."))
	}
	requests := w.chat("claude", "Make it faster.", "--allowedTools", "Bash")
	requests[3].want(t, "The best so far is attempt 1: 0.400")
	requests[5].want(t, "Mode: exploit")
	w.wantStatus("climb", "gate", 11)
}

func TestStopHookLetsGoAtTheBreaker(t *testing.T) {
	w := newHeldChat(t, 12)
	w.script("claude", say("Done."), say("Really done."), say("Still done."))
	w.chat("claude", "Make it faster.", "--allowedTools", "Bash")[3].want(t, "The circuit breaker is half-open")
	if history := w.run(0, "loopgate", "history", "climb"); !strings.Contains(history, "no pass") || !strings.Contains(history, "breaker: open") {
		t.Error(history)
	}
}
