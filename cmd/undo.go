package cmd

import (
	"github.com/spf13/cobra"
)

func (a *app) undoCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "undo [RUN]",
		Short:   "Take back the last landing, keeping your edits since",
		Example: "  loopgate undo",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			project, err := a.project(command.Context())
			if err != nil {
				return err
			}
			var id string
			if len(args) == 0 {
				id, err = project.LastLanded()
			} else {
				id, err = project.Store.Resolve(args[0])
			}
			if err != nil {
				return usage(err)
			}
			if err = project.Undo(command.Context(), id); err == nil {
				_, err = a.report(project, id)
			}
			return err
		},
	}
}
