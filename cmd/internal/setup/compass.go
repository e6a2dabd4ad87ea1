package setup

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/runner/compass"
	compassscreen "loopgate/tui/compass"
)

type compassReport struct {
	compass.Advice
	Others []compass.Advice `json:"others"`
	Facts  []string         `json:"facts"`
}

func (a *app) compassCommand() *cobra.Command {
	return &cobra.Command{
		Use:   `compass ["WISH"]`,
		Short: "Say what you want, and get the one command for it",
		Long: `Say what you want, and get the one command for it, chosen from your words, your
specs and the state of the repository. It calls no agent.

On a terminal, Enter runs the command. Without one, it is only printed.`,
		Example: `  loopgate compass "the export drops its last row"`,
		RunE: func(command *cobra.Command, args []string) error {
			ctx, wish := command.Context(), strings.Join(args, " ")
			project, err := a.Project(ctx)
			if err != nil {
				return err
			}
			situation, err := compass.Look(ctx, project)
			if err != nil {
				return cli.Usage(err)
			} else if a.Interactive() {
				return a.compassOnScreen(ctx, command.Root(), project, compassscreen.Route{Situation: situation, Wish: wish, Chosen: &compass.Advice{}})
			}
			advice := situation.Recommend(wish)
			if a.JSON {
				return a.PrintJSON(compassReport{advice[0], advice[1:], situation.Facts()})
			}
			a.Say("%s\n  %s", advice[0].Command, advice[0].Why)
			for _, other := range advice[1:] {
				a.Say("or: %s", other.Command)
			}
			return nil
		},
	}
}

func (a *app) compassOnScreen(ctx context.Context, root *cobra.Command, project *runner.Project, to compassscreen.Route) error {
	if err := a.Browse(ctx, project, to); err != nil || to.Chosen.Args == nil || ctx.Err() != nil {
		return err
	}
	a.Say("$ %s", to.Chosen.Command)
	root.SetArgs(to.Chosen.Args)
	return root.ExecuteContext(ctx)
}
