package setup

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/fspath"
	"loopgate/runner/onboard"
	"loopgate/specs"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Detect the project's test commands, and set up .loops/",
		Long: `Detect the project's stack and its test, lint and set-up commands, and write them
to .loops/CONTEXT.md and .loops/config.yaml. With two agents ready, it proposes one
for each role. It runs none of the project's code, and overwrites nothing.`,
		Example: "  loopgate init",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			store, inGit, err := cli.StoreHere(command.Context())
			if err != nil {
				return err
			}
			report, err := onboard.InitProposing(store.Root, inGit, onboard.ProposeRoles(command.Context(), store.Root))
			if err != nil {
				return cli.Usage(fmt.Errorf("%w; .loops must be a folder that you can write to", err))
			} else if a.JSON {
				return a.PrintJSON(report)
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
	a.Say("Found %s.", strings.Join(stacks, ", "))
	for _, command := range report.Commands {
		a.Say("  %-7s %s", strings.ToLower(command.Purpose), command.Run)
	}
	a.Say("")
	for _, file := range report.Files {
		switch {
		case !file.Created:
			a.Say("%s already exists, and is left as it is.", file.Path)
		case filepath.Base(file.Path) == "CONTEXT.md":
			a.Say("Wrote %s: what agents are told of the project.", file.Path)
		default:
			a.Say("Wrote %s: the checks and other settings.", file.Path)
			if schema := specs.ConfigSchema.Beside(file.Path); fspath.Exists(filepath.Join(report.Root, schema)) {
				a.Say("Wrote %s: only for editors; commit or ignore it.", schema)
			}
		}
	}
	for _, note := range report.Notes {
		a.Say("%s", note)
	}
	a.Say("\nNext:")
	for _, step := range report.Next {
		a.Say("  %-18s %s", step.Command, step.Why)
	}
}
