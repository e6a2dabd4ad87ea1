package settings

import (
	"path"
	"slices"
	"strings"

	"loopgate/internal/text"
)

var (
	pathRule = text.Pattern(`(?s)^(Read|Edit|Write|MultiEdit|NotebookEdit|Glob|Grep)\((.+)\)$`)
	// literal keeps a folder's name from being read as a pattern, or as the end of the rule.
	literal = strings.NewReplacer(`[`, `\[`, `]`, `\]`, `*`, `\*`, `?`, `\?`, `(`, `\(`, `)`, `\)`)
)

// limits restates a deny or ask rule so that it covers a file both in the checkout and in dir. In a rule, //x is
// absolute, /x starts at the project or at the user's settings, and x matches below the current folder.
func (c Claude) limits(rule string, isUsers bool, dir string) []string {
	root := c.checkout.Root
	parts := pathRule().FindStringSubmatch(rule)
	if parts == nil {
		if root == "" {
			return []string{rule}
		}
		return slices.Compact([]string{rule, strings.ReplaceAll(rule, root+"/", dir+"/")})
	}
	rules, pattern := []string{rule}, parts[2]
	under := func(folder, rest string) string {
		return parts[1] + "(/" + path.Join(literal.Replace(folder), rest) + ")"
	}
	switch {
	case strings.HasPrefix(pattern, "//"), strings.HasPrefix(pattern, "~/"):
		if rest, reaches := c.checkout.inside(absolute("/", pattern)); reaches {
			rules = append(rules, under(dir, rest))
		}
	case strings.HasPrefix(pattern, "/") && isUsers:
		rules = []string{under(claudeFolder(), pattern)}
	case strings.HasPrefix(pattern, "/"):
		rules = []string{under(dir, pattern), under(root, pattern)}
	case root == "" || root == dir || strings.HasPrefix(pattern, "!"):
	case strings.HasPrefix(pattern, "../"):
		if _, reaches := c.checkout.inside(path.Join(root, pattern)); !reaches { // ../** is meant for all but the project
			rules = append(rules, under(root, pattern))
		}
	default:
		rules = append(rules, under(root, "**/"+pattern))
	}
	return slices.Compact(rules)
}

// anchor restates a project's allow rule for dir.
func anchor(rule, dir string) string {
	if parts := pathRule().FindStringSubmatch(rule); parts != nil && strings.HasPrefix(parts[2], "/") && !strings.HasPrefix(parts[2], "//") {
		return parts[1] + "(/" + literal.Replace(dir) + parts[2] + ")"
	}
	return rule
}
