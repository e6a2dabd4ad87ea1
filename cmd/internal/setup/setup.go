// Package setup holds the commands that set up a project, its specs and the shell.
// Layer: commands.
package setup

import (
	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/state"
)

type app struct{ *cli.App }

// Commands builds this group's commands.
func Commands(shared *cli.App) []*cobra.Command {
	a := &app{shared}
	return []*cobra.Command{
		a.demoCommand(), a.initCommand(), a.doctorCommand(), a.grillCommand(), a.compassCommand(), a.listCommand(),
		a.specCommand(), a.configCommand(), a.cronCommand(), a.completionCommand(), a.schemaCommand(), a.manCommand(),
		a.cronPublishCommand(),
	}
}

// inStore is the body of a command that also works outside git.
func inStore(do func(store *state.Store, args []string) error) cli.Body {
	return func(command *cobra.Command, args []string) error {
		store, _, err := cli.StoreHere(command.Context())
		if err != nil {
			return err
		}
		return do(store, args)
	}
}
