package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner/internal/pass"
	"loopgate/state"
)

// These keep a prompt well under the smallest limit of the CLIs, which is about a million characters.
const (
	largestDiff     = 240 << 10
	earlierRounds   = 5
	longestDigest   = 4 << 10
	mostShownNotes  = 100
	mostShownTests  = 20
	longestFailures = 16 << 10
	mostCutNames    = 200
)

// brief is what the maker and checker templates can use.
type brief struct {
	Round, MaxRounds    int
	Why                 string // the round exists; empty in the first
	Edits, RedFirst     bool
	Judged              bool     // a checker reads the work
	Required            []string // the names of the checks that must pass
	Commands            bool     // the checker may run any
	Goal, Task, Context string
	FromIssue           bool   // Task is then a whole passage, which quotes the issue
	Around              string // the text around the task in the user's list
	Focus               *state.Focus
	Rules, Inputs       []string
	Diffs               []state.InputDiff
	Notes               []state.Note
	Checks              []checkBrief
	ChecksOn            string
	Old                 []string // the failures from before the run that still stand, and are not waived
	Ledger              state.Ledger
	Message             string   // the maker's final message; for an L1 maker, its last one
	Summary             string   // for the checker: the maker's, where its final message leaves that out
	Closing             *Closing // for a maker that is to sum up
	Earlier             []string // the maker's digest of earlier rounds
	Flags               []state.Flag
	Proof, Unread       string
	ProofDetail         string
	Originals           *state.Originals
	Diff                git.Patch
	Since               *sinceBrief
	Subject             state.Subject
	Reviewed            *state.Reviewed
	Reproduced          state.Ledger // the findings of the maker's review whose reproductions ran
}

// Has reports whether a finding in this state is shown.
func (b brief) Has(findingState string) bool { return len(b.Ledger.In(findingState)) > 0 }

// Harmless reports whether a flag that stops nothing is shown.
func (b brief) Harmless() bool { return len(state.Stopping(b.Flags)) < len(b.Flags) }

type checkBrief struct {
	state.CheckResult
	Baseline string
}

// TestWords names the tests that changed, and then gives the failures.
func (c checkBrief) TestWords() string {
	return strings.TrimSpace(strings.Join(c.Tests.Lines(mostShownTests), "\n") + "\n\n" + c.Tests.Messages(longestFailures))
}

// Log is the check's output, of which less is needed once the failures have been given.
func (c checkBrief) Log() string {
	if c.Tests.Explained() {
		return text.Ends(c.Output, longestDigest)
	}
	return c.Output
}

func (e *Engine) prompt(ctx context.Context, role state.Role) (string, error) {
	data := briefFor(e.run, role)
	data.Commands = role == state.Checker && e.mayProve()
	if role == state.Checker && data.Edits {
		var err error
		base := e.run.Base
		if e.run.Focus != nil {
			base = e.run.Focus.Base
		}
		if data.Diff, err = e.Repo.Diff(ctx, base, e.run.Tip, largestDiff); err != nil {
			return "", err
		}
		data.Diff = shortenLocks(data.Diff)
		if data.Since, err = e.sinceVerdict(ctx); err != nil {
			return "", err
		}
		if cut := data.Diff.Cut; len(cut) > 0 {
			if err := e.notice("the diff is too large, so the checker got it cut, with a list of what is missing: %s", text.Few(cut)); err != nil {
				return "", err
			}
			data.Diff.Cut = capNames(cut)
		}
	}
	if role == state.Maker {
		var err error
		if data.Closing, err = e.Closing(ctx); err != nil {
			return "", err
		}
	}
	return presets.Prompt(string(role), e.run.Prompts, data)
}

// Job renders what the maker is told of the goal, rules, notes and findings, with these results of the checks.
func (e *Engine) Job(results []state.CheckResult, on string) (string, error) {
	data := briefFor(e.run, state.Maker)
	data.Checks, data.ChecksOn = nil, on
	for _, result := range results {
		data.Checks = append(data.Checks, checkBrief{CheckResult: result})
	}
	return presets.Prompt("job", e.run.Prompts, data)
}

func capNames(names []string) []string {
	if extra := len(names) - mostCutNames; extra > 0 {
		return append(names[:mostCutNames:mostCutNames], fmt.Sprintf("and %d more", extra))
	}
	return names
}

