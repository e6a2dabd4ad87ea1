package pass

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"loopgate/internal/git"
	"loopgate/specs"
	"loopgate/state"
)

var (
	made    = state.Made{Snapshot: "work", Files: 1}
	green   = state.Checked{Results: []state.CheckResult{{Name: "tests", Passed: true}, {Name: "lint", Optional: true}}}
	failing = state.Checked{Results: []state.CheckResult{{Name: "tests"}}}
	full    = passWith(state.RuleResult{Rule: 1, Met: true, Evidence: "seen"}, state.RuleResult{Rule: 2, Met: true, Evidence: "seen"})
	gate    = state.Gate{Kind: state.Review, Snapshot: "work"}
	yes     = state.Decided{Action: state.Approve}
)

func passWith(rules ...state.RuleResult) state.Judged {
	return state.Judged{Verdict: state.Verdict{Verdict: state.Pass, Rules: rules}}
}

func flaggedTo(stops state.Stops, check string) state.Made {
	return state.Made{Snapshot: "work", Flags: []state.Flag{{Kind: "some", Stops: stops, Check: check}}}
}

// runOf is an unattended run with two rules and a required check, after its maker's call and these events.
func runOf(change func(*state.Started), events ...state.Payload) *state.Run {
	started := state.Started{Base: "base", Spec: specs.Spec{
		Autonomy: specs.L3, Rules: []string{"one", "two"}, Checks: []specs.Check{{Name: "tests"}, {Name: "lint", Optional: true}},
	}}
	if change != nil {
		change(&started)
	}
	run := &state.Run{}
	for _, event := range append([]state.Payload{started, state.Checked{}, state.RoundBegan{Round: 1}, state.Called{Role: state.Maker}}, events...) {
		run.Apply(state.Event{Data: event})
	}
	return run
}

// outcome reads "lands", "waits", "needs checks" or "fails", and then each exemption.
func outcome(a Answer) string {
	words := []string{"fails"}
	switch {
	case a.MayLand():
		words[0] = "lands"
	case a.Passed():
		words[0] = "waits"
	case a.Needs != "":
		words[0] = "needs " + string(a.Needs)
	case a.Asks != "":
		words[0] = "asks"
	}
	for _, exemption := range a.Exemptions {
		words = append(words, exemption.Name)
	}
	return strings.Join(words, ", ")
}

