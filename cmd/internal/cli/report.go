package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopgate/agents/install"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/state"
)

// Report prints where a run stands, and what to do next.
func (a *App) Report(project *runner.Project, id string) (*state.Run, error) {
	return a.report(project, id, true)
}

// ReportStanding is Report without the account of the run's work.
func (a *App) ReportStanding(project *runner.Project, id string) (*state.Run, error) {
	return a.report(project, id, false)
}

func (a *App) report(project *runner.Project, id string, withWork bool) (*state.Run, error) {
	run, err := project.Store.Load(id)
	if err != nil {
		return nil, err
	}
	if a.JSON {
		return run, a.PrintJSON(project.Store.Report(run))
	}
	var out strings.Builder
	p := &Printer{Out: &out, Change: a.ToldChange}
	if withWork {
		p.work(run)
		p.Line("")
	}
	p.Line("%s: %s", run.ID, Standing(run))
	if run.Name != "" && run.Task != "" {
		p.Line("  %s: %s", run.Name, text.Head(text.Line(project.Secrets(run.Config).Mask(run.Task)), 200))
	}
	if reason := run.Reason(); reason != "" {
		p.Line("  %s", reason)
	}
	if run.Pause != nil && run.Pause.Fix != "" {
		p.Line("  fix: %s", run.Pause.Fix)
	}
	if run.PauseAsked && run.Live {
		p.Line("  it pauses when this phase ends; `loopgate pause --now` stops it at once")
	}
	if run.KeptOn != "" && !strings.Contains(run.Reason(), run.KeptOn) {
		p.Line("  the work is on branch %s", run.KeptOn)
	}
	if run.Focus != nil && !run.Status.Finished() && !strings.Contains(run.Reason(), run.Focus.Title) {
		p.Line("  now: %s", run.Focus.Title)
	}
	if run.Wait != nil {
		p.Line("  waiting until %s: %s", run.Wait.Until.Local().Format("Mon 15:04:05"), run.Wait.Why)
	}
	if run.Damage != "" {
		p.Line("  warning: %s", run.Damage)
	}
	name, labels := project.Store.Handle(run), project.Labels(run)
	if labels.FixedBy != "" {
		p.Line("  fixed by run %s", labels.FixedBy)
	}
	for _, step := range append(runner.NextSteps(run, labels), raceSteps(run)...) {
		p.Line("  next: loopgate %s", strings.ReplaceAll(step, "RUN", name))
	}
	if run.InConflict() && run.KeptOn != "" {
		p.Line("  next: to merge it yourself, commit or stash your own work, then `git cherry-pick %s`", run.KeptOn)
	}
	_, err = fmt.Fprint(a.Out, project.Secrets(run.Config).Sparing(run.ID).Mask(out.String()))
	return run, err
}

// work prints what a run has made, and what was found of it.
func (p *Printer) work(run *state.Run) {
	if result := run.Result(); result != nil && (run.Status == state.AtGate || run.Status == state.NoPass) {
		p.Line("")
		if review := result.Made.Review; review != nil {
			p.Line("review: %s", review)
		}
		p.evidence(run, result)
	}
	if result := run.Result(); result != nil && run.Status == state.Accepted {
		if summary, _ := run.Proposal(); summary != "" && p.Change == "" {
			p.Line("summary:")
			p.Quote(summary)
		}
		for _, flag := range result.Flags() {
			if flag.Stops == state.StopsNever { // nobody may have been at a gate to see it
				p.Line("flag: %s", flag)
			}
		}
	}
	if result := run.Result(); result != nil && (run.Status == state.AtGate || run.Status == state.Accepted) {
		for _, exemption := range result.Exemptions {
			p.Line("exemption, %s", exemption)
		}
	}
	if run.Race != nil && (run.Status == state.AtGate || run.Status.Finished()) {
		p.race(run.Race)
	}
	if recap := run.Recap(); len(recap) > 0 && (run.Status == state.AtGate || run.Status.Finished()) {
		p.Line("")
		for _, line := range recap {
			p.Line("%s", line)
		}
	}
}

