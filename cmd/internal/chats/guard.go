package chats

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"loopgate/agents/guard"
	"loopgate/agents/install"
	"loopgate/cmd/internal/cli"
	"loopgate/internal/git"
	"loopgate/internal/text"
)

const guardRules = `Blocked in agent chats:
  git push --force, --force-with-lease, --delete, --mirror, --prune,
    --no-verify, +REF, :REF
  git reset --hard, clean, checkout or restore of a whole folder, checkout or
    switch --force
  git branch -D, tag -d, stash drop or clear, reflog expire, gc --prune=now,
    filter-branch
Blocked for everyone: a push that deletes a ref, moves a tag or is not a
fast-forward.

To let the last blocked command through once, run this in a terminal of your
own:
  loopgate guard --allow-once`

func (a *app) guardCommand() *cobra.Command {
	var names []string
	var remove, allowOnce bool
	command := &cobra.Command{
		Use:   "guard",
		Short: "Block destructive git in your own agent chats, and force pushes",
		Long: "Add a hook to this project's Claude Code, Gemini CLI and Codex settings, and a git pre-push hook,\n" +
			"beside whatever is there already.\n\n" + guardRules,
		Example: `  loopgate guard --tool claude
  loopgate guard --allow-once`,
		Args: toolIsAFlag,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			switch named := command.Flags().Changed("tool"); {
			case allowOnce && (remove || named):
				return cli.Usage(errors.New("--allow-once goes with neither --remove nor --tool"))
			case remove && named:
				return cli.Usage(errors.New("--remove takes the guard out of every chat; leave out --tool, then add it again for the chats that should keep it"))
			case allowOnce:
				return a.allowOnce(ctx)
			}
			tools, err := install.Select(names)
			if err != nil {
				return cli.Usage(err)
			}
			repo, err := git.Open(ctx, ".")
			if err != nil {
				return cli.Usage(err)
			}
			if remove {
				return a.ReportFiles(install.Unguard(ctx, repo))
			}
			if err = a.ReportFiles(install.Guard(ctx, repo, tools)); err == nil && !a.JSON {
				a.Say("\n%s", guardRules)
			}
			return err
		},
	}
	flags := command.Flags()
	flags.StringSliceVarP(&names, "tool", "t", []string{"claude", "gemini", "codex"}, "the `chats` to guard")
	flags.BoolVar(&remove, "remove", false, "take the guard out again")
	flags.BoolVar(&allowOnce, "allow-once", false, "show what was last blocked, and ask whether to let it through once")
	return command
}

func (a *app) allowOnce(ctx context.Context) error {
	if variable := guard.InChat(os.Getenv); variable != "" {
		return cli.Usage(fmt.Errorf("only a person may give an override, and this command comes from an agent (%s is set); run it in a terminal of your own", variable))
	}
	// Even with --plain or a dumb terminal, a person can still be asked.
	if !term.IsTerminal(int(a.In.Fd())) || !term.IsTerminal(int(a.ErrOut.Fd())) {
		return cli.Usage(errors.New("only a person may give an override; run this in a terminal, with no pipe"))
	}
	blocked, err := guard.LastBlocked(os.Getenv)
	if err != nil {
		return cli.Usage(err)
	}
	// All of the command is shown, since all of it would run.
	agreed, err := a.Confirm(ctx, fmt.Sprintf("Blocked at %s in %s, because %s:\n  | %s\nAllow this once?", blocked.At.Local().Format("15:04"),
		text.Line(blocked.Dir), text.Line(blocked.Why), strings.ReplaceAll(blocked.What, "\n", "\n  | ")))
	if err != nil || !agreed {
		return errors.Join(err, errors.New("it stays blocked"))
	}
	if err := guard.AllowOnce(os.Getenv, blocked); err != nil {
		return err
	}
	if a.JSON {
		return a.PrintJSON(blocked)
	}
	a.Say("Allowed once, within %.0f minutes. Repeat the same command, or tell the agent to.", guard.OverrideLife.Minutes())
	return nil
}
