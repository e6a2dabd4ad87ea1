package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/runner"
	"loopgate/specs"
	"loopgate/state"
)

// StartFlags are the flags of every command that starts a run.
func StartFlags(command *cobra.Command, options *runner.Options, detached *bool) {
	flags := command.Flags()
	flags.StringVar(&options.Agent, "agent", "", "the agent for each role that the spec leaves open"+AgentDefault)
	flags.StringVar(&options.Maker, "maker", "", "the maker, as agent or agent:model")
	flags.StringVar(&options.Checker, "checker", "", "the checker, as agent or agent:model")
	flags.Var(EffortFlag(&options.Effort), "effort", EffortHelp)
	flags.Var(LandFlag(&options.Land), "land", LandHelp)
	flags.Var(BudgetFlag(&options.Budget), "budget", BudgetHelp)
	flags.BoolVar(&options.Restart, "restart", false, "abandon this spec's unfinished runs first, whatever their task")
	flags.BoolVar(&options.Trust, "trust", false, TrustHelp)
	flags.BoolVar(detached, "detach", false, DetachHelp)
}

// Run starts a run and drives it, here or detached.
func (a *App) Run(ctx context.Context, project *runner.Project, options runner.Options, detached bool) error {
	id, err := a.Start(ctx, project, options)
	switch {
	case errors.Is(err, runner.ErrNothingToReview) && a.JSON:
		return a.PrintJSON(struct {
			Slug    string `json:"slug"`
			Skipped string `json:"skipped"`
		}{options.Slug, err.Error()})
	case errors.Is(err, runner.ErrNothingToReview):
		a.Say("%v", err)
		return nil
	case errors.Is(err, specs.ErrNotFound), err != nil && mayBeATask(options.Slug):
		return fmt.Errorf("%w\nFor a task with no space in it, use `loopgate run task --task TEXT`", err)
	case err != nil:
		return err
	case detached:
		return a.DriveDetached(ctx, project, id)
	}
	return a.Drive(ctx, project, id)
}

// mayBeATask is true of a sentence in a language without spaces, whose punctuation no slug can have.
func mayBeATask(slug string) bool {
	return slug != "" && specs.ValidSlug(slug) != nil && !strings.Contains(slug, "/")
}

// Start asks at the terminal for whatever the run lacks.
func (a *App) Start(ctx context.Context, project *runner.Project, options runner.Options) (id string, err error) {
	err = a.asking(ctx, &options, func() (err error) {
		id, err = project.Start(ctx, options)
		return err
	})
	return id, err
}

// asking tries start again with each answer that it gets at the terminal.
func (a *App) asking(ctx context.Context, options *runner.Options, start func() error) error {
	for {
		refused := start()
		var needsTask *runner.NeedsTask
		var untrusted *runner.Untrusted
		var err error
		answered := false
		switch {
		case !a.Interactive():
		case errors.As(refused, &needsTask) && strings.TrimSpace(options.Task) == "":
			options.Task, err = a.Ask(ctx, needsTask.Question)
			answered = options.Task != ""
		case errors.As(refused, &untrusted) && !options.Trust:
			options.Trust, err = a.Confirm(ctx, "This branch changed "+untrusted.Subject()+" on your machine:\n  "+
				strings.Join(untrusted.Commands, "\n  ")+"\nRun it?")
			answered = options.Trust
		}
		if err != nil || !answered {
			return errors.Join(err, refused)
		}
	}
}

// DriveDetached hands a run to a process of its own, and reports where it stands.
func (a *App) DriveDetached(ctx context.Context, project *runner.Project, id string) error {
	if err := detach(ctx, project, id); err != nil {
		return err
	}
	run, err := a.Report(project, id)
	if err == nil && run.State() == state.OnPause {
		return ExitPaused
	}
	return err
}
