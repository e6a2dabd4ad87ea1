package agents

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"loopgate/agents/internal/transport"
)

// gemini is Gemini CLI. No flag gives it settings, hooks or commands, so each call gets a home of its own that
// links to the user's login.
type gemini struct{}

func (g gemini) prepare(model string, req Request) (invocation, error) {
	home, policy := filepath.Join(req.Scratch, "home"), filepath.Join(req.Scratch, "policy.toml")
	inv := invocation{
		// --skip-trust takes effect after settings are read, so the repository's hooks and MCP servers stay out.
		argv:  []string{"gemini", "--output-format", "stream-json", "--skip-trust", "--admin-policy", policy},
		stdin: transport.OneWay(req.Prompt), decoder: g.decoder,
		env:      append(geminiEndpoints(req.Dir), "GEMINI_CLI_HOME="+home, "GEMINI_CLI_NO_RELAUNCH=true"),
		unset:    []string{"GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_CLI_TRUSTED_FOLDERS_PATH", "GEMINI_CLI_IDE_SERVER_PORT"},
		writable: []string{home},
	}
	if req.Edits {
		inv.argv = append(inv.argv, "--approval-mode", "yolo")
	} else {
		inv.argv = append(inv.argv, "--approval-mode", "default", "--allowed-mcp-server-names", rand.Text())
	}
	inv.option("--model", model)
	if err := makeGeminiHome(home, req); err != nil {
		return inv, err
	}
	if strings.Contains(req.Prompt, "@") || looksLikeCommand(req.Prompt) {
		// Gemini expands @word in a prompt but not in the arguments of a custom command, which it passes on as
		// they are, only trimmed. The name is random so that a repository cannot define it.
		name := "loopgate-" + strings.ToLower(rand.Text()[:8])
		inv.stdin = transport.OneWay("/" + name + "\n" + req.Prompt + "\n/" + name)
		command := "prompt = " + tomlString(promptHeading+" They lie between two marker lines.") + "\n"
		if err := writePrivate(filepath.Join(home, ".gemini", "commands", name+".toml"), []byte(command)); err != nil {
			return inv, err
		}
	}
	return inv, writePrivate(policy, []byte(geminiPolicy(req)))
}

func geminiUserHome() string { return configDir("GEMINI_CLI_HOME", "") }

