package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"loopgate/runner"
)

// act is the body of a command that does one thing to a run, and then says where the run stands.
func (a *app) act(do func(ctx context.Context, project *runner.Project, id string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		project, id, err := a.find(command.Context(), args)
		if err == nil {
			err = do(command.Context(), project, id)
		}
		if err == nil {
			_, err = a.report(project, id)
		}
		return err
	}
}
