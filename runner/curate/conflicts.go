package curate

import (
	"slices"
	"strings"

	"loopgate/internal/text"
)

// addConflicts finds the pairs of entries that cannot both hold, and marks them as doubted.
func (m *Memory) addConflicts(r *Review, entries []*entry, doubted map[*entry]bool) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool {
		return e.source.kind == Daily || e.isLabel() || e.isRecord() || e.isCounterExample() || renaming().MatchString(e.prose)
	})
	values := map[string][]string{}
	for _, e := range entries {
		wording, value := strings.Join(e.words, " "), strings.Join(e.numbers, " ")
		if known := values[wording]; value != "" && len(known) < 3 && !slices.Contains(known, value) {
			values[wording] = append(known, value)
		}
	}
	for i, a := range entries {
		// With three or more values the lines are a series, such as steps or releases.
		twoValued := len(values[strings.Join(a.words, " ")]) == 2
		for _, b := range entries[i+1:] {
			why := a.contradicts(b.statement)
			// Each section of a file may be about another part of the project, with tools of its own.
			if why == rivalChoice && a.source == b.source && a.Heading != b.Heading || why == opposite && !bothAssert(a, b) {
				continue
			} else if why == "" && twoValued && a.differsInNumber(b.statement) && sameSubject(a, b) {
				why = "They give different numbers for the same thing"
			}
			if why != "" && !apart(a.source, b.source) && len(r.Conflicts) < mostConflicts {
				r.Conflicts = append(r.Conflicts, m.finding(why, a, b))
				doubted[a], doubted[b] = true, true
			}
		}
	}
}

var ordinal = text.Pattern(`(?i)\b(?:step|phase|stage|round|part|day|week|sprint|session|level|tier|option|release|pr|issue) v?\d`)

// sameSubject reports whether two entries with the same words count the same thing. Each topic file has a subject of its own.
func sameSubject(a, b *entry) bool {
	switch {
	case a.code != b.code, ordinal().MatchString(a.prose):
		return false
	case a.source == b.source:
		return a.Heading == b.Heading
	}
	return a.source.kind != Topic || b.source.kind != Topic
}

var verb = text.Pattern(`(?i)\b(?:is|are|has|have|does|do|can)(?:n['’]t|not)?\b`)

// bothAssert tells a claim and its denial from a rule and an item in a list of faults: "No deep nesting", "Deep nesting".
func bothAssert(a, b *entry) bool {
	first, second := instruction().MatchString(a.gist()), instruction().MatchString(b.gist())
	return len(a.denied)+len(b.denied) == 0 || first && second ||
		slices.Equal(a.words, b.words) && (first || second || verb().MatchString(a.prose) || verb().MatchString(b.prose))
}