func TestTheRule(t *testing.T) {
	type events = []state.Payload
	flag := state.Flag{Kind: "protected"}
	flagged := state.Made{Snapshot: "work", Flags: []state.Flag{flag}}
	blocker := state.Judged{Verdict: state.Verdict{Verdict: state.Fail, Findings: []state.Finding{{ID: "F1", Severity: state.Blocker}}}}
	transaction := func(s *state.Started) {
		s.Spec.Autonomy, s.Spec.HumanGate, s.NoMaker, s.Land = specs.L2, true, true, git.LandPR
	}
	for name, c := range map[string]struct {
		change func(*state.Started)
		events events
		want   string
	}{
		"nothing handed in":      {nil, nil, "fails"},
		"unchecked":              {nil, events{made, full}, "needs checks"},
		"unjudged":               {nil, events{made, green}, "needs checker"},
		"green and passed":       {nil, events{made, green, full}, "lands"},
		"red and passed":         {nil, events{made, failing, full}, "fails"},
		"red and approved":       {nil, events{made, failing, full, gate, yes}, "fails"},
		"a check that never ran": {nil, events{made, state.Checked{}, full}, "fails"},
		"failed":                 {nil, events{made, green, blocker}, "fails"},
		"unreadable twice":       {nil, events{made, green, state.Misread{}, state.Misread{}}, "fails"},
		"a question":             {nil, events{made, green, state.Judged{Verdict: state.Verdict{Verdict: state.Blocked}}}, "asks"},
		"a pass, a rule unmet":   {nil, events{made, green, passWith(state.RuleResult{Rule: 1})}, "fails"},
		"a closed round":         {nil, events{made, green, full, state.RoundFailed{}}, "fails"},
		"conflict markers":       {nil, events{state.Made{Snapshot: "work", Unmerged: []string{"a"}}, green, full}, "fails"},

		"the tip moved on":        {nil, events{made, green, full, state.Kept{Snapshot: "later"}}, "fails"},
		"another was checked":     {nil, events{made, state.Kept{Snapshot: "other"}, green, state.Kept{Snapshot: "work"}, full}, "fails"},
		"another was handed in":   {nil, events{made, green, full, state.Made{Snapshot: "other"}}, "fails"},
		"an approval is used up":  {func(s *state.Started) { s.Spec.HumanGate = true }, events{made, green, full, gate, yes, state.RoundBegan{Round: 2}, made, green, full}, "waits"},
		"a checkpoint's approval": {func(s *state.Started) { s.Spec.HumanGate = true }, events{made, green, full, state.Gate{Kind: state.Checkpoint, Snapshot: "work"}, yes}, "waits"},

		"evidence for no rule":  {nil, events{made, green, passWith()}, "waits"},
		"evidence for one rule": {nil, events{made, green, passWith(full.Verdict.Rules[0])}, "waits"},
		"empty evidence":        {nil, events{made, green, passWith(full.Verdict.Rules[0], state.RuleResult{Rule: 2, Met: true, Evidence: "…"})}, "waits"},
		"no rules to speak to":  {func(s *state.Started) { s.Spec.Rules = nil }, events{made, green, passWith()}, "lands"},
		"flagged":               {nil, events{flagged, green, full}, "waits"},
		"flagged and approved":  {nil, events{flagged, green, full, gate, yes}, "lands"},
		"a flag only shown":     {nil, events{flaggedTo(state.StopsNever, ""), green, full}, "lands"},
		"an unknown condition":  {nil, events{flaggedTo("later", ""), green, full}, "waits"},
		"originals not run":     {nil, events{flaggedTo(state.StopsUnlessOriginalsPass, ""), green, full}, "waits"},
		"a check turned green":  {nil, events{flaggedTo(state.StopsIfTurnedGreen, ""), green, full}, "waits"},
		"the lint is still red": {nil, events{flaggedTo(state.StopsIfTurnedGreen, "lint"), green, full}, "lands"},
		"edited by hand":        {nil, events{state.Edited{Paths: []string{"a"}}, made, green, full}, "waits"},
		"L2":                    {func(s *state.Started) { s.Spec.Autonomy = specs.L2 }, events{made, green, full}, "waits"},
		"red first is due":      {func(s *state.Started) { s.Spec.RedFirst = true }, events{made, green, full}, "needs red-first"},
		"red first failed":      {func(s *state.Started) { s.Spec.RedFirst = true }, events{made, green, state.Proved{Text: "no test"}, full}, "fails"},

		"a transaction":       {transaction, events{made, green, full}, "lands"},
		"a thin one":          {transaction, events{made, green, passWith(full.Verdict.Rules[0])}, "waits"},
		"one accepted before": {transaction, events{flagged, green, full, state.Excused{Doubts: []state.Flag{flag}}}, "lands, accepted before"},
		"an excuse elsewhere": {nil, events{flagged, green, full, state.Excused{Doubts: []state.Flag{flag}}}, "waits"},
		"no checks":           {func(s *state.Started) { s.Spec.Checks = nil }, events{made, state.Checked{}, full}, "lands, no checks"},
		"no checker":          {func(s *state.Started) { s.Spec.Scoring.Target, s.Spec.Checker = 1, specs.NoChecker }, events{made, green}, "lands, no checker"},
		"a research score": {func(s *state.Started) {
			s.Spec.Autonomy, s.Spec.Measured, s.Spec.Checker = specs.L2, true, specs.NoChecker
		}, events{made, green}, "waits, research score"},
		"a lesson":             {func(s *state.Started) { s.Spec.Autonomy, s.Spec.Checks, s.Land = specs.L2, nil, state.LandByPolicy }, events{made, full}, "waits, lesson"},
		"a report, red checks": {func(s *state.Started) { s.Spec.Autonomy = specs.L1 }, events{made, failing, full}, "waits, report"},
		"an unjudged report":   {func(s *state.Started) { s.Spec.Autonomy = specs.L1 }, events{made, green}, "needs checker"},
		"a waiver":             {nil, events{made, green, blocker, state.Decided{Action: state.Waive, Finding: "F1"}, full}, "lands, waiver"},
		"forced":               {nil, events{made, green, full, gate, state.Decided{Action: state.Approve, Force: true}}, "lands, forced"},
	} {
		if got := outcome(Of(runOf(c.change, c.events...))); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestOnlyPassingOriginalsClearAnEdit(t *testing.T) {
	run := runOf(nil, flaggedTo(state.StopsUnlessOriginalsPass, ""), green, full)
	for passed, want := range map[bool]string{true: "lands", false: "waits"} {
		run.Current().Originals = &state.Originals{Passed: passed}
		shown := run.Current().Flags()[0].String()
		if got := outcome(Of(run)); got != want || strings.Contains(shown, "stops nothing") != passed {
			t.Errorf("originals passed: %t: %s, shown as %q", passed, got, shown)
		}
	}
}

func TestLessEvidenceNeverDoesBetter(t *testing.T) {
	rank := func(a Answer) int { return slices.Index([]bool{!a.Passed(), a.Waits, true}, true) }
	rapid.Check(t, func(t *rapid.T) {
		some := func(name string) bool { return rapid.Bool().Draw(t, name) }
		change := func(gated, redFirst bool) func(*state.Started) {
			return func(s *state.Started) { s.Spec.HumanGate, s.Spec.RedFirst = gated, redFirst }
		}(some("gated"), some("red first"))
		// Each piece of evidence is there in both runs, in the first only, or in neither.
		var runs [2]struct {
			checks  []state.CheckResult
			proved  []state.Payload
			rules   []state.RuleResult
			verdict bool
		}
		give := func(name string, add func(i int)) {
			for i := range rapid.IntRange(0, 2).Draw(t, name) {
				add(i)
			}
		}
		give("check", func(i int) { runs[i].checks = green.Results })
		give("proof", func(i int) { runs[i].proved = []state.Payload{state.Proved{Held: true}} })
		give("verdict", func(i int) { runs[i].verdict = true })
		for _, rule := range full.Verdict.Rules {
			give("rule", func(i int) { runs[i].rules = append(runs[i].rules, rule) })
		}
		var ranks [2]int
		for i, r := range runs {
			events := append([]state.Payload{made, state.Checked{Results: r.checks}}, r.proved...)
			if r.verdict {
				events = append(events, passWith(r.rules...))
			}
			ranks[i] = rank(Of(runOf(change, events...)))
		}
		if ranks[1] > ranks[0] {
			t.Fatalf("%+v does better than %+v", runs[1], runs[0])
		}
	})
}
