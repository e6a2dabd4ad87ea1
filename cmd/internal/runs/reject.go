package runs

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/state"
)

func (a *app) rejectCommand() *cobra.Command {
	decision := runner.Decision{Action: state.Reject}
	command := &cobra.Command{
		Use:   "reject [RUN] -m NOTE",
		Short: "Send the work back with a note, or answer an agent's question",
		Long: `Send the work back with a note, which becomes a rule for the checker to verify, or answer
the question that the run stopped on. This only records the note: resume runs the next round.`,
		Example: `  loopgate reject bug-hunt -m "cover the empty file too"`,
		Args:    cobra.MaximumNArgs(1),
		RunE: a.Act(func(ctx context.Context, project *runner.Project, id string) error {
			if decision.Note == "" {
				return cli.Usage(errors.New(`say what should change, with -m "NOTE"; to end the run instead, use abandon`))
			}
			return project.Decide(ctx, id, decision)
		}),
	}
	command.Flags().StringVarP(&decision.Note, "message", "m", "", "what should change")
	return command
}
