package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/runner/onboard"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Detect the project's test commands, and set up .loops/",
		Long: `Detect the project's stack and its test, lint and set-up commands, and write them
to .loops/CONTEXT.md and .loops/config.yaml. It runs nothing and overwrites nothing.`,
		Example: "  loopgate init",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			store, inGit, err := storeHere(command.Context())
			if err != nil {
				return err
			}
			report, err := onboard.Init(store.Root, inGit)
			if err != nil {
				return usage(fmt.Errorf("%w; .loops must be a folder that you can write to", err))
			} else if a.json {
				return a.printJSON(report)
			}
			a.printInit(report)
			return nil
		},
	}
}

func (a *app) printInit(report onboard.Report) {
	var stacks []string
	for _, part := range report.Parts {
		stacks = append(stacks, strings.TrimSuffix(part.Stack+" in "+part.Dir, " in ."))
	}
	if stacks == nil {
		stacks = []string{"no known stack"}
	}
	a.say("Found %s.", strings.Join(stacks, ", "))
	for _, command := range report.Commands {
		a.say("  %-7s %s", strings.ToLower(command.Purpose), command.Run)
	}
	a.say("")
	for _, file := range report.Files {
		if file.Created {
			a.say("Wrote %s.", file.Path)
		} else {
			a.say("%s already exists, and is left as it is.", file.Path)
		}
	}
	for _, note := range report.Notes {
		a.say("%s", note)
	}
	a.say("\nNext:")
	for _, step := range report.Next {
		a.say("  %-18s %s", step.Command, step.Why)
	}
}
