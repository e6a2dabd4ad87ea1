package runs

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner/handoff"
	"loopgate/state"
)

func (a *app) harvestCommand() *cobra.Command {
	var options handoff.Options
	var prd, issues, github, yes bool
	command := &cobra.Command{
		Use:   "harvest [RUN] --prd|--issues",
		Short: "Turn a run into a PRD or issues",
		Long: `Turn a run into a PRD or vertical-slice issues, under .loops/output/. A file that
you edited is kept.

--github shows the issues in that file, your edits included, and asks before it
files them through gh. An issue that is there already is not filed again.`,
		Example: `  loopgate harvest pr-review --issues
  loopgate harvest pr-review --github`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			switch ctx := command.Context(); {
			case prd == (issues || github):
				return cli.Usage(errors.New("choose one of --prd and --issues; --github goes with --issues"))
			case yes && !github:
				return cli.Usage(errors.New("--yes answers the question that --github asks; add --github, or leave it out"))
			case prd:
				return a.document(ctx, args, options, handoff.PRD)
			case !github:
				return a.document(ctx, args, options, handoff.Issues)
			}
			err := a.fileIssues(command.Context(), args, options, yes)
			if errors.As(err, new(*handoff.GHError)) {
				a.Warn(err.Error())
				return cli.ExitPaused
			}
			return err
		},
	}
	command.Flags().BoolVar(&prd, "prd", false, "write a product requirements document")
	command.Flags().BoolVar(&issues, "issues", false, "write issues, each a vertical slice")
	command.Flags().BoolVar(&github, "github", false, "file the issues through gh, after showing them")
	command.Flags().BoolVarP(&yes, "yes", "y", false, "file them without asking")
	a.proseFlags(command, &options)
	return command
}

func (a *app) fileIssues(ctx context.Context, args []string, options handoff.Options, yes bool) error {
	project, id, err := a.Look(ctx, args)
	if err != nil {
		return err
	}
	a.Narrate(project)
	filing, err := handoff.PlanFiling(ctx, project, id, options)
	if err != nil {
		return err
	}
	if !a.JSON {
		a.previewIssues(filing)
	}
	agreed, err := a.agreeToFile(ctx, filing, yes)
	if agreed {
		err = filing.File(ctx)
	}
	if a.JSON {
		return errors.Join(err, a.PrintJSON(filing))
	}
	for _, issue := range filing.Issues {
		if issue.New {
			a.Say("Filed %s  %s", issue.URL, issue.Title)
		}
	}
	if err == nil && !agreed {
		a.Say("Nothing was filed.")
	}
	return err
}

func (a *app) previewIssues(filing *handoff.Filing) {
	if filing.Reused {
		a.Say("From %s:", filing.Path)
	} else {
		a.printWritten(filing.Written)
	}
	for i, issue := range filing.Issues {
		if a.Say("\n%d. %s", i+1, issue.Title); issue.URL != "" {
			a.Say("  already filed: %s", issue.URL)
		} else {
			(&cli.Printer{Out: a.Out}).Quote(issue.Body)
		}
	}
	if a.Say(""); len(filing.Strays) > 0 {
		a.Say("Filed from this run before, and no longer in the file: %s", strings.Join(filing.Strays, ", "))
	}
}

// agreeToFile does not take --yes for issues that its giver cannot have meant.
func (a *app) agreeToFile(ctx context.Context, filing *handoff.Filing, yes bool) (bool, error) {
	switch pending := state.Plural(filing.Pending(), "issue"); {
	case filing.Pending() == 0:
		return false, nil
	case yes && filing.Warning != "":
		a.Warn("nothing was filed, since the agent failed; read " + filing.Path + ", then run this again to file it as it is")
		return false, cli.ExitPaused
	case yes && len(filing.Strays) > 0:
		return false, cli.Usage(fmt.Errorf("%s may repeat what this run filed before; run this on a terminal, without --yes, to decide", pending))
	case yes:
		return true, nil
	case !a.Interactive():
		return false, cli.Usage(fmt.Errorf("nothing was filed; add --yes to file %s in %s", pending, filing.Repository))
	default:
		return a.Confirm(ctx, fmt.Sprintf("File %s in %s?", pending, filing.Repository))
	}
}
