package manual

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// Markdown is the text of docs/commands.md.
func Markdown(root *cobra.Command) string {
	var out strings.Builder
	out.WriteString("# Commands\n\n<!-- Generated from the commands by `make docs`. -->\n\n" +
		"`loopgate COMMAND --help` and `man loopgate` add a description of each. RUN is a run's id, or a slug for its latest run;\n" +
		"left out, it is the one unfinished run, or else the latest. Every command takes `--plain` and `--json`.\n\n" +
		"| For | Commands |\n|---|---|\n")
	groups := groupsOf(root)
	for _, g := range groups {
		var links []string
		for _, command := range g.commands {
			links = append(links, fmt.Sprintf("[%s](#%[1]s)", command.Name()))
		}
		fmt.Fprintf(&out, "| %s | %s |\n", g.title, strings.Join(links, ", "))
	}
	for _, g := range groups {
		for _, top := range g.commands {
			fmt.Fprintf(&out, "\n## %s\n", top.Name())
			var shown []string
			for _, command := range withSubcommands([]*cobra.Command{top}) {
				fmt.Fprintf(&out, "\n`%s`: %s.\n", synopsis(command), prose(command.Short))
				for i, flag := range flagsOf(command.NonInheritedFlags()) {
					if i == 0 {
						out.WriteString("\n")
					}
					fmt.Fprintf(&out, "- `%s`: %s\n", flag.name, prose(flag.text))
				}
				if command != top || !top.HasAvailableSubCommands() {
					shown = append(shown, examples(command))
				}
			}
			fmt.Fprintf(&out, "\n```sh\n%s\n```\n", strings.Join(shown, "\n"))
		}
	}
	return out.String()
}

func prose(text string) string {
	return strings.NewReplacer("*", `\*`, "<", `\<`, "$", `\$`).Replace(text)
}
