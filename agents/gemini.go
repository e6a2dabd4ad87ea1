package agents

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"loopgate/agents/internal/settings"
	"loopgate/agents/internal/transport"
)

// gemini is Gemini CLI. No flag gives it settings, hooks or commands, so each call gets a home of its own that
// links to the user's login.
type gemini struct{}

func (g gemini) prepare(model string, req Request) (invocation, error) {
	home, policy := filepath.Join(req.Scratch, "home"), filepath.Join(req.Scratch, "policies")
	inv := invocation{
		// --skip-trust takes effect after settings are read, so the repository's hooks and MCP servers stay out.
		argv:  []string{"gemini", "--skip-trust", "--admin-policy", policy},
		stdin: transport.OneWay(req.Prompt), decoder: g.decoder,
		env:      []string{"GEMINI_CLI_HOME=" + home, "GEMINI_CLI_NO_RELAUNCH=true"},
		unset:    []string{"GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_CLI_TRUSTED_FOLDERS_PATH", "GEMINI_CLI_IDE_SERVER_PORT"},
		writable: []string{home},
	}
	acp := geminiMakesOverACP(req)
	switch {
	case acp:
		startGeminiACP(&inv, req)
	case req.Edits:
		inv.argv = append(inv.argv, "--output-format", "stream-json", "--approval-mode", "yolo")
	default:
		inv.argv = append(inv.argv, "--output-format", "stream-json", "--approval-mode", "default", "--allowed-mcp-server-names", rand.Text())
	}
	inv.option("--model", model)
	if err := setUpGemini(&inv, home, policy, req, acp); err != nil || acp {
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
	return inv, nil
}

func (gemini) preflight(ctx context.Context, dir string) (Readiness, *Failure) {
	version, failure := locate(ctx, "gemini", "@google/gemini-cli")
	if failure != nil {
		return Readiness{}, failure
	}
	ready := Readiness{Version: version(), ReportsTokens: true, Hooked: true, Notes: geminiACPNotes(dir)}
	users, err := settings.ReadGemini(settings.Checkout{Root: dir}, false)
	variables, envErr := users.Variables(false)
	_, _, policyErr := users.Policy(dir, settings.Role{})
	if err := cmp.Or(err, envErr, policyErr); err != nil {
		return ready, unreadable(err)
	}
	if file := users.Unused(); file != "" {
		ready.Notes = append(ready.Notes, "only the limits and keys in "+file+" are used, since Gemini does not trust this folder; run `gemini` here once to trust it")
	}
	set := func(name string) bool { return cmp.Or(os.Getenv(name), variables.Text(name)) != "" }
	switch method := cmp.Or(users.Settings.Text("security", "auth", "selectedType"), users.Settings.Text("selectedAuthType")); {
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
	if gateway, err := url.Parse(variables.Text("GOOGLE_GEMINI_BASE_URL")); err == nil && gateway.Host != "" && os.Getenv("GOOGLE_GEMINI_BASE_URL") == "" {
		ready.Billing += oneLine(", through the gateway " + gateway.Host + ", set in a .env file")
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
