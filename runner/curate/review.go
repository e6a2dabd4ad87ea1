package curate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"loopgate/internal/text"
)

const (
	longestShown  = 300
	mostCompared  = 4000
	mostConflicts = 100
)

// Finding is something to put right, and the entries that show it.
type Finding struct {
	Why     string `json:"why"`
	Entries []Spot `json:"entries"`
	Agent   string `json:"agent,omitempty"` // who judged it so; empty if code found it
}

// Review is what needs attention. Its JSON form is the output of `memory review`.
type Review struct {
	Health     Health      `json:"health"`
	Candidates []Candidate `json:"candidates"`
	Stale      []Finding   `json:"stale"`
	Duplicates []Finding   `json:"duplicates"`
	Conflicts  []Finding   `json:"conflicts"`
	Secrets    []Finding   `json:"secrets"`
	Failures   []Failure   `json:"failures"` // those that recur
	Actions    []string    `json:"actions"`  // the three that matter most
	Warnings   []string    `json:"warnings"`
}

// Review finds all that needs no judgement. It changes nothing.
func (m *Memory) Review(ctx context.Context) *Review {
	r := &Review{Stale: []Finding{}, Duplicates: []Finding{}, Conflicts: []Finding{}, Secrets: []Finding{}, Warnings: slices.Clone(m.Warnings)}
	entries := m.entries
	doubted := map[*entry]bool{}
	if len(entries) > 0 {
		inv := m.place.inventory(ctx)
		for _, e := range entries {
			if reasons := m.staleness(ctx, e, inv); len(reasons) > 0 {
				r.Stale, doubted[e] = append(r.Stale, m.finding(strings.Join(reasons, "; "), e)), true
			}
			if kind := m.hidden.Find(strings.Join(e.texts(), "\n")); kind != "" {
				r.Secrets, doubted[e] = append(r.Secrets, m.finding("This seems to hold "+kind, e)), true
			}
		}
	}
	for _, s := range m.sources {
		if s.badFront != nil {
			r.Warnings = append(r.Warnings, fmt.Sprintf("the frontmatter of %s is not valid YAML; put each glob in quotes (%s)", s.name, text.Line(s.badFront.Error())))
		}
	}
	if len(entries) > mostCompared {
		r.Warnings = append(r.Warnings, fmt.Sprintf("only the first %d of %d entries were compared", mostCompared, len(entries)))
		entries = entries[:mostCompared]
	}
	groups := groupRepeats(entries)
	for _, group := range groups {
		if why := whyDuplicate(group); why != "" {
			r.Duplicates = append(r.Duplicates, m.finding(why, group...))
		}
	}
	m.addConflicts(r, entries, doubted)
	failures, err := m.place.Failures()
	if err != nil {
		r.Warnings = append(r.Warnings, err.Error())
	}
	r.Failures = slices.DeleteFunc(failures, func(f Failure) bool { return !f.Recurs() })
	slices.SortStableFunc(r.Failures, func(a, b Failure) int { return b.Count - a.Count })
	r.Candidates = m.candidates(groups, doubted, r.Failures)
	r.Health = m.health(r)
	r.plan()
	return r
}

func (m *Memory) finding(why string, entries ...*entry) Finding {
	f := Finding{Why: m.hidden.Scrub(why)}
	for _, e := range entries {
		f.Entries = append(f.Entries, m.spot(e))
	}
	return f
}

func (m *Memory) spot(e *entry) Spot {
	shown := text.Line(m.hidden.Scrub(e.prose + "\n" + e.code))
	return Spot{File: e.source.name, Path: e.source.path, Line: e.Start + 1, Text: text.Head(shown, longestShown)}
}

// together reports whether one agent reads both. A rule that is copied for each agent is no duplicate.
func together(a, b *source) bool {
	forAll := func(rules, notes *source) bool {
		return rules.reader == anyAgent && notes.reader == claude && notes.kind != Rules
	}
	return (a.reader == b.reader || forAll(a, b) || forAll(b, a)) && !apart(a, b)
}

// apart reports whether two files are about different things by design.
func apart(a, b *source) bool {
	return (a.reader == openClaw) != (b.reader == openClaw) || a.kind == Rules && b.kind == Rules && len(a.scope) > 0 && len(b.scope) > 0 && !slices.Equal(a.scope, b.scope)
}

