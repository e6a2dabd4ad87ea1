package mission

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/state"
)

// Progress is where a mission stands, from its journal alone.
type Progress struct {
	Run          string        `json:"run"`
	Slug         string        `json:"slug"`
	State        state.Status  `json:"state"`
	Ending       string        `json:"ending,omitempty"` // certified, deadline, budget or stalled
	Reason       string        `json:"reason,omitempty"`
	Goal         string        `json:"goal"`
	Standing     bool          `json:"standing,omitempty"`
	Round        int           `json:"round"`
	MaxRounds    int           `json:"maxRounds"`
	Deadline     time.Time     `json:"deadline,omitzero"`
	TimeLeft     string        `json:"timeLeft,omitempty"`
	Change       string        `json:"change,omitempty"`
	Audits       int           `json:"audits"`
	AuditedIn    int           `json:"auditedIn,omitempty"` // the round that Requirements are from
	Requirements []Requirement `json:"requirements"`
	RedChecks    []string      `json:"redChecks,omitempty"`
	Findings     state.Ledger  `json:"findings,omitempty"` // the open ones
	Recent       []RoundLine   `json:"recent,omitempty"`
	Notes        string        `json:"notes,omitempty"` // the worker's own
	Assumptions  []string      `json:"assumptions,omitempty"`
	Questions    []string      `json:"questions,omitempty"`
	Pieces       []string      `json:"pieces,omitempty"` // each try at landing one
	Facts        []Fact        `json:"facts,omitempty"`  // still queued
}

// Requirement is a rule with the advisor's last word on it.
type Requirement struct {
	Number   int    `json:"number"`
	Text     string `json:"text"`
	Status   string `json:"status"` // met, not met or not audited
	Evidence string `json:"evidence,omitempty"`
}

// RoundLine is a round in brief.
type RoundLine struct {
	Round   int    `json:"round"`
	Said    string `json:"said,omitempty"` // by the worker
	Outcome string `json:"outcome,omitempty"`
}

func statusOf(rule state.RuleResult) string {
	if rule.Met {
		return "met"
	}
	return "not met"
}

func requirementsOf(run *state.Run) []Requirement {
	var verdict *state.Verdict
	if audited := lastAudited(run); audited != nil {
		verdict = audited.Verdict
	}
	var all []Requirement
	for i, rule := range run.Rules() {
		requirement := Requirement{Number: i + 1, Text: rule, Status: "not audited"}
		if result, given := verdict.Rule(i + 1); given {
			requirement.Status, requirement.Evidence = statusOf(result), result.Evidence
		}
		all = append(all, requirement)
	}
	return all
}

func endingOf(run *state.Run) string {
	switch {
	case run.Status == state.Accepted, run.Phase == state.PhaseLand, run.Approved, run.Gate != nil && run.Gate.Kind == state.Review:
		return "certified"
	case run.Status != state.NoPass:
		return ""
	}
	return map[state.Limit]string{
		state.PastDeadline: "deadline", state.OutOfRounds: "budget", state.OutOfBudget: "budget", state.OutOfProgress: "stalled",
	}[run.Ending.Limit]
}

