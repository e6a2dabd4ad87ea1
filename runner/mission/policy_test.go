package mission

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"loopgate/runner"
	"loopgate/state"
)

var launchedAt = time.Date(2099, 1, 31, 12, 0, 0, 0, time.UTC)

// journal is a run of the sample anchor in memory, with a clock of its own.
type journal struct {
	policy
	run *state.Run
	now time.Time
}

func newJournal(t *testing.T) *journal {
	options, err := Prepare(t.TempDir(), Source{Text: sample}, Launch{AuditEvery: rarestAudit}, launchedAt)
	if err != nil {
		t.Fatal(err)
	}
	j := &journal{run: &state.Run{}, now: launchedAt}
	j.add(state.Started{Spec: *options.Spec, Policy: Kind, Params: options.Params}, state.Checked{})
	j.params, _ = paramsOf(j.run)
	return j
}

// add applies events, and then those that the policy asks for. It returns the first step that is not an event.
func (j *journal) add(events ...state.Payload) runner.Step {
	for _, event := range events {
		j.run.Apply(state.Event{At: j.now, Data: event})
	}
	if j.AuditEvery == 0 || j.run.Status != state.Running {
		return runner.Step{}
	}
	step := j.Next(j.run)
	if step.Event != nil {
		return j.add(step.Event)
	}
	return step
}

func statuses(met ...bool) (rules []state.RuleResult) {
	for i, each := range met {
		rules = append(rules, state.RuleResult{Rule: i + 1, Met: each, Evidence: "seen"})
	}
	return rules
}

func TestTheDeadlineOrdersOneLastAudit(t *testing.T) {
	for verdict, want := range map[string]string{state.Pass: "certified", state.Fail: "deadline"} {
		j := newJournal(t)
		j.add()
		j.now = j.Deadline
		if step := j.add(state.Made{Message: "Working."}); step.Phase != state.PhaseChecks || auditOf(j.run.Current()) != byDeadline {
			t.Fatalf("after the deadline: %+v", step)
		}
		j.add(state.Checked{}, state.Judged{Verdict: state.Verdict{Verdict: verdict}})
		if got := endingOf(j.run); got != want || len(j.run.Rounds) != 1 {
			t.Errorf("a last %s gave %q in round %d", verdict, got, len(j.run.Rounds))
		}
	}
}

func TestWorkThatWasCutOffInTheLastRoundGetsOneAudit(t *testing.T) {
	j := newJournal(t)
	j.run.MaxRounds = 1
	j.add()
	if step := j.add(state.Kept{Snapshot: "left"}, state.RoundFailed{Why: "timed out"}); step.Phase != phaseClosing {
		t.Fatalf("after the timeout: %+v", step)
	}
	j.add(state.RoundBegan{Round: 2, Rechecks: &state.Made{Snapshot: "left"}, Why: "ending"})
	j.add(state.Checked{}, state.RoundFailed{Why: "the advisor timed out too"})
	if !strings.HasPrefix(j.run.Reason(), "the budget of 1 round ran out") {
		t.Errorf("%s: %s", j.run.Status, j.run.Reason())
	}
}

func TestNoPieceFollowsOneThatWentInAltered(t *testing.T) {
	for altered, want := range map[bool]state.Phase{false: phasePiece, true: state.PhaseMaker} {
		j := newJournal(t)
		j.Pieces = true
		j.add()
		j.add(mark(markPiece, "", piece{Number: 1, To: "first", Merged: true, Altered: altered}))
		if step := j.add(state.Made{Snapshot: "second", Message: "PIECE: more"}); step.Phase != want {
			t.Errorf("altered %t: %+v", altered, step)
		}
	}
}

func TestAPassCertifiesNothingOnRedChecksOrOverAnUnseenNote(t *testing.T) {
	pass := state.Judged{Verdict: state.Verdict{Verdict: state.Pass, Rules: statuses(true, true, true)}}
	for want, events := range map[string][]state.Payload{
		"checks are red": {state.Checked{Results: []state.CheckResult{{Name: "tests"}}}, pass},
		"a note":         {state.Noted{Text: "Wait"}, state.Checked{}, pass},
	} {
		j := newJournal(t)
		j.add()
		j.add(state.Made{Message: "STATUS: audit"})
		if step := j.add(events...); step.Phase != state.PhaseMaker || !strings.Contains(j.run.Rounds[0].Failure, want) {
			t.Errorf("%s: %+v after %q", want, step, j.run.Rounds[0].Failure)
		}
	}
}

