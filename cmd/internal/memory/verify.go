package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/runner/learn"
)

func (a *app) verifyCommand() *cobra.Command {
	var agent, checker string
	command := &cobra.Command{
		Use:   "verify CLAIM FILE...",
		Short: "Have a fresh agent try to disprove a claim from some files",
		Long: `Have a fresh agent try to disprove a one-sentence claim, in a folder that holds only a copy of
the files and folders that you name. Doubt, a file that cannot be read and a reply that cannot
be used all mean drop.

It exits 0 for keep, 1 for drop, and 4 if the agent is missing, logged out or out of quota.`,
		Example: `  loopgate memory verify "The README says how to run the tests" README.md`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 {
				return errors.New("give the claim in quotes, and then at least one file of evidence")
			}
			return nil
		},
		RunE: a.InProject(func(ctx context.Context, project *runner.Project, args []string) error {
			if checker = cmp.Or(checker, agent); checker == "" {
				_, checker = runner.OpenAgents(ctx, project.Repo.Root)
			}
			result, err := learn.Verify(ctx, project, checker, args[0], args[1:])
			if err != nil {
				return err
			}
			if a.JSON {
				err = a.PrintJSON(result)
			} else if a.Say("verdict: %s\nwhy: %s\nevidence: %s", result.Verdict, result.Why, result.Evidence); result.Calls > 0 {
				fmt.Fprintln(a.ErrOut, "verified by "+result.Spent())
			}
			switch {
			case err != nil || result.Verdict == learn.Keep:
				return err
			case result.Unavailable:
				return cli.ExitPaused
			}
			return cli.ExitNoPass
		}),
	}
	verifierFlags(command, &agent, &checker)
	return command
}

func verifierFlags(command *cobra.Command, agent, checker *string) {
	command.Flags().StringVar(agent, "agent", "", "the agent that judges"+cli.AgentDefault)
	command.Flags().StringVar(checker, "checker", "", "the same, as agent or agent:model; it beats --agent")
}
