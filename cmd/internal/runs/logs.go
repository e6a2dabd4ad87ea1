package runs

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
)

func (a *app) logsCommand() *cobra.Command {
	var follow bool
	command := &cobra.Command{
		Use:   "logs [RUN]",
		Short: "Print what a run's agents and checks have done so far",
		Long:  "Print a run from its start, in lines, and exit 0 however it stands. With --json, print each journal event as a line.",
		Example: `  loopgate logs bug-hunt
  loopgate logs -f`,
		Args: cobra.MaximumNArgs(1),
		RunE: cli.With(a.Look, func(ctx context.Context, project *runner.Project, id string) error {
			tail := &tail{app: a, store: project.Store, lines: cli.Printer{Out: a.Out}, backlog: math.MaxInt64}
			run, err := tail.print(ctx, id, follow)
			if err == nil && !a.JSON {
				tail.lines.Line("")
				tail.lines.Line("%s: %s", id, cli.Standing(run))
			}
			return err
		}),
	}
	command.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing until the run comes to rest")
	return command
}
