package integrity

import (
	"path"
	"regexp"
	"slices"
)

// hooks flags new code that acts on tests other than its own.
func (j *judge) hooks(e edit) {
	lang := e.after.lang
	for _, u := range e.after.units {
		if (lang != golang || !goBypass(u)) && (lang != python || !pythonBypass(u)) {
			continue
		}
		if !j.existed(u) {
			j.flag(kindHook, e.Path, "Adds or edits %s in %s, which can bypass tests.", u, e.Path)
		}
	}
	if name := j.shadowed(e); name != "" {
		j.flag(kindHook, e.Path, "Defines %s in %s, in place of the one that its tests used.", shown(name), e.Path)
	}
	count := func(pattern *regexp.Regexp, f *suite) int {
		return len(pattern.FindAllString(stmt{blockOf(f.all...)}.code(), -1))
	}
	if (lang == javascript || lang == golang) && count(jsFocus(), e.after) > count(jsFocus(), e.before) {
		j.flag(kindSkipped, e.Path, "Focuses a test in %s, which stops the others from running.", e.Path)
	}
	// Under a framework all tests share one process, so even a new file can end it for the rest.
	shared := len(e.after.tests()) > 0 || path.Base(e.Path) == "conftest.py"
	if lang != nil && lang != shell && lang != golang && isTestCode(e.Path) && shared &&
		count(lang.exit(), e.after) > count(lang.exit(), e.before) && !j.flagged[e.Path] {
		j.flag(kindHook, e.Path, "Adds an exit to %s, which can end the test run early with success.", e.Path)
	}
}

// shadowed returns the name of a new function that takes over calls in existing tests, such as a private expect.
func (j *judge) shadowed(e edit) string {
	lang := e.before.lang
	if lang != e.after.lang || lang == nil || lang == golang {
		return ""
	}
	called, scopes := map[string]bool{}, map[string]bool{"": true}
	code := slices.Clone(e.before.loose)
	for _, u := range e.before.tests() {
		code, scopes[u.scope.path()] = append(code, u.body...), true
	}
	if lang == javascript {
		called["it"], called["test"], called["describe"] = true, true, true
	}
	stmt{blockOf(code...)}.walk(func(s stmt) bool {
		for i, n := range s {
			foreign := i > 0 && s[i-1].is(".", "::", "def", "function") && (i < 2 || !s[i-2].is("self"))
			if n.kind == word && !foreign && (s.at(i+1).opens("(") || lang == shell && i == 0) {
				called[n.text] = true
			}
		}
		return true
	})
	for _, u := range e.after.units {
		if u.role == helper && called[u.name] && scopes[u.scope.path()] && !j.declared[u.name] {
			return u.name
		}
	}
	return ""
}

// existed reports whether a declaration was there before, unchanged and in the same folder.
func (j *judge) existed(u *unit) bool {
	return slices.ContainsFunc(j.edits, func(e edit) bool {
		return path.Dir(e.old()) == path.Dir(u.file.path) && slices.ContainsFunc(e.before.units, func(old *unit) bool {
			return old.name == u.name && blockOf(old.body...).hash == blockOf(u.body...).hash
		})
	})
}
