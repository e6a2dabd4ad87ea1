package runs

import (
	"context"

	"github.com/spf13/cobra"

	"loopgate/runner"
)

func (a *app) pauseCommand() *cobra.Command {
	var now bool
	command := &cobra.Command{
		Use:   "pause [RUN]",
		Short: "Pause a run when its phase ends",
		Example: `  loopgate pause
  loopgate pause bug-hunt --now`,
		Args: cobra.MaximumNArgs(1),
		RunE: a.Act(func(ctx context.Context, project *runner.Project, id string) error {
			return project.Pause(ctx, id, now)
		}),
	}
	command.Flags().BoolVar(&now, "now", false, "stop the agent or check at once; a maker's edits so far are kept")
	return command
}

func (a *app) stopCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "stop [RUN]",
		Short:   "Pause a run at once, keeping its work; resume goes on",
		Example: "  loopgate stop bug-hunt",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.Act(func(ctx context.Context, project *runner.Project, id string) error {
			return project.Pause(ctx, id, true)
		}),
	}
}
