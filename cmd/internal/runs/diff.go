package runs

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/state"
)

const largestShownDiff = 4 << 20

type diffReport struct {
	Run      string       `json:"run"`
	Base     string       `json:"base"`
	Snapshot string       `json:"snapshot"`
	Files    []fileReport `json:"files"`
	Patch    string       `json:"patch"`
	Cut      []string     `json:"cut,omitempty"`
	Undone   bool         `json:"undone,omitempty"`
}

type fileReport struct {
	Path    string `json:"path"`
	OldPath string `json:"oldPath,omitempty"`
	Status  string `json:"status"`
	Added   int    `json:"added"`
	Deleted int    `json:"deleted"`
}

func (a *app) diffCommand() *cobra.Command {
	var round int
	command := &cobra.Command{
		Use:   "diff [RUN]",
		Short: "Show a run's change, landed or not",
		Long:  "Show a run's change, landed or not, or the change that a review is of. When piped, it is the exact patch, which `git apply` takes.",
		Example: `  loopgate diff
  loopgate diff bug-hunt --round 1`,
		Args: cobra.MaximumNArgs(1),
		RunE: cli.With(a.Look, func(ctx context.Context, project *runner.Project, id string) error {
			run, err := project.Store.Load(id)
			if err != nil {
				return err
			}
			snapshot := run.Tip
			if run.Policy == runner.RacePolicy && run.Outer != "" {
				snapshot = project.Store.LatestWorkOf(run)
			}
			if round > len(run.Rounds) || (round > 0 && run.Rounds[round-1].Made == nil) {
				return cli.Usage(fmt.Errorf("run %s has no finished round %d", id, round))
			} else if round > 0 {
				snapshot = run.Rounds[round-1].Made.Snapshot
			}
			if subject := run.Subject; subject != nil && (subject.Review || run.CodeReview() != nil) {
				if same, _ := project.Repo.Same(ctx, run.Base, snapshot); same { // the diff reports a fault
					return a.diff(ctx, project, run, subject.From, subject.To)
				}
			}
			return a.diff(ctx, project, run, run.Base, snapshot)
		}),
	}
	command.Flags().Var(cli.RoundsFlag(&round), "round", "as it was after this round")
	return command
}

func (a *app) diff(ctx context.Context, project *runner.Project, run *state.Run, base, snapshot string) error {
	if run.Undone && !a.JSON {
		a.Warn("run " + run.ID + " was undone, so this change has been taken back")
	}
	changes, err := project.Repo.Changes(ctx, base, snapshot)
	switch {
	case err != nil:
		return err
	case len(changes) == 0 && !a.JSON:
		a.Warn("no change in run " + run.ID)
		return nil
	case !a.JSON && !term.IsTerminal(int(a.Out.Fd())):
		return project.Repo.WriteDiff(ctx, base, snapshot, a.Out)
	}
	patch, err := project.Repo.Diff(ctx, base, snapshot, largestShownDiff)
	if err != nil {
		return err
	}
	if a.JSON {
		report := diffReport{run.ID, base, snapshot, []fileReport{}, patch.Text, patch.Cut, run.Undone}
		for _, c := range changes {
			report.Files = append(report.Files, fileReport{c.Path, c.OldPath, string(rune(c.Status)), c.Added, c.Deleted})
		}
		return a.PrintJSON(report)
	}
	a.Say("%s", patch.Text)
	if len(patch.Cut) > 0 {
		a.Warn(fmt.Sprintf("%s cut to fit the screen; pipe this command to get all of it", state.Plural(len(patch.Cut), "file")))
	}
	return nil
}