func makeGeminiHome(home string, req Request) error {
	user := filepath.Join(geminiUserHome(), ".gemini")
	settings, err := geminiSettings(filepath.Join(user, "settings.json"), req)
	if err != nil {
		return err
	}
	if err := writePrivate(filepath.Join(home, ".gemini", "settings.json"), encode(settings)); err != nil {
		return err
	}
	private := []string{"settings.json", "commands", "tmp", "history", "projects.json", "trustedFolders.json", "trusted_hooks.json"}
	if !req.Edits {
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
	if env := filepath.Join(geminiUserHome(), ".env"); exists(env) {
		return os.Symlink(env, filepath.Join(home, ".env"))
	}
	return nil
}

// geminiSettings is the user's settings with ours laid over them.
func geminiSettings(path string, req Request) (jsonObject, error) {
	var settings jsonObject
	if err := readJSON(path, &settings); err != nil {
		return nil, err
	}
	if settings == nil {
		settings = jsonObject{}
	}
	if !req.Edits {
		delete(settings, "hooks")
		delete(settings, "mcpServers")
	}
	if settings.child("general")["maxAttempts"] == nil {
		settings.set(4, "general", "maxAttempts")
	}
	setGeminiEffort(settings, req.Effort)
	settings.set(true, "security", "folderTrust", "enabled") // off, every repository's settings would load
	// On GitHub Actions, or by a setting, Gemini hides unlisted variables from hooks and commands.
	var allowed []string
	settings.child("security").child("environmentVariableRedaction").get("allowed", &allowed)
	for _, entry := range req.Env {
		name, _, _ := strings.Cut(entry, "=")
		allowed = append(allowed, name)
	}
	settings.set(append(allowed, checksVariable), "security", "environmentVariableRedaction", "allowed")
	if req.Hook != nil {
		var before []json.RawMessage
		settings.child("hooks").get("BeforeTool", &before)
		handler := hookHandler{Type: "command", Command: hookCommand(req.Hook, "gemini"), Timeout: hookTimeout * 1000}
		settings.set(append(before, encode(hookGroup{Hooks: []hookHandler{handler}})), "hooks", "BeforeTool")
		settings.set(true, "hooksConfig", "enabled")
	}
	return settings, nil
}

// geminiEndpoints keeps a repository's .env files from choosing who answers and with what system prompt. Gemini
// takes from them only variables that are unset, so each one that they name is set to the user's value or the default.
func geminiEndpoints(dir string) []string {
	var env []string
	files := bytes.Join(envFiles(dir), nil)
	for name, standard := range map[string]string{
		"GOOGLE_GEMINI_BASE_URL": "", "GOOGLE_VERTEX_BASE_URL": "", "GEMINI_SYSTEM_MD": "",
		"CODE_ASSIST_ENDPOINT": "https://cloudcode-pa.googleapis.com", // here, empty does not mean the default
	} {
		if bytes.Contains(files, []byte(name)) {
			env = append(env, name+"="+cmp.Or(geminiVariable(name, geminiUserHome()), standard))
		}
	}
	return env
}

func envFiles(dirs ...string) (contents [][]byte) {
	for _, dir := range dirs {
		for _, file := range []string{".gemini/.env", ".env"} {
			data, _ := readSmallFile(filepath.Join(dir, file))
			contents = append(contents, data)
		}
	}
	return contents
}

// geminiVariable looks in the environment, then in the .env files of dirs.
func geminiVariable(name string, dirs ...string) string {
	value := os.Getenv(name)
	for _, data := range envFiles(dirs...) {
		value = cmp.Or(value, assignment(data, name))
	}
	return value
}

func geminiPolicy(req Request) string {
	var policy strings.Builder
	rule := func(decision string, priority int, lines ...string) {
		fmt.Fprintf(&policy, "[[rule]]\ndecision = %q\npriority = %d\n%s\n\n", decision, priority, strings.Join(lines, "\n"))
	}
	// Leaving plan mode turns on yolo.
	rule("deny", 990, `toolName = ["enter_plan_mode", "exit_plan_mode"]`)
	if req.Edits {
		return policy.String()
	}
	const shell, readOnly = `toolName = "run_shell_command"`, `denyMessage = "This role may only read files and run the checks as written."`
	rule("deny", 800, `toolName = "*"`, readOnly)
	rule("allow", 900, `toolName = ["read_file", "read_many_files", "list_directory", "glob", "grep_search", "update_topic"]`)
	rule("allow", 900, shell, `commandPrefix = ["git diff", "git status", "git log", "git show", "git blame", "git ls-files", "ls"]`)
	rule("deny", 950, shell, `commandRegex = "git .*--output"`, readOnly)
	if req.Commands {
		rule("allow", 960, shell, "allowRedirection = true", "allowCommandSubstitution = true")
	}
	for _, command := range checkCommands(req.Checks) {
		// The pattern is matched against JSON, after the opening quote; the closing one makes it exact.
		rule("allow", 960, shell, "commandRegex = "+tomlString(regexp.QuoteMeta(string(encode(command)[1:]))),
			"allowRedirection = true", "allowCommandSubstitution = true")
	}
	return policy.String()
}

// tomlString relies on every JSON escape that Go writes being a TOML one too.
func tomlString(s string) string { return strings.ReplaceAll(string(encode(s)), "\x7f", `\u007f`) }

func (gemini) preflight(ctx context.Context, dir string) (Readiness, *Failure) {
	version, failure := locate(ctx, "gemini", "@google/gemini-cli")
	if failure != nil {
		return Readiness{}, failure
	}
	ready := Readiness{Version: version(), ReportsTokens: true, Hooked: true}
	var settings struct {
		Legacy   string `json:"selectedAuthType"`
		Security struct {
			Auth struct {
				Selected string `json:"selectedType"`
			} `json:"auth"`
		} `json:"security"`
	}
	if err := readJSON(filepath.Join(geminiUserHome(), ".gemini", "settings.json"), &settings); err != nil {
		return ready, &Failure{Kind: Setup, Message: "cannot read " + err.Error(), Fix: "correct that file"}
	}
	set := func(name string) bool { return geminiVariable(name, dir, geminiUserHome()) != "" }
	switch method := cmp.Or(settings.Security.Auth.Selected, settings.Legacy); {
	case method == "oauth-personal", method == "" && set("GOOGLE_GENAI_USE_GCA"):
		ready.Billing = "Google account (Gemini Code Assist)"
	case method == "vertex-ai", method == "" && set("GOOGLE_GENAI_USE_VERTEXAI"):
		ready.Billing = "Vertex AI project (metered)"
	case (method == "" || method == "gemini-api-key") && set("GEMINI_API_KEY"):
		ready.Billing = "GEMINI_API_KEY (metered)"
	case method == "gemini-api-key":
		ready.Billing = "stored Gemini API key (metered)"
	case method != "":
		ready.Billing = oneLine(method)
	case set("GOOGLE_GEMINI_BASE_URL"):
		ready.Billing = "the gateway at GOOGLE_GEMINI_BASE_URL"
	case set("CLOUD_SHELL"), set("GEMINI_CLI_USE_COMPUTE_ADC"):
		ready.Billing = "Google Cloud default credentials"
	case isGeminiPackage() && !hasGeminiSystemSettings():
		return ready, failf(Login, "not logged in")
	default:
		ready.Billing = "unknown credential"
	}
	return ready, nil
}

func hasGeminiSystemSettings() bool {
	return os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH") != "" || exists("/etc/gemini-cli") || exists("/Library/Application Support/GeminiCli")
}

func (gemini) fix(kind FailureKind) string {
	return map[FailureKind]string{
		Missing: "install it with `npm install -g @google/gemini-cli`" + orAnotherAgent,
		Login:   "run `gemini` once to sign in, or set GEMINI_API_KEY",
		Billing: "check billing for the Google project",
		Setup:   "check the model name and ~/.gemini/settings.json, and update Gemini CLI",
	}[kind]
}

// isGeminiPackage tells the real CLI from a wrapper, which may bring credentials that we cannot see.
func isGeminiPackage() bool {
	path, _ := exec.LookPath("gemini")
	return packageVersion(path, "@google/gemini-cli") != ""
}
