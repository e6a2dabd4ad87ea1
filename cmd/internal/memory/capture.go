package memory

import (
	"time"

	"github.com/spf13/cobra"

	"loopgate/state/vault"
)

func (a *app) captureCommand() *cobra.Command {
	var fact vault.Fact
	command := &cobra.Command{
		Use:   "capture FACT...",
		Short: "Save a fact, in the note that is about it if there is one",
		Long: `Save something that later work will need. It stays with this project unless you
add --general. Secrets are refused. With - for FACT, it is read from stdin.`,
		Example: `  loopgate memory capture --topic Staging 'Staging listens on port 8080'
  loopgate memory capture --replace 8080 'Staging listens on port 9090'
  loopgate memory capture --general 'I review small commits faster'`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			v, project, err := a.vaultToChange()
			if err != nil {
				return err
			}
			if fact.Text, err = a.WordsOrStdin(command.Context(), args...); err != nil {
				return err
			}
			result, err := v.Capture(command.Context(), project, time.Now(), fact)
			if err != nil || a.JSON {
				return a.Result(result, err)
			}
			if result.Action == "unchanged" {
				a.Say("%s says that already.", result.Path)
				return nil
			}
			did := map[string]string{"created": "Created", "updated": "Updated", "replaced": "Corrected"}[result.Action]
			a.Say("%s %s, for %s.", did, result.Path, audienceName(project, fact.General))
			if result.Similar != "" {
				a.Say("It also says: %s\nTo correct a fact, capture the new one with --replace WORDS.", result.Similar)
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&fact.Topic, "topic", "", "the note's title (default: found from the fact's words)")
	flags.StringVar(&fact.Replace, "replace", "", "correct the fact that holds these `words`")
	flags.BoolVar(&fact.General, "general", false, "let every project see it")
	return command
}

func audienceName(project vault.Project, general bool) string {
	if general {
		return "every project"
	}
	return project.Name + " only"
}
