package learn

import (
	"fmt"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

const (
	recordedRounds = 12
	longestPart    = 1 << 10
	largestRecord  = 32 << 10
)

// recordOf tells a run from its journal. It leaves out the memory, CONTEXT.md and every reflection, so that whoever
// reads it learns of no lesson but from what happened.
func (l *Learner) recordOf(run *state.Run) string {
	var out strings.Builder
	secrets := l.project.Secrets(run.Config)
	add := func(label, value string) {
		if value = strings.TrimSpace(secrets.Scrub(value)); value != "" {
			fmt.Fprintf(&out, "%s: %s\n", label, strings.ReplaceAll(text.Ends(value, longestPart), "\n", "\n  | "))
		}
	}
	add("run", run.ID)
	add("goal", run.Spec.Goal)
	add("task", run.Asked())
	for i, rule := range run.Spec.Rules {
		add(fmt.Sprintf("rule %d", i+1), rule)
	}
	add("outcome", endingOf(run)+": "+run.Reason())
	add("spent", run.Spend().String())
	if run.Baseline != nil {
		add("red before any change", strings.Join(state.Red(run.Baseline.Results), ", "))
	}
	for _, note := range run.Notes {
		if note.Kind == state.Steering {
			add("the user's note", note.Text)
		}
	}
	for i, round := range run.Rounds {
		if i >= recordedRounds/2 && i < len(run.Rounds)-recordedRounds/2 {
			continue
		}
		fmt.Fprintf(&out, "\n## Round %d of %d\n", round.Number, len(run.Rounds))
		recordRound(run, round, add)
	}
	return text.Ends(out.String(), largestRecord)
}

func recordRound(run *state.Run, round state.Round, add func(label, value string)) {
	if round.Made != nil {
		if run.Spec.Autonomy.Edits() {
			add("change", round.Made.Size())
		}
		add("the maker said", round.Made.Message)
	}
	for _, check := range round.Checks {
		if add("check "+text.Line(check.Name), check.Outcome()); !check.Passed {
			add("its output", check.Output)
		}
	}
	for _, flag := range round.Flags() {
		add("flag", flag.String())
	}
	if verdict := round.Verdict; verdict != nil {
		add("verdict", verdict.Verdict+" "+verdict.Summary)
		for _, rule := range verdict.Rules {
			if !rule.Met {
				add(fmt.Sprintf("rule %d not met", rule.Rule), rule.Evidence)
			}
		}
		for _, finding := range verdict.Findings {
			add("finding", finding.String())
		}
	}
	add("the round failed", round.Failure)
	for _, decision := range round.Decisions {
		add("the user", decision.String())
	}
}

func endingOf(run *state.Run) string {
	return fmt.Sprintf("%s after %s", strings.ReplaceAll(string(run.Status), "_", " "), state.Plural(len(run.Rounds), "round"))
}
