package agents

import (
	"path/filepath"
	"slices"
	"strings"

	"loopgate/agents/internal/settings"
)

// Checkout is the user's own copy of a project. An agent gets the project's settings from there, and never from the
// folder that it works in.
type Checkout struct {
	Root string
	// Changed lists the paths whose present content is not to be used. Earlier reads them instead; nil is no file.
	Changed []string
	Earlier func(name string) []byte
}

func (c Checkout) source() settings.Checkout { return settings.Checkout(c) }

func (a Agent) isCustom() bool {
	switch a.cli.(type) {
	case command, acpCommand:
		return true
	}
	return false
}

// SettingsChange is something that a changed path would make an agent do, or no longer forbid it.
type SettingsChange struct{ Path, Text string }

// SettingsChanges says how the agent would differ if the checkout's changed paths were used.
func (a Agent) SettingsChanges(checkout Checkout, edits bool) (changes []SettingsChange) {
	if !a.isCustom() {
		for _, change := range settings.Changes(a.Name, checkout.source(), edits) {
			changes = append(changes, SettingsChange(change))
		}
	}
	return changes
}

// SettingsFiles names the files in a checkout whose limits or choice of model hold for every role of the agent.
func (a Agent) SettingsFiles(root string) []string {
	if a.isCustom() {
		return nil
	}
	return settings.InUse(a.Name, settings.Checkout{Root: root})
}

// Sandboxed reports whether a sandbox of the agent's own holds its commands when it is a maker.
func (a Agent) Sandboxed(checkout Checkout) bool {
	switch a.cli.(type) {
	case codex:
		return true
	case claude:
		users, err := settings.ReadClaude(checkout.source())
		return err != nil || users.Sandboxed()
	case gemini:
		users, err := settings.ReadGemini(checkout.source(), true)
		return err != nil || users.Sandboxed()
	}
	return false
}

// Vetted reports whether a hook of the user's may refuse the agent's commands. A role that only reads loads no such hook.
func (a Agent) Vetted(checkout Checkout) bool {
	switch a.cli.(type) {
	case claude:
		users, err := settings.ReadClaude(checkout.source())
		return err != nil || users.VetsCommands()
	case gemini:
		users, err := settings.ReadGemini(checkout.source(), true)
		return err != nil || users.VetsCommands()
	}
	return false
}

// SettingsEnv returns the variables that the agents' settings for a checkout set, some of which are secrets.
func SettingsEnv(root string) (env []string) {
	checkout := settings.Checkout{Root: root}
	claude, _ := settings.ReadClaude(checkout) // a call reports what cannot be read
	for name, value := range claude.Env() {
		env = append(env, name+"="+value)
	}
	gemini, _ := settings.ReadGemini(checkout, true)
	variables, _ := gemini.Variables(true)
	for name := range variables {
		env = append(env, name+"="+variables.Text(name))
	}
	qwen, _ := settings.ReadQwen(checkout)
	return append(env, qwen.Env...)
}

// IsOwnFile reports a path of a checkout that agent CLIs read as the project's settings or instructions.
func IsOwnFile(root, name string) bool {
	top, rest, _ := strings.Cut(name, "/")
	homes := []string{settings.Folder("CLAUDE_CONFIG_DIR", ".claude"), settings.Folder("CODEX_HOME", ".codex"), filepath.Join(settings.GeminiHome(), ".gemini")}
	if slices.Contains(homes, filepath.Join(root, top)) || strings.HasPrefix(rest+"/", "worktrees/") {
		return false
	}
	return IsRuleFile(name) || slices.Contains([]string{".claude", ".gemini", ".codex", ".agents", ".mcp.json", ".geminiignore"}, top)
}

// IsRuleFile reports a path of a project that holds instructions for agents.
func IsRuleFile(name string) bool {
	_, is := settings.RuleFolder(name)
	return is
}

// RuleFile is a file of instructions for agents, such as AGENTS.md.
type RuleFile struct{ Path, Text string }

// RuleFiles reads the rule files among a project's names, with what they import from it. A subfolder's are taken if
// they bear on the work.
func RuleFiles(names []string, bears func(folder string) bool, read func(name string) []byte) []RuleFile {
	var top, nested []string
	for _, name := range names {
		if folder, is := settings.RuleFolder(name); is && folder == "" {
			top = append(top, name)
		} else if is && bears(folder) {
			nested = append(nested, name)
		}
	}
	return ruleFiles(settings.WithImports(append(top, nested...), func(name string) []byte {
		if !slices.Contains(names, name) {
			return nil
		}
		return read(name)
	}))
}

// RuleFilesAbove returns the rule files outside the checkout that the agent would read if it were started there.
func (a Agent) RuleFilesAbove(checkout Checkout) []RuleFile {
	if _, is := a.cli.(claude); !is {
		return nil
	}
	users, _ := settings.ReadClaude(checkout.source()) // the call reports what cannot be read
	return ruleFiles(users.RulesAbove())
}

// Hidden returns a test for the files of a checkout that the user keeps the agent from loading as rule files.
func (a Agent) Hidden(checkout Checkout) func(name string) bool {
	if _, is := a.cli.(claude); !is {
		return func(string) bool { return false }
	}
	users, _ := settings.ReadClaude(checkout.source()) // the call reports what cannot be read
	return func(name string) bool { return users.Hides(filepath.Join(checkout.Root, name)) }
}

func ruleFiles(rules []settings.Rule) (files []RuleFile) {
	for _, rule := range rules {
		files = append(files, RuleFile{rule.Path, rule.Text})
	}
	return files
}
