package cmd

import "github.com/spf13/cobra"

func (a *app) curationCommands() []*cobra.Command {
	return []*cobra.Command{a.memoryErrorsCommand()}
}
