package cmd

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/runner"
	"loopgate/state"
)

func (a *app) runCommand() *cobra.Command {
	var options runner.Options
	var detached bool
	command := &cobra.Command{
		Use:   "run SLUG",
		Short: "Run a spec or preset: maker, checks, checker, gate",
		Example: `  loopgate run pr-review --maker claude --checker gemini
  loopgate run bug-hunt --task "export drops the last row" --budget '$5'`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one spec to run; `loopgate spec` lists them")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			project, err := a.project(command.Context())
			if err != nil {
				return err
			}
			options.Slug = args[0]
			return a.run(command.Context(), project, options, detached)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Task, "task", "", "which bug or feature to work on")
	flags.StringVar(&options.Base, "base", "", "the branch to review against (default: the repository's default branch)")
	flags.Var(roundsFlag{&options.Rounds}, "rounds", "the most rounds, instead of the spec's maxRounds")
	flags.BoolVar(&options.InPlace, "in-place", false, "work in the checkout itself, where nothing is reverted")
	flags.BoolVar(&options.ReportOnly, "report-only", false, "run at L1, whatever the spec says")
	startFlags(command, &options, &detached)
	return command
}

// startFlags are the flags of every command that starts a run.
func startFlags(command *cobra.Command, options *runner.Options, detached *bool) {
	flags := command.Flags()
	flags.StringVar(&options.Agent, "agent", "", "the agent for each role that the spec leaves open (default claude)")
	flags.StringVar(&options.Maker, "maker", "", "the maker, as agent or agent:model")
	flags.StringVar(&options.Checker, "checker", "", "the checker, as agent or agent:model")
	flags.Var(landFlag{&options.Land}, "land", landHelp)
	flags.Var(budgetFlag{&options.Budget}, "budget", budgetHelp)
	flags.BoolVar(&options.Restart, "restart", false, "abandon this spec's unfinished run first")
	flags.BoolVar(&options.Trust, "trust", false, trustHelp)
	flags.BoolVar(detached, "detach", false, detachHelp)
}

func (a *app) run(ctx context.Context, project *runner.Project, options runner.Options, detached bool) error {
	id, err := a.start(ctx, project, options)
	switch {
	case errors.Is(err, runner.ErrNothingToReview) && a.json:
		return a.printJSON(struct {
			Slug    string `json:"slug"`
			Skipped string `json:"skipped"`
		}{options.Slug, err.Error()})
	case errors.Is(err, runner.ErrNothingToReview):
		a.say("%v", err)
		return nil
	case err != nil:
		return err
	case detached:
		return a.driveDetached(ctx, project, id)
	}
	return a.drive(ctx, project, id)
}

// start asks at the terminal for whatever the run lacks.
func (a *app) start(ctx context.Context, project *runner.Project, options runner.Options) (string, error) {
	for {
		id, refused := project.Start(ctx, options)
		var needsTask *runner.NeedsTask
		var untrusted *runner.Untrusted
		var err error
		answered := false
		switch {
		case !a.interactive():
		case errors.As(refused, &needsTask) && strings.TrimSpace(options.Task) == "":
			options.Task, err = a.ask(ctx, needsTask.Question)
			answered = options.Task != ""
		case errors.As(refused, &untrusted) && !options.Trust:
			options.Trust, err = a.confirm(ctx, "This branch changed what .loops/ would run on your machine:\n  "+
				strings.Join(untrusted.Commands, "\n  ")+"\nRun it?")
			answered = options.Trust
		}
		if err != nil || !answered {
			return id, errors.Join(err, refused)
		}
	}
}

func (a *app) driveDetached(ctx context.Context, project *runner.Project, id string) error {
	if err := detach(ctx, project, id); err != nil {
		return err
	}
	run, err := a.report(project, id)
	if err == nil && run.State() == state.OnPause {
		return exitPaused
	}
	return err
}
