package runs

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
)

func (a *app) undoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "undo [RUN]",
		Short: "Take back the last landing, keeping your edits since",
		Long: `Take back the last landing, keeping your edits since.

With no RUN, it takes back the run that landed last. The work is not lost: diff
shows it, and keep puts it on a branch.`,
		Example: "  loopgate undo",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.InProject(func(ctx context.Context, project *runner.Project, args []string) (err error) {
			var id string
			if len(args) == 0 {
				id, err = project.LastLanded()
			} else {
				_, id, err = a.Find(ctx, args)
			}
			if err != nil {
				return cli.Usage(err)
			}
			before, err := project.Store.Load(id)
			if err = cmp.Or(project.Undo(ctx, id), err); err != nil {
				return err
			}
			after, err := a.ReportStanding(project, id)
			if err != nil {
				return err
			}
			for _, note := range after.Notices[len(before.Notices):] {
				a.Warn(note)
			}
			return nil
		}),
	}
}
