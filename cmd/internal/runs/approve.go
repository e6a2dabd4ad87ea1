package runs

import (
	"errors"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/state"
)

func (a *app) approveCommand() *cobra.Command {
	decision := runner.Decision{Action: state.Approve}
	command := &cobra.Command{
		Use:   "approve [RUN]",
		Short: "Accept the work at the gate, and land it",
		Example: `  loopgate approve
  loopgate approve bug-hunt --land commit`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			project, id, err := a.Find(command.Context(), args)
			if err != nil {
				return err
			}
			if err := project.Decide(command.Context(), id, decision); errors.Is(err, runner.ErrEdited) {
				a.Warn(err.Error())
			} else if err != nil {
				return err
			}
			return a.DriveInLines(command.Context(), project, id)
		},
	}
	command.Flags().Var(cli.LandFlag(&decision.Land), "land", cli.LandHelp)
	return command
}
