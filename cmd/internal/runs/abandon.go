package runs

import (
	"context"

	"github.com/spf13/cobra"

	"loopgate/runner"
)

func (a *app) abandonCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "abandon [RUN]",
		Short:   "End a run without landing it; diff still shows its work",
		Example: "  loopgate abandon bug-hunt",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.Act(func(ctx context.Context, project *runner.Project, id string) error {
			return project.Abandon(ctx, id)
		}),
	}
}
