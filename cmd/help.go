package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/manual"
)

func printHelp(command *cobra.Command, _ []string) {
	fmt.Fprint(command.OutOrStdout(), manual.Help(command))
}

func helpCommand() *cobra.Command {
	return &cobra.Command{
		GroupID: "tools",
		Use:     "help [COMMAND...]",
		Short:   "Describe a command, with its flags and an example",
		Example: "  loopgate help research run",
		RunE: func(command *cobra.Command, args []string) error {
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
