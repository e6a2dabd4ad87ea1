package curate

import (
	"context"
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
	sourceExtensions = "go ts tsx js jsx mjs cjs mts py rb rs java kt swift c h cc cpp hpp cs php sh bash sql vue svelte proto tf ex exs lua dart scala zig"
	usualFolders     = "src internal lib app cmd pkg test tests docs"
	generated        = "node_modules dist build out target coverage vendor .git .venv venv tmp .next bin"
	examples         = "foo bar baz example path file filename name your my x xxx yyyy"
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
	// These words say where something is, just ahead of its path.
	locating   = text.Pattern(`(?i)\b(?:(?:is|are|lives?|defined|implemented|located|declared) (?:in|at)|comes? from|see|read|entry point is)[:\s]+[*` + "`]*$")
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
func (m *Memory) staleness(ctx context.Context, e *entry, inv *inventory) (reasons []string) {
	report := func(format string, args ...any) {
		if reason := fmt.Sprintf(format, args...); !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	if e.source.kind == Daily {
		return nil
	}
	prose, code := e.claims()
	refs := slices.DeleteFunc(references(e.prose), func(ref reference) bool { return !ref.link })
	for _, ref := range slices.Concat(refs, references(prose), references("`"+strings.ReplaceAll(code, "`", " ")+"`")) {
		if name, gone := m.missing(ctx, ref, e, inv); !gone {
			continue
		} else if now := inv.successor(name); now != "" {
			report("%s is not there; there is %s", ref.name, now)
		} else {
			report("%s is not there", ref.name)
		}
	}
	// Topic notes often tell of other projects, so there a command must have been this one's.
	ours := func(line string) bool { return e.source.kind != Topic || strings.Contains(inv.cut, line) }
	commands := code
	for _, span := range codeSpan().FindAllStringSubmatch(prose, -1) {
		commands += "\n" + span[1]
	}
	for _, call := range scriptCall().FindAllStringSubmatch(prose+"\n"+code, -1) {
		name := strings.TrimRight(call[1], ":")
		if _, isPackage := inv.versions[name]; inv.scripts != nil && call[2] == "" && !inv.scripts[name] && !isPackage && ours(`"`+name+`":`) {
			report("no package.json has the script %s", name)
		}
	}
	for _, call := range makeCall().FindAllStringSubmatch(commands, -1) {
		if inv.targets != nil && !inv.targets[call[1]] && ours("\n"+call[1]+":") {
			report("no Makefile has the target %s", call[1])
		}
	}
	lower := strings.ToLower(prose)
	for _, name := range inv.dropped {
		// A plain word, such as request or moment, counts only where it is quoted or chosen.
		short := stem.Of(path.Base(name))
		named := hasWord(lower, name) && (e.literal.has(stem.Of(name)) || strings.ContainsAny(name, "-/")) ||
			name[0] != '@' && e.chosen.has(short) && !e.literal.has(short) && hasWord(lower, path.Base(name)) && !hasWord(inv.declared, path.Base(name))
		if named && !e.denied.has(short) && !inv.mentions(ctx, name, toolFiles) {
			report("%s is no longer a dependency", name)
		}
	}
	for _, mention := range versioned().FindAllStringSubmatch(lower, -1) {
		name, said := mention[1], mention[2]
		if now := inv.versions[name]; now != "" && fmt.Sprintf("%03s", said) < fmt.Sprintf("%03s", now) && len(e.denied) == 0 && name != "uuid" { // UUID v4 is a format
			report("%s is at version %s, not %s", name, now, said)
		}
	}
	return reasons
}

// missing reports whether a word is surely a path that leads nowhere, and gives the path that it had.
func (m *Memory) missing(ctx context.Context, ref reference, e *entry, inv *inventory) (name string, gone bool) {
	name = m.place.expand(strings.TrimPrefix(ref.name, "@"))
	for _, root := range []string{m.place.Root, m.place.main} {
		name = strings.TrimPrefix(name, root+"/")
	}
	if filepath.IsAbs(name) { // a route, or a place on any machine
		return "", false
	}
	name = path.Clean(name)
	for _, dir := range []string{filepath.Dir(e.source.path), m.place.Root, m.place.main} {
		if fspath.Exists(filepath.Join(dir, name)) {
			return "", false
		}
	}
	if ref.link && e.pointee() == filepath.Join(m.dir, path.Base(name)) { // a topic file, whatever the project calls its own
		return "", true
	} else if inv.find(name) != "" || inv.isIgnored(name) {
		return "", false
	} else if ref.link {
		return m.brokenLink(name, e, inv)
	}
	former := inv.former.find(name)
	switch {
	case m.isElsewhere(name, inv):
		return "", false
	case former == "":
		return name, isLocated(ref, e, inv) && !inv.mentions(ctx, name, programFiles)
	case path.Ext(name) == "" && !strings.HasSuffix(ref.name, "/") && !ref.quoted: // such as "client/server"
		return "", false
	case inv.isIgnored(former), inv.onlyEmptied(former):
		return "", false
	}
	// A short name that the code still uses is likely that of a file which the program reads or makes.
	whole := former == name && strings.Contains(name, "/") && name[0] != '.'
	if !whole && !isSource(name) && inv.mentions(ctx, name, programFiles) {
		return "", false
	}
	ignored, _ := inv.repo.Ignores(ctx, former) // it refuses only paths that cannot be there
	return former, !ignored
}

// brokenLink judges a link that leads nowhere. One that leaves the project may work on another machine.
func (m *Memory) brokenLink(name string, e *entry, inv *inventory) (string, bool) {
	fromRoot, inside := strings.CutPrefix(filepath.Join(filepath.Dir(e.source.path), name), m.place.Root+"/")
	if inside && inv.former.has(fromRoot) {
		return fromRoot, !inv.isIgnored(fromRoot)
	}
	return name, inv.former.has(name) || (inside || !strings.HasPrefix(name, "../")) && extension().MatchString(path.Ext(name)) && !isMadeUp(name)
}

// isLocated reports a file that history knows nothing of, but that an entry says is in one of the project's folders.
func isLocated(ref reference, e *entry, inv *inventory) bool {
	name := path.Clean(ref.name)
	before, _, _ := strings.Cut(e.prose, ref.name)
	first, _, nested := strings.Cut(name, "/")
	return nested && (inv.byName.has(first) || among(first, usualFolders)) && (isSource(name) || path.Ext(name) == ".md") &&
		!isMadeUp(name) && locating().MatchString(before)
}

func isSource(name string) bool {
	return among(strings.TrimPrefix(path.Ext(name), "."), sourceExtensions)
}

func isMadeUp(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("/._-", r) })
	return placeholder().MatchString(name) || !pathShape().MatchString(strings.ReplaceAll(name, " ", "")) || strings.Contains(name, "...") ||
		slices.ContainsFunc(words, func(word string) bool { return among(word, examples) })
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
