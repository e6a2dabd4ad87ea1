package stats

import (
	"fmt"
	"slices"
	"time"

	"loopgate/specs"
	"loopgate/state"
)

// History is a project's finished runs, and the level that each of their specs has now. It is for showing the runs
// one by one; a Summary gives their figures in far less memory.
type History struct {
	Rows    []*state.Row // oldest first
	Damaged int
	Levels  map[string]specs.Level // lacks a spec that is gone or broken
}

// Load reads a project's history.
func Load(store *state.Store, resolve Resolver) (History, error) {
	h, tidied := History{}, map[names]names{}
	var err error
	h.Damaged, err = store.History(func(read *state.Row) {
		row := read.Clone()
		shown, seen := tidied[namesOf(&row)]
		if !seen {
			shown = namesOf(&row).tidy()
			tidied[namesOf(&row)] = shown
		}
		shown.apply(&row)
		settle(&row)
		h.Rows = append(h.Rows, &row)
	})
	if err != nil {
		return History{}, fmt.Errorf("read the run history: %w", err)
	}
	slices.Reverse(h.Rows)
	slices.SortStableFunc(h.Rows, func(a, b *state.Row) int { return a.Date.Compare(b.Date) })
	var slugs []string
	for _, shown := range tidied {
		slugs = append(slugs, shown.slug)
	}
	slices.Sort(slugs)
	h.Levels = levelsOf(store, resolve, slices.Values(slices.Compact(slugs)))
	return h, nil
}

// Report sums up the runs that ended at or after since. The zero time takes in every run.
func (h History) Report(since time.Time) Report {
	s := newSummary(since, h.Levels)
	s.damaged, s.tidied = h.Damaged, true
	for _, row := range slices.Backward(h.Rows) {
		s.add(row)
	}
	s.arrange()
	return s.Report()
}

// Runs lists the runs behind some figures of Report(since), oldest first.
func (h History) Runs(behind Figures, since time.Time) []*state.Row {
	var rows []*state.Row
	for _, row := range h.Rows {
		if inPeriod(row, since) && behind.of.has(row) {
			rows = append(rows, row)
		}
	}
	return rows
}
