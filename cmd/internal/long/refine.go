package long

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/runner/refine"
)

func (a *app) refineCommand() *cobra.Command {
	var options runner.Options
	var detached bool
	sweep := refine.Sweep{MostRegions: 12}
	command := &cobra.Command{
		Use:   "refine code|docs [FOCUS]",
		Short: "Find debt, and remove it without changing behaviour",
		Long: `Map the repository into regions, find debt in each, have a second agent contest every finding,
plan, and apply each plan as its own checked change. A plan that fails is rolled back. The
sweep ends at one gate, with a report. FOCUS is a path to search, or what to look for.`,
		Example: `  loopgate refine code internal/parser --maker claude --checker gemini
  loopgate refine docs --report-only`,
		ValidArgs: []string{"code", "docs"},
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || (args[0] != "code" && args[0] != "docs") {
				return errors.New("say what to sweep: code or docs")
			}
			return nil
		},
		RunE: a.InProject(func(ctx context.Context, project *runner.Project, args []string) (err error) {
			sweep.Docs, sweep.Focus = args[0] == "docs", text.Line(strings.Join(args[1:], " "))
			if options, err = refine.Options(ctx, project, options, sweep); err != nil {
				return err
			}
			return a.Run(ctx, project, options, detached)
		}),
	}
	command.Flags().BoolVar(&options.ReportOnly, "report-only", false, "stop after the plans")
	command.Flags().Var(cli.RoundsFlag(&sweep.MostRegions), "regions", "the most regions, each costing up to two calls (default 12)")
	cli.StartFlags(command, &options, &detached)
	return command
}