func Standing(run *state.Run) string {
	words := map[state.Status]string{
		state.Running: "running (" + string(run.Phase) + ")", state.AtGate: "waiting at the gate", state.OnPause: "paused",
		state.Accepted: "accepted", state.NoPass: "no pass", state.Abandoned: "abandoned",
	}[run.State()]
	if run.InConflict() {
		words = "conflict"
	}
	if run.Undone {
		words += ", then undone"
	}
	if review := run.CodeReview(); review != nil && review.Recommendation != "" && (run.Gate != nil || run.Status == state.Accepted) {
		words += " (the review says " + review.Recommendation.Words() + ")"
	}
	if len(run.Rounds) == 0 {
		return words + ", before round 1"
	}
	return fmt.Sprintf("%s, round %d of %d, %s, %s", words, len(run.Rounds), run.MaxRounds, run.Elapsed(time.Now()).Round(time.Second), run.Spend())
}

// evidence is the gate screen in lines.
func (p *Printer) evidence(run *state.Run, round *state.Round) {
	for _, flag := range round.Flags() {
		p.Line("flag: %s", flag)
	}
	if list, ok := run.List(); ok && run.Gate.Kind == state.Checkpoint {
		p.Line("tasks:")
		p.Quote(list)
		return
	}
	if !run.Spec.Autonomy.Edits() || (run.Focus != nil && round.ByUser) {
		p.Line("report:")
		p.Quote(round.Made.Report())
	}
	if run.Spec.Autonomy.Edits() && p.Change != round.Made.Size() {
		p.Line("change: %s", round.Made.Size())
	}
	summary, _ := run.Proposal()
	if summary != "" {
		p.Line("summary:")
		p.Quote(summary)
	}
	if run.HasCommitMessage() && len(runner.Destinations(run)) > 0 {
		p.Line("commit message:")
		p.Quote(run.MessageBesideSummary())
	}
	for _, check := range round.Checks {
		before := ""
		if baseline, ran := run.BaselineOf(check.Name); ran && baseline.Passed != check.Passed {
			before = "; before the run it " + baseline.Outcome()
		}
		p.Line("check %s: %s%s", check.Name, check.Outcome(), before)
		p.Tests(check)
	}
	if bare := state.ExitCodeOnly(round.Checks); bare != "" && run.Spec.Autonomy.Edits() {
		p.Line("%s", bare)
	}
	if merged := run.LandingCheck; merged != nil {
		for _, check := range merged.Results {
			p.Line("%s, check %s: %s", merged.What(), check.Name, check.Outcome())
			if !check.Passed {
				p.Quote(check.Why(1500))
			}
		}
	}
	if round.Verdict != nil {
		p.Line("checker: %s", round.Verdict.Verdict)
		p.Quote(round.Verdict.Summary)
		for i, rule := range run.Rules() {
			switch result, given := round.Verdict.Rule(i + 1); {
			case !given:
				p.Line("rule %d, no evidence given: %s", i+1, rule)
			case result.Met:
				p.Line("rule %d, met: %s\n%s", i+1, rule, result.Evidence)
			default:
				p.Line("rule %d, NOT met: %s\n%s", i+1, rule, result.Evidence)
			}
		}
	}
	for _, entry := range run.Ledger {
		p.Line("finding, %s: %s", entry.State, entry.Words())
		if entry.Proof != nil && entry.State == state.Open {
			p.proof(entry.Latest())
		}
	}
}

// ReportFiles prints what was changed, on failure too.
func (a *App) ReportFiles(report install.Report, err error) error {
	switch {
	case err != nil && len(report.Changes) == 0:
		return Usage(err)
	case a.JSON:
		return errors.Join(err, a.PrintJSON(report))
	}
	changes := slices.DeleteFunc(report.Changes, func(c install.Change) bool { return c.Action == install.Unchanged })
	for _, change := range changes {
		if change.Why != "" {
			change.Path += " (" + change.Why + ")"
		}
		a.Say("%-7s  %s", change.Action, text.Line(change.Path))
	}
	if len(changes) == 0 {
		a.Say("Nothing to change.")
	}
	for _, note := range report.Notes {
		a.Say("note: %s", note)
	}
	return err
}