// ProgressOf sums a mission up. It takes no lock and writes nothing.
func ProgressOf(run *state.Run, now time.Time) (Progress, error) {
	p, err := paramsOf(run)
	if err != nil {
		return Progress{}, err
	}
	progress := Progress{
		Run: run.ID, Slug: run.Spec.Slug, State: run.State(), Ending: endingOf(run), Reason: run.Reason(), Goal: run.Spec.Goal,
		Standing: p.Standing, Round: len(run.Rounds), MaxRounds: run.MaxRounds, Deadline: p.deadline(run),
		Requirements: requirementsOf(run), Findings: run.Ledger.In(state.Open), Facts: queuedFacts(run),
		Assumptions: linesOf(run.Marks, markAssumption), Questions: linesOf(run.Marks, markQuestion),
		Pieces: linesOf(run.Marks, markPiece),
	}
	progress.Notes, _ = notesOf(run)
	if !progress.Deadline.IsZero() && progress.Ending == "" && !run.Status.Finished() {
		progress.TimeLeft = timeLeft(progress.Deadline, now)
	}
	if result := run.Result(); result != nil {
		progress.Change = result.Made.Size()
	}
	if checked := lastChecked(run); checked != nil {
		progress.RedChecks = state.Red(checked.Checks)
	}
	for _, round := range run.Rounds {
		if round.Verdict != nil {
			progress.Audits, progress.AuditedIn = progress.Audits+1, round.Number
		}
	}
	for _, round := range last(run.Rounds, shownRounds) {
		line := RoundLine{Round: round.Number, Outcome: round.Failure}
		if round.Made != nil && !round.ByUser {
			line.Said = text.Head(text.Line(readReport(round.Made.Message).summary), 200)
		}
		if line.Outcome == "" && round.Verdict != nil {
			line.Outcome = "audit: " + round.Verdict.Verdict
		}
		progress.Recent = append(progress.Recent, line)
	}
	return progress, nil
}

// Answer is a docent's reply. Its text is untrusted.
type Answer struct {
	Run     string `json:"run"`
	Text    string `json:"answer"`
	Rounds  []int  `json:"rounds"` // those that it cites
	Warning string `json:"warning,omitempty"`
}

const (
	largestRecord = 400 << 10
	docentDiff    = 100 << 10
	freshRounds   = 10
)

// Ask has a read-only agent answer from the record. It works in a copy of the user's tree and shares neither a lock
// nor a folder with the mission.
func Ask(ctx context.Context, project *runner.Project, run *state.Run, agent, question string) (Answer, error) {
	p, err := paramsOf(run)
	if err != nil {
		return Answer{}, err
	}
	var record strings.Builder
	err = writeRecord(&record, project.Store, run.ID, func(round int) int {
		if round > len(run.Rounds)-freshRounds {
			return longestMessage
		}
		return min(longestMessage, largestRecord/len(run.Rounds))
	})
	if err != nil {
		return Answer{}, err
	}
	diff, _ := diffOf(ctx, project.Repo, run, docentDiff) // the snapshots of an old run may have been cleaned away
	prompt, err := presets.Prompt("mission-docent", run.Prompts, struct {
		Anchor, Record, Question, Reason string
		State                            state.Status
		Round                            int
		Diff                             git.Patch
	}{p.Anchor, record.String(), question, run.Reason(), run.State(), len(run.Rounds), diff})
	if err != nil {
		return Answer{}, err
	}
	reply, err := project.Consult(ctx, agent, "docent", prompt, nil, nil)
	if err != nil {
		return Answer{}, err
	}
	return checkCitations(run, strings.TrimSpace(text.Clean(reply))), nil
}

var (
	roundCitation = text.Pattern(`(?i)\brounds? +\d+(?:(?:, *| +and +|, +and +| +to +| *[-–] *)\d+\b)*`)
	digits        = text.Pattern(`\d+`)
)

func checkCitations(run *state.Run, reply string) Answer {
	answer := Answer{Run: run.ID, Text: reply, Rounds: []int{}}
	for _, number := range digits().FindAllString(strings.Join(roundCitation().FindAllString(reply, -1), " "), -1) {
		if round, _ := strconv.Atoi(number); round < 1 || round > len(run.Rounds) {
			answer.Warning = fmt.Sprintf("the answer cites round %s, which this mission has not had", text.Head(number, 20))
		} else {
			answer.Rounds = append(answer.Rounds, round)
		}
	}
	slices.Sort(answer.Rounds)
	if answer.Rounds = slices.Compact(answer.Rounds); len(answer.Rounds) == 0 && answer.Warning == "" {
		answer.Warning = "the answer cites no round, so it cannot be checked against the record"
	}
	return answer
}
