package cmd

import (
	"os"

	"github.com/spf13/cobra"

	"loopgate/agents/guard"
)

func (a *app) hookCommand() *cobra.Command {
	var agent string
	command := &cobra.Command{
		Use:   "hook",
		Short: "Vet one tool call for an agent CLI; runs inject it by themselves",
		Long:  "Read a tool call as JSON on stdin. Exit 0 allows it; exit 2 denies it, with the reason on stderr.",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return exitCode(guard.Serve(agent, a.in, a.out, a.errOut, os.Getenv))
		},
	}
	command.Flags().StringVar(&agent, "agent", "", "the CLI that is calling: claude, gemini or codex")
	return command
}
