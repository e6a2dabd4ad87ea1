package memory

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/text"
	"loopgate/runner/curate"
)

const fromHelp = "only this `agent`'s files: claude, agents, gemini, copilot or openclaw"

// agentMemory reads the memory files of the project that the current folder lies in.
func agentMemory(only string) (*curate.Memory, error) {
	place, err := curate.Locate(".")
	if err != nil {
		return nil, cli.Usage(err)
	}
	return place.Read(only)
}

// adviser is nil unless an agent was named, so that nothing is spent unasked.
func (a *app) adviser(ctx context.Context, agent string) (*curate.Adviser, error) {
	if agent == "" {
		return nil, nil
	}
	project, err := a.Project(ctx)
	if err != nil {
		return nil, err
	}
	return curate.NewAdviser(project, agent, func() { fmt.Fprintf(a.ErrOut, "Asking %s...\n", text.Line(agent)) })
}

// consent is how a user agrees to a previewed change.
type consent struct {
	yes, dryRun bool
	expect      string
}

func (c *consent) addFlags(command *cobra.Command) {
	command.Flags().BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	command.Flags().BoolVar(&c.dryRun, "dry-run", false, "show the preview, and write nothing")
}

func (a *app) canAgree(c consent) error {
	if c.yes || c.dryRun || a.Interactive() {
		return nil
	}
	return cli.Usage(errors.New("there is no terminal to ask on, so nothing was written; add --yes, or --dry-run"))
}

// carryOut previews a plan, and applies it if the user agrees.
func (a *app) carryOut(ctx context.Context, plan *curate.Plan, c consent) (err error) {
	if c.expect != "" && c.expect != plan.ID {
		return cli.Usage(errors.New("the files or the request changed since that preview; nothing was written, so look again with --dry-run"))
	}
	if !a.JSON {
		a.Say("%s", plan.Diff)
		a.WarnAll(plan.Warnings)
	}
	if err := a.canAgree(c); err != nil {
		return err
	} else if !c.yes && !c.dryRun {
		if c.yes, err = a.Confirm(ctx, plan.Summary+"?"); err != nil {
			return err
		}
	}
	if c.yes && !c.dryRun {
		if err := plan.Apply(ctx); err != nil {
			return err
		}
	}
	switch {
	case a.JSON:
		return a.PrintJSON(plan)
	case plan.Applied:
		a.Say("Done: %s.\n`loopgate memory undo` takes it back.", plan.Summary)
	default:
		a.Say("Nothing was written.")
	}
	return nil
}
