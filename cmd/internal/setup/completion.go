package setup

import (
	_ "embed"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

//go:embed completion.bash
var withoutBashCompletion string

func (a *app) completionCommand() *cobra.Command {
	var bare bool
	command := &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print the script that completes slugs, runs and agents in a shell",
		Long: `Print the script that completes commands, flags, slugs, runs, findings and agents in a shell.
An installed loopgate has these in place already. Otherwise put the example for your shell in its
start-up file; in zsh, after compinit.`,
		Example: `  eval "$(loopgate completion bash)"
  eval "$(loopgate completion zsh)"
  loopgate completion fish | source`,
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		Args: func(command *cobra.Command, args []string) error {
			if len(args) != 1 || cobra.OnlyValidArgs(command, args) != nil {
				return errors.New("name the shell: bash, zsh, fish or powershell")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			switch root, shell := command.Root(), args[0]; {
			case shell == "bash":
				err := root.GenBashCompletionV2(a.Out, !bare)
				fmt.Fprint(a.Out, withoutBashCompletion)
				return err
			case shell == "fish":
				return root.GenFishCompletion(a.Out, !bare)
			case shell == "zsh" && bare:
				return root.GenZshCompletionNoDesc(a.Out)
			case shell == "zsh":
				return root.GenZshCompletion(a.Out)
			case bare:
				return root.GenPowerShellCompletion(a.Out)
			default:
				return root.GenPowerShellCompletionWithDesc(a.Out)
			}
		},
	}
	command.Flags().BoolVar(&bare, "no-descriptions", false, "offer names only")
	return command
}
