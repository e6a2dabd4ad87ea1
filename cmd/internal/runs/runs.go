// Package runs holds the commands that start, follow and decide a run, and that look back on it.
// Layer: commands.
package runs

import (
	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
)

type app struct{ *cli.App }

// Commands builds this group's commands.
func Commands(shared *cli.App) []*cobra.Command {
	a := &app{shared}
	return []*cobra.Command{
		a.runCommand(), a.statusCommand(), a.watchCommand(), a.noteCommand(), a.pauseCommand(), a.resumeCommand(),
		a.diffCommand(), a.approveCommand(), a.rejectCommand(), a.waiveCommand(), a.abandonCommand(), a.checkCommand(),
		a.historyCommand(), a.resetCommand(), a.statsCommand(), a.backlogCommand(), a.batonCommand(), a.harvestCommand(),
		a.keepCommand(), a.undoCommand(), a.cleanCommand(), a.stopCommand(), a.logsCommand(), a.shellCommand(),
	}
}
