package runs

import (
	"context"

	"github.com/spf13/cobra"

	"loopgate/runner"
	"loopgate/state"
)

func (a *app) waiveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "waive RUN NAME",
		Short: "Overrule a finding, or a test or check that failed before the run",
		Example: `  loopgate waive bug-hunt F2
  loopgate waive bug-hunt test_old
  loopgate waive bug-hunt baseline   # every old failure`,
		Args: cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			return a.Act(func(ctx context.Context, project *runner.Project, id string) error {
				return project.Decide(ctx, id, runner.Decision{Action: state.Waive, Finding: args[1]})
			})(command, args)
		},
	}
}
