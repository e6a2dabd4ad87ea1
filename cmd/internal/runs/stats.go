package runs

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/presets"
	"loopgate/runner/learn"
	"loopgate/state/stats"
	dashboard "loopgate/tui/stats"
)

type statsReport struct {
	stats.Report
	Lessons  []learn.Effect `json:"lessons"`
	Learning learn.Cost     `json:"learning"`
	Outside  stats.Outside  `json:"outsideRuns,omitzero"`
}

func (a *app) statsCommand() *cobra.Command {
	var period string
	command := &cobra.Command{
		Use:   "stats",
		Short: "Show pass rates, cost, and which specs earn more autonomy",
		Example: `  loopgate stats
  loopgate stats --since 7d --json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			since, err := stats.ParseSince(period, time.Now())
			if err != nil {
				return cli.Usage(fmt.Errorf("--since: %w", err))
			}
			project, err := a.Project(command.Context())
			if err != nil {
				return err
			}
			if a.Interactive() {
				return a.Browse(command.Context(), project, dashboard.Route{Since: since})
			}
			summary, err := stats.Summarise(project.Store, presets.Resolve, since)
			if err != nil {
				return cli.Usage(err)
			}
			effects, err := learn.Effects(project.Store)
			if err != nil {
				a.Warn("the lessons are left out: " + err.Error())
			}
			charges, err := learn.ReadCharges(project.Store)
			if err != nil {
				a.Warn("the cost outside runs may be too low: " + err.Error())
			}
			all, _ := project.Store.Charges() // its error has just been told
			report := statsReport{summary.Report(), effects, charges.Since(since), stats.SumCharges(all, since, learn.Plays)}
			if a.JSON {
				return a.PrintJSON(report)
			}
			a.printStats(report)
			for _, effect := range effects {
				a.Say("\nlesson %s: %s\n  %s", effect.Lesson, effect.Change, strings.Join(effect.Lines(), "\n  "))
			}
			return nil
		},
	}
	command.Flags().StringVar(&period, "since", "", "only runs that ended in this `period`: 12h, 7d, 2w, 3mo, or from a date such as 2026-12-01")
	return command
}

func (a *app) printStats(report statsReport) {
	switch {
	case report.Total.Runs > 0:
		a.printFigures(report.Report)
	case report.Since != nil:
		a.Say("No run has finished since %s.", report.Since.Local().Format("2006-01-02 15:04"))
	default:
		a.Say("No run has finished here yet. `loopgate spec` lists what can run.")
	}
	if notes := slices.Concat(report.Notes(), report.Learning.Notes(), report.Outside.Notes()); len(notes) > 0 {
		a.Say("\n%s", strings.Join(notes, "\n"))
	}
}

func (a *app) printFigures(report stats.Report) {
	heading := func(name string, more ...string) [][]string {
		return [][]string{append([]string{name, "RUNS", "PASS", "ROUNDS", "TIME", "COST", "$/ACCEPT", "LAST RUN"}, more...)}
	}
	row := func(name string, f stats.Figures, more ...string) []string {
		cells, last := f.Cells(), stats.Unknown
		if f.LastRun != nil {
			last = f.LastRun.Local().Format(time.DateOnly)
		}
		return append([]string{name, cells.Runs, cells.PassRate, cells.Rounds, cells.Time, cells.Cost, cells.CostPerAccepted, last}, more...)
	}
	specs, pairings, checkers := heading("SPEC", "LEVEL", "TRUST"), heading("PAIRING"), [][]string{{"CHECKER", "RUNS", "PASSES OVERTURNED", "BLOCKERS WAIVED", "PROVEN", "NOT REPRODUCED"}}
	for _, spec := range report.Specs {
		specs = append(specs, row(spec.Slug, spec.Figures, string(spec.Trust.Level), spec.Trust.String()))
		for _, pairing := range spec.Pairings {
			if len(spec.Pairings) > 1 {
				specs = append(specs, row("  "+pairing.Name(), pairing.Figures))
			}
		}
	}
	for _, pairing := range report.Pairings {
		pairings = append(pairings, row(pairing.Name(), pairing.Figures))
	}
	for _, checker := range report.Checkers {
		cells := checker.Cells()
		checkers = append(checkers, []string{checker.Checker, cells.Runs, cells.Overturned, cells.Waived, cells.Proven, cells.NotReproduced})
	}
	a.SayTable(append(specs, row("all runs", report.Total)))
	a.Say("")
	a.SayTable(pairings)
	a.Say("")
	a.SayTable(checkers)
}
