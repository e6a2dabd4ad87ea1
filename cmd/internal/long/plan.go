package long

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/runner/plan"
	"loopgate/specs"
)

func (a *app) planCommand() *cobra.Command {
	var options runner.Options
	var detached bool
	command := &cobra.Command{
		Use:   "plan GOAL|FILE",
		Short: "Split a goal into checked tasks, and run them one by one",
		Long: `Split a goal into tasks, each with its check, or take them from a Markdown plan or a prd.json.
You edit and approve the list. Each task then runs on top of the last, with one retry, and the
whole waits at the gate. The other commands know the run as "plan", or by --slug.`,
		Example: `  loopgate plan "move the config from JSON to YAML"
  loopgate plan TODO.md --slug yaml`,
		Args: cobra.ExactArgs(1),
		RunE: a.InProject(func(ctx context.Context, project *runner.Project, args []string) error {
			list, err := plan.Read(args[0])
			for _, note := range list.NotRun() {
				a.Warn(args[0] + ": " + note)
			}
			if err = errors.Join(err, specs.ValidSlug(options.Slug)); err != nil {
				return cli.Usage(err)
			}
			if options, err = plan.Options(options, list); err != nil {
				return err
			}
			return a.Run(ctx, project, options, detached)
		}),
	}
	command.Flags().StringVar(&options.Slug, "slug", plan.Kind, "a name for this plan, so that others can run beside it")
	cli.StartFlags(command, &options, &detached)
	return command
}
