package agents

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/agents/internal/settings"
)

// copilot is GitHub Copilot CLI, over the Agent Client Protocol. It asks before every command and edit.
type copilot struct{}

func copilotInvocation() invocation {
	return invocation{argv: []string{"copilot", "--acp", "--no-ask-user"}, unset: []string{"COPILOT_ALLOW_ALL", "COPILOT_ASSISTED_APPROVAL"}}
}

func (copilot) prepare(model string, req Request) (invocation, error) {
	inv := copilotInvocation()
	inv.option("--model", model)
	inv.speakACP(req)
	if req.Edits {
		return inv, nil
	}
	if file := copilotProjectHook(req.Dir); file != "" {
		return inv, fmt.Errorf("copilot would run the repository's %s, so it cannot be read-only here", file)
	}
	home := filepath.Join(req.Scratch, "home")
	// The repository's skills and subagents describe themselves to the model through these two tools.
	inv.argv = append(inv.argv, "--disable-builtin-mcps", "--excluded-tools", "skill", "task")
	inv.env, inv.writable = []string{"COPILOT_HOME=" + home}, []string{home}
	return inv, makeCopilotHome(home)
}

// makeCopilotHome makes a home for a read-only role. It has the user's login, settings and hooks, but trusts no folder
// and has no MCP servers, plugins, saved approvals or memory.
func makeCopilotHome(home string) error {
	user := settings.Folder("COPILOT_HOME", ".copilot")
	for _, name := range []string{"config.json", "settings.json"} {
		var all jsonObject
		if err := readJSON(filepath.Join(user, name), &all); err != nil {
			return err
		}
		kept := jsonObject{"memory": encode(false)}
		for key, value := range all {
			if !slices.Contains([]string{"memory", "trustedFolders", "trusted_folders", "installedPlugins", "installed_plugins", "enabledPlugins"}, key) {
				kept[key] = value
			}
		}
		if err := writePrivate(filepath.Join(home, name), encode(kept)); err != nil {
			return err
		}
	}
	if hooks := filepath.Join(user, "hooks"); exists(hooks) {
		return os.Symlink(hooks, filepath.Join(home, "hooks"))
	}
	return nil
}

// copilotProjectHook names a file in dir that may bring a hook. Over this protocol Copilot runs those even in a folder
// that it does not trust and with disableAllHooks, so the change under review could run as its own reviewer.
func copilotProjectHook(dir string) (found string) {
	_ = fs.WalkDir(os.DirFS(dir), ".github/hooks", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (strings.EqualFold(filepath.Ext(path), ".json") || entry.Type() == fs.ModeSymlink) {
			found = path
			return fs.SkipAll
		}
		return nil
	})
	return found
}

func (copilot) preflight(ctx context.Context, _ string) (Readiness, *Failure) {
	version, failure := locate(ctx, "copilot", "@github/copilot")
	if failure != nil {
		return Readiness{}, failure
	}
	ready := Readiness{Version: version(), ReportsTokens: true, Hooked: true}
	if os.Getenv("COPILOT_PROVIDER_BASE_URL") != "" {
		ready.Billing = "the provider at COPILOT_PROVIDER_BASE_URL"
		return ready, nil
	}
	for _, name := range []string{"COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"} {
		if os.Getenv(name) != "" {
			ready.Billing = "the Copilot plan of " + name
			return ready, nil
		}
	}
	ready.Billing = "the Copilot plan of your GitHub login"
	return ready, acpLogin(ctx, copilotInvocation())
}

func (copilot) fix(kind FailureKind) string {
	return map[FailureKind]string{
		Missing: "install it with `npm install -g @github/copilot`" + orAnotherAgent,
		Login:   "run `copilot login`, or set COPILOT_GITHUB_TOKEN",
		Billing: "check the plan and budget of the Copilot account",
		Setup:   "check the model name and ~/.copilot/settings.json, and update Copilot CLI; or choose another agent",
	}[kind]
}
