package chats

import (
	"github.com/spf13/cobra"

	"loopgate/agents/install"
)

func (a *app) uninstallCommand() *cobra.Command {
	var names []string
	command := &cobra.Command{
		Use:     "uninstall",
		Short:   "Remove the chat commands and their hook",
		Long:    "Remove the chat commands and their hook. Files that you edited, your specs and runs, and the guard all stay.",
		Example: "  loopgate uninstall --tool gemini",
		Args:    toolIsAFlag,
		RunE: func(command *cobra.Command, _ []string) error {
			root, tools, err := installTarget(command.Context(), names)
			if err != nil {
				return err
			}
			return a.ReportFiles(install.Uninstall(root, tools))
		},
	}
	command.Flags().StringSliceVarP(&names, "tool", "t", []string{"all"}, "only this `chat`: "+toolChoices)
	return command
}