func TestAPurposeComesToTheGateBeforeItsBudgetRunsOut(t *testing.T) {
	for usd, want := range map[float64]int{1: 90, 25: 3, 60: 1} {
		j := newJournal(t)
		j.Standing, j.run.Budget.USD = true, 100
		for j.add(); j.run.Status == state.Running; {
			j.add(state.Called{}, state.Returned{Usage: state.Usage{USD: usd}}, state.Made{Message: "STATUS: done"})
			j.add(state.Checked{}, state.Judged{Verdict: state.Verdict{Verdict: state.Pass}})
		}
		if j.run.Status != state.AtGate || len(j.run.Rounds) != want {
			t.Errorf("at $%g a round: %s in round %d", usd, j.run.Status, len(j.run.Rounds))
		}
	}
}

func TestNotesOutlastTheMessagesThatARunKeeps(t *testing.T) {
	j := newJournal(t)
	j.AuditEvery = 1000
	j.add()
	notes := strings.Repeat("n", 1000)
	j.add(state.Made{Message: "NOTES:\n" + notes})
	for range 150 {
		j.add(state.Made{Message: "More."})
	}
	if got, _ := notesOf(j.run); got != notes || len(j.run.Rounds) != 152 {
		t.Errorf("in round %d the notes are %q", len(j.run.Rounds), got)
	}
}

func TestVet(t *testing.T) {
	blocker := func(text string) []state.Finding {
		return []state.Finding{{ID: "F1", Severity: state.Blocker, Text: text}}
	}
	blank := append(statuses(true, true), state.RuleResult{Rule: 3, Met: true, Evidence: "..."})
	for name, c := range map[string]struct {
		verdict       state.Verdict
		first, second string // the faults at each asking
	}{
		"whole":          {state.Verdict{Verdict: state.Pass, Rules: statuses(true, true, true)}, "", ""},
		"one left out":   {state.Verdict{Verdict: state.Pass, Rules: statuses(true, true)}, "for R3", "for R3"},
		"no evidence":    {state.Verdict{Verdict: state.Pass, Rules: blank}, "for R3", "for R3"},
		"one thrice":     {state.Verdict{Verdict: state.Pass, Rules: append(statuses(true), append(statuses(true), statuses(true)...)...)}, "R2, R3", "R2, R3"},
		"a bare refusal": {state.Verdict{Verdict: state.Fail}, "R1, R2, R3", ""},
		"a question":     {state.Verdict{Verdict: state.Blocked, Rules: statuses(true, true, true)}, "nobody is there", ""},
		"cited":          {state.Verdict{Verdict: state.Fail, Rules: statuses(true, false, true), Findings: blocker("Requirement 2: still there")}, "", ""},
		"miscited":       {state.Verdict{Verdict: state.Fail, Rules: statuses(true, false, true), Findings: blocker("R9: ugly")}, "in F1", ""},
	} {
		j := newJournal(t)
		j.add()
		for _, want := range []string{c.first, c.second} {
			got, err := j.Vet(j.run, c.verdict)
			if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) || got.Verdict == state.Blocked {
				t.Errorf("%s: %q and %v, want %q", name, got.Verdict, err, want)
			}
			j.add(state.Misread{})
		}
	}
}

func TestReadReport(t *testing.T) {
	got := readReport("Did it.\n```\nSTATUS: done\n```\n> FACT: quoted\n- **ASSUMPTION:** UTC\nFACT: none\n## NOTES\none\nSTATUS: `audit`.\ntwo")
	want := report{summary: "Did it.\n```\nSTATUS: done\n```\n> FACT: quoted", wantsAudit: true, notes: "one\ntwo", assumptions: []string{"UTC"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%+v", got)
	}
	if got := readReport("STATUS: continue\nNOTES:\nPIECE: landed\nSTATUS: done"); got.piece != "" || got.notes != "PIECE: landed\nSTATUS: done" {
		t.Errorf("%+v", got)
	}
	for message, claims := range map[string]bool{
		"`STATUS: done`": true, "Status: Done.": true, "STATUS: not done": false, "I am done": false,
		"NOTES:\n- parser\n  - Status: done": false, "STATUS: continue\nNOTES:\nSTATUS: done": false, "STATUS: done\nNOTES:\nStatus: green": true,
	} {
		if readReport(message).claims != claims {
			t.Errorf("%q: a claim is %t", message, !claims)
		}
	}
}

func FuzzReport(f *testing.F) {
	f.Add("NOTES:\n" + strings.Repeat("é", longestNotes) + strings.Repeat("\nFACT: x", 50))
	f.Fuzz(func(t *testing.T, message string) {
		if r := readReport(message); len(r.notes) > longestNotes+100 || len(r.facts) > mostRemarks {
			t.Fatalf("%d bytes of notes and %d facts", len(r.notes), len(r.facts))
		}
	})
}
