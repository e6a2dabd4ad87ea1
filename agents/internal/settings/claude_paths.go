package settings

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"loopgate/internal/fspath"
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

// Hides reports whether a deny rule covers a file, by its own path or by that of its target. Claude Code does not load
// such a file as instructions either.
func (c Claude) Hides(file string) bool {
	return slices.ContainsFunc(c.scopes, func(scope claudeScope) bool {
		return c.hiddenBy(scope, file) || c.hiddenBy(scope, fspath.Resolve(file))
	})
}

// hiddenBy reads a scope's rules as lines of a .gitignore: the last that matches decides, and ! makes an exception.
func (c Claude) hiddenBy(scope claudeScope, file string) (hidden bool) {
	for _, rule := range scope.Texts("permissions", "deny") {
		parts := pathRule().FindStringSubmatch(rule)
		if parts == nil || parts[1] != "Read" {
			continue
		}
		pattern, excepts := strings.CutPrefix(parts[2], "!")
		folder := c.checkout.Root
		switch {
		case strings.HasPrefix(pattern, "//"):
			folder = "/"
		case strings.HasPrefix(pattern, "~/"):
			folder, pattern = home(), pattern[1:]
		case strings.HasPrefix(pattern, "/") && scope.source == "user":
			folder = claudeFolder()
		case strings.HasPrefix(pattern, "../"):
			if within(file, folder) { // ../** is meant for all but the project
				continue
			}
		case !strings.HasPrefix(pattern, "/"):
			pattern = path.Join("**", pattern)
		}
		pattern = path.Join(literal.Replace(folder), pattern)
		if doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file) {
			hidden = !excepts
		}
	}
	return hidden
}

// anchor restates a project's allow rule for dir.
func anchor(rule, dir string) string {
	if parts := pathRule().FindStringSubmatch(rule); parts != nil && strings.HasPrefix(parts[2], "/") && !strings.HasPrefix(parts[2], "//") {
		return parts[1] + "(/" + literal.Replace(dir) + parts[2] + ")"
	}
	return rule
}
