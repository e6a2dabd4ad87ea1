package state

import (
	"slices"
	"strings"

	"loopgate/internal/text"
)

// A failure is old if it was there before the run. A person may waive it, ahead of time or at a gate.

// EveryOldFailure is the name that waives all of them.
const EveryOldFailure = "baseline"

// OldFailure is a test that failed before the run or, where a check reports no failing test, the check.
type OldFailure struct {
	Check string
	Test  Test // zero for a whole check
}

// Name is what a person can waive it by.
func (f OldFailure) Name() string {
	if f.Test.Name == "" {
		return f.Check
	}
	return f.Test.Name
}

// Is reports whether waiving name waives this failure.
func (f OldFailure) Is(name string) bool {
	return name == EveryOldFailure || name == f.Check || f.Test.Is(name)
}

// OldFailureNames lists their names.
func OldFailureNames(failures []OldFailure) (names []string) {
	for _, failure := range failures {
		names = append(names, failure.Name())
	}
	return names
}

// OldFailures lists what made required checks red before the run, and has not been waived.
func (r *Run) OldFailures() (all []OldFailure) {
	if r.Baseline != nil && r.Spec.Autonomy.Edits() {
		for _, result := range r.Baseline.Results {
			old, _ := r.oldIn(result)
			all = append(all, slices.DeleteFunc(old, r.isWaived)...)
		}
	}
	return all
}

// OldFailuresIn lists those that still stand in these results, and reports whether waiving them would leave none red.
func (r *Run) OldFailuresIn(results []CheckResult) (all []OldFailure, alone bool) {
	alone = true
	for _, result := range results {
		old, only := r.oldIn(result)
		all, alone = append(all, slices.DeleteFunc(old, r.isWaived)...), alone && only
	}
	return all, alone && len(all) > 0
}

// MarkWaived returns results with Waived set where all that fails is old, and waived.
func (r *Run) MarkWaived(results []CheckResult) []CheckResult {
	results = slices.Clone(results)
	for i, result := range results {
		old, only := r.oldIn(result)
		results[i].Waived = only && len(old) > 0 && !slices.ContainsFunc(old, r.stands)
	}
	return results
}

// stands reports a failure that no waiver covers. Beside a reused baseline, only the test's own name does.
func (r *Run) stands(failure OldFailure) bool {
	if r.BaselineReused() {
		return !slices.ContainsFunc(r.waivers(), failure.Test.Is)
	}
	return !r.isWaived(failure)
}

func (r *Run) waivers() []string {
	return slices.Concat(r.Spec.KnownFailures, r.Config.KnownFailures, r.WaivedFailures)
}

func (r *Run) isWaived(failure OldFailure) bool {
	return slices.ContainsFunc(r.waivers(), failure.Is)
}

// oldIn lists a result's old failures, and reports whether it has no other.
func (r *Run) oldIn(result CheckResult) (old []OldFailure, only bool) {
	if result.Passed || result.Optional {
		return nil, true
	}
	before, ran := r.BaselineOf(result.Name)
	if before.Passed || result.TimedOut || result.HeldOut { // nobody can tell how a held-out check fails
		return nil, false
	}
	failing := result.Tests.Failures()
	if len(failing) == 0 {
		if !ran || len(before.Tests.Failures()) > 0 || before.ExitCode != result.ExitCode || hasNewComplaint(before.Output, result.Output) {
			return nil, false
		}
		return []OldFailure{{Check: result.Name}}, true
	}
	was := before.Tests.Outcomes()
	for _, test := range failing {
		// A transaction has no baseline, so there the user's word for a test has to do.
		if was[test.Name] == TestFailed || !ran && slices.ContainsFunc(r.Config.KnownFailures, test.Is) {
			old = append(old, OldFailure{result.Name, test})
		}
	}
	return old, len(old) == result.Tests.Failed
}

var (
	// complaint matches a line with which a linter, a compiler or a script names one fault.
	complaint = text.Pattern(`(?m)^\s*(?:(?:--> |In )?\S+\.\w+(?::\d|\(\d| line \d)|\d+:\d+\s+(?:error|warning)|FAIL\b|not ok\b|[Ee]rror\b|ERROR\b).*$`)
	figures   = text.Pattern(`[\d\s]+`)
)

// hasNewComplaint keeps the waiver of one old lint error from covering a new one. Lines move, so figures do not count.
// Output that was cut cannot be compared, and is left to the person at the gate.
func hasNewComplaint(before, after string) bool {
	if strings.Contains(before+after, " bytes cut …]") {
		return false
	}
	known := map[string]int{}
	for _, line := range complaint().FindAllString(before, -1) {
		known[figures().ReplaceAllString(line, "")]++
	}
	return slices.ContainsFunc(complaint().FindAllString(after, -1), func(line string) bool {
		line = figures().ReplaceAllString(line, "")
		known[line]--
		return known[line] < 0
	})
}

// waiveFailure lets a round that waited only for this go on.
func (r *Run) waiveFailure(name string) {
	r.WaivedFailures = append(r.WaivedFailures, name)
	round := r.round()
	wasRed := len(Red(round.Checks)) > 0
	round.Checks = r.MarkWaived(round.Checks)
	if wasRed && len(Red(round.Checks)) == 0 && !round.Closed {
		r.leaveGate()
	}
}
