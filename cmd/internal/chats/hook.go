package chats

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"loopgate/agents/guard"
	"loopgate/cmd/internal/cli"
	"loopgate/runner/curate"
)

// HookCommand builds `loopgate hook` alone.
func HookCommand(shared *cli.App) *cobra.Command {
	a := &app{shared}
	var gitHook string
	var chat, failure, guarded, push, start, stop, onBase bool
	command := &cobra.Command{
		Use:   "hook",
		Short: "Vet one tool call or push; loopgate sets this up by itself",
		Long: `Read a tool call as JSON on stdin. Exit 0 allows it; exit 2 denies it, with the reason on stderr.
With --pre-push, read what git gives that hook instead; exit 1 refuses the push.`,
		Example: "  loopgate hook --guard <tool-call.json",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 && !push {
				return errors.New("only --pre-push takes arguments")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case failure:
				_ = curate.Capture(command.Context(), a.In) // a lost record must never disturb a chat
				return nil
			case start:
				a.sessionStartHook(command.Context())
				return nil
			case stop:
				return a.stopHook(command.Context())
			case push:
				remote := append(args, "the remote")[0]
				return cli.ExitCode(guard.ServePush(command.Context(), remote, a.In, a.ErrOut, os.Getenv))
			case gitHook != "":
				return cli.ExitCode(guard.ServeGit(command.Context(), gitHook, a.In, a.ErrOut, os.Environ()))
			case onBase:
				return cli.ExitCode(guard.ServeTx(command.Context(), a.In, a.ErrOut, os.Getenv))
			case chat || guarded:
				return cli.ExitCode(guard.ServeChat(guarded, a.In, a.ErrOut, os.Getenv))
			}
			return cli.ExitCode(guard.Serve(a.In, a.ErrOut, os.Getenv))
		},
	}
	flags := command.Flags()
	flags.String("agent", "", "the CLI that is calling: claude, gemini or codex")
	flags.BoolVar(&chat, "chat", false, "for a user's own chat: hold it to its role, and keep the gate for a person")
	flags.BoolVar(&guarded, "guard", false, "as --chat, and deny destructive git at any time")
	flags.BoolVar(&start, "session-start", false, "for a chat's SessionStart event: give it the working memory")
	flags.BoolVar(&stop, "stop", false, "for Claude's Stop event: score the chat's attempt, and keep it working until its scored run rests")
	flags.BoolVar(&failure, "failure", false, "for Claude's PostToolUseFailure event: record the failed command")
	flags.BoolVar(&push, "pre-push", false, "refuse a push that deletes a ref or is not a fast-forward")
	flags.BoolVar(&onBase, "tx", false, "as --chat, and deny edits and commits on the base while transactions are on")
	flags.StringVar(&gitHook, "git", "", "be the git `hook` of this name, and refuse a commit or merge on that base")
	return command
}
