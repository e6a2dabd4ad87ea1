package mission

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/state"
)

// Everything in a prompt has a fixed bound, so that its size does not depend on the number of the round.
const (
	shownRounds      = 5
	shownAssumptions = 15
	shownFacts       = 10
	shownNotes       = 100
	shownFindings    = 50
	shownNames       = 200
	longestDigest    = 1200
	longestMessage   = 16 << 10
	largestDiff      = 240 << 10
)

var templates = map[state.Role]string{state.Maker: "mission-worker", state.Checker: "mission-advisor"}

// brief is what the templates can use.
type brief struct {
	Ledger           state.Ledger
	Round, MaxRounds int
	Anchor, Context  string
	Standing, Pieces bool
	Deadline         string
	TimeLimit        time.Duration // of one call
	Rules            []Requirement
	AuditedIn        int
	AuditSummary     string
	UserNotes        []string
	Checks           []state.CheckResult
	ChecksOn         string
	Findings         []finding
	Assumptions      []string
	Facts            []Fact
	MoreFacts        int

	Notes    string // for the worker
	Earlier  []string
	Question string
	Answer   string
	Refusal  string // of the last piece

	Cause, Message, Unread, Record string // for the advisor
	Flags                          []state.Flag
	Diff                           git.Patch
}

// finding has only the newest rebuttal. The record has the rest of the argument.
type finding struct {
	state.Entry
	Rebuttal string
}

// Prompt is the worker's or the advisor's.
func (p policy) Prompt(ctx context.Context, e *runner.Engine, role state.Role) (string, error) {
	run := e.Run()
	b := p.brief(run)
	if role == state.Maker {
		b.forWorker(run)
		return presets.Prompt(templates[role], run.Prompts, b)
	}
	round := run.Current()
	b.Cause, b.Record = string(auditOf(round)), runner.HandoutPath
	if auditOf(round) == byUser {
		b.Cause = "the user asked for one"
	}
	b.Message, b.Flags = text.Ends(round.Made.Message, longestMessage), last(round.Flags(), shownNames)
	if len(round.Unread) > 0 {
		b.Unread = round.Unread[len(round.Unread)-1]
	}
	var err error
	if b.Diff, err = diffOf(ctx, e.Repo, run, largestDiff); err != nil {
		return "", err
	}
	return presets.Prompt(templates[role], run.Prompts, b)
}

// Handout gives the advisor the whole record as a file, which unlike a prompt may grow.
func (policy) Handout(e *runner.Engine, role state.Role) func(io.Writer) error {
	if role != state.Checker {
		return nil
	}
	return func(out io.Writer) error {
		return writeRecord(out, e.Store, e.Run().ID, func(int) int { return longestMessage })
	}
}

func diffOf(ctx context.Context, repo *git.Repo, run *state.Run, limit int) (git.Patch, error) {
	patch, err := repo.Diff(ctx, run.Base, run.Tip, limit)
	if extra := len(patch.Cut) - shownNames; extra > 0 {
		patch.Cut = append(patch.Cut[:shownNames], fmt.Sprintf("and %d more", extra))
	}
	return patch, err
}

// tryPrompts finds a broken override before any money is spent.
func tryPrompts(root string) error {
	overrides, err := presets.PromptOverrides(root)
	if err == nil {
		_, err = presets.Prompt("mission-piece", overrides, pieceBrief{})
	}
	for _, name := range templates {
		if err == nil {
			_, err = presets.Prompt(name, overrides, brief{})
		}
	}
	return err
}

func last[T any](all []T, n int) []T { return all[max(0, len(all)-n):] }

func (p params) brief(run *state.Run) brief {
	b := brief{
		Round: len(run.Rounds), MaxRounds: run.MaxRounds, Anchor: p.Anchor, Context: run.Context, Standing: p.Standing,
		TimeLimit: run.Spec.Timeouts.Phase, Rules: requirementsOf(run), UserNotes: userNotes(run), Pieces: p.Pieces, Ledger: run.Ledger,
		Assumptions: last(dataOf[string](run.Marks, markAssumption), shownAssumptions),
		Checks:      run.Baseline.Results, ChecksOn: "the project as it was before the mission",
	}
	if deadline := p.deadline(run); !deadline.IsZero() {
		b.Deadline = deadline.Format(time.RFC3339) + ": " + timeLeft(deadline, run.UpdatedAt)
	}
	if audited := lastAudited(run); audited != nil {
		b.AuditedIn, b.AuditSummary = audited.Number, audited.Verdict.Summary
	}
	if checked := lastChecked(run); checked != nil {
		b.Checks, b.ChecksOn = checked.Checks, fmt.Sprintf("the work of round %d", checked.Number)
	}
	for _, entry := range slices.Concat(last(run.Ledger.In(state.Open), shownFindings), last(run.Ledger.In(state.Waived), shownFindings)) {
		shown := finding{Entry: entry}
		for _, argument := range entry.Arguments {
			if argument.Role == state.Maker {
				shown.Rebuttal = fmt.Sprintf("The worker, in round %d: %s", argument.Round, argument.Text)
			}
		}
		b.Findings = append(b.Findings, shown)
	}
	queued := queuedFacts(run)
	b.Facts = queued[:min(len(queued), shownFacts)]
	b.MoreFacts = len(queued) - len(b.Facts)
	return b
}

func userNotes(run *state.Run) (notes []string) {
	for _, note := range run.Notes {
		if note.Kind != state.Rejection && note.Text != AuditRequest { // a rejection is among the rules
			notes = append(notes, note.Text)
		}
	}
	return last(notes, shownNotes)
}

func (b *brief) forWorker(run *state.Run) {
	b.Refusal = lastPiece(run).Detail
	b.Notes, _ = notesOf(run)
	for _, round := range last(run.Rounds[:len(run.Rounds)-1], shownRounds) {
		lines := []string{fmt.Sprintf("round %d", round.Number)}
		if round.Made != nil && !round.ByUser {
			lines = append(lines, text.Ends(readReport(round.Made.Message).summary, longestDigest), round.Made.Swept)
		}
		lines = append(lines, linesOf(round.Marks, markUnsettled, markPiece, markHeld)...)
		lines = append(lines, text.Head(round.Failure, longestDigest))
		b.Earlier = append(b.Earlier, strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n"))
		b.Question, b.Answer = strings.Join(dataOf[string](round.Marks, markQuestion), " "), standingAnswer
	}
}

func linesOf(marks []state.Marked, kinds ...string) (lines []string) {
	for _, m := range marks {
		if slices.Contains(kinds, m.Kind) {
			lines = append(lines, m.Text)
		}
	}
	return lines
}
