package memory

import (
	"time"

	"github.com/spf13/cobra"
)

func (a *app) openCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "open",
		Short:   "List the open items that are carried forward",
		Example: "  loopgate memory open",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			v, project, err := a.vault()
			if err != nil {
				return err
			}
			items, err := v.OpenItems(project)
			if a.WarnOfVault(err); a.JSON {
				return a.PrintJSON(items)
			}
			for _, item := range items {
				a.Say("%s  %s  %s", item.ID, item.Date, item.Text)
			}
			if len(items) == 0 {
				a.Say("Nothing is open in %s.", project.Name)
			}
			return nil
		},
	}
}

func (a *app) closeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "close ITEM...",
		Short:   "Stop carrying an open item forward",
		Long:    "Name each item by its id, or by some of its words in quotes. Ticking its box in\nthe daily note does the same.",
		Example: "  loopgate memory close 3fa91c\n  loopgate memory close 'renew the certificate'",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			v, project, err := a.vaultToChange()
			if err != nil {
				return err
			}
			closed, err := v.Close(command.Context(), project, time.Now(), args)
			if err != nil || a.JSON {
				return a.Result(closed, err)
			}
			for _, item := range closed {
				a.Say("Closed: %s", item.Text)
			}
			return nil
		},
	}
}
