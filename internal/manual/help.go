// Package manual describes a command tree three ways: as --help, as a man page and as Markdown.
// Layer: plumbing.
package manual

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Width is the most columns that a line of help takes.
const Width = 80

const aboutRun = "RUN is a run's name or id, or a slug for its latest run. Left out, it is the one unfinished run, or else the latest."

// entry is a command or a flag, with what it does.
type entry struct{ name, text string }

// group is a heading with its commands.
type group struct {
	title    string
	commands []*cobra.Command
}

// Help is the text of --help. The examples come last, so that they are what stays on a short screen.
func Help(command *cobra.Command) string { return help(command, groupsOf(command)) }

// Section is a title, and the names of the commands under it, with spaces between them.
type Section struct{ Title, Commands string }

// ShortHelp is the root's help with only the commands of the sections.
func ShortHelp(root *cobra.Command, sections []Section) string {
	var groups []group
	for _, section := range sections {
		g := group{title: section.Title}
		for name := range strings.FieldsSeq(section.Commands) {
			if command, _, err := root.Find([]string{name}); err == nil {
				g.commands = append(g.commands, command)
			}
		}
		groups = append(groups, g)
	}
	return help(root, groups) + fmt.Sprintf("`%s help all` lists every command.\n", root.Name())
}

func help(command *cobra.Command, groups []group) string {
	blocks := []string{describe(command), "Usage:\n  " + synopsis(command)}
	if strings.Contains(command.Use, "[RUN]") && !strings.Contains(command.Long, "With no RUN") { // else it has a rule of its own
		blocks = append(blocks, wrap(aboutRun, 0))
	}
	var lists [][]entry
	for _, g := range groups {
		var list []entry
		for _, sub := range g.commands {
			list = append(list, entry{sub.Name(), sub.Short})
		}
		lists = append(lists, list)
	}
	for i, g := range groups {
		blocks = append(blocks, g.title+":\n"+columns(lists[i], widest(slices.Concat(lists...))))
	}
	flags := append(flagsOf(command.NonInheritedFlags()), flagsOf(command.InheritedFlags())...)
	blocks = append(blocks, "Flags:\n"+columns(flags, widest(flags)))
	if command.Example != "" {
		blocks = append(blocks, "Examples:\n"+command.Example)
	}
	if len(groups) > 0 {
		blocks = append(blocks, fmt.Sprintf("`%s COMMAND --help` says more about a command.", command.CommandPath()))
	}
	return strings.Join(blocks, "\n\n") + "\n"
}

func describe(command *cobra.Command) string {
	var blocks []string
	for _, p := range paragraphs(command) {
		if !laidOut(p) {
			p = wrap(p, 0)
		}
		blocks = append(blocks, p)
	}
	return strings.Join(blocks, "\n\n")
}

func paragraphs(command *cobra.Command) []string {
	return strings.Split(strings.TrimSpace(cmp.Or(command.Long, command.Short+".")), "\n\n")
}

// laidOut reports whether a paragraph has indented lines, which must stay as they are.
func laidOut(paragraph string) bool { return strings.Contains("\n"+paragraph, "\n ") }

func synopsis(command *cobra.Command) string {
	line := command.CommandPath() + strings.TrimPrefix(command.Use, command.Name())
	if command.HasAvailableSubCommands() && command.Use == command.Name() {
		return line + " COMMAND"
	}
	return line
}

func groupsOf(command *cobra.Command) []group {
	var groups []group
	for _, g := range append(slices.Clone(command.Groups()), &cobra.Group{Title: "Commands"}) {
		members := slices.DeleteFunc(slices.Clone(command.Commands()), func(sub *cobra.Command) bool { return sub.Hidden || sub.GroupID != g.ID })
		if len(members) > 0 {
			groups = append(groups, group{strings.TrimSuffix(g.Title, ":"), members})
		}
	}
	return groups
}

// withSubcommands lists commands, each followed by those under it.
func withSubcommands(commands []*cobra.Command) (all []*cobra.Command) {
	for _, command := range commands {
		if !command.Hidden {
			all = append(append(all, command), withSubcommands(command.Commands())...)
		}
	}
	return all
}

func flagsOf(set *pflag.FlagSet) (entries []entry) {
	set.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden || flag.Name == "help" {
			return
		}
		value, text := pflag.UnquoteUsage(flag)
		if value == "string" || value == "strings" { // Go's type says less than the flag's own name
			value = map[bool]string{false: flag.Name, true: "value"}[strings.Contains(flag.Name, "-")]
		}
		name := strings.TrimSpace("--" + flag.Name + " " + strings.ToUpper(value))
		if strings.Contains(value, "|") { // the choices themselves
			name = "--" + flag.Name + " " + value
		}
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if usual := strings.Trim(flag.DefValue, "[]"); !slices.Contains([]string{"", "0", "0s", "false"}, usual) && !strings.Contains(text, "(default") {
			text += " (default " + usual + ")"
		}
		entries = append(entries, entry{name, text})
	})
	return entries
}

func widest(entries []entry) (width int) {
	for _, e := range entries {
		width = max(width, len(e.name))
	}
	return width
}

func columns(entries []entry, width int) string {
	var lines []string
	for _, e := range entries {
		lines = append(lines, fmt.Sprintf("  %-*s  %s", width, e.name, wrap(e.text, width+4)))
	}
	return strings.Join(lines, "\n")
}

// wrap fills lines from the column indent on. The caller indents the first.
func wrap(text string, indent int) string {
	var out strings.Builder
	column := indent
	for i, word := range strings.Fields(text) {
		length := utf8.RuneCountInString(word)
		switch {
		case i == 0:
		case column+1+length > Width:
			out.WriteString("\n" + strings.Repeat(" ", indent))
			column = indent
		default:
			out.WriteByte(' ')
			column++
		}
		out.WriteString(word)
		column += length
	}
	return out.String()
}
