// Package cmd is the command line: Main, and the root command over the groups in cmd/internal.
// Layer: commands.
package cmd

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/chats"
	"loopgate/cmd/internal/cli"
	"loopgate/cmd/internal/long"
	"loopgate/cmd/internal/memory"
	"loopgate/cmd/internal/research"
	"loopgate/cmd/internal/runs"
	"loopgate/cmd/internal/setup"
	"loopgate/internal/version"
	"loopgate/tui/route"
)

// Main runs the command line, and returns its exit code.
func Main(args []string, in, out, errOut *os.File) int {
	ctx, stop := cli.UntilSignal(context.Background())
	defer stop()
	var endings memory.Endings
	a := &cli.App{In: in, Out: out, ErrOut: errOut, Policies: policies, Ended: endings.Add}
	var root *cobra.Command
	if len(args) > 0 && args[0] == "hook" { // it runs before every tool call, so it builds no other command
		root = bareRoot(a)
		root.AddCommand(chats.HookCommand(a))
	} else {
		root = newRoot(a)
	}
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		setup.AddCandidates(root)
	}
	root.SetArgs(args)
	root.SetIn(in)
	root.SetOut(out)
	root.SetErr(errOut)
	command, err := root.ExecuteContextC(ctx)
	if err != nil && !a.Begun {
		err = cli.Usage(fmt.Errorf("%w\nSee `%s --help`", err, command.CommandPath()))
	}
	code := a.Exit(ctx, err)
	endings.Reflect(ctx, a, code)
	return code
}

func bareRoot(a *cli.App) *cobra.Command {
	root := &cobra.Command{
		Use:   "loopgate",
		Short: "Drive agent CLIs in rounds, and believe only evidence",
		Long: `loopgate drives agent CLIs in rounds: a maker works, loopgate runs the project's
checks, an independent checker judges, and you decide at the gate.

With no command, it opens the home screen. Try ` + "`loopgate demo`" + ` first.`,
		Example: `  loopgate demo
  loopgate init && loopgate doctor
  loopgate run "rename isError to isErr"`,
		Version:          version.String(),
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { a.Begun = true },
		RunE: func(command *cobra.Command, _ []string) error {
			if !a.Interactive() {
				return command.Help()
			}
			project, err := a.Project(command.Context())
			if err != nil {
				return err
			}
			return a.Browse(command.Context(), project, route.Home{})
		},
	}
	root.PersistentFlags().BoolVar(&a.Plain, "plain", false, "print lines, even on a terminal")
	root.PersistentFlags().BoolVar(&a.JSON, "json", false, "print the result as JSON")
	root.Flags().BoolP("version", "v", false, "print the version")
	root.SetHelpFunc(printHelp)
	return root
}

// sections lay out `help all` and the references. A command that none of them names must be hidden.
var sections = []struct{ id, title, commands string }{
	{"start", "Start here:", "demo init doctor run grill"},
	{"choose", "Find and set up a loop:", "compass list spec config cron"},
	{"follow", "Follow and steer:", "status watch logs note pause stop shell resume"},
	{"decide", "Decide:", "diff approve reject waive abandon"},
	{"long", "Long work:", "mission docent plan refine tx research"},
	{"scored", "Checks and scores:", "check history reset"},
	{"after", "Afterwards:", "stats backlog baton harvest keep undo clean"},
	{"memory", "Memory:", "memory"},
	{"chats", "In your agent chats:", "install kits upgrade uninstall guard chat"},
	{"tools", "For shells, editors and hooks:", "completion schema man hook"},
}

func newRoot(a *cli.App) *cobra.Command {
	root := bareRoot(a)
	cobra.EnableCommandSorting = false
	rest := slices.Concat(runs.Commands(a), setup.Commands(a), long.Commands(a), chats.Commands(a))
	rest = append(rest, research.Command(a), memory.Command(a))
	for _, section := range sections {
		root.AddGroup(&cobra.Group{ID: section.id, Title: section.title})
		for name := range strings.FieldsSeq(section.commands) {
			at := slices.IndexFunc(rest, func(command *cobra.Command) bool { return command.Name() == name })
			rest[at].GroupID = section.id
			root.AddCommand(rest[at])
			rest = slices.Delete(rest, at, at+1)
		}
	}
	root.AddCommand(rest...)
	root.SetHelpCommand(helpCommand())
	addSpellings(root)
	return root
}
