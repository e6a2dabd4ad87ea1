package cmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/manual"
)

// everyday are the commands that `loopgate --help` shows. It has to fit 40 lines.
var everyday = []manual.Section{
	{Title: "Start here", Commands: "demo init doctor run compass"},
	{Title: "Follow and steer", Commands: "status watch stop resume"},
	{Title: "Decide", Commands: "diff approve reject abandon undo"},
}

func printHelp(command *cobra.Command, _ []string) {
	if command.HasParent() {
		fmt.Fprint(command.OutOrStdout(), manual.Help(command))
	} else {
		fmt.Fprint(command.OutOrStdout(), manual.ShortHelp(command, everyday))
	}
}

func helpCommand() *cobra.Command {
	return &cobra.Command{
		GroupID: "tools",
		Use:     "help [COMMAND... | all]",
		Short:   "Describe a command, or list them all",
		Example: "  loopgate help all\n  loopgate help research run",
		RunE: func(command *cobra.Command, args []string) error {
			if slices.Equal(args, []string{"all"}) {
				fmt.Fprint(command.OutOrStdout(), manual.Help(command.Root()))
				return nil
			}
			topic, rest, err := command.Root().Find(args)
			if err == nil && len(rest) > 0 {
				err = fmt.Errorf("there is no command %q; `%s --help` lists what there is", strings.Join(args, " "), topic.CommandPath())
			}
			if err != nil {
				return cli.Usage(err)
			}
			return topic.Help()
		},
		ValidArgsFunction: func(command *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			if len(args) == 0 {
				names = append(names, cobra.CompletionWithDesc("all", "List every command"))
			}
			if topic, rest, err := command.Root().Find(args); err == nil && len(rest) == 0 {
				for _, sub := range topic.Commands() {
					if !sub.Hidden {
						names = append(names, cobra.CompletionWithDesc(sub.Name(), sub.Short))
					}
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
	}
}
