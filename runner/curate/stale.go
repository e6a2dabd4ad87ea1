package curate

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"loopgate/internal/fspath"
	"loopgate/internal/stem"
	"loopgate/internal/text"
)

// reference is a word that may be a path.
type reference struct {
	name         string
	quoted, link bool
}

const (
	// With no folder before it, a dotted word is a file only if it ends in one of these. Most others are code or hosts.
	extensions = "go ts tsx js jsx mjs cjs mts py rb rs java kt swift c h cc cpp hpp cs php sh bash sql md mdx json yaml yml toml ini " +
		"cfg conf xml html css scss vue svelte proto tf gradle txt csv ex exs lua dart scala zig graphql prisma ipynb"
	receivers = "res req resp response request r ctx c this self args process console"
	generated = "node_modules dist build out target coverage vendor .git .venv venv tmp .next bin"
	examples  = "foo bar baz example path file filename name your my x xxx yyyy-mm-dd"
)

var (
	url         = text.Pattern(`(?i)\b(?:[a-z][a-z0-9+.-]*://|www\.|mailto:)[^\s)>"'` + "`]+")
	link        = text.Pattern(`\[[^\]]*\]\(<?([^)>]+)>?\)`)
	codeSpan    = text.Pattern("`+([^`]+)`+")
	pathShape   = text.Pattern(`^[\pL\pN_./~@+-]+$`)
	position    = text.Pattern(`(?:[:#]L?\d[\d:L-]*|::?[\w:]+|#[\w-]+)$`)
	extension   = text.Pattern(`^\.[a-z][a-z0-9]{0,9}$`)
	hostFirst   = text.Pattern(`^[\w-]+(?:\.[\w-]+)+/`)
	placeholder = text.Pattern(`(?:^|/)(?:[A-Z_]+/|(?:NAME|SLUG|ID|FILE|N)\b)`)
	product     = text.Pattern(`^(?:[A-Z]\w*|node|next|nuxt|vue|react|express|three|d3|chart)\.js$`)
	// An entry that tells of a removal, forbids a file or gives an example is right to name what is not there.
	aboutAbsence = text.Pattern(`(?i)\b(?:removed|deleted|renamed|moved|replaced|dropped|migrat(?:ed|ing)|upgrad(?:ed?|ing)|no longer|used to|formerly|` +
		`e\.g|for example|such as|creates?|generate[sd]?|writes|if present|if it exists|optional|gitignored|there is no|doesn't exist|does not exist|todo|` +
		`(?:never|not|n't) (?:commit|add))\b`)
	scriptCall = text.Pattern(`\b(?:npm|pnpm|yarn|bun) run(?:-script)? ([a-z][\w:-]*)([./<*]\S|)`)
	makeCall   = text.Pattern(`(?m)(?:^|&& |\$ )make ([a-z][\w-]*)(?:$| [^-])`)
	versioned  = text.Pattern(`([@a-z][\w/-]*)[ @]v?(\d{1,2})(?:\.[\dx]+)*(?:$|[\s,;)]|\.(?:\s|$))`)
)

func references(prose string) []reference {
	var found []reference
	words := func(content string, quoted bool) {
		for word := range strings.FieldsSeq(content) {
			word = strings.TrimRight(strings.TrimLeft(word, `("'“‘[`), `)"'”’],;:!?.`)
			if inner, bold := strings.CutPrefix(word, "**"); bold {
				word = strings.TrimRight(inner, "*:")
			}
			if word = position().ReplaceAllString(strings.TrimSuffix(word, "'s"), ""); pathShape().MatchString(word) && strings.ContainsAny(word, "./") {
				found = append(found, reference{name: word, quoted: quoted})
			}
		}
	}
	for _, span := range codeSpan().FindAllStringSubmatch(prose, -1) {
		words(url().ReplaceAllString(span[1], " "), true)
	}
	prose = codeSpan().ReplaceAllString(prose, " ")
	for _, target := range link().FindAllStringSubmatch(prose, -1) {
		name, _, _ := strings.Cut(strings.ReplaceAll(target[1], "%20", " "), "#")
		if name, _, _ = strings.Cut(name, ` "`); name != "" && !strings.Contains(name, ":") && !hostFirst().MatchString(name) {
			found = append(found, reference{name: name, link: true})
		}
	}
	words(url().ReplaceAllString(link().ReplaceAllString(prose, " "), " "), false)
	return found
}

