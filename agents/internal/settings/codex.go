package settings

import (
	"bytes"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	codexProject = ".codex/config.toml"
	codexHooks   = ".codex/hooks.json"
	codexRules   = ".codex/rules"
	codexSystem  = "/etc/codex"
)

// codexShared are the keys of a project's config that every role gets. Codex takes no provider from a project.
var codexShared = []string{
	"model", "model_reasoning_effort", "model_reasoning_summary", "model_verbosity", "model_context_window", "service_tier",
	"web_search", "shell_environment_policy",
}

// Codex is Codex's settings as it would find them in the checkout.
type Codex struct {
	User     Tree   // with the administrator's
	Trust    string // trusted, untrusted, or empty if the user has not said
	project  Tree
	checkout Checkout
}

// ReadCodex reads the project's config only if the user trusts the checkout.
func ReadCodex(checkout Checkout) (Codex, error) {
	c := Codex{User: Tree{}, checkout: checkout}
	for _, file := range []string{codexSystem + "/config.toml", filepath.Join(codexFolder(), "config.toml"), codexSystem + "/managed_config.toml"} {
		tree, err := ReadTree(file)
		if err != nil {
			return c, err
		}
		c.User.merge(tree)
	}
	for _, root := range checkout.roots() {
		if c.Trust == "" {
			c.Trust = c.User.Text("projects", root, "trust_level")
		}
	}
	var err error
	if c.Trust == "trusted" {
		c.project, err = checkout.tree(codexProject)
	}
	return c, err
}

func codexFolder() string { return Folder("CODEX_HOME", ".codex") }

// Unused names the project's config if Codex would not load it.
func (c Codex) Unused() string {
	if data, _ := c.checkout.read(codexProject); len(data) > 0 && c.Trust != "trusted" {
		return codexProject
	}
	return ""
}

// Reader returns the overrides for a role in dir that may not write. An MCP server runs outside the sandbox, so each
// is turned off: by name, since an empty table would only be merged with the user's.
func (c Codex) Reader(dir string) Tree {
	config := c.project.pick(codexShared...)
	config.Set("untrusted", "projects", dir, "trust_level")
	for name := range c.User.Sub("mcp_servers") {
		config.Set(false, "mcp_servers", name, "enabled")
	}
	return config
}

// Maker returns the overrides for a maker in dir. It gets the checkout's trust only while the settings there are the
// checkout's.
func (c Codex) Maker(dir string) Tree {
	config, trust := Tree{}, c.Trust
	if trust == "trusted" && !c.checkout.sameIn(dir, codexProject, codexHooks) {
		config = c.project.pick(append([]string{"mcp_servers", "developer_instructions"}, codexShared...)...)
		if trust = ""; slices.Contains(c.checkout.roots(), dir) {
			trust = "untrusted"
		}
	}
	if trust != "" {
		config.Set(trust, "projects", dir, "trust_level")
	}
	return config
}

// HookTrust restates for dir which of the project's hooks the user has approved.
func (c Codex) HookTrust(dir string) Tree {
	state := Tree{}
	for key, value := range c.User.Sub("hooks", "state") {
		for _, root := range c.checkout.roots() {
			if rest, is := strings.CutPrefix(key, root+"/.codex/"); is {
				state[dir+"/.codex/"+rest] = value
			}
		}
	}
	return state
}

// Rules returns the exec-policy files that could refuse a command.
func (c Codex) Rules() (files [][]byte, err error) {
	for _, source := range []Checkout{{Root: codexSystem}, {Root: codexFolder()}, c.checkout} {
		folder := "rules"
		if source.Root == c.checkout.Root {
			folder = codexRules
		}
		for _, name := range source.list(folder, ".rules") {
			data, readErr := source.read(name)
			if err = errors.Join(err, readErr); refuses(data) {
				files = append(files, data)
			}
		}
	}
	return files, err
}

func refuses(rules []byte) bool {
	return bytes.Contains(rules, []byte("forbidden")) || bytes.Contains(rules, []byte("prompt"))
}

// Unreadable returns the paths and globs that the user's permission profile hides, for the checkout and for dir.
func (c Codex) Unreadable(dir string) (paths []string) {
	all := Tree{}
	all.merge(c.User.pick("default_permissions", "permissions"))
	all.merge(c.project.pick("default_permissions", "permissions"))
	add := func(name string, access any) {
		if access != "deny" && access != "none" || !filepath.IsAbs(name) {
			return
		}
		// A hidden folder around the checkout has an exception for the project, which is now dir.
		if rest, reaches := c.checkout.inside(name); !reaches {
			paths = append(paths, name)
		} else if rest != "" && rest != "**" {
			paths = append(paths, name, path.Join(dir, rest))
		}
	}
	var seen []string
	for name := all.Text("default_permissions"); name != "" && !slices.Contains(seen, name); name = all.Text("permissions", name, "extends") {
		seen = append(seen, name)
		for key, value := range all.Sub("permissions", name, "filesystem") {
			if key == ":workspace_roots" || key == ":project_roots" {
				key = c.checkout.Root
			}
			add(absolute("", key), value)
			for rest, access := range table(value) {
				add(path.Join(absolute("", key), rest), access)
			}
		}
	}
	return paths
}
