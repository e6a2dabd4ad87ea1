package settings

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// This file applies the user's deny rules to commands that loopgate runs for an agent, where no CLI is there to do it.
// A rule that asks counts as a denial, since nobody is there to answer.

// Script is shell source, and each command in it.
type Script struct {
	Source   string
	Commands [][]string
	Dir      string
}

// lines are the texts that a rule is matched against. A program also goes by its bare name.
func (s Script) lines() (lines []string) {
	for _, argv := range s.Commands {
		lines = append(lines, strings.Join(argv, " "), strings.Join(append([]string{path.Base(argv[0])}, argv[1:]...), " "))
	}
	return lines
}

// Forbidding returns a rule of the user's for a CLI that forbids a script, or "". Of a CLI that is not in use, only the
// rules count that name a command or a file.
func Forbidding(cli string, inUse bool, checkout Checkout, script Script) (rule string, err error) {
	switch cli {
	case "claude":
		c, err := ReadClaude(checkout)
		rules := c.Reader(script.Dir, false)
		return script.deniedBy(slices.Concat(rules.Texts("permissions", "deny"), rules.Texts("permissions", "ask")), inUse), err
	case "qwen":
		q, err := ReadQwen(checkout)
		user, _ := ReadTree(path.Join(Folder("QWEN_HOME", ".qwen"), "settings.json")) // ReadQwen reports a fault
		return script.deniedBy(slices.Concat(q.System.Texts("permissions", "deny"), user.Texts("permissions", "deny"), user.Texts("tools", "exclude")), inUse), err
	case "gemini":
		g, err := ReadGemini(checkout, false)
		rules, rulesErr := g.userRules()
		return script.deniedByGemini(rules, inUse), cmp.Or(err, rulesErr)
	case "opencode":
		user, userErr := ReadTree(path.Join(Folder("XDG_CONFIG_HOME", ".config"), "opencode", "opencode.json"))
		project, err := Shared(cli, checkout)
		return cmp.Or(script.deniedByOpencode(project, inUse), script.deniedByOpencode(user, inUse)), cmp.Or(err, userErr)
	}
	return "", nil
}

// deniedBy reads rules in Claude Code's form, such as Bash(curl:*) and Read(.env).
func (s Script) deniedBy(rules []string, inUse bool) string {
	for _, rule := range rules {
		tool, pattern := rule, "*"
		if parts := toolWithCommand().FindStringSubmatch(rule); parts != nil {
			tool, pattern = parts[1], parts[2]
		}
		switch {
		case pattern == "*" && !inUse:
		case tool == "Bash" && slices.ContainsFunc(append(s.lines(), s.Source), wildcard(pattern)),
			slices.Contains([]string{geminiShell, "Shell", "ShellTool"}, tool) && slices.ContainsFunc(s.lines(), wildcard(strings.TrimRight(pattern, " :*")+"*")),
			tool == "Read" && tool != rule && s.names(pattern):
			return rule
		}
	}
	return ""
}

// wildcard matches whole commands. A closing ":*" or " *" also matches the command with no arguments.
func wildcard(pattern string) func(line string) bool {
	end := "$"
	if strings.HasSuffix(pattern, ":*") || strings.HasSuffix(pattern, " *") {
		pattern, end = pattern[:len(pattern)-2], `(\s|$)`
	}
	return regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "")), `\*`, ".*") + end).MatchString
}

// names reports whether an argument is a path that the pattern of a Read rule covers.
func (s Script) names(pattern string) bool {
	if strings.HasPrefix(pattern, "//") || strings.HasPrefix(pattern, "~/") {
		pattern = path.Clean(absolute("/", pattern))
	} else {
		pattern = path.Join(literal.Replace(s.Dir), "**", pattern)
	}
	return slices.ContainsFunc(s.Commands, func(argv []string) bool {
		return slices.ContainsFunc(argv[1:], func(word string) bool {
			name := path.Clean(absolute(s.Dir, word))
			return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
		})
	})
}

// deniedByGemini lets the strongest rule that matches a command decide on it.
func (s Script) deniedByGemini(rules []userRule, inUse bool) string {
	for _, line := range s.lines() {
		for _, rule := range slices.Backward(rules) {
			tools, prefixes := rule.Texts("toolName"), rule.Texts("commandPrefix")
			pattern := rule.Text("argsPattern")
			if regex := rule.Text("commandRegex"); regex != "" {
				pattern = `"command":"` + regex
			}
			found, err := regexp.MatchString(pattern, `{"command":`+TOML(line)+"}")
			switch {
			case rule.Tree["mcpName"] != nil, len(tools) > 0 && !slices.Contains(tools, geminiShell) && !slices.Contains(tools, "*"),
				len(prefixes) > 0 && !slices.ContainsFunc(prefixes, func(prefix string) bool { return wildcard(prefix + " *")(line) }),
				!found && (err == nil || rule.Text("decision") == "allow"), // a denial that cannot be read holds
				!inUse && (err != nil || pattern == "" && len(prefixes) == 0):
				continue
			case rule.Text("decision") != "allow":
				return fmt.Sprintf("%s(%s)", geminiShell, cmp.Or(strings.Join(prefixes, ", "), pattern, "*"))
			}
			break
		}
	}
	return ""
}

// deniedByOpencode lets the longest pattern that matches a command decide on it.
func (s Script) deniedByOpencode(config Tree, inUse bool) string {
	rules := config.Sub("permission", "bash")
	if rules == nil {
		rules = Tree{"*": cmp.Or(config.Text("permission", "bash"), "allow")}
	}
	patterns := rules.keys()
	slices.SortStableFunc(patterns, func(a, b string) int { return len(b) - len(a) })
	for _, line := range s.lines() {
		at := slices.IndexFunc(patterns, func(pattern string) bool { return wildcard(pattern)(line) })
		if at >= 0 && rules.Text(patterns[at]) != "allow" && (inUse || patterns[at] != "*") {
			return "bash: " + patterns[at]
		}
	}
	return ""
}
