package state

import (
	"cmp"
	"os"
	"sync"
	"time"

	"loopgate/internal/text"
)

// Report is a run as `status --json` and the notify command give it. Released fields keep their names.
type Report struct {
	Run        string        `json:"run"`
	Slug       string        `json:"slug"`
	Round      int           `json:"round"`
	State      Status        `json:"state"`
	Phase      Phase         `json:"phase"`
	MaxRounds  int           `json:"maxRounds"`
	Autonomy   string        `json:"autonomy"`
	Maker      string        `json:"maker"`
	Checker    string        `json:"checker"`
	Agents     []AgentInfo   `json:"agents,omitempty"`
	Focus      string        `json:"focus,omitempty"` // the piece of work under way
	Scripted   bool          `json:"scripted,omitempty"`
	Reason     string        `json:"reason,omitempty"` // why it is not running
	Fix        string        `json:"fix,omitempty"`
	Gate       GateKind      `json:"gate,omitempty"`
	Limit      Limit         `json:"limit,omitempty"` // what ended it without a pass
	Waiting    *Waiting      `json:"waiting,omitempty"`
	StartedAt  time.Time     `json:"startedAt"`
	UpdatedAt  time.Time     `json:"updatedAt"`
	Seconds    float64       `json:"seconds"`
	Tokens     *int64        `json:"tokens"`                 // null when unknown
	Cached     int64         `json:"cachedTokens,omitempty"` // the part of Tokens that budget.tokens leaves out
	CostUSD    *float64      `json:"costUsd"`                // null when unknown
	Partial    bool          `json:"costPartial,omitempty"`
	Change     string        `json:"change,omitempty"`
	Result     string        `json:"result,omitempty"`  // the maker's final message
	Summary    string        `json:"summary,omitempty"` // the maker's, of the whole change
	Message    string        `json:"commitMessage,omitempty"`
	Commit     string        `json:"commit,omitempty"` // that it landed as
	Checks     []CheckReport `json:"checks,omitempty"`
	Verdict    *Verdict      `json:"verdict,omitempty"`
	Flags      []Flag        `json:"flags,omitempty"`
	Exemptions []Exemption   `json:"exemptions,omitempty"`   // what its pass was let off
	HandEdits  []string      `json:"handEdits,omitempty"`    // paths that changed while no agent was at work
	Merged     []CheckReport `json:"mergedChecks,omitempty"` // on the tree that would land
	Findings   Ledger        `json:"findings,omitempty"`
	Review     *CodeReview   `json:"review,omitempty"`   // what the maker found, if its result is a review
	Reviewed   string        `json:"reviewed,omitempty"` // the address of the pull request of a review
	Makers     []string      `json:"makers,omitempty"`   // of a race
	Race       *Race         `json:"race,omitempty"`     // once it is ranked
	Notices    []string      `json:"notices,omitempty"`
	Recap      []string      `json:"recap,omitempty"`
	Branch     string        `json:"branch,omitempty"`
	Undone     bool          `json:"undone,omitempty"`
	Workspace  string        `json:"workspace"`
	Dir        string        `json:"dir"` // journal, prompts and raw output
	Damage     string        `json:"damage,omitempty"`
	Name       string        `json:"name"` // the id, for a run that has no name
	Task       string        `json:"task"`
	Queue      string        `json:"queue,omitempty"`       // the same for all runs of one queue
	Issue      *Issue        `json:"issue,omitempty"`       // that the task was made of
	Pull       string        `json:"pullRequest,omitempty"` // its address
}

// CheckReport is a check's latest result beside its baseline.
type CheckReport struct {
	Name     string      `json:"name"`
	Passed   bool        `json:"passed"`
	Baseline *bool       `json:"baselinePassed"`
	Optional bool        `json:"optional,omitempty"`
	Tests    *TestReport `json:"tests,omitempty"` // absent where there is only an exit code
	Score    *Score      `json:"score,omitempty"`
	Seconds  float64     `json:"seconds"`
}

var ownSecrets = sync.OnceValue(func() *text.Masker { return text.NewMasker(os.Environ(), nil) })

// Report describes a run for scripts.
func (s *Store) Report(r *Run) Report {
	row := r.Row()
	report := Report{
		Run: r.ID, Slug: r.Spec.Slug, Round: len(r.Rounds), State: r.State(), Phase: r.Phase, MaxRounds: r.MaxRounds,
		Autonomy: row.Autonomy, Maker: row.Maker, Checker: row.Checker, Agents: r.Agents, Scripted: r.Scripted,
		Reason: r.Reason(), Waiting: r.Wait, StartedAt: r.StartedAt, UpdatedAt: r.UpdatedAt,
		Seconds: r.Elapsed(time.Now()).Round(time.Millisecond).Seconds(), Tokens: row.Tokens, Cached: r.Spend().Cached, CostUSD: row.CostUSD, Partial: row.CostPartial,
		Findings: r.Ledger, Notices: r.Notices, Recap: r.Recap(), Branch: r.KeptOn, Undone: r.Undone,
		Workspace: r.Workspace, Dir: s.RunDir(r.ID), Damage: r.Damage, HandEdits: r.HandEdits,
		Name: cmp.Or(r.Name, r.ID), Task: ownSecrets().Mask(r.Task), Queue: r.Queue, Issue: r.Issue,
	}
	report.Makers, report.Race = r.Makers, r.Race
	if r.Pull != nil {
		report.Pull = r.Pull.URL
	}
	if r.Reviewed != nil {
		report.Reviewed = r.Reviewed.URL
	}
	if r.Pause != nil {
		report.Fix = r.Pause.Fix
	}
	if r.Ending != nil {
		report.Limit = r.Ending.Limit
	}
	if r.Focus != nil {
		report.Focus = r.Focus.Title
	}
	if r.Gate != nil {
		report.Gate = r.Gate.Kind
	}
	// An undone run still names where it had landed, unless its work has been kept on a branch.
	if r.Landed && r.Landing.Branch != "" && (!r.Undone || r.KeptOn == "") {
		report.Branch = r.Landing.Branch
	}
	result := r.Result()
	if result == nil {
		return report
	}
	report.Result, report.Verdict, report.Flags = result.Made.Message, result.Verdict, result.Flags()
	if report.Review = result.Made.Review; r.Spec.Autonomy.Edits() {
		report.Change = result.Made.Size()
		report.Summary, _ = r.Proposal()
	}
	if r.HasCommitMessage() {
		report.Message = ownSecrets().Mask(r.CommitMessage())
	}
	if r.Landed && !r.Undone {
		report.Commit = r.Landing.Commit
	}
	report.Checks, report.Exemptions = r.checkReports(result.Checks), result.Exemptions
	if r.LandingCheck != nil {
		report.Merged = r.checkReports(r.LandingCheck.Results)
	}
	return report
}

func (r *Run) checkReports(results []CheckResult) (reports []CheckReport) {
	for _, check := range results {
		entry := CheckReport{Name: check.Name, Passed: check.Passed, Optional: check.Optional, Score: check.Score, Tests: check.Tests.Report(), Seconds: check.Duration.Round(time.Millisecond).Seconds()}
		if baseline, ran := r.BaselineOf(check.Name); ran {
			entry.Baseline = &baseline.Passed
		}
		reports = append(reports, entry)
	}
	return reports
}
