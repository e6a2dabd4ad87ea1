package memory

import (
	"github.com/spf13/cobra"

	"loopgate/runner/curate"
)

func (a *app) extractCommand() *cobra.Command {
	var extraction curate.Extraction
	var agreed consent
	var agent string
	command := &cobra.Command{
		Use:   "extract ENTRY...",
		Short: "Make a standalone skill of some notes",
		Long: `Write NAME/SKILL.md and a README. Each ENTRY is a line number, FILE:LINE, or words that may fit several notes.
The notes stay, and nothing is overwritten. If an agent writes the text, you are asked before it is saved.`,
		Example: `  loopgate memory extract docker --name docker-arm-builds
  loopgate memory extract 14 15 --agent claude --output ~/.claude/skills`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			memory, err := agentMemory("")
			if err != nil {
				return err
			} else if extraction.Adviser, err = a.adviser(ctx, agent); err != nil {
				return err
			} else if err := a.canAgree(agreed); agent != "" && err != nil {
				return err
			}
			extraction.Entries = args
			plan, err := memory.Extract(ctx, extraction)
			if err != nil {
				return err
			}
			agreed.yes = agreed.yes || plan.Agent == ""
			return a.carryOut(ctx, plan, agreed)
		},
	}
	flags := command.Flags()
	flags.StringVar(&extraction.Name, "name", "", "the skill's `name`: 2 to 4 lower-case words with hyphens")
	flags.StringVar(&extraction.When, "when", "", "the `situation` in which an agent should use it")
	flags.StringVarP(&extraction.Output, "output", "o", "", "the `folder` that gets the skill (default .claude/skills)")
	flags.StringVar(&agent, "agent", "", "have this agent write it up")
	agreed.addFlags(command)
	return command
}
