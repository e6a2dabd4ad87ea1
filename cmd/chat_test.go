package cmd

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The plugin is the chat prompts as rendered, so a renamed command or flag shows up here.
func TestChatPromptsNameRealCommands(t *testing.T) {
	files, _ := filepath.Glob("../plugin/commands/*.md")
	if len(files) == 0 {
		t.Fatal("no prompts")
	}
	mention := regexp.MustCompile("(?:`|```sh\n)loopgate ([^`<]+)")
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range mention.FindAllStringSubmatch(string(content), -1) {
			command, rest, err := new(app).root().Find(strings.Fields(match[1]))
			if err != nil || !command.HasParent() || command.HasSubCommands() && len(rest) > 0 && rest[0][0] != '-' {
				t.Errorf("%s: there is no command %q", file, match[1])
				continue
			}
			for _, word := range rest {
				if name, isFlag := strings.CutPrefix(word, "--"); isFlag && name != "help" && command.Flag(name) == nil {
					t.Errorf("%s: %s has no %s", file, command.CommandPath(), word)
				}
			}
		}
	}
}
