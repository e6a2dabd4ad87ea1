package curate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"loopgate/internal/fspath"
	"loopgate/internal/mdfile"
	"loopgate/internal/text"
	"loopgate/runner/internal/rulefile"
)

// Promotion asks for a note to become a rule.
type Promotion struct {
	Entry   string // LINE, FILE:LINE, a topic file or some of its words
	Target  string // one of Targets; by default the one that fits
	Paths   []string
	Section string
	As      string   // new words for it
	Adviser *Adviser // or who is to find them
}

// Promote works out the move of an entry to a rule file.
func (m *Memory) Promote(ctx context.Context, p Promotion) (*Plan, error) {
	found, err := m.matching(p.Entry)
	if err != nil {
		return nil, err
	} else if found = m.wholeNotes(found); len(found) > 1 {
		return nil, m.tooMany(p.Entry, found)
	}
	e, globs := found[0], splitGlobs(p.Paths...)
	if len(p.Paths) > 0 && len(globs) == 0 {
		return nil, refuse("--paths is empty; give a glob such as 'src/**/*.ts'")
	}
	path, reader, err := m.place.target(cmp.Or(p.Target, m.fittingTarget(e, globs)))
	if err != nil {
		return nil, err
	} else if fspath.Resolve(path) == fspath.Resolve(e.source.path) {
		return nil, refuse("that entry is in %s already; name another --target", e.source.name)
	}
	target, err := readFile(path)
	if err != nil {
		return nil, refuse("%w", err)
	} else if err := m.checkScope(target, globs); err != nil {
		return nil, err
	}
	item, author, err := m.wording(ctx, e, p)
	if err != nil {
		return nil, err
	}
	name, said := m.place.short(path), stated(rulefile.Divide(item))
	same := func(rule *entry) bool { // a rule with more words may be a narrower one
		ruled := stated(rule.prose, rule.code)
		return ruled.covers(said) && said.covers(ruled)
	}
	removal, leftovers := m.takeOut(e)
	if s := m.sourceAt(path); s != nil && slices.ContainsFunc(s.entries, same) {
		return m.plan(fmt.Sprintf("Remove %s, which %s has already", m.spot(e), name), leftovers, removal...), nil
	}
	section := text.Line(p.Section)
	if section == "" && !m.place.isRuleFile(path) {
		section = sectionFor(target, e)
	}
	addition, err := m.addition(target, section, item, globs)
	if err != nil {
		return nil, err
	}
	warnings := append(m.cautions(ctx, e, said, addition, reader, globs), leftovers...)
	plan := m.plan(fmt.Sprintf("Promote %s to %s", m.spot(e), name), warnings, append([]edit{addition}, removal...)...)
	plan.Agent = author
	return plan, nil
}

func (m *Memory) addition(target *file, section string, item, globs []string) (edit, error) {
	added, err := rulefile.Insertion(mdfile.Texts(target.lines), strings.TrimLeft(section, "# "), item)
	if err != nil {
		return edit{}, refuse("%s %w", target.path, err)
	}
	if len(target.lines) == 0 {
		added.Added = append(m.place.preamble(target.path, globs), added.Added...)
	}
	return edit{Edit: added, file: target}, nil
}

func (m *Memory) fittingTarget(e *entry, globs []string) string {
	path, _, _ := m.place.target(claude) // that name is known
	full := m.sourceAt(path) != nil && len(m.sourceAt(path).lines)+e.End-e.Start > LineLimit
	switch {
	case len(globs) > 0:
		for _, s := range m.sources {
			if m.place.isRuleFile(s.path) && slices.Equal(s.scope, globs) {
				return s.name
			}
		}
		return m.freshRuleFile(keywords(strings.Join(globs, " "), 2))
	case e.source.reader == openClaw:
		return openClaw
	case full:
		return m.freshRuleFile(keywords(cmp.Or(e.Heading, e.gist()), 2))
	}
	return claude
}

// freshRuleFile names a rule file that does not exist, so that the entry takes on no other rule's scope.
func (m *Memory) freshRuleFile(words []string) string {
	base := "rules/" + cmp.Or(strings.Join(words, "-"), "project")
	name := base
	for n := 2; fspath.Exists(m.place.in(".claude/" + name + ".md")); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}

