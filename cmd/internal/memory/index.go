package memory

import "github.com/spf13/cobra"

func (a *app) indexCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "index",
		Short:   "Rebuild the index in MEMORY.md from the notes",
		Long:    "Every run does this as it closes out. What you wrote in MEMORY.md stays, except\nfor index lines whose note has gone.",
		Example: "  loopgate memory index",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			v, _, err := a.vaultToChange()
			if err != nil {
				return err
			}
			result, err := v.Reindex(command.Context())
			if err != nil || a.JSON {
				return a.Result(result, err)
			}
			outcome := "is up to date"
			if result.Changed {
				outcome = "was rebuilt"
			}
			a.Say("MEMORY.md %s. Notes listed: %d of %d.", outcome, result.Listed, result.Notes)
			if result.Unmarked > 0 {
				a.Say("Notes with no mark, which every project sees: %d.", result.Unmarked)
			}
			return nil
		},
	}
}
