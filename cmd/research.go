package cmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/runner"
	"loopgate/runner/research"
	"loopgate/state"
)

func (a *app) researchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "research",
		Short: "Search for a program with a better score, on a problem.yaml",
		Long: `Search for a program with a better score. Agents rewrite one solution file, loopgate tests and
measures each version, and an archive keeps the best of each kind to build on.

PROBLEM is a problem.yaml or its folder; the default is the nearest one at or above this folder.
A search is a run called research-NAME, so watch, note, pause, resume, approve and abandon work on it.`,
		Example: `  loopgate research init --template optimization --name tours
  loopgate research run --agent claude --budget '$5'`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(a.researchInitCommand(), a.researchCheckCommand(), a.researchRunCommand(), a.researchStatusCommand(),
		a.researchArchiveCommand(), a.researchExportCommand(), a.researchMergeCommand(), a.researchResetCommand())
	return command
}

// researchPolicy is research.New with room for a long search.
func researchPolicy(project *runner.Project, run *state.Run) (runner.Policy, error) {
	roomForResearch()
	return research.New(project, run)
}

// roomForResearch lifts the soft memory limit, which ten thousand rounds outgrow. The collector would then never rest.
func roomForResearch() { limitMemory(32 * softMemoryLimit) }

// site reads the problem that args name.
func (a *app) site(ctx context.Context, args []string) (*runner.Project, research.Site, error) {
	project, err := a.project(ctx)
	if err != nil {
		return nil, research.Site{}, err
	}
	site, err := research.Locate(project.Repo.Root, strings.Join(args, ""))
	return project, site, usage(err)
}

// study reads the latest search on the problem that args name.
func (a *app) study(ctx context.Context, args []string) (*runner.Project, *research.Study, error) {
	project, site, err := a.site(ctx, args)
	if err != nil {
		return nil, nil, err
	}
	roomForResearch()
	study, err := research.Load(project.Store, site)
	return project, study, usage(err)
}
