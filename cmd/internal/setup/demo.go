package setup

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/git"
	"loopgate/presets"
	"loopgate/runner"
)

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Run a real loop on a sample project, with scripted agents",
		Long: `Run a real L2 loop on a sample project in a temporary folder. Only the two agents are
scripted, so it needs no account and costs nothing.`,
		Example: "  loopgate demo",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.demo(command.Context()) },
	}
}

func (a *app) demo(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "loopgate-demo-")
	if err != nil {
		return err
	}
	root, pace := filepath.Join(dir, "slugs"), "0"
	if a.Interactive() {
		pace = "0.3"
	}
	// The user's own setup and notify commands have no business in the sample.
	if err := errors.Join(presets.WriteDemo(root), os.Setenv("XDG_CONFIG_HOME", dir), os.Setenv("LOOPGATE_DEMO_PACE", pace)); err != nil {
		return err
	}
	if _, err := git.Init(ctx, root, "Add slug.sh"); err != nil {
		return err
	}
	project, err := runner.Open(ctx, root)
	if err != nil {
		return err
	}
	project.Cache = filepath.Join(dir, "workspaces")
	err = a.Run(ctx, project, runner.Options{Slug: presets.DemoSlug, Scripted: true, Prove: true}, false)
	if !a.JSON {
		a.Say("\nIn round 2 the maker deletes a failing test. loopgate catches that by running the original tests, and proves\n"+
			"the checker's findings by running their reproductions, which then have to pass.\n"+
			"The agents were scripted; the workspace, checks, proofs and gate were real.\nThe commands above work in %s", root)
	}
	if errors.Is(err, cli.ExitGate) {
		return nil
	}
	return err
}
