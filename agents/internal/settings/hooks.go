package settings

import (
	"regexp"
	"slices"
	"strings"
)

// VetsCommands reports whether a hook of the user's sees each shell command, and so may refuse it.
func (c Claude) VetsCommands() bool {
	off := false
	for _, scope := range c.scopes {
		if value, set := scope.Get("disableAllHooks").(bool); set {
			off = value
		}
	}
	return !off && slices.ContainsFunc(c.scopes, func(scope claudeScope) bool { return hooked(scope.Tree, "PreToolUse", "Bash") })
}

// VetsCommands reports whether a hook of the user's sees each shell command, and so may refuse it.
func (g Gemini) VetsCommands() bool {
	return g.Settings.Get("hooksConfig", "enabled") != false && hooked(g.Settings, "BeforeTool", geminiShell)
}

// hooked takes a matcher that it cannot read, such as *, to match.
func hooked(settings Tree, event, tool string) bool {
	return slices.ContainsFunc(settings.List("hooks", event), func(group any) bool {
		matches, err := regexp.MatchString(strings.ReplaceAll(table(group).Text("matcher"), ",", "|"), tool)
		return (matches || err != nil) && slices.ContainsFunc(table(group).List("hooks"), isUsersHook)
	})
}

// isUsersHook is false for the hooks that loopgate installs. A run has its own.
func isUsersHook(handler any) bool {
	return !strings.Contains(table(handler).Text("command"), "loopgate hook --")
}
