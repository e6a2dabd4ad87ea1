//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

const (
	anchor = "# Mission\n\nGreet the world\n\n# Requirements\n\n1. greeting.txt names the world\n"

	refusal = `{"verdict":"fail","summary":"Not yet.","rules":[{"rule":1,"met":false,"evidence":"It says only hello."}],
		"findings":[{"id":"","severity":"blocker","file":"greeting.txt","line":1,"text":"R1: it greets nobody."}]}`
	certificate = `{"verdict":"pass","summary":"Done.","rules":[{"rule":1,"met":true,"evidence":"Line 1 names it."}],"findings":[]}`
)

func TestMissionRefusesAFalseClaimAndThenCertifies(t *testing.T) {
	eachAgent(t, func(t *testing.T, w *world, agent string) {
		w.put("ANCHOR.md", anchor)
		w.commit()
		before := w.tree()
		w.script(agent,
			say("All done.\nASSUMPTION: English will do.\nSTATUS: done\nNOTES:\nI looked at the greeting."),
			view(".loops/record.md"), verdict(refusal),
			write("greeting.txt", "hello world\n"), say("F1: it names the world now.\nSTATUS: done"),
			verdict(certificate),
			say("The claim of round 1 was refused."))
		output := w.run(exitAtGate, "loopgate", "mission", "launch", "--agent", agent, "--check", "make test")
		for _, want := range []string{"the claim was refused: 0 of 1", "Certified: 1 of 1", "assumed in round 1: English will do."} {
			if !strings.Contains(output, want) {
				t.Errorf("the output lacks %q:\n%s", want, output)
			}
		}
		if answer := w.run(0, "loopgate", "docent", "Why two rounds?", "--json"); !strings.Contains(answer, `"rounds":[1]`) {
			t.Errorf("the docent said %s", answer)
		}

		requests := w.received(agent)
		requests[0].want(t, "1. greeting.txt names the world")
		requests[2].want(t, "## Before round 1") // the advisor could read the record
		requests[3].want(t, "I looked at the greeting.")
		requests[3].want(t, "R1: it greets nobody.")
		requests[5].want(t, "+hello world")
		requests[6].want(t, "R1 not met: It says only hello.")
		w.wantTree(before)
		w.run(0, "loopgate", "approve")
		if got := w.read("greeting.txt"); got != "hello world\n" {
			t.Errorf("landed %q", got)
		}
		w.wantRecords("greet-the-world", "English will do.")
	})
}
