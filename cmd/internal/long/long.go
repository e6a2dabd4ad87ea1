// Package long holds the commands for long work: missions, plans, sweeps and transactions.
// Layer: commands.
package long

import (
	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
)

type app struct{ *cli.App }

// Commands builds this group's commands.
func Commands(shared *cli.App) []*cobra.Command {
	a := &app{shared}
	return []*cobra.Command{
		a.missionCommand(), a.docentCommand(), a.planCommand(), a.refineCommand(), a.txCommand(),
	}
}
