// Package cmd is the command line: flags, wiring and exit codes, with a file for each command.
package cmd

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/internal/version"
	"loopgate/tui/route"
)

// Main runs the command line, and returns its exit code.
func Main(args []string, in, out, errOut *os.File) int {
	limitMemory(softMemoryLimit)
	ctx, stop := untilSignal(context.Background())
	defer stop()
	a := &app{in: in, out: out, errOut: errOut}
	var root *cobra.Command
	if len(args) > 0 && args[0] == "hook" { // it runs before every tool call, so it builds no other command
		root = a.bareRoot()
		root.AddCommand(a.hookCommand())
	} else {
		root = a.root()
	}
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		addCandidates(root)
	}
	root.SetArgs(args)
	root.SetIn(in)
	root.SetOut(out)
	root.SetErr(errOut)
	command, err := root.ExecuteContextC(ctx)
	if err != nil && !a.begun {
		err = usage(fmt.Errorf("%w\nSee `%s --help`", err, command.CommandPath()))
	}
	code := a.exit(ctx, err)
	a.reflectOnEndings(ctx, code)
	return code
}

func (a *app) bareRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "loopgate",
		Short: "Drive agent CLIs in rounds, and believe only evidence",
		Long: `loopgate drives agent CLIs in rounds: a maker works, loopgate runs the project's
checks, an independent checker judges, and you decide at the gate.

With no command, it opens the home screen. Try ` + "`loopgate demo`" + ` first.`,
		Example: `  loopgate demo
  loopgate init && loopgate doctor
  loopgate run bug-hunt --task "export drops the last row"`,
		Version:          version.String(),
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { a.begun = true },
		RunE: func(command *cobra.Command, _ []string) error {
			if !a.interactive() {
				return command.Help()
			}
			project, err := a.project(command.Context())
			if err != nil {
				return err
			}
			return a.browse(command.Context(), project, route.Home{})
		},
	}
	root.PersistentFlags().BoolVar(&a.plain, "plain", false, "print lines, even on a terminal")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	root.Flags().BoolP("version", "v", false, "print the version")
	root.SetHelpFunc(printHelp)
	return root
}

func (a *app) root() *cobra.Command {
	root := a.bareRoot()
	cobra.EnableCommandSorting = false
	group := func(id, title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: id, Title: title})
		for _, command := range commands {
			command.GroupID = id
			root.AddCommand(command)
		}
	}
	group("start", "Start here:", a.demoCommand(), a.initCommand(), a.doctorCommand(), a.runCommand(), a.grillCommand())
	group("choose", "Find and set up a loop:", a.compassCommand(), a.listCommand(), a.specCommand(), a.configCommand(), a.cronCommand())
	group("follow", "Follow and steer:", a.statusCommand(), a.watchCommand(), a.noteCommand(), a.pauseCommand(), a.resumeCommand())
	group("decide", "Decide:", a.diffCommand(), a.approveCommand(), a.rejectCommand(), a.waiveCommand(), a.abandonCommand())
	group("long", "Long work:",
		a.missionCommand(),
		a.docentCommand(),
		a.planCommand(),
		a.refineCommand(),
		a.txCommand(),
		a.researchCommand(),
	)
	group("scored", "Checks and scores:", a.checkCommand(), a.historyCommand(), a.resetCommand())
	group("after", "Afterwards:",
		a.statsCommand(),
		a.backlogCommand(),
		a.batonCommand(),
		a.harvestCommand(),
		a.keepCommand(),
		a.undoCommand(),
		a.cleanCommand(),
	)
	group("memory", "Memory:", a.memoryCommand())
	group("chats", "In your agent chats:", a.installCommand(), a.kitsCommand(), a.upgradeCommand(), a.uninstallCommand(), a.guardCommand(), a.chatCommand())
	group("tools", "For shells, editors and hooks:", a.completionCommand(), a.schemaCommand(), a.manCommand(), a.hookCommand())
	root.AddCommand(a.cronPublishCommand())
	root.SetHelpCommand(helpCommand())
	addSpellings(root)
	return root
}
