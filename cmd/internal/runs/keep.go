package runs

import (
	"context"

	"github.com/spf13/cobra"

	"loopgate/runner"
)

func (a *app) keepCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "keep [RUN]",
		Short:   "Put a run's unlanded work on a new branch",
		Example: "  loopgate keep bug-hunt",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.Act(func(ctx context.Context, project *runner.Project, id string) error {
			_, err := project.Keep(ctx, id)
			return err
		}),
	}
}
