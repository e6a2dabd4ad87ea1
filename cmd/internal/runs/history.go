package runs

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/runner/checks"
	"loopgate/runner/scored"
	"loopgate/state"
)

type historyReport struct {
	Run      string          `json:"run"`
	Scripted bool            `json:"scripted,omitempty"`
	Target   float64         `json:"target"`
	Best     *int            `json:"best"` // a round; null before the baseline is measured
	Breaker  scored.Breaker  `json:"breaker"`
	Attempts []attemptReport `json:"attempts"`
	Undone   bool            `json:"undone,omitempty"`
}

type attemptReport struct {
	scored.Attempt
	Scores map[string]float64 `json:"scores"`
}

func (a *app) historyCommand() *cobra.Command {
	var last uint
	command := &cobra.Command{
		Use:     "history [RUN]",
		Short:   "List a scored run's attempts with their rewards",
		Example: "  loopgate history coverage --last 5",
		Args:    cobra.MaximumNArgs(1),
		RunE: cli.With(a.Look, func(_ context.Context, project *runner.Project, id string) error {
			run, err := scored.Load(project, id)
			if err != nil {
				return err
			}
			climb := scored.Read(run)
			if last > 0 && last < uint(len(climb.Attempts)) {
				climb.Attempts = climb.Attempts[uint(len(climb.Attempts))-last:]
			}
			if a.JSON {
				return a.PrintJSON(historyOf(run, climb))
			}
			return a.listAttempts(run, climb)
		}),
	}
	command.Flags().UintVarP(&last, "last", "n", 0, "list only this many, from the end")
	return command
}

func historyOf(run *state.Run, climb scored.Climb) historyReport {
	report := historyReport{Run: run.ID, Scripted: run.Scripted, Target: climb.Target, Breaker: climb.Breaker, Attempts: []attemptReport{}, Undone: run.Undone}
	for _, attempt := range climb.Attempts {
		scores := map[string]float64{}
		for _, result := range attempt.Checks {
			scores[result.Name] = checks.Value(result)
		}
		report.Best, report.Attempts = &climb.Best.Round, append(report.Attempts, attemptReport{attempt, scores})
	}
	return report
}

func (a *app) listAttempts(run *state.Run, climb scored.Climb) error {
	a.Say("%s: %s", run.ID, cli.Standing(run))
	if run.Scripted {
		a.Say("the agents are scripted: no model is called")
	}
	if len(climb.Attempts) == 0 {
		return nil
	}
	heading := []string{"round", "reward"}
	for _, check := range run.Spec.Checks {
		heading = append(heading, text.Head(text.Line(check.Name), 12))
	}
	rows := [][]string{append(heading, "mode", "snapshot", "outcome")}
	for _, attempt := range climb.Attempts {
		rows = append(rows, attemptRow(run, attempt))
	}
	a.SayTable(rows)
	a.Say("best: %s (%s); target: %s; breaker: %s", climb.Best.Name(), climb.Best.Points(), state.Points(climb.Target),
		strings.TrimSuffix(string(climb.Breaker.Circuit)+", "+climb.Breaker.Why, ", "))
	return nil
}

func attemptRow(run *state.Run, attempt scored.Attempt) []string {
	row, outcome := []string{strconv.Itoa(attempt.Round), state.Points(attempt.Reward)}, string(attempt.Outcome)
	for _, check := range run.Spec.Checks {
		cell := "-"
		if result, ran := state.Named(attempt.Checks, check.Name); ran {
			cell = state.Points(checks.Value(result))
		}
		row = append(row, cell)
	}
	if attempt.Outcome == scored.Unmeasured {
		row[1] = "-"
	} else if !attempt.Green {
		outcome += ", red"
	}
	if attempt.Flags > 0 {
		outcome += ", " + state.Plural(attempt.Flags, "flag")
	}
	return append(row, cmp.Or(string(attempt.Mode), "-"), fmt.Sprintf("%.10s", cmp.Or(attempt.Snapshot, "-")), outcome)
}
