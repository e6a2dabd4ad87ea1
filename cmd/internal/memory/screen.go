package memory

import (
	"context"

	"loopgate/state/vault"
	"loopgate/tui"
	"loopgate/tui/route"
)

// memoryOverview is the memory screen, or its figures where there is no terminal.
func (a *app) memoryOverview(ctx context.Context, to route.Memory) error {
	if !a.Interactive() {
		return a.summariseMemory(ctx)
	}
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
