package agents

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"runtime"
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

	system := qwenSystemSettingsPath()
	settings, err := qwenSettings(system, req)
	if err != nil {
		return inv, err
	}
	folder := filepath.Join(req.Scratch, "qwen")
	inv.writable = []string{folder}
	inv.env = append(inv.env, "QWEN_CODE_SYSTEM_SETTINGS_PATH="+folder+"/settings.json")
	inv.env = append(inv.env, unlessSet("QWEN_CODE_SYSTEM_DEFAULTS_PATH="+filepath.Dir(system)+"/system-defaults.json")...)
	if !req.Edits {
		// An untrusted folder's settings, hooks and .env are not read. No server or file has the random name.
		none := rand.Text()
		settings.set(true, "security", "folderTrust", "enabled")
		settings.set(none, "context", "fileName")
		inv.argv = append(inv.argv, "--allowed-mcp-server-names", none, "--extensions", "none")
		inv.env = append(inv.env, "QWEN_CODE_TRUSTED_FOLDERS_PATH="+folder+"/trust.json")
		trust := map[string]string{req.Dir: "DO_NOT_TRUST", fspath.Resolve(req.Dir): "DO_NOT_TRUST"}
		if err := writePrivate(folder+"/trust.json", encode(trust)); err != nil {
			return inv, err
		}
	}
	return inv, writePrivate(folder+"/settings.json", encode(settings))
}

func qwenSystemSettingsPath() string {
	folder := "/etc/qwen-code"
	if runtime.GOOS == "darwin" {
		folder = "/Library/Application Support/QwenCode"
	}
	return cmp.Or(os.Getenv("QWEN_CODE_SYSTEM_SETTINGS_PATH"), folder+"/settings.json")
}

// qwenSettings is the machine's system settings with ours laid over them.
func qwenSettings(system string, req Request) (jsonObject, error) {
	project, err := settings.Shared("qwen", req.Checkout.source())
	if err != nil {
		return nil, err
	}
	var settings jsonObject
	if err := readJSON(system, &settings); err != nil {
		return nil, err
	}
	if settings == nil {
		settings = jsonObject{}
	}
	addRules := func(list string, rules ...string) {
		var before []string
		settings.child("permissions").get(list, &before)
		settings.set(append(before, rules...), "permissions", list)
	}
	// The lists of all settings files are joined. Deny outranks ask, and ask outranks allow, so what the user denied
	// stays denied and nothing that they allowed goes past the hook.
	addRules("ask", "run_shell_command", "monitor", "edit", "write_file", "notebook_edit")
	addRules("deny", slices.Concat(project.Texts("permissions", "deny"), project.Texts("tools", "exclude"))...)
	addRules("deny", "ask_user_question", "enter_plan_mode", "exit_plan_mode")
	if !req.Edits {
		addRules("deny", "agent", "skill", "web_fetch", "save_memory")
	}
	for _, key := range []string{"model", "modelProviders", "security"} { // unless the administrator has chosen
		if !req.Edits && project[key] != nil && settings[key] == nil {
			settings.set(project[key], key)
		}
	}
	settings.set(false, "memory", "enableManagedAutoMemory")
	settings.set(false, "memory", "enableManagedAutoDream")
	settings.set(false, "ui", "enableFollowupSuggestions") // each costs a request
	return settings, nil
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
	var method string
	for _, path := range []string{settings.Folder("QWEN_HOME", ".qwen") + "/settings.json", dir + "/.qwen/settings.json", qwenSystemSettingsPath()} {
		var settings jsonObject
		if err := readJSON(path, &settings); err != nil {
			return ready, &Failure{Kind: Setup, Message: "cannot read " + err.Error(), Fix: "correct that file"}
		}
		settings.child("security").child("auth").get("selectedType", &method)
	}
	if method == "" {
		return ready, acpLogin(ctx, qwenInvocation())
	}
	ready.Billing = "the " + oneLine(strings.TrimSuffix(method, "-oauth")) + " provider in Qwen Code's settings"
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
