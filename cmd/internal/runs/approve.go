package runs

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/state"
)

func (a *app) approveCommand() *cobra.Command {
	decision := runner.Decision{Action: state.Approve}
	var only, except []string
	command := &cobra.Command{
		Use:   "approve [RUN]",
		Short: "Accept the work at the gate, and land it",
		Example: `  loopgate approve
  loopgate approve bug-hunt --land commit`,
		Args: cobra.MaximumNArgs(1),
		RunE: cli.With(a.Find, func(ctx context.Context, project *runner.Project, id string) error {
			var err error
			if decision.Part, err = partOf(project.Repo.Root, only, except); err != nil {
				return err
			}
			if err := project.Decide(ctx, id, decision); errors.Is(err, runner.ErrEdited) {
				a.Warn(err.Error())
			} else if err != nil {
				return err
			}
			return a.DriveInLines(ctx, project, id)
		}),
	}
	command.Flags().Var(cli.LandFlag(&decision.Land), "land", cli.LandHelp)
	command.Flags().BoolVar(&decision.Force, "force", false, "land without running the checks on the merged tree; this is recorded")
	command.Flags().StringArrayVar(&only, "only", nil, "land only the change to this `path`, once the checks pass on that part; a file, folder or glob, and repeatable")
	command.Flags().StringArrayVar(&except, "except", nil, "land all but the change to this `path`, likewise")
	return command
}
