package install

import (
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/jsonc"
)

// hookKind is the flag of `loopgate hook` that an installed hook passes.
type hookKind string

const (
	chatHook    hookKind = "--chat"
	guardHook   hookKind = "--guard"
	txHook      hookKind = "--tx"
	stopHook    hookKind = "--stop"
	startHook   hookKind = "--session-start"
	failureHook hookKind = "--failure"
)

// command names no path, so that a team can commit it, and lets the call through where loopgate is missing.
func (k hookKind) command() string {
	call := "loopgate hook " + string(k)
	if k == startHook || k == failureHook {
		call += " 2>/dev/null || true" // a teammate's older loopgate lacks the flag
	}
	return "if command -v loopgate >/dev/null 2>&1; then " + call + "; fi"
}

// levels are what may be left empty when a hook is taken out, outermost first. They are then removed too, unless a
// comment at the end of the hook's command says that the user had that one, empty, before.
var levels = []string{"file", "hooks", "list"}

const (
	keepMark = " # keep "
	bom      = "\ufeff"
)

func (h hookFile) entry(kind hookKind, keep string) string {
	command := kind.command()
	if keep != "" {
		command += keepMark + keep
	}
	matcher := ""
	if h.matcher != "" {
		matcher = `"matcher": ` + jsonc.Quote(h.matcher) + ", "
	}
	return fmt.Sprintf(`{%s"hooks": [{"type": "command", "command": %s, "timeout": %d}]}`, matcher, jsonc.Quote(command), h.timeout)
}

// settings is a hook file as read. chain holds the levels that it has.
type settings struct {
	*jsonc.Document
	chain []*jsonc.Node
}

func (h hookFile) parse(source string) (settings, error) {
	d, err := jsonc.Parse(source)
	if err != nil {
		return settings{}, fmt.Errorf("%s: %w; correct the file and try again", h.path, err)
	}
	s, hooks := settings{Document: d}, d.Root.Member("hooks")
	for i, n := range []*jsonc.Node{d.Root, hooks, hooks.Member(h.event)} {
		if n == nil {
			break
		}
		if n.Kind != "{{["[i] {
			fault := []string{"the file must hold an object", `"hooks" must be an object`, jsonc.Quote(h.event) + " must be a list"}[i]
			return s, fmt.Errorf("%s: line %d: %s; correct the file and try again", h.path, 1+strings.Count(source[:n.Open], "\n"), fault)
		}
		s.chain = append(s.chain, n)
	}
	return s, nil
}

// find returns our handler of a kind and the group that holds it, or nils.
func (s settings) find(kind hookKind) (group, handler *jsonc.Node) {
	if len(s.chain) < len(levels) {
		return nil, nil
	}
	for _, group := range s.chain[2].Items {
		if handlers := group.Member("hooks"); handlers != nil {
			for _, handler := range handlers.Items {
				if strings.Contains(s.Raw(handler.Member("command")), "loopgate hook "+string(kind)) {
					return group, handler
				}
			}
		}
	}
	return nil, nil
}

// keep returns the level that one of our hooks says to keep.
func (s settings) keep() string {
	for _, kind := range []hookKind{chatHook, guardHook, stopHook, startHook, failureHook, txHook} {
		_, handler := s.find(kind)
		if _, level, marked := strings.Cut(s.Raw(handler.Member("command")), keepMark); marked {
			return strings.TrimSuffix(level, `"`)
		}
	}
	return ""
}

// with returns source with the hook in it. existed tells an empty file from none.
func (h hookFile) with(source string, existed bool, kind hookKind) (string, error) {
	if jsonc.IsEmpty(source) {
		if strings.TrimSpace(strings.TrimPrefix(source, bom)) != "" {
			source += "\n" // it ends in a comment
		}
		source += "{}\n"
	}
	s, err := h.parse(source)
	if group, _ := s.find(kind); err != nil || group != nil {
		return source, err
	}
	depth, keep := len(s.chain)-1, s.keep()
	if existed && len(s.chain[depth].Items) == 0 {
		keep = levels[depth]
	}
	key, value := "", h.entry(kind, keep)
	switch depth {
	case 0:
		key, value = "hooks", "{"+jsonc.Quote(h.event)+": ["+value+"]}"
	case 1:
		key, value = h.event, "["+value+"]"
	}
	return s.Add(s.chain[depth], key, value), nil
}

