// Package research holds `loopgate research` and its commands.
// Layer: commands.
package research

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/runner/research"
)

type app struct{ *cli.App }

// Command builds `loopgate research`.
func Command(shared *cli.App) *cobra.Command {
	a := &app{shared}
	command := &cobra.Command{
		Use:   "research",
		Short: "Search for a program with a better score, on a problem.yaml",
		Long: `Search for a program with a better score. Agents rewrite one solution file, loopgate tests and
measures each version, and an archive keeps the best of each kind to build on.

PROBLEM is a problem.yaml or its folder, or a folder with OpenEvolve's evaluator.py and
initial_program. The default is the nearest one at or above this folder.
A search is a run called research-NAME, so watch, note, pause, resume, approve and abandon work on it.`,
		Example: `  loopgate research init --template optimization --name tours
  loopgate research run --agent claude --budget '$5'`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(a.initCommand(), a.checkCommand(), a.runCommand(), a.statusCommand(),
		a.archiveCommand(), a.exportCommand(), a.mergeCommand(), a.resetCommand())
	return command
}

// site reads the problem that args name.
func (a *app) site(ctx context.Context, args []string) (*runner.Project, research.Site, error) {
	project, err := a.Project(ctx)
	if err != nil {
		return nil, research.Site{}, err
	}
	site, err := research.Locate(project.Repo.Root, strings.Join(args, ""))
	return project, site, cli.Usage(err)
}

// study reads the latest search on the problem that args name.
func (a *app) study(ctx context.Context, args []string) (*runner.Project, *research.Study, error) {
	project, site, err := a.site(ctx, args)
	if err != nil {
		return nil, nil, err
	}
	study, err := research.Load(project.Store, site)
	return project, study, cli.Usage(err)
}
