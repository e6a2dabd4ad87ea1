package chats

import (
	"errors"

	"github.com/spf13/cobra"

	"loopgate/agents/install"
	"loopgate/cmd/internal/cli"
)

func (a *app) upgradeCommand() *cobra.Command {
	var names []string
	var force bool
	command := &cobra.Command{
		Use:   "upgrade",
		Short: "Refresh the installed chat commands, or replace loopAI's",
		Long: `Refresh the chat commands of the tools in .loops/tools.json, whether loopgate or loopAI
installed them. A file that you edited is kept. This does not update the loopgate binary.`,
		Example: "  loopgate upgrade",
		Args:    toolIsAFlag,
		RunE: func(command *cobra.Command, _ []string) error {
			root, tools, err := installTarget(command.Context(), names)
			if err != nil {
				return err
			}
			if len(tools) == 0 {
				return cli.Usage(errors.New("no chat commands are installed here; run `loopgate install --tool` with " + toolChoices))
			}
			return a.ReportFiles(install.Install(root, tools, force))
		},
	}
	command.Flags().StringSliceVarP(&names, "tool", "t", nil, "only this `chat`: "+toolChoices)
	command.Flags().BoolVar(&force, "force", false, forceHelp)
	return command
}
