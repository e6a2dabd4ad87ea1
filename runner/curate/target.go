package curate

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"loopgate/internal/fspath"
	"loopgate/internal/mdfile"
	"loopgate/internal/text"
	"loopgate/runner/internal/rulefile"
)

// Targets names the files that an entry can go to.
const Targets = "claude.md, local, user, rules/NAME, agents.md, gemini.md, copilot or openclaw"

var ruleName = text.Pattern(`^(?:\.claude/)?rules/((?:[\pL\pN_][\pL\pN_.-]*/)*[\pL\pN_][\pL\pN_.-]*?)(?:\.md)?$`)

// target gives the path of a target, and the agent that reads it.
func (p *Place) target(name string) (path, reader string, err error) {
	if parts := ruleName().FindStringSubmatch(name); parts != nil {
		return p.in(".claude/rules/" + parts[1] + ".md"), claude, nil
	}
	switch strings.TrimSuffix(strings.ToLower(name), ".md") {
	case claude:
		if !fspath.Exists(p.in("CLAUDE.md")) && fspath.Exists(p.in(".claude/CLAUDE.md")) {
			return p.in(".claude/CLAUDE.md"), claude, nil
		}
		return p.in("CLAUDE.md"), claude, nil
	case "local", "claude.local":
		return p.in("CLAUDE.local.md"), claude, nil
	case "user":
		return filepath.Join(p.claude, "CLAUDE.md"), claude, nil
	case anyAgent:
		return p.in("AGENTS.md"), anyAgent, nil
	case gemini:
		return p.in("GEMINI.md"), gemini, nil
	case copilot, "copilot-instructions", ".github/copilot-instructions":
		return p.in(copilotName), copilot, nil
	case openClaw:
		if dir := p.openClawDir(); !fspath.Exists(dir) {
			return "", "", refuse("OpenClaw has no workspace at %s; set OPENCLAW_WORKSPACE_DIR to it", dir)
		}
		return filepath.Join(p.openClawDir(), "AGENTS.md"), openClaw, nil
	}
	return "", "", refuse("%q is no target; use %s", name, Targets)
}

func (p *Place) isRuleFile(path string) bool {
	return strings.HasPrefix(path, p.in(".claude/rules")+"/")
}

// preamble is how a new file must begin.
func (p *Place) preamble(path string, globs []string) []string {
	switch {
	case len(globs) > 0:
		lines := []string{"---", "paths:"}
		for _, glob := range globs {
			lines = append(lines, "  - "+strconv.Quote(glob)) // unquoted, a leading * or { is not a YAML string
		}
		return append(lines, "---", "")
	case path == p.in("CLAUDE.md") && fspath.Exists(p.in("AGENTS.md")):
		return []string{"@AGENTS.md", ""} // Claude reads AGENTS.md by itself only while there is no CLAUDE.md
	}
	return nil
}

// checkScope refuses globs that are unsound, or that would change where a file's other rules apply.
func (m *Memory) checkScope(target *file, globs []string) error {
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob) || strings.ContainsAny(glob[:1], "/~") || slices.Contains(strings.Split(glob, "/"), "..") {
			return refuse("--paths %q is not a glob from the project's root, such as 'src/**/*.ts'", glob)
		}
	}
	s, name := m.sourceAt(target.path), m.place.short(target.path)
	switch {
	case len(globs) > 0 && !m.place.isRuleFile(target.path):
		return refuse("%s applies everywhere; with --paths, use --target rules/NAME", name)
	case s == nil || len(s.lines) == 0:
	case s.badFront != nil:
		return refuse("the frontmatter of %s is not valid YAML; put each glob in quotes (%v)", name, s.badFront)
	case len(globs) > 0 && !slices.Equal(setOf(slices.Clone(globs)), setOf(slices.Clone(s.scope))):
		return refuse("%s already applies to %s; leave out --paths, or name another --target rules/NAME", name, cmp.Or(strings.Join(s.scope, ", "), "every file"))
	}
	return nil
}

var nameWord = text.Pattern(`[a-z][a-z0-9]+`)

// keywords picks the first words of a text that could name it.
func keywords(content string, most int) (words []string) {
	for _, word := range nameWord().FindAllString(strings.ToLower(content), -1) {
		if len(words) < most && len(word) <= 15 && !slices.Contains(words, word) &&
			!among(word, fillers+" "+negators+" "+choosers+" don before after src lib internal claude anthropic") {
			words = append(words, word)
		}
	}
	return words
}

const plainSection = "Conventions"

// sectionFor picks the heading under which an entry fits.
func sectionFor(target *file, e *entry) string {
	headings := rulefile.Parse(mdfile.Texts(target.lines)).Headings
	ownTitle := slices.IndexFunc(e.source.Headings, func(h rulefile.Heading) bool { return h.Level == 1 && h.Title == e.Heading }) >= 0
	topic := e.Heading
	if ownTitle || e.source.kind == Daily || strings.Contains(strings.ToLower(topic), "memor") {
		topic = ""
	}
	topicWords := stated(topic, "").words
	for _, fits := range []func(title string, words set) bool{
		func(title string, _ set) bool { return strings.EqualFold(title, topic) },
		func(_ string, words set) bool { return words.shared(topicWords) > 0 },
		func(_ string, words set) bool { return len(words) > 0 && words.within(e.words) },
		func(_ string, words set) bool {
			return words.shared(stated("conventions guidelines rules", "").words) > 0
		},
	} {
		for _, h := range headings {
			// A rule under "Don'ts" would say the opposite.
			if said := stated(h.Title, ""); (h.Level > 1 || h.Title == topic) && !among(strings.ToLower(h.Title), "don'ts never avoid") &&
				len(said.denied) == 0 && fits(h.Title, said.words) {
				return h.Title
			}
		}
	}
	return cmp.Or(topic, plainSection)
}
