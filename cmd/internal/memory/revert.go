package memory

import "github.com/spf13/cobra"

func (a *app) revertCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "revert ID",
		Short: "Take an applied lesson back",
		Long: `Take an applied lesson's line out of its file, as one commit, and out of working memory. Your
other edits stay, and the lesson is not offered again.`,
		Example: "  loopgate memory revert L3fa2c1",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			_, learner, err := a.learner(command.Context(), a.vaultToChange)
			if err != nil {
				return err
			}
			done, err := learner.Revert(command.Context(), args[0])
			if err != nil || a.JSON {
				return a.Result(done, err)
			}
			a.Say("%s", done)
			return nil
		},
	}
}