// staleness lists what an entry names that the project no longer has. In doubt it stays silent.
func (m *Memory) staleness(e *entry, inv *inventory) (reasons []string) {
	report := func(format string, args ...any) {
		if reason := fmt.Sprintf(format, args...); !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	excused := e.source.personal || aboutAbsence().MatchString(e.prose)
	for _, ref := range references(e.prose) {
		if (excused && !ref.link) || e.source.kind == Daily || !m.missing(ref, e.source, inv) {
			continue
		} else if others := inv.byName[path.Base(ref.name)]; len(others) == 1 {
			report("%s is not there; there is %s", ref.name, others[0])
		} else {
			report("%s is not there", ref.name)
		}
	}
	if excused {
		return reasons
	}
	commands := e.code
	for _, span := range codeSpan().FindAllStringSubmatch(e.prose, -1) {
		commands += "\n" + span[1]
	}
	for _, call := range scriptCall().FindAllStringSubmatch(e.prose+"\n"+e.code, -1) {
		name := strings.TrimRight(call[1], ":")
		if _, isPackage := inv.versions[name]; inv.scripts != nil && call[2] == "" && !inv.scripts[name] && !isPackage {
			report("no package.json has the script %s", name)
		}
	}
	for _, call := range makeCall().FindAllStringSubmatch(commands, -1) {
		if inv.targets != nil && !inv.targets[call[1]] {
			report("no Makefile has the target %s", call[1])
		}
	}
	lower := strings.ToLower(e.prose)
	for _, name := range inv.dropped {
		// A plain word, such as request or moment, counts only where it is quoted or chosen.
		short := stem.Of(path.Base(name))
		if !e.denied.has(short) && (e.chosen.has(short) || e.literal.has(stem.Of(name)) || strings.ContainsAny(name, "-/") && hasWord(lower, name)) {
			report("%s is no longer a dependency", name)
		}
	}
	for _, mention := range versioned().FindAllStringSubmatch(lower, -1) {
		name, said := mention[1], mention[2]
		if now := inv.versions[name]; now != "" && fmt.Sprintf("%03s", said) < fmt.Sprintf("%03s", now) && len(e.denied) == 0 {
			report("%s is at version %s, not %s", name, now, said)
		}
	}
	return reasons
}

// missing reports whether a word is surely a path, and leads nowhere.
func (m *Memory) missing(ref reference, s *source, inv *inventory) bool {
	name := m.place.expand(strings.TrimPrefix(ref.name, "@"))
	for _, root := range []string{m.place.Root, m.place.main} {
		name = strings.TrimPrefix(name, root+"/")
	}
	if filepath.IsAbs(name) || strings.HasPrefix(name, "../") && !ref.link { // a route, or a place on any machine
		return false
	}
	name = path.Clean(name)
	for _, dir := range []string{filepath.Dir(s.path), m.place.Root, m.place.main} {
		if fspath.Exists(filepath.Join(dir, name)) {
			return false
		}
	}
	switch {
	case inv.find(name) != "" || inv.isIgnored(name):
		return false
	case ref.link:
		return true
	}
	first, _, nested := strings.Cut(name, "/")
	ext := path.Ext(name)
	bare := strings.TrimSuffix(path.Base(name), ext)
	known := ext != "" && among(ext[1:], extensions)
	rooted := nested && first != ".." && inv.find(first) != ""
	switch {
	case bare == "" || strings.ContainsAny(bare[:1], "._-") || among(strings.ToLower(bare), examples) || among(first, examples),
		hostFirst().MatchString(name), placeholder().MatchString(name), strings.ContainsAny(name, "@~"), strings.Contains(name, "..."),
		ref.name[0] == '@' && nested && !rooted, m.isElsewhere(name, inv):
		return false
	case !nested:
		return known && !product().MatchString(name) && !among(bare, receivers) && len(bare) > 1 && strings.Trim(bare, "0123456789.v") != ""
	case ext == "":
		return rooted && (strings.HasSuffix(ref.name, "/") || ref.quoted && strings.HasPrefix(ref.name, "./"))
	}
	return known || rooted && extension().MatchString(ext)
}

// isElsewhere knows two more ways to name a file: as TypeScript imports it, and as a memory file.
func (m *Memory) isElsewhere(name string, inv *inventory) bool {
	module, compiled := strings.CutSuffix(name, ".js")
	return compiled && (inv.find(module+".ts") != "" || inv.find(module+".tsx") != "") ||
		among(name, "MEMORY.md CLAUDE.md AGENTS.md GEMINI.md SKILL.md") || fspath.Exists(filepath.Join(m.dir, name))
}

// isIgnored reports a path that comes and goes with builds and local set-up.
func (inv *inventory) isIgnored(name string) bool {
	if first, _, nested := strings.Cut(name, "/"); nested && among(first, generated) && inv.find(first) != first {
		return true
	}
	return slices.ContainsFunc(inv.ignored, func(rule string) bool {
		if rule = strings.Trim(rule, " /"); rule == "" || rule[0] == '#' || rule[0] == '!' {
			return false
		}
		matched, _ := doublestar.Match("**/"+rule+"/**", name+"/x")
		return matched
	})
}
