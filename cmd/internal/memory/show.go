package memory

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/state/vault"
)

type shownMemory struct {
	Vault   string        `json:"vault"`
	Project vault.Project `json:"project"`
	Text    string        `json:"text"`
	Lessons []string      `json:"lessons"`
}

func (a *app) showCommand() *cobra.Command {
	reader := "maker"
	command := &cobra.Command{
		Use:     "show [GOAL]",
		Short:   "Print what an agent in this project would be given",
		Example: "  loopgate memory show\n  loopgate memory show speed up the importer\n  loopgate memory show --for checker",
		RunE: func(_ *cobra.Command, args []string) error {
			if reader != "maker" && reader != "checker" && reader != "chat" {
				return cli.Usage(fmt.Errorf("--for %s: use maker, checker or chat", reader))
			}
			v, project, err := a.vault()
			if err != nil {
				return err
			}
			memory, err := v.Recall(vault.Request{
				Project: project, Chat: reader == "chat", Goal: strings.Join(args, " "), Secrets: project.Secrets(),
			})
			a.WarnOfVault(err)
			shown := shownMemory{v.Root, project, memory.Text, append([]string{}, memory.Lessons...)}
			if reader == "checker" {
				shown.Text, shown.Lessons = memory.Taste, []string{}
			}
			if a.JSON {
				return a.PrintJSON(shown)
			} else if shown.Text == "" {
				a.Warn(fmt.Sprintf("the vault at %s holds nothing for a %s in %s yet", v.Root, reader, project.Name))
			}
			_, err = fmt.Fprint(a.Out, shown.Text)
			return err
		},
	}
	command.Flags().StringVar(&reader, "for", reader, "whose view: maker, checker or chat")
	return command
}