// wording gives the lines of the new rule, and the agent that wrote them if one did.
func (m *Memory) wording(ctx context.Context, e *entry, p Promotion) (item []string, author string, err error) {
	original := strings.Join(e.ruleLines(), "\n")
	unclosed := rulefile.Parse(e.texts()).Unclosed
	switch kind := m.hidden.Find(original); {
	case unclosed != "":
		return nil, "", refuse("the code block at %s is never closed, so the entry runs to the end of the file; close it with %s", m.spot(e), unclosed)
	case p.As != "":
		item, err = m.newItem(p.As)
	case kind != "":
		err = refuse("%s seems to hold %s, and rule files get shared; take it out, or reword the entry with --as", m.spot(e), kind)
	case !utf8.ValidString(original):
		err = refuse("%s is not UTF-8; save the file as UTF-8, or reword the entry with --as", m.spot(e))
	case p.Adviser != nil:
		author = p.Adviser.Agent
		item, err = m.reworded(ctx, e, p.Adviser)
	default:
		item = rulefile.AsItem(strings.Split(text.Clean(original), "\n"))
	}
	return item, author, err
}

// cautions lists what the user should know before agreeing.
func (m *Memory) cautions(ctx context.Context, e *entry, said statement, addition edit, reader string, globs []string) (warnings []string) {
	warn := func(format string, args ...any) {
		warnings = append(warnings, m.hidden.Scrub(fmt.Sprintf(format, args...)))
	}
	name, inv := m.place.short(addition.file.path), m.place.inventory(ctx)
	if lines := len(addition.result()); lines > LineLimit {
		warn("%s will have %d lines; past %d, --target rules/NAME keeps it readable", name, lines, LineLimit)
	}
	if reader != e.source.reader && (reader != anyAgent || e.isNote() && !m.claudeReadsAgents()) {
		warn("an agent that reads %s may not read %s", e.source.name, name)
	}
	if s := m.sourceAt(addition.file.path); s != nil && len(s.scope) > 0 && len(globs) == 0 {
		warn("%s applies only to %s", name, strings.Join(s.scope, ", "))
	}
	for _, glob := range globs {
		if !inv.matches(glob) {
			warn("no file matches %s yet", glob)
		}
	}
	prose, code := rulefile.Divide(addition.Core)
	if rule, _, _ := strings.Cut(prose, " **Why"); passing().MatchString(rule) {
		warn("this reads like a passing state, and a rule should last; --as rewords it")
	}
	written := &source{file: &file{path: addition.file.path, lines: mdfile.Split(strings.Join(addition.Core, "\n"))}, kind: Rules, personal: e.source.personal}
	moved := &entry{Block: rulefile.Block{End: len(written.lines)}, source: written, prose: prose, code: code, statement: said}
	for _, reason := range m.staleness(ctx, moved, inv) {
		warn("%s", reason)
	}
	if e.spansTopic() && len(addition.Core) > 1 {
		said = e.statement // the rule, without its reasons
	}
	for _, other := range m.entries {
		switch {
		case other == e || other.source.whole == e || other.pointee() == e.source.path || apart(other.source, e.source) || len(warnings) > 10:
		case said.contradicts(other.statement) != "":
			warn("%s says otherwise: %s", m.spot(other), m.spot(other).Text)
		case other.repeats(said) && together(other.source, e.source):
			warn("%s says much the same, and stays where it is", m.spot(other))
		}
	}
	return warnings
}

func (m *Memory) claudeReadsAgents() bool {
	path, _, _ := m.place.target(claude) // that name is known
	return !fspath.Exists(path) || fspath.Resolve(path) == fspath.Resolve(m.place.in("AGENTS.md")) || strings.Contains(readSmall(path), "@AGENTS.md")
}

func (inv *inventory) matches(glob string) bool {
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	for _, paths := range inv.byName {
		if slices.ContainsFunc(paths, func(path string) bool { return doublestar.MatchUnvalidated(strings.TrimSuffix(glob, "/"), path) }) {
			return true
		}
	}
	return false
}
