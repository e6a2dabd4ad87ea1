// Package pass is the one rule that decides whether a run's work has passed, and whether it may land with nobody
// asked.
// Layer: engine parts.
package pass

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

// CheckerTries is how often a checker is asked for a readable verdict in one round.
const CheckerTries = 2

// Answer is what the rule says of a run's current round.
type Answer struct {
	Failure    string      // why it is no pass; empty for a pass
	Needs      state.Phase // the evidence to gather next, where the only failure so far is that it is missing
	Asks       string      // the question, where the only failure is that the checker has one
	Dispute    string      // what a person has to settle, since no maker can
	Doubts     []state.Flag
	Exemptions []state.Exemption
	Waits      bool // a pass that only a person can let land, and none has
}

// Passed reports a pass, whether or not it waits for a person.
func (a Answer) Passed() bool { return a.Failure == "" }

// MayLand reports a pass that nobody has to be asked about any more.
func (a Answer) MayLand() bool { return a.Passed() && !a.Waits }

// Of decides from the journal alone. A pass is green required checks and a readable pass verdict, both on the snapshot
// that is the run's tip.
func Of(run *state.Run) Answer {
	round := run.Current()
	if round == nil || round.Made == nil {
		return Answer{Failure: "no work has been handed in"}
	}
	if needs, failure := missing(run, round); failure == asked {
		return Answer{Failure: failure, Asks: cmp.Or(round.Verdict.Summary, "(it did not say what)")}
	} else if needs != "" {
		return Answer{Failure: failure, Needs: needs}
	} else if failure != "" {
		return Answer{Failure: failure, Dispute: dispute(run, round)}
	}
	a := Answer{Doubts: Doubts(run, round), Exemptions: exemptions(run, round)}
	open := slices.ContainsFunc(a.Doubts, func(doubt state.Flag) bool { return !isTransaction(run) || !slices.Contains(round.Excused, doubt) })
	// Closing a transaction is itself the order to merge. Elsewhere, a person who has had a say has the last word too.
	unattended := isTransaction(run) || (run.Spec.Autonomy == specs.L3 && !run.Spec.HumanGate && run.LastLooked == "" && !HeldForIssue(run))
	approved := run.Approved && run.LastLooked == round.Made.Snapshot
	a.Waits = !approved && (open || !unattended)
	return a
}

// HeldForIssue reports work on a task that anybody may have written, and that would reach the base or the user's files.
func HeldForIssue(run *state.Run) bool {
	return run.Issue != nil && run.Spec.Autonomy.Edits() && run.Land != git.LandBranch && run.Land != git.LandDraft
}

func isTransaction(run *state.Run) bool { return run.NoMaker && run.Land == git.LandPR }
func isLesson(run *state.Run) bool      { return run.Land == state.LandByPolicy }

// isCompiled reports an L1 result that the policy put together, where there is no maker's claim to judge.
func isCompiled(run *state.Run) bool {
	return !run.Spec.Autonomy.Edits() && !slices.ContainsFunc(run.Calls, func(c state.Call) bool { return c.Role == state.Maker })
}

const asked = "the checker asked a question"

func missing(run *state.Run, round *state.Round) (needs state.Phase, failure string) {
	edits, snapshot := run.Spec.Autonomy.Edits(), round.Made.Snapshot
	switch {
	case round.Closed && !run.Spec.Measured: // a search shows its best in its last round, however that went
		return "", "the round is closed"
	case snapshot != run.Tip, round.Checked && round.CheckedOn != snapshot, round.Verdict != nil && round.JudgedOn != snapshot:
		return "", "the files changed after they were handed in"
	case len(round.Made.Unmerged) > 0:
		return "", "conflict markers are left in " + text.Few(round.Made.Unmerged)
	case isCompiled(run) && round.Verdict == nil && len(round.Unread) == 0:
		return "", ""
	case !round.Checked && !isLesson(run):
		return state.PhaseChecks, "the checks have not run"
	case len(Untried(run)) > 0:
		return state.PhaseProofs, "the checker's reproductions have not run"
	case edits && len(red(run, round)) > 0:
		return "", "required checks are red: " + strings.Join(red(run, round), ", ")
	case edits && round.Made.TouchesTests && round.Originals == nil && !run.Spec.Measured && !isLesson(run):
		return state.PhaseOriginals, "the original tests have not run on the new code"
	case edits && run.Spec.RedFirst && round.RedFirst == nil:
		return state.PhaseRedFirst, "the new tests have not run on the old code"
	case round.RedFirst != nil && !round.RedFirst.Held:
		return "", round.RedFirst.Text
	}
	if needs, failure := proofsMissing(run, round); failure != "" {
		return needs, failure
	}
	switch verdict := round.Verdict; {
	case verdict == nil && run.Spec.Unjudged():
		return "", ""
	case verdict == nil && len(round.Unread) < CheckerTries:
		return state.PhaseChecker, "the checker has given no verdict"
	case verdict == nil:
		return "", "the checker's verdict was unreadable twice: " + round.Unread[len(round.Unread)-1]
	case verdict.Verdict == state.Blocked:
		return "", asked
	case len(Untold(run)) > 0:
		return state.PhaseProofs, "the checker has not heard that its blockers were not reproduced"
	case len(contested(run, round)) > 0:
		return "", "the checker stands by " + text.Few(contested(run, round).IDs()) + ", which was not reproduced"
	case verdict.Verdict != state.Pass, len(run.Ledger.Blockers()) > 0, slices.ContainsFunc(verdict.Rules, func(r state.RuleResult) bool { return !r.Met }):
		return "", "the checker failed it"
	}
	return "", ""
}

