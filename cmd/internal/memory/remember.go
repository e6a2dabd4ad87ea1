package memory

import (
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner/curate"
)

func (a *app) rememberCommand() *cobra.Command {
	var note curate.Note
	command := &cobra.Command{
		Use:   "remember TEXT",
		Short: "Add a note to Claude's memory, unless it is there",
		Long: `Add one line to Claude's MEMORY.md for this project. If a note or a rule says nearly the same, show that one
and add nothing. Secrets are refused.`,
		Example: `  loopgate memory remember 'The API tests need Redis on port 6379'
  loopgate memory remember --replace 'The API tests need Redis on port 6380'`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			place, err := curate.Locate(".")
			if err != nil {
				return cli.Usage(err)
			}
			note.Text = strings.Join(args, " ")
			r, err := place.Remember(command.Context(), note)
			if err != nil || a.JSON {
				return a.Result(r, err)
			}
			a.Say("%s %s: %s", map[curate.Outcome]string{
				curate.Added: "Added", curate.Replaced: "Replaced", curate.Known: "Already at", curate.Similar: "Not added, since it is much like",
			}[r.Outcome], r.Entry, r.Entry.Text)
			switch {
			case r.Outcome == curate.Similar:
				a.Say("--replace updates that entry, and --force adds this one beside it.")
			case note.DryRun:
				a.Say("That was a dry run: nothing was written.")
			case r.Hint != "":
				a.Say("%s", r.Hint)
			}
			a.WarnAll(r.Warnings)
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&note.Target, "target", "", "another `file` to add it to: "+curate.Targets)
	flags.StringVar(&note.Section, "section", "", "the `heading` to put it under (default: the end of the file)")
	flags.BoolVar(&note.Replace, "replace", false, "put it in place of a similar or contrary entry")
	flags.BoolVar(&note.Force, "force", false, "add it even if a similar entry is there")
	flags.BoolVar(&note.DryRun, "dry-run", false, "say what would happen, and write nothing")
	command.MarkFlagsMutuallyExclusive("replace", "force")
	return command
}
