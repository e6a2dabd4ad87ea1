package long

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/agents/guard"
	"loopgate/agents/install"
	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/runner/tx"
	"loopgate/state"
)

func (a *app) txCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "tx",
		Short: "Land a change on the base branch as one checked commit",
		Long: `A transaction is a branch that reaches the base as one commit, once the checks and an independent checker
have passed it on top of the base as it is then. With a remote, it goes through a pull request and green CI.

The first ` + "`tx open`" + ` turns transactions on: hooks then keep commits, merges and agent edits off the base.`,
		Example: `  loopgate tx open commas
  loopgate tx close`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(a.txOpenCommand(), a.txStatusCommand(), a.txCloseCommand(), a.txAbortCommand(), a.txOffCommand())
	return command
}

func (a *app) txOpenCommand() *cobra.Command {
	var options tx.OpenOptions
	var names []string
	command := &cobra.Command{
		Use:     "open SLUG",
		Short:   "Start a change on a branch of its own, or go back to one",
		Example: `  loopgate tx open commas --goal "The parser accepts trailing commas"`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give the change one short name, such as trailing-commas")
			}
			return nil
		},
		RunE: a.InProject(func(ctx context.Context, project *runner.Project, args []string) error {
			tools, err := install.ForTransactions(project.Repo.Root, names)
			if err != nil {
				return cli.Usage(err)
			}
			options.Slug = args[0]
			outcome, err := tx.Open(ctx, project.Repo, options)
			if err != nil {
				return err
			}
			report, err := install.ProtectBase(ctx, project.Repo, tools)
			if outcome.Notes = append(outcome.Notes, hookNotes(report)...); err != nil {
				outcome.Notes = append(outcome.Notes, fmt.Sprintf("%s is NOT guarded: %v; then open again", outcome.Base, err))
			}
			return a.reportTx(outcome)
		}),
	}
	flags := command.Flags()
	flags.StringVar(&options.Goal, "goal", "", "what the checker will hold the change to (default: its commit message)")
	flags.StringVar(&options.Base, "base", "", "the branch to merge into (default: the repository's default branch)")
	flags.BoolVar(&options.Local, "local", false, "merge in this repository, even though it has a remote")
	flags.StringSliceVarP(&names, "tool", "t", nil, "the `chats` to hook (default: those installed)")
	return command
}

func hookNotes(report install.Report) (notes []string) {
	for _, change := range report.Changes {
		if change.Action != install.Unchanged {
			notes = append(notes, fmt.Sprintf("%s %s", change.Action, change.Path))
		}
	}
	return append(notes, report.Notes...)
}

func (a *app) reportTx(outcome tx.Outcome) error {
	if a.JSON {
		return a.PrintJSON(outcome)
	}
	a.Say("%s", outcome.Text)
	for _, note := range outcome.Notes {
		a.Say("  %s", note)
	}
	return nil
}

func (a *app) txStatusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "List the open transactions, and warn of old or outrun ones",
		Example: "  loopgate tx status",
		Args:    cobra.NoArgs,
		RunE: a.InProject(func(ctx context.Context, project *runner.Project, _ []string) error {
			status, err := tx.Look(ctx, project)
			if err != nil || a.JSON {
				return a.Result(status, err)
			}
			a.sayTxStatus(status)
			return nil
		}),
	}
}

func (a *app) sayTxStatus(status tx.Status) {
	p := &cli.Printer{Out: a.Out}
	if status.On {
		p.Line("transactions are on for %s; %d open", status.Base, len(status.Transactions))
	} else {
		p.Line("transactions are off; %d open", len(status.Transactions))
	}
	for _, warning := range status.Warnings {
		p.Line("warning: %s", warning)
	}
	for _, t := range status.Transactions {
		here := map[bool]string{true: " (checked out)"}[t.Current]
		p.Line("%s%s: %s for %s; verdict: %s", t.Slug, here, state.Plural(t.Ahead, "commit"), t.Onto, t.Verdict)
		if t.PullRequest != "" {
			p.Line("  pull request: %s", t.PullRequest)
		}
		if t.Reason != "" {
			p.Line("  last close: %s", t.Reason)
		}
		for _, warning := range t.Warnings {
			p.Line("  warning: %s", warning)
		}
	}
}

func (a *app) txCloseCommand() *cobra.Command {
	var options tx.CloseOptions
	command := &cobra.Command{
		Use:     "close [SLUG]",
		Short:   "Rebase, check, judge and merge; again, it does only what is missing",
		Example: `  loopgate tx close --checker gemini -m "Accept trailing commas"`,
		Args:    cobra.MaximumNArgs(1),
		RunE: a.InProject(func(ctx context.Context, project *runner.Project, args []string) error {
			if options.Slug = strings.Join(args, ""); options.Wait < 0 {
				return cli.Usage(errors.New("--wait cannot be negative; 0 waits for no running check"))
			}
			options.Ours = install.HookFiles(ctx, project.Repo)
			id, err := tx.Close(ctx, project, options)
			if err != nil {
				return err
			}
			defer tx.Sweep(ctx, project, id)
			return a.Drive(ctx, project, id)
		}),
	}
	flags := command.Flags()
	flags.StringVarP(&options.Message, "message", "m", "", "the commit message (default: from the goal or the commits)")
	flags.StringVar(&options.Checker, "checker", "", "the checker, as agent or agent:model"+cli.AgentDefault)
	flags.StringVar(&options.Checker, "agent", "", "the same as --checker")
	flags.DurationVar(&options.Wait, "wait", tx.DefaultWait, "how long to wait for CI")
	flags.Var(cli.BudgetFlag(&options.Budget), "budget", cli.BudgetHelp)
	flags.BoolVar(&options.Committed, "committed", false, "leave uncommitted changes out, where they would stop it")
	flags.BoolVar(&options.Trust, "trust", false, cli.TrustHelp)
	return command
}

func (a *app) txAbortCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "abort [SLUG]",
		Short:   "Give a transaction up; its commits stay on its branch",
		Example: "  loopgate tx abort commas",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.InProject(func(ctx context.Context, project *runner.Project, args []string) error {
			outcome, err := tx.Abort(ctx, project, strings.Join(args, ""))
			if err != nil {
				return err
			}
			return a.reportTx(outcome)
		}),
	}
}

func (a *app) txOffCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "off",
		Short:   "Take the hooks out, so that the base takes commits again",
		Example: "  loopgate tx off",
		Args:    cobra.NoArgs,
		RunE: a.InProject(func(ctx context.Context, project *runner.Project, _ []string) error {
			if variable := guard.InChat(os.Getenv); variable != "" {
				return cli.Usage(fmt.Errorf("only a person may turn transactions off, and this command comes from an agent (%s is set); run it in a terminal of your own", variable))
			}
			open, listErr := tx.Off(project.Repo)
			report, err := install.UnprotectBase(ctx, project.Repo)
			report.Notes = append(report.Notes, "transactions are off")
			if len(open) > 0 {
				report.Notes = append(report.Notes, "still open, to close or abort: "+strings.Join(open, ", "))
			}
			return a.ReportFiles(report, errors.Join(listErr, err))
		}),
	}
}
