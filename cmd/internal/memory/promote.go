package memory

import (
	"strings"

	"github.com/spf13/cobra"

	"loopgate/runner/curate"
)

func (a *app) promoteCommand() *cobra.Command {
	var promotion curate.Promotion
	var agreed consent
	var agent string
	command := &cobra.Command{
		Use:   "promote ENTRY",
		Short: "Move a note to CLAUDE.md or another rule file",
		Long: `Show the change, ask, write the rule, and then remove the note. ENTRY is a line number of Claude's MEMORY.md,
FILE:LINE as review prints it, a topic file, or some of the note's words.`,
		Example: `  loopgate memory promote 12
  loopgate memory promote 'use pnpm' --target agents.md --yes
  loopgate memory promote 7 --target rules/api --paths 'src/api/**'`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			memory, err := agentMemory("")
			if err != nil {
				return err
			} else if promotion.Adviser, err = a.adviser(ctx, agent); err != nil {
				return err
			} else if err := a.canAgree(agreed); agent != "" && err != nil {
				return err
			}
			promotion.Entry = strings.Join(args, " ")
			plan, err := memory.Promote(ctx, promotion)
			if err == nil {
				err = a.carryOut(ctx, plan, agreed)
			}
			if err == nil && agreed.dryRun && !a.JSON && agent == "" {
				a.Say("To make just this change, swap --dry-run for --yes --expect %s", plan.ID)
			}
			return err
		},
	}
	flags := command.Flags()
	flags.StringVar(&promotion.Target, "target", "", "the `file` it goes to: "+curate.Targets)
	flags.StringArrayVar(&promotion.Paths, "paths", nil, "load the rule only for files that match this `glob`; may be repeated")
	flags.StringVar(&promotion.Section, "section", "", "the `heading` to put it under (default: one that fits)")
	flags.StringVar(&promotion.As, "as", "", "the rule's `words`, in place of the note's")
	flags.StringVar(&agent, "agent", "", "have this agent reword the note as one instruction")
	flags.StringVar(&agreed.expect, "expect", "", "refuse unless the change is the one that --dry-run gave this `id`")
	agreed.addFlags(command)
	command.MarkFlagsMutuallyExclusive("as", "agent")
	return command
}
