package research

import (
	"context"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/runner/research"
	"loopgate/runner/research/problem"
)

func (a *app) runCommand() *cobra.Command {
	var o research.Options
	var detached bool
	command := &cobra.Command{
		Use:   "run [PROBLEM]",
		Short: "Start a search, or go on with the unfinished one",
		Long: `Start a search, or go on with the unfinished one. A new search starts from the best solutions of
the last, which it measures again.

It ends at the gate (exit 3) if the target is reached or, with no target, if anything beat the
starting solution. Otherwise it exits 1, and export still gives the best that was found.`,
		Example: `  loopgate research run --max-loops 200 --budget '$20'
  loopgate research run tours --agent claude,gemini --jobs 4`,
		Args: cobra.MaximumNArgs(1),
		RunE: cli.With(a.site, func(ctx context.Context, project *runner.Project, site research.Site) error {
			a.WarnAll(site.Warnings)
			id, err := research.Resumable(project.Store, site, o)
			if id == "" && err == nil {
				id, err = research.Start(ctx, project, site, o, func(ctx context.Context, options runner.Options) (string, error) {
					return a.Start(ctx, project, options)
				})
			}
			switch {
			case err != nil:
				return err
			case detached:
				return a.DriveDetached(ctx, project, id)
			}
			return a.Drive(ctx, project, id)
		}),
	}
	flags := command.Flags()
	flags.StringSliceVar(&o.Agents, "agent", nil, "the agent, as agent or agent:model; several take turns"+cli.AgentDefault)
	flags.StringSliceVar(&o.Agents, "maker", nil, "the same as --agent")
	flags.StringVar(&o.Run.Checker, "checker", "", "an agent that reads the winner, and turns it down if it games the benchmark")
	flags.Var(cli.CountFlag(&o.Jobs, 1, problem.MostIslands), "jobs", "run this many islands at once, each in a workspace of its own")
	flags.Var(cli.IterationsFlag(&o.Iterations), "max-loops", "the most iterations, of all islands together")
	flags.Var(cli.CountFlag(&o.Seed, 0, problem.MostSeed), "seed", "the seed of the search's own choices (default 42)")
	flags.Var(cli.CountFlag(&o.GateEvery, 0, problem.MostIterations), "gate-every", "ask whether to go on after every n iterations; 0 is never")
	flags.Var(cli.BudgetFlag(&o.Run.Budget), "budget", cli.BudgetHelp)
	flags.Var(cli.LandFlag(&o.Run.Land), "land", cli.LandHelp)
	flags.BoolVar(&o.Run.Restart, "restart", false, "abandon the unfinished search first; its archive carries over")
	flags.BoolVar(&o.Run.Trust, "trust", false, cli.TrustHelp)
	flags.BoolVar(&detached, "detach", false, cli.DetachHelp)
	return command
}
