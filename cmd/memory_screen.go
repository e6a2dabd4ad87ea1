package cmd

import (
	"context"

	"loopgate/state/vault"
	"loopgate/tui"
	"loopgate/tui/route"
)

// memoryOverview is the memory screen, or its figures where there is no terminal.
func (a *app) memoryOverview(ctx context.Context, to route.Memory) error {
	if !a.interactive() {
		return a.summariseMemory(ctx)
	}
	limitMemory(noMemoryLimit)
	project, err := a.project(ctx)
	if err == nil {
		return a.browse(ctx, project, to)
	} else if vault.ProjectOf(".").InRepo {
		return err
	}
	return a.show(ctx, "", tui.Options{Open: to})
}

func (a *app) summariseMemory(ctx context.Context) error {
	memory, err := agentMemory("")
	if err != nil {
		return err
	}
	status := memory.Status(ctx)
	defer a.warnAll(status.Warnings)
	if a.json {
		return a.printJSON(status)
	}
	if status.Vault != nil {
		a.printVaultCounts(status.Vault)
	} else {
		a.say("No vault is in use. `loopgate memory setup` makes one.")
	}
	a.say("\nYour agents' own notes\n  %s\n", briefHealth(status.Health))
	if status.Vault != nil && status.Vault.Inbox > 0 {
		a.say("Next: loopgate memory triage")
	}
	if status.ReviewAdvised {
		a.say("Next: loopgate memory review")
	}
	a.say("`loopgate memory --help` lists the commands.")
	return nil
}
