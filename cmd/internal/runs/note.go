package runs

import (
	"context"

	"github.com/spf13/cobra"

	"loopgate/runner"
)

func (a *app) noteCommand() *cobra.Command {
	var note string
	command := &cobra.Command{
		Use:     "note [RUN] -m NOTE",
		Short:   "Steer a run: both agents get the note from their next call on",
		Example: `  loopgate note bug-hunt -m "leave the public API alone"`,
		Args:    cobra.MaximumNArgs(1),
		RunE: a.Act(func(ctx context.Context, project *runner.Project, id string) error {
			return project.Note(ctx, id, note)
		}),
	}
	command.Flags().StringVarP(&note, "message", "m", "", "what to tell them")
	return command
}
