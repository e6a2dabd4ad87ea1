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
	Damaged int
	Levels  map[string]specs.Level // lacks a spec that is gone or broken

	runs     []*Run // oldest first
	tidied   map[names]*names
	outcomes map[state.Row]*state.Row
}

// Run is a row in a third of the memory: it shares with other runs what they have in common.
type Run struct {
	names   *names
	outcome *state.Row // the verdict, counts and flags
	id      string
	date    time.Time
	seconds float64
	tokens  int64
	cost    float64
}

// In an outcome, these stand for a figure that the run holds.
var (
	someTokens int64
	someCost   float64
)

// Row gives the run with its names safe to show.
func (r *Run) Row() state.Row {
	row := *r.outcome
	r.names.apply(&row)
	row.Run, row.Date, row.Seconds = r.id, r.date, r.seconds
	if row.Tokens != nil {
		row.Tokens = &r.tokens
	}
	if row.CostUSD != nil {
		row.CostUSD = &r.cost
	}
	return row
}

// Load reads a project's history.
func Load(store *state.Store, resolve Resolver) (History, error) {
	var h History
	damaged, err := store.History(h.Add)
	if err != nil {
		return History{}, fmt.Errorf("read the run history: %w", err)
	}
	slices.Reverse(h.runs)
	slices.SortStableFunc(h.runs, func(a, b *Run) int { return a.date.Compare(b.date) })
	var slugs []string
	for _, shown := range h.tidied {
		slugs = append(slugs, shown.slug)
	}
	slices.Sort(slugs)
	h.Damaged, h.Levels = damaged, levelsOf(store, resolve, slices.Values(slices.Compact(slugs)))
	return h, nil
}

// Add puts a run at the end.
func (h *History) Add(read *state.Row) {
	if h.runs == nil {
		h.tidied, h.outcomes = map[names]*names{}, map[state.Row]*state.Row{}
	}
	row := *read
	settle(&row)
	run := &Run{names: h.tidied[namesOf(&row)], id: row.Run, date: row.Date, seconds: row.Seconds}
	if run.names == nil {
		raw := namesOf(&row)
		run.names = new(raw.tidy())
		h.tidied[raw] = run.names
	}
	names{}.apply(&row)
	row.Agent, row.Run, row.Date, row.Seconds = "", "", time.Time{}, 0
	if row.Tokens != nil {
		run.tokens, row.Tokens = *row.Tokens, &someTokens
	}
	if row.CostUSD != nil {
		run.cost, row.CostUSD = *row.CostUSD, &someCost
	}
	if run.outcome = h.outcomes[row]; run.outcome == nil {
		run.outcome = new(row)
		h.outcomes[*run.outcome] = run.outcome
	}
	h.runs = append(h.runs, run)
}

// Len counts the runs of all time.
func (h *History) Len() int { return len(h.runs) }

// Report sums up the runs that ended at or after since. The zero time takes in every run.
func (h *History) Report(since time.Time) Report {
	s := newSummary(since, h.Levels)
	s.damaged, s.tidied, s.endings = h.Damaged, true, make([]ending, 0, len(h.runs))
	for _, run := range slices.Backward(h.runs) {
		row := run.Row()
		s.add(&row)
	}
	s.arrange()
	return s.Report()
}

// Runs lists the runs behind some figures of Report(since), oldest first.
func (h *History) Runs(behind Figures, since time.Time) []*Run {
	runs := make([]*Run, 0, behind.Runs)
	for _, run := range h.runs {
		if inPeriod(run.date, since) && behind.of.has(run.names) {
			runs = append(runs, run)
		}
	}
	return runs
}
