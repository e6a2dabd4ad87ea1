package state

import (
	"fmt"
	"testing"
)

func TestLedgerKeepsIdsAcrossRounds(t *testing.T) {
	crash, typo := Finding{ID: "F1", File: "a.go", Text: "it crashes"}, Finding{ID: "F1", File: "b.go", Text: "a typo"}
	var ledger Ledger
	for round, step := range []struct {
		verdict  string
		findings []Finding
		want     string
	}{
		{Fail, []Finding{crash}, "F1 open 1; "},
		{Fail, []Finding{typo, {ID: "F2", File: "a.go", Text: "It  crashes"}}, "F1 open 2; F2 open 1; "}, // numbered afresh
		{Fail, nil, "F1 open 0; F2 open 0; "},                                                            // a bare FAIL closes nothing
		{Fail, []Finding{{ID: "f2", Text: "still a typo"}}, "F1 fixed 0; F2 open 1; "},
		{Pass, []Finding{crash, {ID: "## x"}}, "F1 open 1; F2 fixed 0; F3 open 1; "},
	} {
		ledger = ledger.after(Verdict{Verdict: step.verdict, Findings: ledger.Identify(step.findings)}, round+1)
		got := ""
		for _, entry := range ledger {
			got += fmt.Sprintf("%s %s %d; ", entry.ID, entry.State, entry.Streak)
		}
		if got != step.want {
			t.Fatalf("after round %d: %s\nwant: %s", round+1, got, step.want)
		}
	}
}
