package runs

import (
	"errors"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner/scored"
)

func (a *app) resetCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "reset",
		Short:   "Close a scored run's breaker, or measure its baseline again",
		Example: "  loopgate reset circuit coverage",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return cli.Usage(errors.New("say what to reset: circuit or baseline"))
		},
	}
	command.AddCommand(&cobra.Command{
		Use:     "circuit [RUN]",
		Short:   "Close the circuit breaker, so that resume can go on",
		Example: "  loopgate reset circuit coverage",
		Args:    cobra.MaximumNArgs(1),
		RunE:    a.Act(scored.ResetCircuit),
	}, &cobra.Command{
		Use:     "baseline [RUN]",
		Short:   "On resume, measure the best work again and hold later attempts against that",
		Example: "  loopgate reset baseline coverage",
		Args:    cobra.MaximumNArgs(1),
		RunE:    a.Act(scored.ResetBaseline),
	})
	return command
}
