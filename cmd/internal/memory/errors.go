package memory

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/text"
	"loopgate/runner/curate"
)

func (a *app) errorsCommand() *cobra.Command {
	var forget, recurring bool
	command := &cobra.Command{
		Use:   "errors [ID]",
		Short: "List the commands that failed in this project's chats",
		Long: `List what the error hook recorded, the latest first. With an id, show that failure's output.
Repeats are counted, and secrets are masked. The hook comes with ` + "`loopgate install`.",
		Example: "  loopgate memory errors\n  loopgate memory errors --recurring --json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			place, err := curate.Locate(".")
			if err != nil {
				return cli.Usage(err)
			}
			if forget && (len(args) > 0 || recurring) {
				return cli.Usage(errors.New("--clear forgets every failure, so it takes no id and no --recurring"))
			} else if forget {
				if err := place.ClearFailures(command.Context()); err != nil {
					return err
				}
			}
			failures, err := place.Failures()
			failures = slices.DeleteFunc(failures, func(f curate.Failure) bool {
				return recurring && !f.Recurs() || len(args) > 0 && !strings.EqualFold(f.ID, args[0])
			})
			switch {
			case err != nil:
				return err
			case len(args) > 0 && len(failures) == 0:
				return cli.Usage(fmt.Errorf("no failure has the id %q; `loopgate memory errors` lists them", args[0]))
			case a.JSON:
				return a.PrintJSON(failures)
			case len(failures) == 0 && recurring:
				a.Say("No command has failed the same way in two chats.")
			case len(failures) == 0:
				a.Say("No failed commands are on record for this project.")
			}
			for _, failure := range failures {
				if len(args) > 0 {
					a.Say("%s\n$ %s\n%s", failureHeading(failure), failure.Command, failure.Output)
				} else {
					a.printFailure(failure, "")
				}
			}
			return nil
		},
	}
	command.Flags().BoolVar(&recurring, "recurring", false, "only those that two or more chats saw")
	command.Flags().BoolVar(&forget, "clear", false, "forget them all")
	return command
}

func failureHeading(f curate.Failure) string {
	times := "once"
	if f.Count > 1 {
		times = fmt.Sprintf("%d times", f.Count)
	}
	if f.Recurs() {
		times += fmt.Sprintf(" in %d chats", len(f.Sessions))
	}
	if f.ExitCode != 0 {
		times = fmt.Sprintf("exit %d, %s", f.ExitCode, times)
	}
	return fmt.Sprintf("%s  %s  %s, %s", f.ID, f.Last.Local().Format("2006-01-02 15:04"), f.Category, times)
}

func (a *app) printFailure(f curate.Failure, indent string) {
	const width = 74
	a.Say("%s%s\n%[1]s  $ %[3]s", indent, failureHeading(f), text.Head(text.Line(f.Command), width))
	if f.Reason != "" {
		a.Say("%s    %s", indent, text.Head(f.Reason, width))
	}
}
