package state

import "testing"

func TestWhatALaterVerdictDoesToAProvenFinding(t *testing.T) {
	repro := Repro{Run: "sh p", Files: []ReproFile{{"p", "false"}}}
	other := &Repro{Run: "false"}
	for _, test := range []struct {
		name          string
		rerun         ProofOutcome
		again         Finding
		id            string
		red, contests bool
	}{
		{"renumbered and reworded", Proven, Finding{ID: "F9", Text: "other words", Repro: &repro}, "F1", true, false},
		{"another proof while red", Proven, Finding{ID: "F1", Repro: other}, "F1", true, false},
		{"it no longer builds", CouldNotRun, Finding{ID: "F1"}, "F1", true, false},
		{"another proof once green", NotReproduced, Finding{ID: "F1", Repro: other}, "F2", false, false},
		{"the same proof once green", NotReproduced, Finding{ID: "F1", Repro: &repro}, "F1", false, true},
		{"no proof once green", NotReproduced, Finding{ID: "F1"}, "F1", false, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			run := &Run{}
			run.Spec.Autonomy, test.again.Severity = "L2", Blocker
			for _, event := range []Payload{
				RoundBegan{Round: 1}, Judged{Verdict: Verdict{Verdict: Fail, Findings: []Finding{{ID: "F1", Severity: Blocker, Text: "words", Repro: &repro}}}},
				Tried{Finding: "F1", Proof: Proof{Repro: repro, Outcome: Proven}},
				RoundBegan{Round: 2}, Tried{Finding: "F1", Proof: Proof{Repro: repro, Outcome: test.rerun}},
			} {
				run.Apply(Event{Data: event})
			}
			findings := run.Ledger.Identify([]Finding{test.again})
			run.Apply(Event{Data: Judged{Verdict: Verdict{Verdict: Fail, Findings: findings}}})
			first := run.Ledger[0]
			if findings[0].ID != test.id || !first.Required() || !first.Proof.Same(repro) || first.Red() != test.red || first.Contested() != test.contests {
				t.Errorf("it was raised as %s, and left %+v", findings[0].ID, first)
			}
		})
	}
}
