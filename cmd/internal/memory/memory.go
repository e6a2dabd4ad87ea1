// Package memory holds `loopgate memory` and its commands, and reflects on runs that ended.
// Layer: commands.
package memory

import (
	"context"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/state/vault"
	"loopgate/tui"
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
	command.Flags().StringVar(&screen.Agent, "agent", "", "the agent that the screen asks to sort the inbox and verify lessons"+cli.AgentDefault)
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
	group("curate", "Your agents' own memory files:",
		a.statusCommand(), a.reviewCommand(), a.promoteCommand(), a.extractCommand(),
		a.rememberCommand(), a.undoCommand(), a.errorsCommand())
	return command
}

// orOpenAgent is agent or, if that is empty, the maker that a run would get here.
func (a *app) orOpenAgent(ctx context.Context, agent string) string {
	if agent != "" {
		return agent
	}
	root := "" // outside a repository, only the user's own config counts
	if project, err := a.Project(ctx); err == nil {
		root = project.Repo.Root
	}
	agent, _ = runner.OpenAgents(ctx, root)
	return agent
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

// memoryOverview is the memory screen, or its figures where there is no terminal.
func (a *app) memoryOverview(ctx context.Context, to route.Memory) error {
	if !a.Interactive() {
		return a.summariseMemory(ctx)
	}
	to.Agent = a.orOpenAgent(ctx, to.Agent)
	project, err := a.Project(ctx)
	if err == nil {
		return a.Browse(ctx, project, to)
	} else if vault.ProjectOf(".").InRepo {
		return err
	}
	return a.Show(ctx, "", tui.Options{Open: to})
}

func (a *app) summariseMemory(ctx context.Context) error {
	memory, err := agentMemory("")
	if err != nil {
		return err
	}
	status := memory.Status(ctx)
	defer a.WarnAll(status.Warnings)
	if a.JSON {
		return a.PrintJSON(status)
	}
	if status.Vault != nil {
		a.printVaultCounts(status.Vault)
	} else {
		a.Say("No vault is in use. `loopgate memory setup` makes one.")
	}
	a.Say("\nYour agents' own notes\n  %s\n", briefHealth(status.Health))
	if status.Vault != nil && status.Vault.Inbox > 0 {
		a.Say("Next: loopgate memory triage")
	}
	if status.ReviewAdvised {
		a.Say("Next: loopgate memory review")
	}
	a.Say("`loopgate memory --help` lists the commands.")
	return nil
}
