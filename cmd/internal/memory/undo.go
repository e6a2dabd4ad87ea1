package memory

import (
	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner/curate"
)

func (a *app) undoCommand() *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use:     "undo",
		Short:   "Take back the latest promote, extract or remember",
		Long:    "Edits that were made to the files since then stay. Run it again to go further back, up to 20 steps.",
		Example: "  loopgate memory undo",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			place, err := curate.Locate(".")
			if err != nil {
				return cli.Usage(err)
			}
			undone, err := place.Undo(command.Context(), dryRun)
			switch {
			case err != nil || a.JSON:
				return a.Result(undone, err)
			case dryRun:
				a.Say("Would take back: %s", undone.Summary)
			default:
				a.Say("Took back: %s", undone.Summary)
			}
			a.WarnAll(undone.Warnings)
			return nil
		},
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "say what would be taken back")
	return command
}
