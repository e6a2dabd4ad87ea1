// Package chats holds the commands that put loopgate into agent chats, and the hooks that those call.
// Layer: commands.
package chats

import (
	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
)

type app struct{ *cli.App }

// Commands builds this group's commands.
func Commands(shared *cli.App) []*cobra.Command {
	a := &app{shared}
	return []*cobra.Command{
		a.installCommand(), a.kitsCommand(), a.upgradeCommand(), a.uninstallCommand(), a.guardCommand(), a.chatCommand(),
		HookCommand(shared),
	}
}
