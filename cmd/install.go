package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/agents/install"
	"loopgate/internal/git"
	"loopgate/internal/text"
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
				return usage(errors.New("name the chat with --tool: " + toolChoices))
			}
			root, tools, err := installTarget(command.Context(), names)
			if err != nil {
				return err
			}
			if err := a.reportFiles(install.Install(root, tools, force)); err != nil || a.json {
				return err
			}
			a.say("\nIn a new chat:")
			for _, tool := range tools {
				a.say("  %s: %s", tool.Name, strings.Join(tool.Invocations(), " "))
			}
			return nil
		},
	}
	command.Flags().StringSliceVarP(&names, "tool", "t", nil, "the `chat`: "+toolChoices)
	command.Flags().BoolVar(&force, "force", false, forceHelp)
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
	return root, tools, usage(err)
}

// reportFiles prints what was changed, on failure too.
func (a *app) reportFiles(report install.Report, err error) error {
	switch {
	case err != nil && len(report.Changes) == 0:
		return usage(err)
	case a.json:
		return errors.Join(err, a.printJSON(report))
	}
	changes := slices.DeleteFunc(report.Changes, func(c install.Change) bool { return c.Action == install.Unchanged })
	for _, change := range changes {
		if change.Why != "" {
			change.Path += " (" + change.Why + ")"
		}
		a.say("%-7s  %s", change.Action, text.Line(change.Path))
	}
	if len(changes) == 0 {
		a.say("Nothing to change.")
	}
	for _, note := range report.Notes {
		a.say("note: %s", note)
	}
	return err
}
