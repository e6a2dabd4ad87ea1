package runs

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/state"
)

func (a *app) statusCommand() *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:   "status [RUN]",
		Short: "Show where a run stands, or list the unfinished and recent runs",
		Example: `  loopgate status
  loopgate status bug-hunt --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: a.InProject(func(_ context.Context, project *runner.Project, args []string) error {
			if len(args) == 0 {
				return a.listRuns(project, all)
			}
			id, err := project.Store.Resolve(args[0])
			if err != nil {
				return cli.Usage(err)
			}
			_, err = a.Report(project, id)
			return err
		}),
	}
	command.Flags().BoolVar(&all, "all", false, "list earlier runs too")
	return command
}

func (a *app) listRuns(project *runner.Project, all bool) error {
	runs, err := a.LoadRuns(project, all)
	if err != nil {
		return err
	}
	if a.JSON {
		reports := []state.Report{}
		for _, run := range runs {
			reports = append(reports, project.Store.Report(run))
		}
		return a.PrintJSON(reports)
	}
	if len(runs) == 0 {
		a.Say("Nothing has run here yet. `loopgate spec` lists what can.")
	}
	var rows [][]string
	named := slices.ContainsFunc(runs, func(run *state.Run) bool { return run.Name != "" })
	for _, run := range runs {
		row := []string{text.Line(run.ID), text.Line(cli.Standing(run))}
		if named {
			row = slices.Insert(row, 1, text.Line(cmp.Or(run.Name, "-")))
		}
		rows = append(rows, row)
	}
	a.SayTable(rows)
	return nil
}