// red names the required checks that failed or, if none did, those that have no result.
func red(run *state.Run, round *state.Round) []string {
	names := state.Red(round.Checks)
	if len(names) > 0 || run.Spec.Measured { // a search keeps its scores in its own events
		return names
	}
	for _, check := range Required(run) {
		if _, ran := state.Named(round.Checks, check.Name); !ran {
			names = append(names, check.Name)
		}
	}
	return names
}

// Required lists the checks that have to be green.
func Required(run *state.Run) []specs.Check {
	return slices.DeleteFunc(slices.Clone(run.Checks()), func(check specs.Check) bool { return check.Optional })
}

// The doubts that are no integrity flags.
const (
	noEvidence = "no-evidence"
	handEdit   = "hand-edit"
	oldFailure = "old-failure"
	unscored   = "unscored"
)

// Doubts are the reasons for which a person has to look at a round's work, however well it did.
func Doubts(run *state.Run, round *state.Round) []state.Flag {
	doubts := state.Stopping(round.Flags())
	for i, rule := range run.Rules() {
		if result, _ := round.Verdict.Rule(i + 1); round.Verdict != nil && !result.HasEvidence() {
			doubts = append(doubts, state.Flag{Kind: noEvidence, Text: rule})
		}
	}
	if len(run.HandEdits) > 0 {
		doubts = append(doubts, state.Flag{Kind: handEdit, Text: text.Few(run.HandEdits) + " changed while no agent was at work"})
	}
	if run.FollowUp != nil && run.Spec.Scored() {
		doubts = append(doubts, state.Flag{Kind: unscored, Text: "The reward was not held to its target again"})
	}
	if names := waived(round); len(names) > 0 {
		doubts = append(doubts, state.Flag{Kind: oldFailure, Text: text.Few(names) + " still fails as it did before the run"})
	}
	return doubts
}

func waived(round *state.Round) (checks []string) {
	for _, result := range round.Checks {
		if result.Waived {
			checks = append(checks, result.Name)
		}
	}
	return checks
}

// Remarks tells the doubts in sentences, each after a space, to follow the first sentence of a gate.
func (a Answer) Remarks() (remarks string) {
	rules, flags := 0, 0
	var ci []string
	for _, doubt := range a.Doubts {
		switch doubt.Kind {
		case noEvidence:
			rules++
		case state.CIFlag:
			ci = append(ci, doubt.Text)
		case handEdit:
			remarks += fmt.Sprintf(" Not all of it is the maker's: %s.", doubt.Text)
		case unscored:
			remarks += " " + doubt.Text + "."
		case oldFailure:
			remarks += fmt.Sprintf(" The check %s.", doubt.Text)
		default:
			flags++
		}
	}
	if len(ci) > 0 {
		remarks += fmt.Sprintf(" On its pull request, %s.", text.Few(ci))
	}
	if flags > 0 {
		remarks = fmt.Sprintf(" It has %s.", state.Plural(flags, "integrity flag")) + remarks
	}
	if rules > 0 {
		remarks = fmt.Sprintf(" It gave no evidence for %s.", state.Plural(rules, "rule")) + remarks
	}
	return remarks
}

func exemptions(run *state.Run, round *state.Round) (all []state.Exemption) {
	add := func(applies bool, name, text string) {
		if applies {
			all = append(all, state.Exemption{Name: name, Text: text})
		}
	}
	edits := run.Spec.Autonomy.Edits()
	add(isLesson(run), "lesson", "no check runs on a lesson; its verifier and you decide")
	add(run.Spec.Measured && round.Verdict == nil, "research score", "the benchmark's score stands in for a checker")
	add(round.Verdict == nil && !run.Spec.Measured, "no checker", "no independent agent has judged this")
	add(edits && len(Required(run))+len(run.Ledger.Required()) == 0 && !isLesson(run), "no checks", "there is no required check, so nothing has tested this")
	if red := state.Red(round.Checks); !edits {
		add(len(red) > 0, "report", "a report changes no file, so red checks do not stop it: "+strings.Join(red, ", "))
	}
	for _, entry := range run.Ledger.In(state.Waived) {
		add(true, "waiver", "you waived "+entry.ID)
	}
	for _, entry := range run.Ledger.In(state.Withdrawn) {
		add(entry.Binds, "withdrawal", "the checker withdrew "+entry.ID+", which was proven: "+entry.Withdrawal)
	}
	add(len(waived(round)) > 0, "waiver", "you waived what failed before the run in "+text.Few(waived(round)))
	add(len(round.Excused) > 0 && isTransaction(run), "accepted before", "you have accepted these flags for the same commits")
	if run.Part != nil {
		add(true, "part", "you left out "+run.Part.Without()+"; the checks run on the rest, and the checker judged the whole")
	}
	add(run.Forced, "forced", "you had it land without checking the merged tree")
	return all
}
