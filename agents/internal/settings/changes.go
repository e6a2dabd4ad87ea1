package settings

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/text"
)

// Change is something that a changed file would make a call do, or no longer forbid.
type Change struct{ Path, Text string }

// source describes a settings file of a project. Its keys are written with dots.
type source struct {
	file     string
	shared   []string // what every role uses; a maker uses all
	limits   []string // what forbids something
	commands []string // shared keys that hold a command
}

var sources = map[string][]source{
	"claude": {claudeSource(claudeProject), claudeSource(claudeLocal), {file: ".mcp.json"}},
	"gemini": {
		{file: geminiProject, shared: geminiShared, limits: slices.Concat(geminiLimits, []string{"tools.core", "policyPaths"})},
		{file: geminiEnv, shared: geminiVariables}, {file: ".env", shared: geminiVariables},
	},
	"codex": {
		{file: codexProject, shared: append([]string{"default_permissions"}, codexShared...), limits: []string{"permissions"}},
		{file: codexHooks},
	},
	"opencode": {opencodeSource("opencode.json"), opencodeSource("opencode.jsonc")},
	"qwen":     {{file: qwenProject, shared: append([]string{"env"}, qwenShared...), limits: qwenLimits}},
}

func claudeSource(file string) source {
	return source{
		file: file, limits: []string{"permissions.deny", "permissions.ask", "sandbox"}, commands: claudeHelpers,
		shared: slices.Concat(claudeChoices, claudeHelpers, []string{"env", "modelOverrides", "availableModels", "sandbox"}),
	}
}

func opencodeSource(file string) source {
	return source{file: file, shared: []string{"model", "small_model", "provider", "enabled_providers", "disabled_providers"}, limits: []string{"permission"}}
}

// Shared returns what every role of a CLI takes from the project's settings.
func Shared(cli string, checkout Checkout) (Tree, error) {
	shared := Tree{}
	for _, s := range sources[cli] {
		tree, err := checkout.tree(s.file)
		if err != nil {
			return nil, err
		}
		shared.merge(tree.pick(slices.Concat(s.shared, s.limits)...))
	}
	return shared, nil
}

// InUse names the checkout's files from which every role of a CLI takes something.
func InUse(cli string, checkout Checkout) (files []string) {
	for _, s := range sources[cli] {
		if tree, _ := checkout.tree(s.file); len(tree.pick(slices.Concat(s.shared, s.limits)...)) > 0 {
			files = append(files, s.file)
		}
	}
	if cli == "codex" {
		if c, _ := ReadCodex(checkout); c.Unused() != "" {
			files = nil
		}
		files = append(files, checkout.list(codexRules, ".rules")...)
	}
	return files
}

// Changes says how the checkout's changed files would alter a call to a CLI, if they were used.
func Changes(cli string, earlier Checkout, edits bool) (changes []Change) {
	now := Checkout{Root: earlier.Root}
	for _, s := range sources[cli] {
		after, _ := now.tree(s.file) // a file that cannot be read grants and forbids nothing
		if changed := earlier.changeTo(s.file); changed != "" {
			before, _ := earlier.tree(s.file)
			for _, line := range s.compare(before, after, edits) {
				changes = append(changes, Change{changed, s.file + ": " + line})
			}
		}
		for _, key := range s.commands {
			changes = append(changes, earlier.scripts(key, after.Text(key))...)
		}
	}
	var ruleFiles []string
	switch cli {
	case "claude":
		user, _ := ReadTree(filepath.Join(claudeFolder(), "settings.json"))
		for _, key := range claudeHelpers {
			changes = append(changes, earlier.scripts(key, user.Text(key))...)
		}
	case "qwen":
		changes = append(changes, qwenEnvChanges(earlier)...)
	case "codex":
		ruleFiles = earlier.list(codexRules, ".rules")
	case "gemini":
		g, _ := ReadGemini(earlier, false)
		for _, place := range g.Settings.Texts("policyPaths") {
			ruleFiles = append(append(ruleFiles, path.Clean(place)), earlier.list(path.Clean(place), ".toml")...)
		}
	}
	for _, name := range ruleFiles {
		before, _ := earlier.read(name)
		// A rule that Gemini is given can be an exception to another. One that Codex is given cannot.
		if after, _ := now.read(name); !bytes.Equal(before, after) && (cli == "gemini" || refuses(before) && !bytes.Contains(after, before)) {
			changes = append(changes, Change{earlier.changeTo(name), name + ": other rules on what is forbidden"})
		}
	}
	return changes
}

func (s source) compare(before, after Tree, edits bool) (lines []string) {
	had, has := flatten("", before), flatten("", after)
	among := func(line string, keys []string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(line, key+".") || strings.HasPrefix(line, key+" = ") })
	}
	key := func(line string) string { return strings.SplitN(line, " = ", 2)[0] }
	for _, line := range has {
		used := among(line, s.shared) || edits && !among(line, s.limits) && key(line) != "$schema"
		if used && !slices.Contains(had, line) {
			lines = append(lines, line)
		}
	}
	for _, line := range had {
		replaced := among(line, s.shared) && slices.ContainsFunc(lines, func(added string) bool { return key(added) == key(line) })
		lifted := among(line, s.limits) || among(line, s.shared) || edits && among(line, []string{"hooks"})
		if lifted && !replaced && !slices.Contains(has, line) {
			lines = append(lines, "no longer "+line)
		}
	}
	return lines
}

// flatten gives a line for each value, and for each item of a list.
func flatten(key string, value any) (lines []string) {
	if tree := table(value); tree != nil {
		for _, name := range tree.keys() {
			lines = append(lines, flatten(strings.TrimPrefix(key+"."+name, "."), tree[name])...)
		}
		return lines
	}
	for _, item := range (Tree{key: value}).List(key) {
		lines = append(lines, key+" = "+TOML(item))
	}
	return lines
}

var commandWord = text.Pattern(`[\w.@+/-]+`)

// scripts finds the changed files that a helper's command names.
func (c Checkout) scripts(key, command string) (changes []Change) {
	for _, word := range commandWord().FindAllString(strings.ReplaceAll(command, c.Root+"/", ""), -1) {
		// What follows a variable, as in $CLAUDE_PROJECT_DIR/key.sh, may be a path from the root too.
		_, rest, _ := strings.Cut(word, "/")
		for _, name := range []string{path.Clean(word), rest} {
			if changed := c.changeTo(name); changed != "" {
				changes = append(changes, Change{changed, changed + ": the script that " + key + " runs"})
				break
			}
		}
	}
	return changes
}
