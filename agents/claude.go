package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"loopgate/agents/internal/transport"
)

// claude is Claude Code.
type claude struct{}

// claudeSettings is the file given to --settings. One value of a wrong type makes Claude ignore all of it, hook
// included, so nothing is copied into it undecoded.
type claudeSettings struct {
	DisableAllHooks bool                   `json:"disableAllHooks"` // an explicit false beats the repository's true
	Hooks           map[string][]hookGroup `json:"hooks,omitempty"`
	Env             map[string]string      `json:"env"`
	Permissions     struct {
		Allow []string `json:"allow,omitempty"`
		Deny  []string `json:"deny,omitempty"`
	} `json:"permissions"`

	Model               string `json:"model,omitempty"`
	APIKeyHelper        string `json:"apiKeyHelper,omitempty"`
	AWSAuthRefresh      string `json:"awsAuthRefresh,omitempty"`
	AWSCredentialExport string `json:"awsCredentialExport,omitempty"`
	GCPAuthRefresh      string `json:"gcpAuthRefresh,omitempty"`
}

// claudeEnv is set both in the environment and in the settings, where a repository's own "env" cannot undo it.
var claudeEnv = map[string]string{
	"CLAUDE_CODE_DISABLE_FILE_MENTIONS":    "1", // @path in a prompt would attach that file
	"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1", // so that the first result is the last
	"CLAUDE_CODE_DISABLE_AUTO_MEMORY":      "1", // memory would carry the maker's reasoning to the checker
	"CLAUDE_CODE_SIMPLE":                   "0", // these two turn hooks off
	"CLAUDE_CODE_SAFE_MODE":                "0",
}

