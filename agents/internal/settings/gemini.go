package settings

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/fspath"
)

const geminiProject = ".gemini/settings.json"

var (
	// geminiLimits are the keys of a project's settings that forbid something. They hold even where it is not trusted.
	geminiLimits = []string{"tools.exclude", "tools.confirmationRequired", "mcp.excluded", "context.fileFiltering.customIgnoreFilePaths"}
	// geminiShared are the other keys that every role gets.
	geminiShared = []string{"model", "modelConfigs", "security.auth", "tools.core", "policyPaths", "advanced.ignoreLocalEnv"}
	// geminiJoined are the keys under which Gemini adds a project's lists to the user's.
	geminiJoined = []string{"hooks", "exclude", "excluded", "confirmationRequired", "disabled", "includeDirectories", "customIgnoreFilePaths", "excludedEnvVars"}
)

// Gemini is Gemini CLI's settings as it would find them in the checkout.
type Gemini struct {
	Settings Tree // the project's over the user's
	trusted  bool
	checkout Checkout
}

// GeminiHome is the folder that holds the user's .gemini.
func GeminiHome() string { return Folder("GEMINI_CLI_HOME", "") }

// ReadGemini merges the settings for a role. Gemini never loads the workspace's itself, so they cannot turn the hook off.
func ReadGemini(checkout Checkout, edits bool) (Gemini, error) {
	user, userErr := ReadTree(filepath.Join(GeminiHome(), geminiProject))
	project, err := checkout.tree(geminiProject)
	g := Gemini{Settings: user, checkout: checkout}
	switch g.trusted = g.trusts(); {
	case checkout.Root == GeminiHome():
		project = nil
	case !g.trusted:
		project, err = project.pick(geminiLimits...), nil
	case !edits:
		project = project.pick(slices.Concat(geminiLimits, geminiShared)...)
	}
	for name := range project.Sub("mcpServers") {
		delete(user.Sub("mcpServers"), name)
	}
	user.merge(project, geminiJoined...)
	folders := user.Texts("context", "includeDirectories")
	delete(user.Sub("context"), "includeDirectories")
	for _, folder := range folders {
		if strings.HasPrefix(folder, "../") {
			folder = absolute(checkout.Root, folder)
		}
		user.Add([]string{folder}, "context", "includeDirectories")
	}
	return g, errors.Join(userErr, err)
}

// trusts decides as Gemini does: the longest rule that covers the checkout wins.
func (g Gemini) trusts() bool {
	switch variable := os.Getenv("GEMINI_CLI_TRUST_WORKSPACE"); {
	case g.checkout.Root == "", variable == "false", os.Getenv("GEMINI_RESTRICTED_MODE") == "true":
		return false
	case variable == "true", g.Settings.Get("security", "folderTrust", "enabled") == false:
		return true
	}
	return trustedIn(cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(GeminiHome(), ".gemini", "trustedFolders.json")), g.checkout.Root)
}

// trustedIn reads a file of trusted folders.
func trustedIn(file, root string) (trusted bool) {
	rules, _ := ReadTree(file)
	longest := -1
	for rule, level := range rules {
		folder := filepath.Clean(rule)
		if level == "TRUST_PARENT" {
			folder = filepath.Dir(folder)
		}
		if len(rule) > longest && slices.Contains(upFrom(fspath.Resolve(root)), fspath.Resolve(folder)) {
			longest, trusted = len(rule), level == "TRUST_FOLDER" || level == "TRUST_PARENT"
		}
	}
	return trusted
}

// Unused names a file of the project's that Gemini would not load.
func (g Gemini) Unused() string {
	for _, name := range []string{geminiProject, geminiEnv} {
		if data, _ := g.checkout.read(name); len(data) > 0 && !g.trusted {
			return name
		}
	}
	return ""
}

// Sandboxed reports whether Gemini runs in a sandbox of its own.
func (g Gemini) Sandboxed() bool {
	setting := g.Settings.Get("tools", "sandbox")
	return !slices.Contains([]string{"", "0", "false"}, os.Getenv("GEMINI_SANDBOX")) || g.Settings.Get("security", "toolSandboxing") == true ||
		setting != nil && setting != false && table(setting).Get("enabled") != false
}
