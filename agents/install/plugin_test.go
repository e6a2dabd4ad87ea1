package install

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loopgate/internal/jsonc"
	"loopgate/internal/text"
	"loopgate/internal/version"
)

var update = flag.Bool("update", false, "write the Claude Code plugin from the prompts")

const (
	repository  = "../.."
	pluginAbout = "Maker and checker loops with real checks and a human gate. Needs the loopgate binary on PATH."
)

// pluginFiles renders the plugin and its marketplace. The plugin is named loop, so its commands are /loop:NAME as when installed.
func pluginFiles(t *testing.T) map[string]string {
	claude := tools[0]
	claude.commands, claude.subagents, claude.subagent = "plugin/commands/*.md", "plugin/agents/*.md", "loop:*"
	files := claude.files()
	hooks, _, err := claude.hooks.withAll("", false, chatHook)
	if err != nil {
		t.Fatal(err)
	}
	// Where the project has a hook from install too, the plugin's stands back. The chat hook only denies, so both may run.
	for _, c := range claude.hooks.companions {
		inProject := fmt.Sprintf(`grep -qs 'loopgate hook %s' "$CLAUDE_PROJECT_DIR/%s" || `, c.kind, claude.hooks.path)
		hooks = strings.Replace(hooks, jsonc.Quote(c.kind.command()), jsonc.Quote(inProject+c.kind.command()), 1)
	}
	files["plugin/hooks/hooks.json"] = hooks
	// Claude updates a plugin only when its version changes, so the version follows the content.
	files["plugin/.claude-plugin/plugin.json"] = fmt.Sprintf(`{
  "name": "loop",
  "version": "%s+%.8s",
  "description": %q,
  "author": {"name": "loopgate"}
}
`, version.Release, text.Checksum(fmt.Sprint(files)), pluginAbout)
	files[".claude-plugin/marketplace.json"] = fmt.Sprintf(`{
  "name": "loopgate",
  "owner": {"name": "loopgate"},
  "metadata": {"description": "loopgate's commands for Claude Code"},
  "plugins": [{"name": "loop", "source": "./plugin", "description": %q}]
}
`, pluginAbout)
	return files
}

func TestPluginMatchesThePrompts(t *testing.T) {
	want := pluginFiles(t)
	if *update {
		check(t, os.RemoveAll(filepath.Join(repository, "plugin")))
		for path, content := range want {
			put(t, filepath.Join(repository, path), content)
		}
	}
	got := map[string]string{}
	for _, folder := range []string{"plugin", ".claude-plugin"} {
		check(t, fs.WalkDir(os.DirFS(repository), folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || entry.Name() == ".DS_Store" {
				return err
			}
			content, err := os.ReadFile(filepath.Join(repository, path))
			got[path] = string(content)
			return err
		}))
	}
	all := maps.Clone(got)
	maps.Copy(all, want)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if got[path] != want[path] {
			t.Errorf("%s has drifted from the prompts; run `go test ./agents/install -run Plugin -update`", path)
		}
	}
}
