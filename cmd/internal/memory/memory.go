// Package memory holds `loopgate memory` and its commands, and reflects on runs that ended.
// Layer: commands.
package memory

import (
	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/state/vault"
	"loopgate/tui/route"
)

type app struct{ *cli.App }

// Command builds `loopgate memory`.
func Command(shared *cli.App) *cobra.Command {
	a := &app{shared}
	var screen route.Memory
	command := &cobra.Command{
		Use:   "memory",
		Short: "Keep what runs and chats learn in a Markdown vault",
		Long: `The vault is a folder of Markdown notes that Obsidian can open. Its working memory goes
to every maker and to your own chats. Loops work without one.

By itself, this opens the memory screen, or prints a summary if there is no terminal.`,
		Example: "  loopgate memory\n  loopgate memory setup\n  loopgate memory show",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.memoryOverview(command.Context(), screen) },
	}
	command.Flags().StringVar(&screen.Agent, "agent", runner.DefaultAgent, "the agent that the screen asks to sort the inbox and verify lessons")
	group := func(id, title string, commands ...*cobra.Command) {
		command.AddGroup(&cobra.Group{ID: id, Title: title})
		for _, each := range commands {
			each.GroupID = id
			command.AddCommand(each)
		}
	}
	group("vault", "The vault:",
		a.setupCommand(),
		a.showCommand(),
		a.searchCommand(),
		a.captureCommand(),
		a.triageCommand(),
		a.profileCommand(),
		a.openCommand(),
		a.closeCommand(),
		a.indexCommand(),
	)
	group("learn", "Learning from runs:",
		a.reflectCommand(), a.lessonsCommand(), a.improveCommand(), a.revertCommand(), a.verifyCommand())
	group("curate", "Your agents' own memory files:", a.curationCommands()...)
	return command
}

// vault opens the user's vault, and names the project that the current folder lies in.
func (a *app) vault() (*vault.Vault, vault.Project, error) {
	v, err := vault.Find()
	return v, vault.ProjectOf("."), cli.Usage(err)
}

// vaultToChange is vault for a command that writes, which no agent in a run may use.
func (a *app) vaultToChange() (*vault.Vault, vault.Project, error) {
	if err := vault.RefuseInRun(); err != nil {
		return nil, vault.Project{}, cli.Usage(err)
	}
	return a.vault()
}
