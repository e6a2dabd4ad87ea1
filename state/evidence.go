package state

import (
	"fmt"
	"slices"
	"time"

	"loopgate/internal/text"
)

// CheckResult is one run of one check.
type CheckResult struct {
	Name     string        `json:"name"`
	Command  string        `json:"command"`
	Optional bool          `json:"optional,omitempty"`
	Passed   bool          `json:"passed"`
	ExitCode int           `json:"exitCode"`
	TimedOut bool          `json:"timedOut,omitempty"`
	Duration time.Duration `json:"duration"`
	Output   string        `json:"output,omitempty"`  // its two ends
	HeldOut  bool          `json:"heldOut,omitempty"` // see Withheld
	Score    *Score        `json:"score,omitempty"`
	Digest   string        `json:"digest,omitempty"` // of a failure; the same when it fails in the same way
	Doubts   []string      `json:"doubts,omitempty"` // why it may have tested other code than the snapshot's
	Waived   bool          `json:"waived,omitempty"` // all that fails in it is old, and a person has waived that
	Hints    []Hint        `json:"hints,omitempty"`  // only of a check that is tried outside a run
	Tests    *Tests        `json:"tests,omitempty"`  // nil where there is only an exit code
}

// Hint is a reason why a command fails in a workspace, though it may pass in the checkout.
type Hint struct {
	Text string `json:"text"`
	Fix  string `json:"fix"`
}

// DoubtLead goes before a doubt.
const DoubtLead = "the checks may not test the workspace's code: "

// Outcome says in a word or two how the check ended.
func (c CheckResult) Outcome() string {
	switch {
	case c.Score != nil && c.Passed:
		return fmt.Sprintf("passed, scoring %s (%s)", Points(c.Score.Value), c.Score.Summary)
	case c.Score != nil:
		return fmt.Sprintf("failed, scoring %s (%s)", Points(c.Score.Value), c.Score.Summary)
	case c.Passed:
		return "passed"
	case c.Waived:
		return "failed (only old failures, waived)"
	case c.TimedOut:
		return "timed out"
	case c.HeldOut:
		return "failed (held out)"
	case c.FailsSilently():
		return fmt.Sprintf("failed (exit 0, but %s failed)", Plural(c.Tests.Failed, "test"))
	}
	return fmt.Sprintf("failed (exit %d)", c.ExitCode)
}

var noSuchTool = text.Pattern(`(?im)(: No module named [\w.]+|: (command )?not found)\s*$|no such (sub)?command|missing script:|could not determine executable`)

// LacksTool reports an optional check that never ran, since its program is not installed.
func (c CheckResult) LacksTool() bool {
	const notFound, longestComplaint = 127, 1 << 10
	return c.Optional && !c.Passed && c.Tests == nil && len(c.Output) < longestComplaint &&
		(c.ExitCode == notFound || noSuchTool().MatchString(c.Output))
}

// FailsSilently reports a check that exited 0 although one of its tests failed.
func (c CheckResult) FailsSilently() bool {
	return c.ExitCode == 0 && c.Tests != nil && c.Tests.Failed > 0
}

// Red names the required checks that did not pass, and are not waived.
func Red(results []CheckResult) []string {
	var names []string
	for _, result := range results {
		if !result.Passed && !result.Optional && !result.Waived {
			names = append(names, result.Name)
		}
	}
	return names
}

// The answers that a checker can give.
const (
	Pass    = "pass"
	Fail    = "fail"
	Blocked = "blocked"
)

// The severities of a finding.
const (
	Blocker = "blocker"
	Nit     = "nit"
)

// Verdict is a checker's readable answer.
type Verdict struct {
	Verdict   string       `json:"verdict"`
	Summary   string       `json:"summary,omitempty"`
	Rules     []RuleResult `json:"rules,omitempty"`
	Findings  []Finding    `json:"findings,omitempty"`
	Withdrawn []Withdrawal `json:"withdrawn,omitempty"`
}

// RuleResult is the checker's evidence for one of Run.Rules, counted from 1.
type RuleResult struct {
	Rule     int    `json:"rule"`
	Met      bool   `json:"met"`
	Evidence string `json:"evidence,omitempty"`
}

// Rule finds the checker's word on a rule, counted from 1.
func (v *Verdict) Rule(number int) (RuleResult, bool) {
	if v != nil {
		if i := slices.IndexFunc(v.Rules, func(r RuleResult) bool { return r.Rule == number }); i >= 0 {
			return v.Rules[i], true
		}
	}
	return RuleResult{}, false
}

// Finding is one objection by the checker.
type Finding struct {
	ID       string `json:"id"`
	Severity string `json:"severity"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Text     string `json:"text"`
	Repro    *Repro `json:"repro,omitempty"`
}

// Place is "file:line", as far as they are known.
func (f Finding) Place() string {
	if f.File != "" && f.Line > 0 {
		return fmt.Sprintf("%s:%d", f.File, f.Line)
	}
	return f.File
}
