package cmd

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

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
				return usage(errors.New("choose one of --prd and --issues; --github goes with --issues"))
			case yes && !github:
				return usage(errors.New("--yes answers the question that --github asks; add --github, or leave it out"))
			case prd:
				return a.document(ctx, args, options, handoff.PRD)
			case !github:
				return a.document(ctx, args, options, handoff.Issues)
			}
			err := a.fileIssues(command.Context(), args, options, yes)
			if errors.As(err, new(*handoff.GHError)) {
				a.warn(err.Error())
				return exitPaused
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
	project, id, err := a.find(ctx, args)
	if err != nil {
		return err
	}
	a.narrate(project)
	filing, err := handoff.PlanFiling(ctx, project, id, options)
	if err != nil {
		return err
	}
	if !a.json {
		a.previewIssues(filing)
	}
	agreed, err := a.agreeToFile(ctx, filing, yes)
	if agreed {
		err = filing.File(ctx)
	}
	if a.json {
		return errors.Join(err, a.printJSON(filing))
	}
	for _, issue := range filing.Issues {
		if issue.New {
			a.say("Filed %s  %s", issue.URL, issue.Title)
		}
	}
	if err == nil && !agreed {
		a.say("Nothing was filed.")
	}
	return err
}

func (a *app) previewIssues(filing *handoff.Filing) {
	if filing.Reused {
		a.say("From %s:", filing.Path)
	} else {
		a.printWritten(filing.Written)
	}
	for i, issue := range filing.Issues {
		if a.say("\n%d. %s", i+1, issue.Title); issue.URL != "" {
			a.say("  already filed: %s", issue.URL)
		} else {
			(&printer{out: a.out}).quote(issue.Body)
		}
	}
	if a.say(""); len(filing.Strays) > 0 {
		a.say("Filed from this run before, and no longer in the file: %s", strings.Join(filing.Strays, ", "))
	}
}

// agreeToFile does not take --yes for issues that its giver cannot have meant.
func (a *app) agreeToFile(ctx context.Context, filing *handoff.Filing, yes bool) (bool, error) {
	switch pending := state.Plural(filing.Pending(), "issue"); {
	case filing.Pending() == 0:
		return false, nil
	case yes && filing.Warning != "":
		a.warn("nothing was filed, since the agent failed; read " + filing.Path + ", then run this again to file it as it is")
		return false, exitPaused
	case yes && len(filing.Strays) > 0:
		return false, usage(fmt.Errorf("%s may repeat what this run filed before; run this on a terminal, without --yes, to decide", pending))
	case yes:
		return true, nil
	case !a.interactive():
		return false, usage(fmt.Errorf("nothing was filed; add --yes to file %s in %s", pending, filing.Repository))
	default:
		return a.confirm(ctx, fmt.Sprintf("File %s in %s?", pending, filing.Repository))
	}
}
