package settings

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/text"
)

const (
	claudeProject = ".claude/settings.json"
	claudeLocal   = ".claude/settings.local.json"
)

// claudeHelpers name the commands that Claude Code runs to get a credential.
var claudeHelpers = []string{"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "proxyAuthHelper"}

// claudeChoices are the other strings that say which account and model answer.
var claudeChoices = []string{"model", "effortLevel", "forceLoginMethod", "forceLoginOrgUUID"}

// Claude is Claude Code's settings as it would find them in the checkout.
type Claude struct {
	checkout Checkout
	scopes   []claudeScope // weakest first
}

type claudeScope struct {
	Tree
	source string // its name for --setting-sources
	file   string // as shown to the user
}

// ReadClaude reads the settings of every scope but the administrator's, which Claude Code always loads itself.
func ReadClaude(checkout Checkout) (Claude, error) {
	c := Claude{checkout: checkout}
	var faults []error
	add := func(source, file string, read func(string) (Tree, error)) {
		tree, err := read(file)
		c.scopes, faults = append(c.scopes, claudeScope{tree, source, file}), append(faults, err)
	}
	add("user", filepath.Join(claudeFolder(), "settings.json"), ReadTree)
	add("project", claudeProject, checkout.tree)
	add("local", claudeLocal, checkout.tree)
	if roots := checkout.roots(); len(roots) > 1 {
		add("main", filepath.Join(roots[1], claudeLocal), ReadTree)
	}
	return c, errors.Join(faults...)
}

func claudeFolder() string { return Folder("CLAUDE_CONFIG_DIR", ".claude") }

// Variable returns a variable as Claude Code would see it, and the file that sets it, if one does.
func (c Claude) Variable(name string) (value, file string) {
	for _, scope := range slices.Backward(c.scopes) {
		if value, set := scope.env()[name]; set {
			return value, scope.file
		}
	}
	return os.Getenv(name), ""
}

// Env returns the variables that the settings set.
func (c Claude) Env() map[string]string {
	env := map[string]string{}
	for _, scope := range c.scopes {
		for name, value := range scope.env() {
			env[name] = value
		}
	}
	return env
}

func (s claudeScope) env() map[string]string {
	env := map[string]string{}
	for name, value := range s.Sub("env") {
		switch value := value.(type) {
		case string:
			env[name] = value
		case bool, float64:
			env[name] = TOML(value)
		}
	}
	return env
}

// KeyHelper returns the file whose apiKeyHelper is used, or "".
func (c Claude) KeyHelper() (file string) {
	for _, scope := range c.scopes {
		if command, set := scope.Get("apiKeyHelper").(string); set {
			if file = scope.file; command == "" {
				file = ""
			}
		}
	}
	return file
}

// Sandboxed reports whether Claude Code runs commands in a sandbox of its own.
func (c Claude) Sandboxed() (on bool) {
	for _, scope := range c.scopes {
		if value, set := scope.Get("sandbox", "enabled").(bool); set {
			on = value
		}
	}
	return on
}

// Reader returns the settings of a role in dir that loads no settings file: how to reach a model, and what is
// forbidden. One value of a wrong type makes Claude Code ignore a whole file, so nothing is copied unread.
func (c Claude) Reader(dir string, runsCommands bool) Tree {
	out := Tree{}
	for _, scope := range c.scopes {
		c.restate(out, scope, dir)
		if runsCommands {
			scope.copySandbox(out, dir)
		}
	}
	return out
}

// restate adds the part of a scope that binds every role.
func (c Claude) restate(out Tree, scope claudeScope, dir string) {
	for _, key := range slices.Concat(claudeChoices, claudeHelpers) {
		if value, set := scope.Get(key).(string); set {
			if value != "" && c.checkout.Root != "" && slices.Contains(claudeHelpers, key) {
				value = "cd " + text.ShellQuote(c.checkout.Root) + " || exit\n" + value // the workspace's script is the maker's
			}
			out[key] = value
		}
	}
	for name, value := range scope.env() {
		out.Set(value, "env", name)
	}
	for name := range scope.Sub("modelOverrides") {
		if model := scope.Text("modelOverrides", name); model != "" {
			out.Set(model, "modelOverrides", name)
		}
	}
	out.Add(scope.Texts("availableModels"), "availableModels")
	for _, kind := range []string{"deny", "ask"} {
		for _, rule := range scope.Texts("permissions", kind) {
			out.Add(c.limits(rule, scope.source == "user", dir), "permissions", kind)
		}
	}
}

func (s claudeScope) copySandbox(out Tree, dir string) {
	for _, key := range []string{"enabled", "failIfUnavailable", "allowUnsandboxedCommands", "enableWeakerNestedSandbox", "network.allowLocalBinding"} {
		path := strings.Split("sandbox."+key, ".")
		if value, set := s.Get(path...).(bool); set {
			out.Set(value, path...)
		}
	}
	for _, key := range []string{"excludedCommands", "network.allowedDomains", "network.deniedDomains"} {
		path := strings.Split("sandbox."+key, ".")
		out.Add(s.Texts(path...), path...)
	}
	if s.source == "user" {
		dir = claudeFolder()
	}
	for _, key := range []string{"allowRead", "allowWrite", "denyRead", "denyWrite"} {
		for _, name := range s.Texts("sandbox", "filesystem", key) {
			out.Add([]string{absolute(dir, name)}, "sandbox", "filesystem", key)
		}
	}
}

// ClaudeMaker is what makes Claude Code in a workspace the one in the checkout.
type ClaudeMaker struct {
	Settings Tree
	Sources  []string // the scopes that it may load itself
	Servers  Tree     // MCP servers that the user added for the checkout alone
	Rules    string   // the instructions that it would not find
}

// Maker leaves a scope to Claude Code only while the file in dir is the checkout's, since a maker can rewrite it.
func (c Claude) Maker(dir string) ClaudeMaker {
	m := ClaudeMaker{Settings: Tree{}, Sources: []string{"user"}}
	record := c.record()
	for _, scope := range c.scopes {
		c.restate(m.Settings, scope, dir)
		if scope.source == "user" {
			continue
		}
		if scope.source != "project" || record.Trusted {
			for _, rule := range scope.Texts("permissions", "allow") {
				m.Settings.Add([]string{anchor(rule, dir)}, "permissions", "allow")
			}
			for _, folder := range scope.Texts("permissions", "additionalDirectories") {
				if folder = absolute(c.checkout.Root, folder); !within(folder, c.checkout.Root) {
					m.Settings.Add([]string{folder}, "permissions", "additionalDirectories")
				}
			}
		}
		if scope.source != "main" && c.checkout.sameIn(dir, scope.file) {
			m.Sources = append(m.Sources, scope.source)
			continue
		}
		scope.copySandbox(m.Settings, dir)
		scope.copyHooks(m.Settings)
		m.Settings.Add(scope.Texts("disabledMcpjsonServers"), "disabledMcpjsonServers")
	}
	m.Settings.Add(record.Declined, "disabledMcpjsonServers")
	for _, name := range slices.Concat(record.Declined, record.Disabled) {
		m.Settings.Add([]string{"mcp__" + name}, "permissions", "deny")
		delete(record.Servers, name)
	}
	m.Servers, m.Rules = record.Servers, c.missingRules(dir, m.Sources, record.Imports)
	return m
}

func (s claudeScope) copyHooks(out Tree) {
	for _, event := range s.Sub("hooks").keys() {
		for _, group := range s.List("hooks", event) {
			for _, item := range table(group).List("hooks") {
				if table(item).Text("type") != "" {
					copied := Tree{"matcher": table(group).Text("matcher"), "hooks": []any{item}} // a bad one is skipped alone
					out.Set(append(out.List("hooks", event), copied), "hooks", event)
				}
			}
		}
	}
}

// claudeRecord is what Claude Code remembers of the user's answers in a project.
type claudeRecord struct {
	Trusted  bool     `json:"hasTrustDialogAccepted"`
	Imports  bool     `json:"hasClaudeMdExternalIncludesApproved"`
	Servers  Tree     `json:"mcpServers"`
	Disabled []string `json:"disabledMcpServers"`
	Declined []string `json:"disabledMcpjsonServers"`
}

func (c Claude) record() (record claudeRecord) {
	var file struct {
		Projects map[string]json.RawMessage `json:"projects"`
	}
	data, _ := Read(filepath.Join(Folder("CLAUDE_CONFIG_DIR", ""), ".claude.json"))
	_ = json.Unmarshal(data, &file) // Claude Code reports a damaged one itself
	for _, root := range c.checkout.roots() {
		_ = json.Unmarshal(file.Projects[root], &record)
	}
	return record
}
