package agents

import (
	"bytes"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/agents/internal/settings"
	"loopgate/internal/atomicfile"
	"loopgate/internal/fspath"
)

// qwen is Qwen Code, over the Agent Client Protocol. Each call gets system settings of its own, which outrank the
// user's and the repository's.
type qwen struct{}

func qwenInvocation() invocation {
	return invocation{
		argv: []string{"qwen", "--acp", "--approval-mode", "default"},
		env:  []string{"QWEN_CODE_NO_RELAUNCH=true"}, unset: []string{"QWEN_CODE_IDE_SERVER_PORT"},
	}
}

func (qwen) prepare(model string, req Request) (invocation, error) {
	inv := qwenInvocation()
	inv.option("--model", model)
	inv.speakACP(req).opened = keepQwenProjectSettings(req.Dir)

	users, err := settings.ReadQwen(req.Checkout.source())
	if err != nil {
		return inv, err
	}
	system, folder := users.System, filepath.Join(req.Scratch, "qwen")
	inv.writable = []string{folder}
	inv.env = append(inv.env, slices.DeleteFunc(users.Env, req.sets)...)
	inv.env = append(inv.env, "QWEN_CODE_SYSTEM_SETTINGS_PATH="+folder+"/settings.json")
	inv.env = append(inv.env, unlessSet("QWEN_CODE_SYSTEM_DEFAULTS_PATH="+filepath.Dir(settings.QwenSystem())+"/system-defaults.json")...)
	// The lists of all settings files are joined. Deny outranks ask, and ask outranks allow, so what the user denied
	// stays denied and nothing that they allowed goes past the hook.
	system.Add([]string{"run_shell_command", "monitor", "edit", "write_file", "notebook_edit"}, "permissions", "ask")
	system.Add([]string{"ask_user_question", "enter_plan_mode", "exit_plan_mode"}, "permissions", "deny")
	system.Set(false, "memory", "enableManagedAutoMemory")
	system.Set(false, "memory", "enableManagedAutoDream")
	system.Set(false, "ui", "enableFollowupSuggestions") // each costs a request
	if !req.Edits {
		none := rand.Text() // no server or file has this name
		system.Add([]string{"agent", "skill", "web_fetch", "save_memory"}, "permissions", "deny")
		system.Set(none, "context", "fileName")
		inv.argv = append(inv.argv, "--allowed-mcp-server-names", none, "--extensions", "none")
	}
	if !req.Edits || len(req.Checkout.Changed) > 0 {
		// An untrusted folder's settings, hooks and .env are not read.
		system.Set(true, "security", "folderTrust", "enabled")
		inv.env = append(inv.env, "QWEN_CODE_TRUSTED_FOLDERS_PATH="+folder+"/trust.json")
		trust := map[string]string{req.Dir: "DO_NOT_TRUST", fspath.Resolve(req.Dir): "DO_NOT_TRUST"}
		if err := writePrivate(folder+"/trust.json", encode(trust)); err != nil {
			return inv, err
		}
	}
	return inv, writePrivate(folder+"/settings.json", encode(system))
}

// keepQwenProjectSettings returns a function that undoes what Qwen does to a repository's settings as it starts: it
// writes a version number in, and may leave a copy. That would show in the diff, or void a checker's verdict.
func keepQwenProjectSettings(dir string) (undo func()) {
	path := filepath.Join(dir, ".qwen", "settings.json")
	before, err := settings.Read(path)
	info, statErr := os.Lstat(path)
	if err != nil || statErr != nil || !info.Mode().IsRegular() || info.Size() != int64(len(before)) {
		return nil
	}
	hadCopy := exists(path + ".orig")
	return func() {
		if now, _ := settings.Read(path); !bytes.Equal(now, before) {
			_ = atomicfile.WriteUnsynced(path, before, info.Mode().Perm()) // a failure shows as an edit
			if !hadCopy {
				_ = os.Remove(path + ".orig")
			}
		}
	}
}

func (qwen) preflight(ctx context.Context, dir string) (Readiness, *Failure) {
	version, failure := locate(ctx, "qwen", "@qwen-code/qwen-code")
	if failure != nil {
		return Readiness{}, failure
	}
	ready := Readiness{Version: version(), Billing: "the provider in Qwen Code's environment", ReportsTokens: true, Hooked: true}
	users, err := settings.ReadQwen(settings.Checkout{Root: dir})
	switch {
	case err != nil:
		return ready, unreadable(err)
	case users.Login == "":
		inv := qwenInvocation()
		inv.env = append(inv.env, users.Env...)
		return ready, acpLogin(ctx, inv)
	}
	ready.Billing = "the " + oneLine(strings.TrimSuffix(users.Login, "-oauth")) + " provider in Qwen Code's settings"
	return ready, nil
}

func (qwen) fix(kind FailureKind) string {
	return map[FailureKind]string{
		Missing: "install it with `npm install -g @qwen-code/qwen-code`" + orAnotherAgent,
		Login:   "run `qwen` once and choose a provider with /auth, or correct that provider's key",
		Billing: "add credit or raise the limit with the model's provider",
		Setup:   "check the model name and ~/.qwen/settings.json, and update Qwen Code",
	}[kind]
}
