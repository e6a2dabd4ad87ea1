package cmd

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
)

// The plugin is the chat prompts as rendered, so a renamed command or flag shows up here.
func TestChatPromptsNameRealCommands(t *testing.T) {
	files, _ := filepath.Glob("../plugin/commands/*.md")
	ofKits, _ := filepath.Glob("../presets/kits/*/*.md")
	if len(files) == 0 || len(ofKits) == 0 {
		t.Fatal("no prompts")
	}
	mention := regexp.MustCompile("(?:`|```sh\n)loopgate ([^`<]+)|Bash\\(loopgate ([^:]+)")
	loneFlag := regexp.MustCompile("`--([a-z-]+)")
	for _, file := range append(files, ofKits...) {
		var named []*cobra.Command
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range mention.FindAllStringSubmatch(string(content), -1) {
			command, rest, err := newRoot(new(cli.App)).Find(strings.Fields(match[1] + match[2]))
			if err != nil || !command.HasParent() || command.HasSubCommands() && len(rest) > 0 && rest[0][0] != '-' {
				t.Errorf("%s: there is no command %q", file, match[0])
				continue
			}
			named = append(named, command)
			for _, word := range rest {
				if name, isFlag := strings.CutPrefix(word, "--"); isFlag && name != "help" && command.Flag(name) == nil {
					t.Errorf("%s: %s has no %s", file, command.CommandPath(), word)
				}
			}
		}
		for _, match := range loneFlag.FindAllStringSubmatch(string(content), -1) {
			if !slices.ContainsFunc(named, func(c *cobra.Command) bool { return c.Flag(match[1]) != nil }) {
				t.Errorf("%s: none of its commands has --%s", file, match[1])
			}
		}
	}
}
