//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

func TestALessonIsLearnedAndOnlyAPersonApprovesIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const rule = "End greeting.txt with a newline."
	const review = `{"worked": "The edit.", "didnt": "The newline was nearly lost.", "lesson": "greeting.txt needs its final newline.",
		"target": ".loops/CONTEXT.md", "change": "` + rule + `"}`
	w.vault()
	w.put(".loops/specs/greet.yaml", greetingSpec)
	w.put(".loops/CONTEXT.md", "# Greetings\n")
	w.put("approve.sh", "loopgate approve improve\n")
	w.run(0, "loopgate", "install", "--tool", "claude")
	w.commit()
	for _, name := range []string{"world", "moon"} {
		w.script("claude", shell("echo hello "+name+" > greeting.txt"), say("Done."), verdict(passVerdict), verdict(review))
		w.run(exitAtGate, "loopgate", "run", "greet", "--task", "Greet the "+name)
		w.run(0, "loopgate", "approve", "greet") // and reflect
		w.commit()
	}
	var last struct{ Run string }
	w.report(&last, "status", "greet")
	asked := len(w.received("claude"))

	// The verifier is a second Claude, started from inside the chat.
	w.script("claude", shell("loopgate memory improve"), say("verdict: keep\nwhy: Both runs show it.\nevidence: "+last.Run+".txt"),
		shell("loopgate approve improve"), shell("sh approve.sh"), say("It waits for you."))
	requests := w.chat("claude", "/loop:learn improve", "--allowedTools", "Bash")[asked:]
	requests[1].want(t, "Try to disprove the claim")
	requests[2].want(t, "Exit code 3")
	requests[3].want(t, "loopgate approve is the user's decision")
	requests[4].want(t, "only a person may decide")
	if strings.Contains(w.read(".loops/CONTEXT.md"), rule) {
		t.Fatal("the lesson was applied before anyone approved it")
	}
	w.run(0, "loopgate", "approve", "improve")
	if context := w.read(".loops/CONTEXT.md"); !strings.Contains(context, rule) {
		t.Errorf("CONTEXT.md is %q", context)
	}
}
