package agents

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"loopgate/agents/internal/settings"
	"loopgate/agents/internal/transport"
)

// claude is Claude Code.
type claude struct{}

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
	users, err := settings.ReadClaude(req.Checkout.source())
	if err != nil {
		return inv, err
	}
	var given settings.Tree
	if req.Edits {
		inv.argv = append(inv.argv, "--permission-mode", "acceptEdits", "--allowedTools", "Bash,WebFetch,WebSearch",
			"--tools", "Read,Grep,Glob,Bash,Edit,Write,NotebookEdit,Task,Skill,WebFetch,WebSearch")
		if given, err = claudeMaker(&inv, users.Maker(req.Dir), req.Scratch); err != nil {
			return inv, err
		}
	} else {
		// No settings files: the repository's bring hooks, and the user's allow rules would widen dontAsk.
		inv.argv = append(inv.argv, "--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob,Bash",
			"--setting-sources", "", "--strict-mcp-config")
		// For releases without the narrower switch below. It also hides skills, which only a maker has.
		inv.env = append(inv.env, "CLAUDE_CODE_DISABLE_ATTACHMENTS=1")
		given = users.Reader(req.Dir, req.Commands)
		given.Add(dependencyFolders(req), "permissions", "additionalDirectories")
		if req.Commands {
			given.Add([]string{"Bash"}, "permissions", "allow")
		}
		escape := strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`)
		for _, command := range checkCommands(req.Checks) {
			given.Add([]string{"Bash(" + escape.Replace(command) + ")"}, "permissions", "allow")
		}
	}
	given["disableAllHooks"] = false // which beats the repository's true
	if level := []string{"env", "CLAUDE_CODE_EFFORT_LEVEL"}; req.Effort != "" && given.Get(level...) != nil {
		given.Set(req.Effort, level...) // it would beat the flag
	}
	for name, value := range claudeEnv {
		given.Set(value, "env", name)
		inv.env = append(inv.env, name+"="+value)
	}
	if req.Hook != nil {
		handler := hookHandler{Type: "command", Command: hookCommand(req.Hook, "claude"), Timeout: 60, OnFailure: "block"}
		given.Set(append(given.List("hooks", "PreToolUse"), hookGroup{Hooks: []hookHandler{handler}}), "hooks", "PreToolUse")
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
	return inv, writePrivate(path, encode(given))
}

// claudeMaker adds what Claude Code has in the checkout and would lack in the workspace, and returns its settings.
func claudeMaker(inv *invocation, maker settings.ClaudeMaker, scratch string) (_ settings.Tree, err error) {
	inv.option("--setting-sources", strings.Join(maker.Sources, ","))
	give := func(flag, name string, content []byte) {
		inv.option(flag, filepath.Join(scratch, name))
		err = errors.Join(err, writePrivate(filepath.Join(scratch, name), content))
	}
	if len(maker.Servers) > 0 {
		give("--mcp-config", "mcp.json", encode(settings.Tree{"mcpServers": maker.Servers}))
	}
	if maker.Rules != "" {
		give("--append-system-prompt-file", "rules.md", []byte(maker.Rules))
	}
	return maker.Settings, err
}

// promptHeading goes before a prompt that a CLI would otherwise not pass on as it is.
const promptHeading = "Your instructions follow."

func looksLikeCommand(prompt string) bool {
	return strings.HasPrefix(strings.TrimSpace(strings.TrimPrefix(prompt, "\ufeff")), "/")
}

func (claude) preflight(ctx context.Context, dir string) (Readiness, *Failure) {
	version, failure := locate(ctx, "claude", "@anthropic-ai/claude-code")
	if failure != nil {
		return Readiness{}, failure
	}
	account, err := settings.ReadClaude(settings.Checkout{Root: dir})
	if err != nil {
		return Readiness{}, unreadable(err)
	}
	var status struct {
		LoggedIn     *bool  `json:"loggedIn"`
		Method       string `json:"authMethod"`
		Provider     string `json:"apiProvider"`
		KeySource    string `json:"apiKeySource"`
		Subscription string `json:"subscriptionType"`
	}
	stdout, stderr := probe(ctx, slices.Concat([]string{"claude"}, claudeProviderFlags(account), []string{"auth", "status"})...)
	_ = json.Unmarshal([]byte(stdout), &status) // an unreadable answer is no answer
	ready := Readiness{Version: version(), ReportsCost: true, ReportsTokens: true, Hooked: true}

	variable := func(name string) string {
		value, _ := account.Variable(name)
		return value
	}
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
	case account.KeyHelper() != "":
		ready.Billing = "apiKeyHelper (metered)"
	case status.KeySource != "" && status.KeySource != "ANTHROPIC_API_KEY":
		ready.Billing = oneLine(status.KeySource) + " (metered)"
	case status.Method == "claude.ai", status.Method == "oauth_token", variable("CLAUDE_CODE_OAUTH_TOKEN") != "":
		ready.Billing, ready.ReportsQuota = "Claude subscription", true
	case variable("ANTHROPIC_BASE_URL") != "":
		ready.Billing = "the gateway at ANTHROPIC_BASE_URL"
	case status.LoggedIn != nil && !*status.LoggedIn, strings.HasPrefix(stdout+stderr, "Not logged in"):
		return ready, failf(Login, "not logged in")
	default:
		ready.Billing = "unknown credential"
	}
	ready.Billing += claudeRoute(account)
	return ready, nil
}

// claudeProviderFlags tell a status command which provider the settings choose. It gets nothing that could run a command.
func claudeProviderFlags(account settings.Claude) []string {
	switches := account.Env()
	maps.DeleteFunc(switches, func(name, _ string) bool { return !strings.HasPrefix(name, "CLAUDE_CODE_USE_") })
	if len(switches) == 0 {
		return nil
	}
	return []string{"--settings", string(encode(settings.Tree{"env": switches}))}
}

// claudeRoute names the gateway that a settings file chooses, and the file that chooses the account.
func claudeRoute(account settings.Claude) string {
	for _, name := range []string{"ANTHROPIC_BASE_URL", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"} {
		value, file := account.Variable(name)
		if value == "" || file == "" {
			continue
		}
		if gateway, err := url.Parse(value); err == nil && name == "ANTHROPIC_BASE_URL" && gateway.Host != "" {
			return oneLine(", through the gateway " + gateway.Host + ", set in " + file)
		}
		return oneLine(", set in " + file)
	}
	if file := account.KeyHelper(); file != "" {
		return oneLine(", set in " + file)
	}
	return ""
}

func (claude) fix(kind FailureKind) string {
	return map[FailureKind]string{
		Missing: "install it with `npm install -g @anthropic-ai/claude-code`" + orAnotherAgent,
		Login:   "run `claude auth login`, or set ANTHROPIC_API_KEY",
		Billing: "add credit or raise the limit on the Anthropic account",
		Setup:   "check the model name and the size of the inputs, and run `claude update`",
	}[kind]
}
