package cmd

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/manual"
	"loopgate/internal/version"
)

const commandReference = "../docs/commands.md"

func wholeTree() *cobra.Command {
	root := newRoot(new(cli.App))
	root.InitDefaultHelpCmd()
	return root
}

func everyCommand(command *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{command}
	for _, sub := range command.Commands() {
		all = append(all, everyCommand(sub)...)
	}
	return all
}

// callsIn lists the words of each simple command in a piece of shell.
func callsIn(node syntax.Node) (calls [][]string) {
	config := &expand.Config{
		Env:       expand.FuncEnviron(func(name string) string { return map[bool]string{true: name}[name != "IFS"] }),
		CmdSubst:  func(out io.Writer, _ *syntax.CmdSubst) error { _, err := io.WriteString(out, "output"); return err },
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "pipe", nil },
	}
	for inner := range syntax.Preorder(node) {
		if call, ok := inner.(*syntax.CallExpr); ok {
			if words, _ := expand.Fields(config, call.Args...); len(words) > 0 {
				calls = append(calls, words)
			}
		}
	}
	return calls
}

// parseLine does all that loopgate does with its arguments before it runs a command.
func parseLine(args []string) (*cobra.Command, error) {
	command, rest, err := wholeTree().Find(args)
	if err != nil {
		return command, err
	}
	command.InitDefaultHelpFlag()
	if err := command.ParseFlags(rest); err != nil || command.Flags().Changed("help") {
		return command, err
	}
	if rest = command.Flags().Args(); len(rest) > 0 && command.Use == command.Name() && command.Name() != "hook" {
		return command, fmt.Errorf("%s takes no %q", command.CommandPath(), rest[0])
	}
	return command, errors.Join(command.ValidateArgs(rest), command.ValidateRequiredFlags(), command.ValidateFlagGroups())
}

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	for _, command := range everyCommand(wholeTree()) {
		path, shown := command.CommandPath(), false
		script, err := syntax.NewParser().Parse(strings.NewReader(command.Example), path)
		if err != nil {
			t.Fatal(err)
		}
		for _, call := range callsIn(script) {
			if call[0] != "loopgate" {
				continue
			}
			called, err := parseLine(call[1:])
			if err != nil {
				t.Errorf("%s: the example %q: %v", path, call, err)
			}
			shown = shown || strings.HasPrefix(called.CommandPath()+" ", path+" ")
		}
		if !shown {
			t.Errorf("%s has no example of itself", path)
		}
	}
}

func TestHelpFitsTheScreen(t *testing.T) {
	root := wholeTree()
	for _, command := range everyCommand(root) {
		for line := range strings.SplitSeq(manual.Help(command), "\n") {
			if utf8.RuneCountInString(line) > manual.Width {
				t.Errorf("%s: over %d columns: %s", command.CommandPath(), manual.Width, line)
			}
		}
		if command.Parent() == root && !command.Hidden && (command.GroupID == "" || !strings.Contains(manual.Help(root), command.Short)) {
			t.Errorf("%s needs a group in root.go, and a Short that fits its line there", command.Name())
		}
	}
	_, first, _ := strings.Cut(manual.Help(root), "Start here:\n")
	first, _, _ = strings.Cut(first, "\n\n")
	var names []string
	for line := range strings.Lines(first) {
		names = append(names, strings.Fields(line)[0])
	}
	if !slices.Equal(names, []string{"demo", "init", "doctor", "run", "grill"}) {
		t.Errorf("help starts with %v", names)
	}
}

func TestShortHelpHasTheEverydayCommandsAndHelpAllTheRest(t *testing.T) {
	printed := func(args ...string) string {
		var out strings.Builder
		root := wholeTree()
		root.SetArgs(args)
		root.SetOut(&out)
		if err := root.Execute(); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	short, all := printed("--help"), printed("help", "all")
	if lines := strings.Count(short, "\n"); lines > 40 || !strings.Contains(short, "help all") || printed("help") != short {
		t.Errorf("--help has %d lines; it must fit 40, name `help all` and equal `help`:\n%s", lines, short)
	}
	for _, section := range everyday {
		for name := range strings.FieldsSeq(section.Commands) {
			if !strings.Contains(short, "\n  "+name+" ") {
				t.Errorf("--help lacks %s", name)
			}
		}
	}
	for _, command := range wholeTree().Commands() {
		if !command.Hidden && !strings.Contains(all, "\n  "+command.Name()+" ") {
			t.Errorf("help all lacks %s", command.Name())
		}
	}
}

func TestManPageIsSoundAndWhole(t *testing.T) {
	if _, err := exec.LookPath("mandoc"); err != nil {
		t.Skip("mandoc is not installed")
	}
	root := wholeTree()
	mandoc := exec.Command("mandoc", "-T", "utf8", "-O", "width=200", "-W", "warning")
	var faults strings.Builder
	mandoc.Stdin, mandoc.Stderr = strings.NewReader(manual.Man(root, version.Date)), &faults
	page, err := mandoc.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &faults)
	}
	for _, command := range everyCommand(root) {
		for line := range strings.Lines(command.Example) {
			if !command.Hidden && !strings.Contains(string(page), strings.TrimSpace(line)) {
				t.Errorf("the page lacks, or has changed: %s", line)
			}
		}
	}
}
