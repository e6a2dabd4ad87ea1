package manual

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// sharedFrom is how many commands must describe a flag alike for the reference to describe it once.
const sharedFrom = 3

// Markdown is the text of docs/commands.md.
func Markdown(root *cobra.Command) string {
	uses := map[entry]int{}
	for _, command := range withSubcommands(root.Commands()) {
		for _, flag := range flagsOf(command.NonInheritedFlags()) {
			uses[flag]++
		}
	}
	shared := map[string]entry{} // of two descriptions under one name, the commoner
	for _, flag := range slices.SortedFunc(maps.Keys(uses), func(a, b entry) int { return cmp.Or(uses[a]-uses[b], cmp.Compare(a.text, b.text)) }) {
		if uses[flag] >= sharedFrom {
			shared[flag.flagName()] = flag
		}
	}

	var out strings.Builder
	out.WriteString("# Commands\n\n<!-- Generated from the commands by `make docs`. -->\n\n" +
		"`loopgate COMMAND --help` and `man loopgate` say more about each, with more examples.\n" + aboutRun +
		"\nA flag that is only named is among the [shared flags](#shared-flags).\n")
	for _, g := range groupsOf(root) {
		writeGroup(&out, g, shared)
	}
	out.WriteString("\n## Shared flags\n\nEvery command takes the first two.\n\n")
	flags := flagsOf(root.PersistentFlags())
	for _, name := range slices.Sorted(maps.Keys(shared)) {
		flags = append(flags, shared[name])
	}
	for _, flag := range flags {
		fmt.Fprintf(&out, "- `%s`: %s\n", flag.name, prose(flag.text))
	}
	return out.String()
}

func writeGroup(out *strings.Builder, g group, shared map[string]entry) {
	fmt.Fprintf(out, "\n## %s\n\n", g.title)
	var examples string
	for _, command := range withSubcommands(g.commands) {
		var named, own string
		for _, flag := range flagsOf(command.NonInheritedFlags()) {
			if shared[flag.flagName()] == flag {
				named += " `" + flag.flagName() + "`"
			} else {
				own += fmt.Sprintf("  - `%s`: %s\n", flag.name, prose(flag.text))
			}
		}
		fmt.Fprintf(out, "- **`%s`**: %s.%s\n%s", synopsis(command), prose(command.Short), named, own)
		if !command.HasAvailableSubCommands() {
			examples += fullestExample(command)
		}
	}
	fmt.Fprintf(out, "\n```sh\n%s```\n", examples)
}

// fullestExample is a command's longest example on one line, or "" if that shows no more than its name.
func fullestExample(command *cobra.Command) string {
	lines := strings.Split(strings.ReplaceAll(command.Example, "\\\n", ""), "\n")
	longest := strings.Join(strings.Fields(slices.MaxFunc(lines, func(a, b string) int { return len(a) - len(b) })), " ")
	if longest == command.CommandPath() {
		return ""
	}
	return longest + "\n"
}

func (e entry) flagName() string {
	return strings.Fields(e.name[strings.Index(e.name, "--"):])[0]
}

func prose(text string) string {
	return strings.NewReplacer("*", `\*`, "<", `\<`, "$", `\$`).Replace(text)
}
