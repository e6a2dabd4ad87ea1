// Package install puts loopgate into agent chats: their commands, the hooks that hold a chat to its role, and the
// guard against destructive git. It changes only what it can tell is its own.
// Layer: policies and tools.
package install

import (
	"fmt"
	"slices"
	"strings"
)

// Tool is an agent chat, and where it looks for what.
type Tool struct {
	Name string

	commands   string // the path of a command, with * for its name
	subagents  string // likewise; empty if it takes none
	former     string // where loopAI put commands, if that is elsewhere in the project
	invocation string // what the user types, with * for the name
	subagent   string // the name of a subagent, with * for its role
	arguments  string // what stands for the words after the command
	format     func(p prompt, body string) string
	hooks      hookFile
}

// hookFile is the settings file that holds a chat's hooks. Its path is empty for a chat that gets none.
type hookFile struct {
	path, event   string
	timeout       int    // in the chat's own unit
	trust         string // what the user must do before the chat runs a project's hooks
	matcher       string // the tools that the event is limited to
	companions    []companion
	comments, bom bool // which of these the chat reads past; none takes a trailing comma
}

const skillArguments = "whatever they wrote beside the name of this skill"

var tools = []Tool{
	{
		Name: "claude", commands: ".claude/commands/loop/*.md", subagents: ".claude/agents/loop-*.md",
		invocation: "/loop:*", subagent: "loop-*", arguments: "$ARGUMENTS", format: claudeCommand,
		hooks: hookFile{path: ".claude/settings.json", event: "PreToolUse", timeout: 30, bom: true,
			companions: []companion{atStop, atStart(10), atFailure}},
	},
	{
		Name: "gemini", commands: ".gemini/commands/loop/*.toml", invocation: "/loop:*", arguments: "{{args}}", format: geminiCommand,
		hooks: hookFile{path: ".gemini/settings.json", event: "BeforeTool", timeout: 30_000, comments: true,
			companions: []companion{atStart(10_000)},
			trust:      "Gemini CLI runs the hooks only in a folder that you have trusted"},
	},
	{
		Name: "codex", commands: ".agents/skills/loop-*/SKILL.md", invocation: "$loop-*", arguments: skillArguments, format: codexSkill,
		hooks: hookFile{path: ".codex/hooks.json", event: "PreToolUse", timeout: 30, companions: []companion{atStart(10)},
			trust: "Codex skips the hooks in silence until you trust the project, and then each hook under /hooks"},
	},
	{
		Name: "cursor", commands: ".cursor/skills/loop-*/SKILL.md", former: ".cursor/commands/loop-*.md",
		invocation: "/loop-*", arguments: skillArguments, format: cursorSkill,
	},
}

// Select finds tools by name, in a fixed order. "all" names every one.
func Select(names []string) ([]Tool, error) {
	var chosen []string
	for _, name := range names {
		switch name = strings.ToLower(strings.TrimSpace(name)); {
		case name == "all":
			chosen = append(chosen, namesOf(tools)...)
		case slices.Contains(namesOf(tools), name):
			chosen = append(chosen, name)
		default:
			return nil, fmt.Errorf("there is no tool %q; choose from %s, or all", name, strings.Join(namesOf(tools), ", "))
		}
	}
	return toolsWhere(func(t Tool) bool { return slices.Contains(chosen, t.Name) }), nil
}

func toolsWhere(wanted func(Tool) bool) []Tool {
	return slices.DeleteFunc(slices.Clone(tools), func(t Tool) bool { return !wanted(t) })
}

func namesOf(list []Tool) []string {
	names := []string{}
	for _, tool := range list {
		names = append(names, tool.Name)
	}
	return names
}

// Invocation is what the user types in this chat for the command of this name.
func (t Tool) Invocation(name string) string { return fill(t.invocation, name) }

// Invocations lists the commands as the user types them in this chat.
func (t Tool) Invocations() []string {
	var typed []string
	for _, command := range t.commandPrompts() {
		typed = append(typed, fill(t.invocation, command.name))
	}
	return typed
}

func (t Tool) commandPrompts() []prompt {
	return slices.DeleteFunc(prompts("commands"), func(p prompt) bool { return p.Subagents && t.subagents == "" })
}

func (t Tool) commandFile(p prompt) string { return t.format(p, t.render(p)) }

// files renders all that the tool is given, the project's own commands included, by path.
func (t Tool) files(customs ...prompt) map[string]string {
	files := map[string]string{}
	for _, command := range append(t.commandPrompts(), customs...) {
		files[fill(t.commands, command.name)] = t.commandFile(command)
	}
	if t.subagents != "" {
		for _, role := range prompts("agents") {
			files[fill(t.subagents, role.name)] = claudeSubagent(t, role, t.render(role))
		}
	}
	return files
}

func fill(pattern, name string) string { return strings.Replace(pattern, "*", name, 1) }