func briefFor(run *state.Run, role state.Role) brief {
	first := 0 // a piece of work starts with no history
	// A rejection with an id is a comment. That is shown as a rule and a finding, and may be a reviewer's and not the user's.
	notes := slices.DeleteFunc(slices.Clone(run.Notes), func(n state.Note) bool { return n.Kind == state.Rejection && n.ID != "" })
	b := brief{
		Round: len(run.Rounds), MaxRounds: run.MaxRounds, Edits: run.Spec.Autonomy.Edits(), RedFirst: run.Spec.RedFirst,
		Goal: run.Spec.Goal, Task: run.Task, Context: run.Context, Rules: run.Rules(), Inputs: run.Spec.Inputs, Diffs: run.Diffs,
		Notes:  notes[max(0, len(notes)-mostShownNotes):],
		Ledger: slices.Concat(run.Ledger.In(state.Open), run.Ledger.In(state.Waived)),
	}
	if b.FromIssue = run.Issue != nil; b.FromIssue {
		// The warning is a part of the task, so that no override can show the issue without it.
		b.Task, _ = presets.Prompt("issue", nil, run) // a built-in template, which tests render
	}
	b.Why, b.Judged = whyRound(run), !run.Spec.Unjudged()
	for _, check := range pass.Required(run) {
		b.Required = append(b.Required, check.Name)
	}
	b.Checks, b.ChecksOn = lastChecks(run)
	b.Subject, b.Reviewed, b.Reproduced = *cmp.Or(run.Subject, &state.Subject{}), run.Reviewed, reproduced(run)
	b.Focus, b.Around = run.Focus, run.Around
	if run.Focus != nil {
		first, b.Around = run.Focus.After, run.Focus.Around
	}
	result := run.Result()
	if result != nil && (role == state.Checker || !b.Edits) {
		b.Message = result.Made.Message
	}
	if role == state.Maker {
		old := run.OldFailures()
		if result != nil && result.Checked {
			old, _ = run.OldFailuresIn(result.Checks)
		}
		b.Old = capNames(state.OldFailureNames(old))
		closed := run.Rounds[:max(0, len(run.Rounds)-1)]
		for _, round := range closed[min(len(closed), max(first, len(closed)-earlierRounds)):] {
			if round.Candidate == run.Current().Candidate && !round.Repeated { // a rival's rounds are not this maker's
				b.Earlier = append(b.Earlier, digestOf(run, round))
			}
		}
	} else if result != nil {
		// What was fixed lately is shown, in case it comes back. An older finding in the same words still gets its old id.
		fixed := slices.DeleteFunc(run.Ledger.In(state.Fixed), func(e state.Entry) bool {
			return !slices.ContainsFunc(e.Arguments, func(a state.Argument) bool { return a.Round >= b.Round-earlierRounds })
		})
		b.Ledger = append(b.Ledger, fixed[max(0, len(fixed)-mostFindings):]...)
		b.Flags = result.Flags()
		if summary, _ := run.Proposal(); !holdsLines(b.Message, summary) {
			b.Summary = summary
		}
		if result.RedFirst != nil {
			b.Proof, b.ProofDetail = result.RedFirst.Text, result.RedFirst.Detail
		}
		b.Originals = result.Originals
		if len(result.Unread) > 0 {
			b.Unread = result.Unread[len(result.Unread)-1]
		}
	}
	return b
}

func holdsLines(whole, part string) bool {
	return !slices.ContainsFunc(strings.Split(part, "\n"), func(line string) bool { return !strings.Contains(whole, line) })
}

func lastChecks(run *state.Run) (briefs []checkBrief, on string) {
	for _, round := range slices.Backward(run.Rounds) {
		rolledBack := run.Focus != nil && round.Number <= run.Focus.After && round.Made != nil && round.Made.Snapshot != run.Focus.From
		if round.Checked && run.Spec.Autonomy.Edits() && !rolledBack {
			for _, result := range round.Checks {
				entry := checkBrief{CheckResult: result}
				if baseline, ran := run.BaselineOf(result.Name); ran {
					entry.Baseline = baseline.Outcome()
				}
				briefs = append(briefs, entry)
			}
			return briefs, fmt.Sprintf("the work of round %d", round.Number)
		}
	}
	if run.Baseline != nil {
		for _, result := range run.Baseline.Results {
			briefs = append(briefs, checkBrief{CheckResult: result})
		}
	}
	if run.Reviewed != nil {
		return briefs, "the pull request's files"
	}
	if run.Subject != nil {
		return briefs, "the branch under review"
	}
	return briefs, "the project as it was before this run"
}

func digestOf(run *state.Run, round state.Round) string {
	lines := []string{fmt.Sprintf("round: %d", round.Number)}
	if round.ByUser && round.Why == "" && run.Spec.Autonomy.Edits() {
		lines = append(lines, "change: "+round.Made.Size(), "user: had the files checked as they were; no maker ran")
	} else if round.Made != nil && run.Spec.Autonomy.Edits() {
		lines = append(lines, "change: "+round.Made.Size(), "maker: "+text.Ends(round.Made.Message, longestRemark/2))
	}
	if round.Made != nil && round.Made.Swept != "" {
		lines = append(lines, "warning: "+round.Made.Swept)
	}
	if round.Failure != "" {
		lines = append(lines, "outcome: "+round.Failure)
	}
	for _, decision := range round.Decisions {
		lines = append(lines, "user: "+decision.String())
	}
	if verdict := round.Verdict; verdict != nil {
		lines = append(lines, "checker: "+verdict.Verdict+" "+verdict.Summary)
		for _, rule := range verdict.Rules {
			if !rule.Met {
				lines = append(lines, fmt.Sprintf("rule %d not met: %s", rule.Rule, rule.Evidence))
			}
		}
	}
	limit := longestDigest
	if round.Number == len(run.Rounds)-1 {
		limit += longestSummary // a checker that wrote only prose has all its objections here
	}
	return text.Ends(strings.Join(lines, "\n"), limit)
}
