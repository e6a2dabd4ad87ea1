package agents

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"loopgate/agents/internal/settings"
	"loopgate/agents/internal/transport"
	"loopgate/internal/fspath"
	"loopgate/internal/proc"
)

// codex is the Codex CLI.
type codex struct{}

func (c codex) prepare(model string, req Request) (invocation, error) {
	// An "allow" rule in the user's rules would run its command outside the sandbox, so the hook applies the others.
	inv := invocation{
		argv:  []string{"codex", "exec", "--json", "--ephemeral", "--ignore-rules", "--skip-git-repo-check"},
		stdin: transport.OneWay(strings.ToValidUTF8(req.Prompt, "\ufffd")), decoder: c.decoder, ownSandbox: true,
	}
	config := func(key, value string) { inv.argv = append(inv.argv, "-c", key+"="+value) }
	users, err := settings.ReadCodex(req.Checkout.source())
	if err != nil {
		return inv, err
	}
	dir := fspath.Resolve(req.Dir)
	given := users.Maker(dir)
	if !req.Edits {
		given = users.Reader(dir)
		config("features.plugins", "false") // these bring MCP servers too
		config("features.apps", "false")
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		config(key, settings.TOML(given[key]))
	}
	if err := giveCodexRules(&inv, users, req.Scratch); err != nil {
		return inv, err
	}
	config("approval_policy", `"never"`)
	config("allow_login_shell", "false") // a login profile may replace PATH
	config("features.unbounded_connection_retries", "false")
	config("features.memories", "false")
	config("default_permissions", `"loopgate"`)
	config("permissions.loopgate.filesystem", codexFilesystem(req, users.Unreadable(dir)))
	config("permissions.loopgate.network.enabled", "true") // tests listen on loopback
	if req.Hook != nil {
		command := hookCommand(req.Hook, "codex")
		config("features.hooks", "true")
		config("hooks.PreToolUse", fmt.Sprintf(`[{hooks=[{type="command",command=%s,timeout=%d}]}]`, tomlString(command), hookTimeout))
		approved := users.HookTrust(dir)
		approved.Set(codexHookHash(command), "/<session-flags>/config.toml:pre_tool_use:0:0", "trusted_hash")
		config("hooks.state", settings.TOML(approved))
	}
	inv.option("-m", model)
	if req.Schema != nil {
		schema, err := parseSchema(req.Schema)
		if err != nil {
			return inv, err
		}
		makeStrict(schema)
		path := filepath.Join(req.Scratch, "schema.json")
		if err := writePrivate(path, encode(schema)); err != nil {
			return inv, err
		}
		inv.argv = append(inv.argv, "--output-schema", path)
	}
	inv.argv = append(inv.argv, "-")
	return inv, nil
}

// giveCodexRules leaves the user's exec-policy files where the hook finds them.
func giveCodexRules(inv *invocation, users settings.Codex, scratch string) error {
	files, err := users.Rules()
	for i, content := range files {
		err = errors.Join(err, writePrivate(filepath.Join(scratch, "rules", fmt.Sprintf("%d.rules", i)), content))
	}
	if len(files) > 0 {
		inv.env = append(inv.env, "LOOPGATE_CODEX_RULES="+filepath.Join(scratch, "rules"))
	}
	return err
}

// codexHookHash is the identity by which Codex trusts one hook. The other way to have ours run,
// --dangerously-bypass-hook-trust, would also run every hook that the user has declined.
func codexHookHash(command string) string {
	identity := fmt.Sprintf(`{"event_name":"pre_tool_use","hooks":[{"async":false,"command":%s,"timeout":%d,"type":"command"}]}`,
		encode(command), hookTimeout)
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(identity)))
}

