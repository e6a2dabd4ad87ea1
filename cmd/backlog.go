package cmd

import (
	"time"

	"github.com/spf13/cobra"
)

func (a *app) backlogCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backlog",
		Short: "List what keeps being put off, oldest first",
		Long: `List what this project keeps putting off, oldest first: runs that are paused or at the gate,
specs whose last runs brought no pass, and the open items in your vault.`,
		Example: "  loopgate backlog",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			project, err := a.project(command.Context())
			if err != nil {
				return err
			}
			backlog := project.Backlog(time.Now())
			if a.json {
				return a.printJSON(backlog)
			}
			a.say("%s", backlog)
			return nil
		},
	}
}
