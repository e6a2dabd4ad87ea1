package agents

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"loopgate/agents/internal/settings"
	"loopgate/agents/internal/transport"
	"loopgate/internal/jsonc"
)

// opencode is the opencode CLI. It has no hook setting, so a plugin gives each call its permissions and the guard.
type opencode struct{}

//go:embed opencode_plugin.js
var opencodePlugin string

// opencodeCall is what the plugin is told.
type opencodeCall struct {
	Edits     bool          `json:"edits"`
	Readers   []string      `json:"readers"`  // allowed with any arguments
	Commands  []string      `json:"commands"` // allowed as they are
	Any       bool          `json:"any"`      // every other command is allowed too
	Folders   []string      `json:"folders"`  // outside the workspace, to be read
	Project   settings.Tree `json:"project"`  // the checkout's permissions
	Hook      []string      `json:"hook"`
	StartOnly []string      `json:"startOnly"` // variables for opencode's start, to be kept from the agent's commands
}

const opencodeConfigVariable = "OPENCODE_CONFIG_CONTENT"

func (o opencode) prepare(model string, req Request) (invocation, error) {
	// A title saves the model call that would make one up.
	inv := invocation{
		argv:  []string{"opencode", "run", "--format", "json", "--agent", "loopgate", "--title", "loopgate"},
		stdin: transport.OneWay(req.Prompt), decoder: o.decoder,
		env:   []string{"OPENCODE_DB=:memory:", "OPENCODE_DISABLE_AUTOUPDATE=1"},
		unset: []string{"OPENCODE_PURE", "OPENCODE_AUTO_SHARE"},
	}
	inv.option("--model", model)
	if req.Edits {
		inv.argv = append(inv.argv, "--auto")
	} else if file := opencodeProjectPlugin(req.Dir); file != "" {
		return inv, fmt.Errorf("opencode would run the plugin code in or named by the repository's %s, so it cannot be read-only here", file)
	} else {
		inv.env = append(inv.env, "OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_CLAUDE_CODE=1")
	}
	call := opencodeCall{
		Edits: req.Edits, Commands: append([]string{}, checkCommands(req.Checks)...),
		Readers: []string{"git diff", "git status", "git log", "git show", "git blame", "git ls-files", "ls"},
	}
	var project settings.Tree // a maker loads it itself
	if !req.Edits {
		var err error
		if project, err = settings.Shared("opencode", req.Checkout.source()); err != nil {
			return inv, err
		}
		call.Any, call.Folders, call.Project = req.Commands, dependencyFolders(req), project.Sub("permission")
		delete(project, "permission")
	}
	if req.Hook != nil {
		call.Hook = slices.Concat(req.Hook, []string{"--agent", "opencode"})
	}
	// With any plugin opencode first waits for an npm install, which offline retries for over a minute.
	if retries := "npm_config_fetch_retries"; os.Getenv(retries) == "" {
		inv.env, call.StartOnly = append(inv.env, retries+"=0"), []string{retries}
	}
	plugin := filepath.Join(req.Scratch, "loopgate.js")
	config, err := opencodeConfig(plugin, project)
	if err != nil {
		return inv, err
	}
	inv.env = append(inv.env, opencodeConfigVariable+"="+config)
	return inv, writePrivate(plugin, fmt.Appendf(nil, "const call = %s;\n%s", encode(call), opencodePlugin))
}

// opencodeConfig adds ours and the project's to whatever configuration the user passes in the same variable.
func opencodeConfig(plugin string, project settings.Tree) (string, error) {
	config := jsonObject{}
	if err := jsonc.Unmarshal(os.Getenv(opencodeConfigVariable), &config); err != nil || config == nil {
		return "", fmt.Errorf("%s is not a JSON object", opencodeConfigVariable)
	}
	for key, value := range project {
		if config[key] == nil {
			config.set(value, key)
		}
	}
	var plugins []json.RawMessage
	config.get("plugin", &plugins)
	config["plugin"] = encode(append(plugins, encode((&url.URL{Scheme: "file", Path: plugin}).String())))
	config["agent"] = json.RawMessage(`{"loopgate":{"mode":"primary","permission":{"*":"deny"}}}`)
	config["share"], config["snapshot"] = json.RawMessage(`"disabled"`), json.RawMessage(`false`)
	return string(encode(config)), nil
}

// opencodeProjectPlugin names a file in dir that brings a plugin. opencode imports those even with --pure and
// OPENCODE_DISABLE_PROJECT_CONFIG, so the change under review could run as its own reviewer.
func opencodeProjectPlugin(dir string) string {
	for _, folder := range []string{".opencode/plugin", ".opencode/plugins"} {
		entries, _ := os.ReadDir(filepath.Join(dir, folder))
		for _, entry := range entries {
			if extension := filepath.Ext(entry.Name()); extension == ".js" || extension == ".ts" {
				return folder + "/" + entry.Name()
			}
		}
	}
	// Searched, not parsed, so that no difference between two parsers hides a key. An escape could spell one.
	key := regexp.MustCompile(`"plugins?"|\\u00[67]`)
	none := regexp.MustCompile(`"plugins?"\s*:\s*\[\s*\]`)
	for _, name := range []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"} {
		info, err := os.Stat(filepath.Join(dir, name))
		if err != nil {
			continue
		}
		if data, _ := settings.Read(filepath.Join(dir, name)); info.Size() > 1<<20 || key.Match(none.ReplaceAll(data, nil)) {
			return name
		}
	}
	return ""
}

func (opencode) preflight(ctx context.Context, _ string) (Readiness, *Failure) {
	version, failure := locate(ctx, "opencode", "opencode-ai")
	if failure != nil {
		return Readiness{}, failure
	}
	// It is never logged out: some providers need no login.
	return Readiness{Version: version(), Billing: "the model's provider in opencode", ReportsCost: true, ReportsTokens: true, Hooked: true}, nil
}

func (opencode) fix(kind FailureKind) string {
	return map[FailureKind]string{
		Missing: "install it with `npm install -g opencode-ai`" + orAnotherAgent,
		Login:   "run `opencode auth login`, or set the provider's API key",
		Billing: "add credit or raise the limit with the model's provider",
		Setup:   "check opencode's configuration and that the model, written opencode:PROVIDER/MODEL, is in `opencode models`; or choose another agent",
	}[kind]
}
