package cmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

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
			project, err := a.project(ctx)
			if err != nil {
				return err
			}
			situation, err := compass.Look(ctx, project)
			if err != nil {
				return usage(err)
			} else if a.interactive() {
				return a.compassOnScreen(ctx, project, compassscreen.Route{Situation: situation, Wish: wish, Chosen: &compass.Advice{}})
			}
			advice := situation.Recommend(wish)
			if a.json {
				return a.printJSON(compassReport{advice[0], advice[1:], situation.Facts()})
			}
			a.say("%s\n  %s", advice[0].Command, advice[0].Why)
			for _, other := range advice[1:] {
				a.say("or: %s", other.Command)
			}
			return nil
		},
	}
}

func (a *app) compassOnScreen(ctx context.Context, project *runner.Project, to compassscreen.Route) error {
	if err := a.browse(ctx, project, to); err != nil || to.Chosen.Args == nil || ctx.Err() != nil {
		return err
	}
	a.say("$ %s", to.Chosen.Command)
	root := a.root()
	root.SetArgs(to.Chosen.Args)
	return root.ExecuteContext(ctx)
}