// without returns source less the hook, and "" if the file was made for it.
func (h hookFile) without(source string, kind hookKind) (string, error) {
	s, err := h.parse(source)
	group, handler := s.find(kind)
	if err != nil || group == nil {
		return source, err
	}
	kept := slices.Index(levels, s.keep())
	if handlers := group.Member("hooks"); len(handlers.Items) > 1 {
		source = s.Without(handlers, handler)
	} else {
		source = s.Without(s.chain[2], group)
	}
	for depth := len(levels) - 1; depth > kept; depth-- {
		if s, err = h.parse(source); err != nil || len(s.chain) <= depth || !s.Blank(s.chain[depth]) {
			break
		}
		if depth > 0 {
			source = s.Without(s.chain[depth-1], s.chain[depth])
		} else if strings.Join(strings.Fields(source), "") == "{}" {
			return "", nil
		}
	}
	if err != nil {
		return source, err
	}
	return h.without(source, kind) // a merge may have left two
}

// hindrance says why the chat would not run the hooks in this file, if it would not.
func (h hookFile) hindrance(source string) string {
	s, err := h.parse(source)
	switch {
	case err != nil:
		return ""
	case !h.bom && strings.HasPrefix(source, bom):
		return h.path + " starts with a byte order mark, so the chat reads none of it and no hook runs"
	case s.HasTrailingComma:
		return h.path + " has a trailing comma, so the chat reads none of it and no hook runs"
	case !h.comments && !s.Standard:
		return h.path + " has a comment, so the chat reads none of it and no hook runs"
	case s.Raw(s.Root.Member("disableAllHooks")) == "true":
		return h.path + " sets disableAllHooks, so no hook runs"
	case s.Raw(s.Root.Member("hooksConfig").Member("enabled")) == "false":
		return h.path + " sets hooksConfig.enabled to false, so no hook runs"
	}
	return ""
}

func (j *job) hasHook(tool Tool, kind hookKind) (bool, error) {
	if tool.hooks.path == "" {
		return false, nil
	}
	source, err := j.read(tool.hooks.path)
	if err != nil || jsonc.IsEmpty(source) {
		return false, err
	}
	s, err := tool.hooks.on(kind).parse(source)
	group, _ := s.find(kind)
	return group != nil, err
}

func (j *job) putHook(tool Tool, kind hookKind) error {
	h := tool.hooks
	if h.path == "" {
		return nil
	}
	source, err := j.read(h.path)
	if err != nil {
		return err
	}
	edited, added, err := h.withAll(source, j.exists(h.path), kind)
	if err != nil {
		return err
	}
	if hindrance := h.hindrance(edited); hindrance != "" {
		j.note("%s", hindrance)
	}
	if edited == source {
		j.record(h.path, Unchanged, "")
		return nil
	}
	if h.trust != "" {
		j.note("%s", h.trust)
	}
	return j.write(h.path, edited, 0o644, "added the "+hookNames(added))
}

func (j *job) dropHook(tool Tool, kind hookKind) error {
	h := tool.hooks
	if h.path == "" {
		return nil
	}
	source, err := j.read(h.path)
	if err != nil || !slices.ContainsFunc(h.family(kind), func(k hookKind) bool { return strings.Contains(source, "loopgate hook "+string(k)) }) {
		return err
	}
	switch edited, dropped, err := h.withoutAll(source, kind); {
	case err != nil || edited == source:
		return err
	case edited != "":
		return j.write(h.path, edited, 0o644, "took out the "+hookNames(dropped))
	case j.isLink(h.path):
		return j.write(h.path, "{}\n", 0o644, "took out the "+hookNames(dropped))
	}
	return j.remove(h.path)
}

func hookNames(kinds []hookKind) string {
	var names []string
	for _, kind := range kinds {
		names = append(names, strings.TrimPrefix(string(kind), "--"))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last] + " hooks"
	}
	return strings.Join(names, "") + " hook"
}