// groupRepeats puts each entry with the first one that it repeats. Most groups have one member.
func groupRepeats(entries []*entry) (groups [][]*entry) {
	for _, e := range entries {
		i := slices.IndexFunc(groups, func(group []*entry) bool {
			first := group[0]
			return first.repeats(e.statement) && together(first.source, e.source) && !e.isLabel() && !first.isLabel() && standAlike(first, e)
		})
		if i < 0 {
			groups = append(groups, []*entry{e})
		} else {
			groups[i] = append(groups[i], e)
		}
	}
	for i, group := range groups {
		// An index line that sums up its own topic file is the same sighting.
		groups[i] = slices.DeleteFunc(slices.Clone(group), func(e *entry) bool {
			topic := e.pointee()
			return topic != "" && slices.ContainsFunc(group, func(other *entry) bool { return other.source.path == topic && other != e })
		})
	}
	return groups
}

// isLabel reports a line that only introduces what follows, such as "Example:".
func (e *entry) isLabel() bool {
	return e.code == "" && (e.endsInColon() || len(e.words) < 2 && len(e.chosen) == 0 && len(e.denied) == 0)
}

func (e *entry) endsInColon() bool { return strings.HasSuffix(strings.TrimRight(e.prose, "* "), ":") }

// isFragment reports an item that only finishes the sentence above its list, as "loading cost" does "Weigh a font's:".
func (e *entry) isFragment() bool {
	first, _ := utf8.DecodeRuneInString(e.prose)
	return e.lead != nil && unicode.IsLower(first) && len(e.literal) == 0 && !instruction().MatchString(e.prose)
}

// standAlike reports whether the same words would mean the same in both places.
func standAlike(a, b *entry) bool {
	return !a.isFragment() && !b.isFragment() || a.lead != nil && a.lead == b.lead && slices.Equal(a.words, b.words)
}

var changeLog = text.Pattern(`(?i)^\W*(?:recent changes|change ?log)\W*$`)

func whyDuplicate(group []*entry) string {
	// A diary or a log of changes may repeat what stands elsewhere.
	lasting := slices.DeleteFunc(slices.Clone(group), func(e *entry) bool { return e.source.kind == Daily || changeLog().MatchString(e.Heading) })
	switch {
	case len(lasting) < 2:
		return ""
	case slices.ContainsFunc(lasting, (*entry).isNote) && slices.ContainsFunc(lasting, isRule):
		return "Already a rule, so the note can go"
	}
	return fmt.Sprintf("Said %d times; keep one", len(group))
}

func isRule(e *entry) bool { return !e.isNote() }

// plan picks what to do first.
func (r *Review) plan() {
	const most = 3
	r.Actions = []string{}
	add := func(format string, args ...any) {
		if len(r.Actions) < most {
			r.Actions = append(r.Actions, fmt.Sprintf(format, args...))
		}
	}
	if len(r.Secrets) > 0 {
		add("Take the secret out of %s, and change it", r.Secrets[0].Entries[0])
	}
	for _, f := range r.Health.Files {
		if f.CutAt > 0 {
			add("Shorten %s: Claude reads nothing from line %d on", f.File, f.CutAt)
		}
	}
	if len(r.Conflicts) > 0 {
		add("Settle %s against %s", r.Conflicts[0].Entries[0], r.Conflicts[0].Entries[1])
	}
	if len(r.Candidates) > 0 && r.Candidates[0].Ready {
		add("Make a rule: %s", r.Candidates[0].Command)
	}
	if len(r.Stale) > 0 {
		add("Correct or delete %s", r.Stale[0].Entries[0])
	}
	if len(r.Duplicates) > 0 {
		add("Merge %s with %s", r.Duplicates[0].Entries[0], r.Duplicates[0].Entries[1])
	}
	for _, f := range r.Health.Files {
		if f.Level != Healthy && f.CutAt == 0 {
			add("Trim %s, which has %d lines", f.File, f.Lines)
		}
	}
	if r.Health.Unindexed.Level != Healthy {
		add("Name in %s the %d topic files that it leaves out, or delete them", memoryName, r.Health.Unindexed.Count)
	}
	if len(r.Failures) > 0 {
		add("Fix the cause of %s, or note the way round it", r.Failures[0].ID)
	}
}
