package runs

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"loopgate/runner"
)

func (a *app) backlogCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backlog",
		Short: "List what keeps being put off, oldest first",
		Long: `List what this project keeps putting off, oldest first: runs that are paused or at the gate,
specs whose last runs brought no pass, and the open items in your vault.`,
		Example: "  loopgate backlog",
		Args:    cobra.NoArgs,
		RunE: a.InProject(func(ctx context.Context, project *runner.Project, _ []string) error {
			backlog := project.Backlog(time.Now())
			if a.JSON {
				return a.PrintJSON(backlog)
			}
			a.Say("%s", backlog)
			return nil
		}),
	}
}
