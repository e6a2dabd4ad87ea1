package agents

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/agents/internal/settings"
)

// setUpGemini gives a call its home, its folder of policies and its variables.
func setUpGemini(inv *invocation, home, policies string, req Request, acp bool) error {
	users, err := settings.ReadGemini(req.Checkout.source(), req.Edits)
	if err != nil {
		return err
	}
	env, envErr := users.Env(req.Dir, req.Edits)
	own, theirs, err := users.Policy(req.Dir, settings.Role{Edits: req.Edits, Commands: req.Commands, Asks: acp, Checks: checkCommands(req.Checks)})
	err = errors.Join(envErr, err, writePrivate(filepath.Join(policies, "loopgate.toml"), []byte(own)))
	for i, rule := range theirs {
		err = errors.Join(err, writePrivate(filepath.Join(policies, fmt.Sprintf("user-%d.toml", i)), []byte(rule)))
	}
	inv.env = append(inv.env, slices.DeleteFunc(env, req.sets)...)
	if !req.Edits {
		delete(users.Settings, "hooks")
		delete(users.Settings, "mcpServers")
		err = errors.Join(err, showGeminiDependencies(users.Settings, home, req))
	}
	if acp {
		users.PinLogin()
		users.Settings.Set(false, "tools", "shell", "enableInteractiveShell") // or a command could wait at a terminal
		req.Hook = nil                                                        // the session calls it
	}
	addGeminiSettings(users.Settings, req)
	return errors.Join(err, writePrivate(filepath.Join(home, ".gemini", "settings.json"), encode(users.Settings)), linkGeminiHome(home, req.Edits))
}

func linkGeminiHome(home string, edits bool) error {
	user := filepath.Join(settings.GeminiHome(), ".gemini")
	private := []string{"settings.json", "commands", "tmp", "history", "projects.json", "trustedFolders.json", "trusted_hooks.json"}
	if !edits {
		private = append(private, "GEMINI.md", "extensions", "skills", "agents") // memory, and more sources of hooks
	}
	entries, _ := os.ReadDir(user) // absent until the first login
	for _, entry := range entries {
		if !slices.Contains(private, entry.Name()) {
			if err := os.Symlink(filepath.Join(user, entry.Name()), filepath.Join(home, ".gemini", entry.Name())); err != nil {
				return err
			}
		}
	}
	if env := filepath.Join(settings.GeminiHome(), ".env"); exists(env) {
		return os.Symlink(env, filepath.Join(home, ".env"))
	}
	return nil
}

// addGeminiSettings lays ours over the user's.
func addGeminiSettings(given settings.Tree, req Request) {
	if given.Get("general", "maxAttempts") == nil {
		given.Set(4, "general", "maxAttempts")
	}
	setGeminiEffort(given, req.Effort)
	given.Set(true, "security", "folderTrust", "enabled") // off, the workspace's settings would load
	// On GitHub Actions, or by a setting, Gemini hides unlisted variables from hooks and commands.
	allowed := []string{checksVariable}
	for _, entry := range req.Env {
		name, _, _ := strings.Cut(entry, "=")
		allowed = append(allowed, name)
	}
	given.Add(allowed, "security", "environmentVariableRedaction", "allowed")
	if req.Hook != nil {
		addGeminiHook(given, "", hookCommand(req.Hook, "gemini"))
	}
}

func addGeminiHook(given settings.Tree, tools, command string) {
	group := settings.Tree{"hooks": []hookHandler{{Type: "command", Command: command, Timeout: hookTimeout * 1000}}}
	if tools != "" {
		group["matcher"] = tools
	}
	given.Set(append(given.List("hooks", "BeforeTool"), group), "hooks", "BeforeTool")
	given.Set(true, "hooksConfig", "enabled")
}

// searchHere gives a search that names no folder the workspace. It would go through all the dependencies too.
const searchHere = `sed -n '/"dir_path"/!s/.*"tool_input":{\(.*\)}}$/{"hookSpecificOutput":{"tool_input":{"dir_path":".",\1}}}/p'`

// showGeminiDependencies lets the read tools into the dependencies outside the workspace. Nothing lets them into
// node_modules, so the policy allows cat there, and a note says so.
func showGeminiDependencies(given settings.Tree, home string, req Request) error {
	if folders := dependencyFolders(req); len(folders) > 0 {
		given.Add(folders, "context", "includeDirectories")
		given.Set(false, "context", "includeDirectoryTree")
		addGeminiHook(given, "^(glob|grep_search)$", searchHere)
	}
	if !slices.ContainsFunc(settings.InstallFolders, func(name string) bool {
		return req.Dir != "" && exists(filepath.Join(req.Dir, name)) || req.Checkout.Root != "" && exists(filepath.Join(req.Checkout.Root, name))
	}) {
		return nil
	}
	note := "read_file refuses files under " + strings.Join(settings.InstallFolders, ", ") + ". Read one with `cat PATH`, as a command by itself.\n"
	return writePrivate(filepath.Join(home, ".gemini", "GEMINI.md"), []byte(note))
}
