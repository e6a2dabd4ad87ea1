package memory

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/agents/guard"
	"loopgate/cmd/internal/cli"
	"loopgate/state/vault"
)

func (a *app) searchCommand() *cobra.Command {
	var q vault.Query
	command := &cobra.Command{
		Use:   "search WORDS...",
		Short: "Find notes, best first",
		Long: `Rank this project's notes and the general ones by how well they match. Word
endings and case do not matter. You search the whole vault. An agent, in a run or a
chat, searches only Knowledge, Daily, Inbox and Profiles.`,
		Example: "  loopgate memory search staging database\n  loopgate memory search --all --json retry",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			v, project, err := a.vault()
			q.Words, q.Project = strings.TrimSpace(strings.Join(args, " ")), project
			switch {
			case err != nil:
				return err
			case q.Words == "":
				return cli.Usage(errors.New("give some words to search for"))
			case q.Limit < 0:
				return cli.Usage(errors.New("--limit takes a count, or 0 for all"))
			case q.All && vault.RefuseInRun() != nil:
				return cli.Usage(errors.New("an agent in a run may search only its own project's notes; leave out --all"))
			}
			q.Whole = guard.InChat(os.Getenv) == ""
			hits, err := v.Search(q)
			if a.WarnOfVault(err); a.JSON {
				return a.PrintJSON(hits)
			}
			for _, hit := range hits {
				if !q.All {
					hit.Marks = ""
				}
				a.Say("%s:%d  %s\n    %s", hit.Path, hit.Line, strings.TrimSpace(hit.Title+" "+hit.Marks), hit.Excerpt)
			}
			if len(hits) == 0 && q.Whole {
				a.Warn("no note matches")
			} else if len(hits) == 0 {
				a.Warn("no note matches in Knowledge, Daily, Inbox or Profiles; only the user, in a terminal of their own, searches the rest")
			}
			return nil
		},
	}
	command.Flags().BoolVar(&q.All, "all", false, "search every project's notes")
	command.Flags().IntVar(&q.Limit, "limit", 10, "the most notes to list, or 0 for all")
	return command
}