// codexFilesystem is the sandbox's table of paths, in which the longest match wins. Codex's stock modes cannot
// run most test suites, which write to a cache.
func codexFilesystem(req Request, unreadable []string) string {
	access := map[string]string{":root": "read"}
	grant := func(mode string, paths ...string) {
		for _, path := range paths {
			if filepath.IsAbs(path) && exists(path) {
				access[fspath.Resolve(path)] = mode
			}
		}
	}
	grant("write", "/tmp", os.TempDir())
	grant("write", proc.ToolCaches()...)
	grant("read", req.Guarded...)
	grant("write", req.Writable...)
	grant("read", filepath.Join(req.Scratch, "rules"))
	if req.Edits {
		grant("write", req.Dir)
	} else {
		grant("read", req.Dir)
		for _, output := range []string{"target", "build", ".gradle", "node_modules", "coverage"} {
			if info, err := os.Lstat(filepath.Join(req.Dir, output)); err == nil && info.IsDir() {
				grant("write", filepath.Join(req.Dir, output))
			}
		}
	}
	grant("none", req.Hidden...)
	for _, path := range unreadable {
		if exists(path) || strings.ContainsAny(path, "*?[") {
			access[path] = "deny"
		}
	}
	var entries []string
	for _, path := range slices.Sorted(maps.Keys(access)) {
		entries = append(entries, tomlString(path)+"="+tomlString(access[path]))
	}
	return "{" + strings.Join(entries, ",") + "}"
}

func (codex) preflight(ctx context.Context, dir string) (Readiness, *Failure) {
	version, failure := locate(ctx, "codex", "@openai/codex")
	if failure != nil {
		return Readiness{}, failure
	}
	ready := Readiness{ReportsTokens: true, Hooked: true}
	users, err := settings.ReadCodex(settings.Checkout{Root: dir})
	if err != nil {
		return ready, unreadable(err)
	}
	ready.Billing, failure = codexBilling(ctx, users.User)
	if ready.Version = version(); ready.Version != "" && failure == nil {
		ready.Notes = codexSandboxNotes(ctx)
	}
	if file := users.Unused(); file != "" {
		ready.Notes = append(ready.Notes, file+" is not used, since Codex does not trust this project; run `codex` here once to trust it")
	}
	return ready, failure
}

// codexSandboxNotes warns of a sandbox that cannot start. Codex then fails every command, in silence, and exits 0.
func codexSandboxNotes(ctx context.Context) []string {
	_, stderr := probe(ctx, "codex", "sandbox", "--", "true")
	cause := regexp.MustCompile(`(bwrap|error building bubblewrap command): .*`).FindString(stderr)
	if cause == "" {
		return nil
	}
	return []string{"Codex's sandbox cannot start here, so it can run no command (" + oneLine(cause) +
		"); it needs user namespaces, and CODEX_HOME outside the temporary folder"}
}

func codexBilling(ctx context.Context, config settings.Tree) (string, *Failure) {
	if provider := config.Text("model_provider"); provider != "" && provider != "openai" {
		return oneLine(cmp.Or(config.Text("model_providers", provider, "env_key"), "the credential") + " of provider " + provider), nil
	}
	if os.Getenv("CODEX_API_KEY") != "" {
		return "CODEX_API_KEY (metered)", nil
	}
	stdout, stderr := probe(ctx, "codex", "login", "status")
	for line := range strings.Lines(stdout + "\n" + stderr) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "Logged in using ChatGPT"):
			return "ChatGPT subscription", nil
		case strings.HasPrefix(line, "Logged in using an API key"):
			return "stored OpenAI API key (metered)", nil
		case line != "Not logged in":
		case os.Getenv("OPENAI_BASE_URL") != "", config.Text("openai_base_url") != "":
			return "the gateway at its base URL", nil
		default:
			return "", failf(Login, "not logged in")
		}
	}
	return "unknown credential", nil
}

func (codex) fix(kind FailureKind) string {
	return map[FailureKind]string{
		Missing: "install it with `npm install -g @openai/codex`" + orAnotherAgent,
		Login:   "run `codex login`, or set CODEX_API_KEY (it ignores OPENAI_API_KEY)",
		Billing: "add credit or raise the limit on the OpenAI account",
		Setup:   "check the model name and ~/.codex/config.toml, and update Codex",
	}[kind]
}
