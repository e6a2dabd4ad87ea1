package setup

import (
	"fmt"

	"github.com/spf13/cobra"

	"loopgate/internal/manual"
	"loopgate/internal/version"
)

func (a *app) manCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "man",
		Short:   "Print the man page",
		Example: "  loopgate man >loopgate.1",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := fmt.Fprint(a.Out, manual.Man(command.Root(), version.Date))
			return err
		},
	}
}
