package memory

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/runner/learn"
	"loopgate/state"
)

type improveReport struct {
	*state.Report // left out if no run was needed
	improveOutcome
}

// improveOutcome lets two types called Report be embedded side by side.
type improveOutcome = learn.Report

func (a *app) improveCommand() *cobra.Command {
	var options runner.Options
	command := &cobra.Command{
		Use:   "improve",
		Short: "Apply the lessons that runs agree on, each with your approval",
		Long: `Apply each lesson that two or more separate runs or chats met, that a fresh verifier could not
disprove, and whose diff you approve at the gate. A lesson can only add one line to a spec's
rules, a prompt, CONTEXT.md, a skill, an agent's rule file or the index.

It is a run like any other, known as "improve": without a terminal it exits 3 at each gate, and
approve, reject, resume and abandon work on it. No flag skips the gate.`,
		Example: "  loopgate memory improve\n  loopgate memory improve --checker gemini --budget '$1'",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			project, learner, err := a.learner(ctx, a.vaultToChange)
			if err != nil {
				return err
			}
			id, err := a.startImproving(ctx, project, learner, options)
			if err != nil {
				return err
			}
			return a.improve(ctx, project, learner, id)
		},
	}
	verifierFlags(command, &options.Agent, &options.Checker)
	flags := command.Flags()
	flags.Var(cli.BudgetFlag(&options.Budget), "budget", cli.BudgetHelp)
	flags.BoolVar(&options.Restart, "restart", false, "abandon an unfinished pass, instead of going on with it")
	flags.BoolVar(&options.Trust, "trust", false, cli.TrustHelp)
	return command
}

// startImproving returns the pass to drive, or "" if there is no need for one.
func (a *app) startImproving(ctx context.Context, project *runner.Project, learner *learn.Learner, options runner.Options) (string, error) {
	if id := learner.Unfinished(); id != "" && !options.Restart {
		a.Warn(fmt.Sprintf("%s is unfinished, so it goes on with its own agent and budget; --restart starts afresh", id))
		return id, nil
	}
	options, needed, err := learner.Options(ctx, options)
	if err != nil || !needed {
		return "", err
	}
	return a.Start(ctx, project, options)
}

func (a *app) improve(ctx context.Context, project *runner.Project, learner *learn.Learner, id string) error {
	var result improveReport
	var run *state.Run
	code := cli.ExitOK
	if id != "" {
		var err error
		if a.JSON {
			lines := &cli.Printer{Out: a.ErrOut}
			_, err = project.Drive(ctx, id, &runner.Observer{Event: lines.Event, Output: lines.Output, Warn: a.Warn})
		} else if err = a.Drive(ctx, project, id); errors.As(err, &code) {
			err = nil
		}
		if err == nil {
			run, err = project.Store.Load(id)
		}
		if err != nil {
			return err
		}
		result.Report, code = new(project.Store.Report(run)), cli.CodeOf(run)
	}
	var err error
	switch result.improveOutcome, err = learner.Report(context.WithoutCancel(ctx), run); {
	case err != nil:
	case a.JSON:
		err = a.PrintJSON(result)
	case run == nil:
		a.Say("%s", result.improveOutcome)
	case !run.Status.Finished(): // its ending will say all this
		a.Say("\nso far: %s", result.improveOutcome)
	}
	if err != nil {
		return err
	}
	return code
}
