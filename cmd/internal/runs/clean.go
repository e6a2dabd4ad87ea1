package runs

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/specs"
	"loopgate/state"
)

type cleanOptions struct {
	olderThan             string
	all, unlanded, dryRun bool
}

func (a *app) cleanCommand() *cobra.Command {
	var options cleanOptions
	command := &cobra.Command{
		Use:   "clean",
		Short: "Free idle workspaces and old runs",
		Long: `Free idle workspaces, and the journals and snapshots of old finished runs. History rows, reports
and branches stay. A run whose work is nowhere else goes only if you agree.`,
		Example: `  loopgate clean --dry-run
  loopgate clean --older-than 30d`,
		Args: cobra.NoArgs,
		RunE: a.InProject(func(ctx context.Context, project *runner.Project, _ []string) error {
			return a.clean(ctx, project, options)
		}),
	}
	flags := command.Flags()
	flags.StringVar(&options.olderThan, "older-than", "7d", "how old a finished run must be")
	flags.BoolVar(&options.all, "all", false, "finished runs of any age, the last landing included")
	flags.BoolVar(&options.unlanded, "unlanded", false, "also runs whose work never landed, without asking")
	flags.BoolVar(&options.dryRun, "dry-run", false, "only say what would go")
	return command
}

func (a *app) clean(ctx context.Context, project *runner.Project, options cleanOptions) (err error) {
	var age time.Duration
	if !options.all {
		if age, err = specs.ParseDuration(options.olderThan); err != nil {
			return cli.Usage(fmt.Errorf("--older-than: %w", err))
		}
	}
	sweep, err := project.PlanClean(age)
	if err == nil && len(sweep.Unlanded) > 0 && !options.unlanded && !options.dryRun && a.Interactive() {
		options.unlanded, err = a.Confirm(ctx, "The work of these runs is nowhere else:\n  "+strings.Join(sweep.Unlanded, "\n  ")+"\nDelete it too?")
	}
	if options.unlanded {
		sweep.Runs, sweep.Unlanded = append(sweep.Runs, sweep.Unlanded...), []string{}
	}
	if err == nil && !options.dryRun {
		err = project.Clean(ctx, sweep)
	}
	if err != nil || a.JSON {
		return a.Result(sweep, err)
	}
	verb := "Removed"
	if options.dryRun {
		verb = "Would remove"
	}
	a.Say("%s %s and %s.", verb, state.Plural(len(sweep.Workspaces), "workspace"), state.Plural(len(sweep.Runs), "run"))
	for _, id := range sweep.Unlanded {
		a.Say("Kept %s: its work never landed (--unlanded removes it).", id)
	}
	return nil
}
