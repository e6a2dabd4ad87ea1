package runs

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/state"
)

func (a *app) approveCommand() *cobra.Command {
	decision := runner.Decision{Action: state.Approve}
	var only, except, paragraphs []string
	var pick int
	var command *cobra.Command
	command = &cobra.Command{
		Use:   "approve [RUN]",
		Short: "Accept the work at the gate, and land it",
		Long: `Accept the work at the gate, and land it. A commit gets the maker's message unless
-m gives one. On a run whose work is in your files already, --land commit or -m
commits that change, and none of your other edits.`,
		Example: `  loopgate approve
  loopgate approve bug-hunt --land commit
  loopgate approve --branch fix/empty-input -m "Handle empty input"`,
		Args: cobra.MaximumNArgs(1),
		RunE: cli.With(a.Find, func(ctx context.Context, project *runner.Project, id string) error {
			var err error
			decision.Message = strings.Join(paragraphs, "\n\n")
			if len(paragraphs) > 0 && decision.Message == "" || command.Flags().Changed("branch") && decision.Branch == "" {
				return cli.Usage(errors.New("-m and --branch cannot be empty; give a value, or leave the flag out"))
			}
			if decision.Part, err = partOf(project.Repo.Root, only, except); err != nil {
				return err
			}
			if pick > 0 && decision.Branch != "" { // a pick is recorded, and may cost a checker's call
				if err := project.Repo.CheckNewBranch(ctx, decision.Branch); err != nil {
					return cli.Usage(err)
				}
			}
			if pick > 0 {
				if decision.Snapshot, err = a.pick(ctx, project, id, pick); err != nil || decision.Snapshot == "" {
					return err
				}
			}
			if err := project.Decide(ctx, id, decision); errors.Is(err, runner.ErrEdited) {
				a.Warn(err.Error())
			} else if err != nil {
				return err
			}
			return a.DriveInLines(ctx, project, id)
		}),
	}
	command.Flags().Var(cli.LandFlag(&decision.Land), "land", cli.LandHelp)
	command.Flags().StringArrayVarP(&paragraphs, "message", "m", nil, "the commit `message`; it implies a commit, and each further one is a paragraph")
	command.Flags().StringVar(&decision.Branch, "branch", "", "land on a new branch of this `name`")
	command.Flags().BoolVar(&decision.Force, "force", false, "land without running the checks on the merged tree; this is recorded")
	command.Flags().StringArrayVar(&only, "only", nil, "land only the change to this `path`, once the checks pass on that part; a file, folder or glob, and repeatable")
	command.Flags().StringArrayVar(&except, "except", nil, "land all but the change to this `path`, likewise")
	command.Flags().Var(cli.NumberFlag(&pick, runner.MostCandidates), "pick", "in a race, take this candidate; it lands only if the checker passes it")
	return command
}
