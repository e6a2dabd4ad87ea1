package runs

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/runner/mission"
	"loopgate/state"
)

func (a *app) resumeCommand() *cobra.Command {
	var more state.Extended
	var agent, note string
	var detached, check, all bool
	var jobs int
	var only []string
	command := &cobra.Command{
		Use:   "resume [RUN]",
		Short: "Go on with a run: after a pause, red CI or a review, or to merge",
		Example: `  loopgate resume
  loopgate resume bug-hunt --rounds 2 --maker claude:opus
  loopgate resume --all`,
		Args: cobra.MaximumNArgs(1),
		RunE: cli.With(a.Find, func(ctx context.Context, project *runner.Project, id string) error {
			run, err := project.Store.Load(id)
			if err != nil {
				return cli.Usage(err)
			}
			if run.State() == state.Running {
				return cli.Usage(&state.BusyError{Slug: project.Store.Handle(run), Holder: project.Store.Holder(id)})
			}
			if run.Drafted() {
				if idle, err := project.FollowUp(ctx, id, note != ""); err != nil {
					return err
				} else if idle != "" {
					return a.ConcludeIdle(project, id, idle)
				}
			}
			if more.Budget != nil {
				*more.Budget = runner.Overlay(run.Budget, *more.Budget)
			}
			if more.Maker = cmp.Or(more.Maker, agent); !run.Spec.Unjudged() {
				more.Checker = cmp.Or(more.Checker, agent)
			}
			if err := mission.CheckResume(run, more, time.Now()); err != nil {
				return cli.Usage(err)
			}
			if more != (state.Extended{}) || mission.Stalled(run) || (run.InConflict() && runner.CanGoBack(run)) {
				if err := project.Extend(ctx, id, more); err != nil {
					return err
				}
			}
			if note != "" {
				if err := project.Note(ctx, id, note); err != nil {
					return err
				}
			}
			if err := checkEdits(ctx, project, run, check); err != nil {
				return err
			}
			if detached {
				return a.DriveDetached(ctx, project, id)
			}
			return a.Drive(ctx, project, id)
		}),
	}
	resumeOne := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		switch {
		case all && (len(args) > 0 || check || agent+note != "" || more != state.Extended{Budget: more.Budget}):
			return cli.Usage(errors.New("--all goes only with --budget, --jobs and --detach; for the rest, name one run"))
		case !all && jobs > 0:
			return cli.Usage(errors.New("--jobs goes with --all"))
		case !all:
			return resumeOne(command, args)
		}
		return a.InProject(func(ctx context.Context, project *runner.Project, _ []string) error {
			return a.resumeAll(ctx, project, only, jobs, more.Budget, detached)
		})(command, args)
	}
	flags := command.Flags()
	flags.BoolVar(&all, "all", false, "go on with every paused run, as after a reboot; --budget is then for each queue as a whole")
	flags.Var(cli.JobsFlag(&jobs), "jobs", "with --all, the most runs that work at once")
	flags.StringSliceVar(&only, "only", nil, "with --all, the runs that a detached queue is to drive")
	_ = flags.MarkHidden("only")
	flags.Var(cli.RoundsFlag(&more.Rounds), "rounds", "add this many rounds")
	flags.Var(cli.BudgetFlag(&more.Budget), "budget", "new "+cli.BudgetHelp)
	flags.Var(cli.DeadlineFlag(&more.Deadline), "deadline", "a mission's new deadline: "+cli.DeadlineHelp)
	flags.StringVarP(&note, "message", "m", "", "a note for the agents, as with the note command")
	flags.StringVar(&agent, "agent", "", "go on with this agent in both roles")
	flags.StringVar(&more.Maker, "maker", "", "go on with this maker")
	flags.StringVar(&more.Checker, "checker", "", "go on with this checker")
	flags.BoolVar(&check, "check", false, "skip the maker: check and judge the files as they are, your edits included")
	flags.BoolVar(&detached, "detach", false, cli.DetachHelp)
	return command
}

// checkEdits sends a run straight to its checks if that is asked for, or if it waits at a gate and has been edited.
func checkEdits(ctx context.Context, project *runner.Project, run *state.Run, asked bool) (err error) {
	if asked {
		return project.SkipMaker(ctx, run.ID)
	}
	if run.Gate != nil && runner.CanSkipMaker(run) && !run.InPlace {
		_, err = project.Recheck(ctx, run.ID)
	}
	return err
}
