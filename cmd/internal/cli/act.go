package cli

import (
	"context"

	"github.com/spf13/cobra"

	"loopgate/runner"
)

// Act is the body of a command that does one thing to a run, and then says where the run stands.
func (a *App) Act(do func(ctx context.Context, project *runner.Project, id string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		project, id, err := a.Find(command.Context(), args)
		if err == nil {
			err = do(command.Context(), project, id)
		}
		if err == nil {
			_, err = a.Report(project, id)
		}
		return err
	}
}

// InProject is the body of a command that works on the project in the current folder.
func (a *App) InProject(do func(ctx context.Context, project *runner.Project, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		project, err := a.Project(command.Context())
		if err != nil {
			return err
		}
		return do(command.Context(), project, args)
	}
}
