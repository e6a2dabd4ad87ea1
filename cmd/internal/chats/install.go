package chats

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/agents/install"
	"loopgate/cmd/internal/cli"
	"loopgate/internal/git"
)

const (
	toolChoices = "claude, gemini, codex, cursor or all"
	forceHelp   = "also replace files that you edited, keeping each as a .bak file"
)

func (a *app) installCommand() *cobra.Command {
	var names []string
	var force bool
	command := &cobra.Command{
		Use:   "install --tool TOOL",
		Short: "Add loopgate's commands to an agent chat, in this project",
		Long: `Add loopgate's commands to an agent chat, in this project, with a hook that holds the chat
to its role during a loop and keeps the gate for you. A file that you edited is kept.`,
		Example: `  loopgate install --tool claude
  loopgate install -t gemini,codex`,
		Args: toolIsAFlag,
		RunE: func(command *cobra.Command, _ []string) error {
			if len(names) == 0 {
				return cli.Usage(errors.New("name the chat with --tool: " + toolChoices))
			}
			root, tools, err := installTarget(command.Context(), names)
			if err != nil {
				return err
			}
			if err := a.ReportFiles(install.Install(root, tools, force)); err != nil || a.JSON {
				return err
			}
			a.Say("\nIn a new chat:")
			for _, tool := range tools {
				a.Say("  %s: %s", tool.Name, strings.Join(tool.Invocations(), " "))
			}
			return nil
		},
	}
	command.Flags().StringSliceVarP(&names, "tool", "t", nil, "the `chat`: "+toolChoices)
	command.Flags().BoolVar(&force, "force", false, forceHelp)
	return command
}

func (a *app) upgradeCommand() *cobra.Command {
	var names []string
	var force bool
	command := &cobra.Command{
		Use:   "upgrade",
		Short: "Refresh the installed chat commands, or replace loopAI's",
		Long: `Refresh the chat commands of the tools in .loops/tools.json, whether loopgate or loopAI
installed them. A file that you edited is kept. This does not update the loopgate binary.`,
		Example: "  loopgate upgrade",
		Args:    toolIsAFlag,
		RunE: func(command *cobra.Command, _ []string) error {
			root, tools, err := installTarget(command.Context(), names)
			if err != nil {
				return err
			}
			if len(tools) == 0 {
				return cli.Usage(errors.New("no chat commands are installed here; run `loopgate install --tool` with " + toolChoices))
			}
			return a.ReportFiles(install.Install(root, tools, force))
		},
	}
	command.Flags().StringSliceVarP(&names, "tool", "t", nil, "only this `chat`: "+toolChoices)
	command.Flags().BoolVar(&force, "force", false, forceHelp)
	return command
}

func (a *app) uninstallCommand() *cobra.Command {
	var names []string
	command := &cobra.Command{
		Use:     "uninstall",
		Short:   "Remove the chat commands and their hook",
		Long:    "Remove the chat commands and their hook. Files that you edited, your specs and runs, and the guard all stay.",
		Example: "  loopgate uninstall --tool gemini",
		Args:    toolIsAFlag,
		RunE: func(command *cobra.Command, _ []string) error {
			root, tools, err := installTarget(command.Context(), names)
			if err != nil {
				return err
			}
			return a.ReportFiles(install.Uninstall(root, tools))
		},
	}
	command.Flags().StringSliceVarP(&names, "tool", "t", []string{"all"}, "only this `chat`: "+toolChoices)
	return command
}

func toolIsAFlag(command *cobra.Command, args []string) error {
	if _, err := install.Select(args); len(args) > 0 && err == nil {
		return fmt.Errorf("name the chat with --tool, as in `%s --tool %s`", command.CommandPath(), strings.Join(args, ","))
	}
	return cobra.NoArgs(command, args)
}

// installTarget returns the project's root, which outside git is this folder, and the tools named, or else those installed.
func installTarget(ctx context.Context, names []string) (root string, tools []install.Tool, err error) {
	repo, err := git.Open(ctx, ".")
	if err == nil {
		root = repo.Root
	} else if errors.Is(err, git.ErrNotRepo) {
		root, err = os.Getwd()
	}
	switch {
	case err != nil:
	case len(names) > 0:
		tools, err = install.Select(names)
	default:
		tools, err = install.Installed(root)
	}
	return root, tools, cli.Usage(err)
}
