package scored

import (
	"context"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/runner/checks"
	"loopgate/specs"
	"loopgate/state"
)

// smallestDiff is the least room in which a diff still says something.
const smallestDiff = 400

// brief is what the scored-maker and scored-checker templates can use.
type brief struct {
	Round, MaxRounds           int
	Target                     string
	Judged, InPlace, RedFirst  bool
	Job                        string
	Closing                    *runner.Closing
	Best, From, Last, Baseline Attempt // From is what the workspace holds, and has no Outcome if that was not measured
	Scores                     []scoreBrief
	Mode                       Mode
	Breaker                    Breaker
	Attempts                   []string
	Undone                     bool   // the last attempt was worse, and is gone from the workspace
	UndoneDiff                 string // what it changed
	Findings                   bool
	Objections                 string // of the checker, to the work in the workspace
}

type scoreBrief struct {
	Name, Share, Points, Summary string
	Items                        []string
}

// Prompt tells the maker where the reward stands and what has been tried, and warns the checker of gaming.
func (policy) Prompt(ctx context.Context, e *runner.Engine, role state.Role) (string, error) {
	run := e.Run()
	c := Read(run)
	b := briefOf(run, c)
	var err error
	if role == state.Checker {
		b.Job, err = runner.Review{}.Prompt(ctx, e, role)
	} else if b.Job, err = e.Job(b.From.Checks, b.From.Name()); err == nil {
		if b.UndoneDiff, err = undoneDiff(ctx, e, b); err == nil {
			b.Closing, err = e.Closing(ctx)
		}
	}
	if err != nil {
		return "", err
	}
	return presets.Prompt("scored-"+string(role), run.Prompts, b)
}

func briefOf(run *state.Run, c Climb) brief {
	recall := run.Spec.Scoring.Recall
	b := brief{
		Round: len(run.Rounds), MaxRounds: run.MaxRounds, Target: state.Points(c.Target),
		Judged: !run.Spec.Unjudged(), InPlace: run.InPlace, RedFirst: run.Spec.RedFirst, Findings: len(run.Ledger.In(state.Open)) > 0,
		Best: c.Best, Last: c.Last(), Baseline: c.Attempts[0], Mode: c.Mode(), Breaker: c.Breaker,
		Attempts: fit(run, c.recall(recall.Attempts), recall.Tokens*bytesPerToken),
	}
	b.Undone = b.Last.Outcome == Worse && !run.InPlace
	b.From = Attempt{Round: c.Best.Round, Checks: c.Best.Checks}
	for _, a := range c.Attempts {
		if a.Snapshot == run.Tip {
			b.From = a
		}
	}
	if b.From.Outcome == SetAside && run.Rounds[b.From.Round-1].Verdict != nil {
		b.Objections = objections(run.Rounds[b.From.Round-1].Verdict)
	}
	for _, check := range run.Spec.Checks {
		result, _ := state.Named(b.From.Checks, check.Name)
		entry := scoreBrief{Name: check.Name, Points: state.Points(checks.Value(result)), Share: state.Points(shareOf(run.Spec.Checks, check))}
		if result.Score != nil {
			entry.Summary, entry.Items = result.Score.Summary, result.Score.Items
		}
		b.Scores = append(b.Scores, entry)
	}
	return b
}

func objections(verdict *state.Verdict) string {
	if verdict.Verdict != state.Fail {
		return ""
	}
	lines := []string{verdict.Summary}
	for _, rule := range slices.DeleteFunc(slices.Clone(verdict.Rules), func(r state.RuleResult) bool { return r.Met }) {
		lines = append(lines, rule.Evidence)
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// shareOf is the reward that one check can earn by itself.
func shareOf(list []specs.Check, check specs.Check) float64 {
	return checks.Reward(list, []state.CheckResult{{Name: check.Name, Passed: true}})
}

// undoneDiff spends what the attempts left of the budget on the change that was just thrown away.
func undoneDiff(ctx context.Context, e *runner.Engine, b brief) (string, error) {
	run := e.Run()
	room := run.Spec.Scoring.Recall.Tokens*bytesPerToken - size(b.Attempts) - fenceBytes
	if !b.Undone || room < smallestDiff {
		return "", nil
	}
	patch, err := e.Repo.Diff(ctx, run.Tip, b.Last.Snapshot, room)
	return text.Head(text.Clean(patch.Text), room), err
}