func (c claude) prepare(model string, req Request) (invocation, error) {
	inv := invocation{
		argv:  []string{"claude", "-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages", "--no-session-persistence"},
		stdin: transport.OneWay(req.Prompt), decoder: c.decoder,
		env:   unlessSet("CLAUDE_CODE_MAX_RETRIES=3", "BASH_DEFAULT_TIMEOUT_MS=600000"),
		unset: []string{"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_CHILD_SESSION"},
	}
	if looksLikeCommand(req.Prompt) {
		inv.stdin = transport.OneWay(promptHeading + "\n\n" + req.Prompt)
	}
	settings := claudeSettings{Env: map[string]string{}}
	if req.Edits {
		inv.argv = append(inv.argv, "--permission-mode", "acceptEdits", "--allowedTools", "Bash,WebFetch,WebSearch",
			"--tools", "Read,Grep,Glob,Bash,Edit,Write,NotebookEdit,Task,Skill,WebFetch,WebSearch")
	} else {
		// No settings files: the repository's bring hooks, and the user's allow rules would widen dontAsk.
		inv.argv = append(inv.argv, "--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob,Bash",
			"--setting-sources", "", "--strict-mcp-config")
		// For releases without the narrower switch below. It also hides skills, which only a maker has.
		inv.env = append(inv.env, "CLAUDE_CODE_DISABLE_ATTACHMENTS=1")
		settings = claudeAccount()
		if req.Commands {
			settings.Permissions.Allow = []string{"Bash"}
		}
		escape := strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`)
		for _, command := range checkCommands(req.Checks) {
			settings.Permissions.Allow = append(settings.Permissions.Allow, "Bash("+escape.Replace(command)+")")
		}
	}
	for name, value := range claudeEnv {
		settings.Env[name] = value
		inv.env = append(inv.env, name+"="+value)
	}
	if req.Hook != nil {
		handler := hookHandler{Type: "command", Command: hookCommand(req.Hook, "claude"), Timeout: 60, OnFailure: "block"}
		settings.Hooks = map[string][]hookGroup{"PreToolUse": {{Hooks: []hookHandler{handler}}}}
	}
	path := filepath.Join(req.Scratch, "settings.json")
	inv.argv = append(inv.argv, "--settings", path)
	inv.option("--model", model)
	if req.BudgetUSD > 0 {
		inv.argv = append(inv.argv, "--max-budget-usd", strconv.FormatFloat(max(req.BudgetUSD, 0.0001), 'f', 4, 64))
	}
	if req.Schema != nil {
		schema, err := parseSchema(req.Schema)
		if err != nil {
			return inv, err
		}
		inv.argv = append(inv.argv, "--json-schema", string(encode(schema)))
	}
	return inv, writePrivate(path, encode(settings))
}

// claudeAccount is the part of the user's settings that a read-only role keeps: how to reach a model, and what
// the user has forbidden. Claude itself ignores a settings file that it cannot read.
func claudeAccount() claudeSettings {
	var user jsonObject
	_ = readJSON(filepath.Join(configDir("CLAUDE_CONFIG_DIR", ".claude"), "settings.json"), &user)
	settings := claudeSettings{Env: map[string]string{}}
	user.get("model", &settings.Model)
	user.get("apiKeyHelper", &settings.APIKeyHelper)
	user.get("awsAuthRefresh", &settings.AWSAuthRefresh)
	user.get("awsCredentialExport", &settings.AWSCredentialExport)
	user.get("gcpAuthRefresh", &settings.GCPAuthRefresh)
	user.child("permissions").get("deny", &settings.Permissions.Deny)
	settings.Permissions.Deny = slices.DeleteFunc(settings.Permissions.Deny, func(rule string) bool { return rule == "" })
	env := user.child("env")
	for name, raw := range env {
		value := string(raw) // a number or a boolean
		env.get(name, &value)
		settings.Env[name] = value
	}
	return settings
}

// promptHeading goes before a prompt that a CLI would otherwise not pass on as it is.
const promptHeading = "Your instructions follow."

func looksLikeCommand(prompt string) bool {
	return strings.HasPrefix(strings.TrimSpace(strings.TrimPrefix(prompt, "\ufeff")), "/")
}

func (claude) preflight(ctx context.Context, _ string) (Readiness, *Failure) {
	version, failure := locate(ctx, "claude", "@anthropic-ai/claude-code")
	if failure != nil {
		return Readiness{}, failure
	}
	var status struct {
		LoggedIn     *bool  `json:"loggedIn"`
		Method       string `json:"authMethod"`
		Provider     string `json:"apiProvider"`
		KeySource    string `json:"apiKeySource"`
		Subscription string `json:"subscriptionType"`
	}
	stdout, stderr := probe(ctx, "claude", "auth", "status")
	_ = json.Unmarshal([]byte(stdout), &status) // an unreadable answer is no answer
	ready := Readiness{Version: version(), ReportsCost: true, ReportsTokens: true, Hooked: true}

	account := claudeAccount()
	variable := func(name string) string { return cmp.Or(account.Env[name], os.Getenv(name)) }
	switch {
	case status.Provider != "" && status.Provider != "firstParty":
		ready.Billing = oneLine(status.Provider) + " account (metered)"
	case variable("ANTHROPIC_AUTH_TOKEN") != "":
		ready.Billing = "ANTHROPIC_AUTH_TOKEN (metered)"
	case variable("ANTHROPIC_API_KEY") != "":
		ready.Billing = "ANTHROPIC_API_KEY (metered)"
		if status.Method == "claude.ai" || status.Subscription != "" || variable("CLAUDE_CODE_OAUTH_TOKEN") != "" {
			ready.Notes = append(ready.Notes, "ANTHROPIC_API_KEY is billed instead of your Claude subscription; unset it to use the subscription")
		}
	case status.KeySource != "":
		ready.Billing = oneLine(status.KeySource) + " (metered)"
	case status.Method == "claude.ai", status.Method == "oauth_token":
		ready.Billing, ready.ReportsQuota = "Claude subscription", true
	case variable("ANTHROPIC_BASE_URL") != "":
		ready.Billing = "the gateway at ANTHROPIC_BASE_URL"
	case status.LoggedIn != nil && !*status.LoggedIn, strings.HasPrefix(stdout+stderr, "Not logged in"):
		return ready, failf(Login, "not logged in")
	default:
		ready.Billing = "unknown credential"
	}
	return ready, nil
}

func (claude) fix(kind FailureKind) string {
	return map[FailureKind]string{
		Missing: "install it with `npm install -g @anthropic-ai/claude-code`" + orAnotherAgent,
		Login:   "run `claude auth login`, or set ANTHROPIC_API_KEY",
		Billing: "add credit or raise the limit on the Anthropic account",
		Setup:   "check the model name and the size of the inputs, and run `claude update`",
	}[kind]
}
