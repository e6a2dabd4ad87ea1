// Package stats works out what the run history says about each spec, pairing and checker.
package stats

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

// History is a project's finished runs, and the level that each of their specs has now.
type History struct {
	Rows    []state.Row // oldest first
	Damaged int
	Levels  map[string]specs.Level // lacks a spec that is gone or broken
}

// implausible bounds one run's dollars and seconds, so that a hand-edited row cannot overflow a sum.
const implausible = 1e9

// Load reads a project's history. resolve finds a spec, or the preset that stands in for it.
func Load(store *state.Store, resolve func(root, slug string) (specs.Spec, error)) (History, error) {
	rows, damaged, err := store.History()
	if err != nil {
		return History{}, fmt.Errorf("read the run history: %w", err)
	}
	h := History{Rows: rows, Damaged: damaged, Levels: map[string]specs.Level{}}
	for i := range rows {
		row := &rows[i]
		row.Slug, row.Autonomy = name(row.Slug), text.Line(row.Autonomy)
		// "Claude" and "claude" start the same agent.
		row.Maker, row.Checker = strings.ToLower(name(row.Maker)), strings.ToLower(name(row.Checker))
		row.Date = row.Date.UTC()
		if row.CostUSD != nil && (*row.CostUSD < 0 || *row.CostUSD > implausible) {
			row.CostUSD = nil
		}
		if row.Seconds > implausible {
			row.Seconds = 0
		}
	}
	// A merge of two branches' histories leaves the rows out of order.
	slices.SortStableFunc(rows, func(a, b state.Row) int { return a.Date.Compare(b.Date) })
	for _, runs := range split(rows, bySpec) {
		if spec, err := resolve(store.Root, runs[0].Slug); err == nil {
			h.Levels[runs[0].Slug] = spec.Autonomy
		}
	}
	return h, nil
}

func name(s string) string { return cmp.Or(text.Head(text.Line(s), 120), "unknown") }

// Report is the history of one period. Its JSON form is the output of `loopgate stats --json`.
type Report struct {
	Version     int        `json:"version"`
	Since       *time.Time `json:"since"`
	DamagedRows int        `json:"damagedRows"`
	Total       Figures    `json:"total"`
	Specs       []Spec     `json:"specs"`
	Pairings    []Pairing  `json:"pairings"`
	Checkers    []Checker  `json:"checkers"`
	Trend       Trend      `json:"trend"`
}

// Spec is the figures of one spec.
type Spec struct {
	Slug string `json:"slug"`
	Figures
	Trust    Trust     `json:"trust"`
	Pairings []Pairing `json:"pairings"`
}

// Pairing is the figures of one maker with one checker.
type Pairing struct {
	Maker   string `json:"maker"`
	Checker string `json:"checker"`
	Figures
}

// Name reads "claude -> gemini".
func (p Pairing) Name() string { return p.Maker + " -> " + p.Checker }

// Checker is the figures of one checker, whichever maker it judged.
type Checker struct {
	Checker string `json:"checker"`
	Figures
}

const trendBuckets = 30

// Report sums up the runs that ended at or after since. The zero time takes in every run.
// Each list starts with what ran last.
func (h History) Report(since time.Time) Report {
	report := Report{Version: state.Version, DamagedRows: h.Damaged, Specs: []Spec{}, Checkers: []Checker{}}
	rows := h.Rows
	if !since.IsZero() {
		report.Since = new(since.UTC())
		rows = slices.DeleteFunc(slices.Clone(rows), func(row state.Row) bool { return row.Date.Before(since) })
	}
	report.Total, report.Pairings, report.Trend = sum(rows), pairings(rows), TrendOf(rows, trendBuckets, time.UTC)
	for _, runs := range split(rows, bySpec) {
		slug := runs[0].Slug
		report.Specs = append(report.Specs, Spec{slug, sum(runs), h.Trust(slug), pairings(runs)})
	}
	for _, runs := range split(rows, func(row state.Row) string { return row.Checker }) {
		report.Checkers = append(report.Checkers, Checker{runs[0].Checker, sum(runs)})
	}
	return report
}

func pairings(rows []state.Row) []Pairing {
	all := []Pairing{}
	for _, runs := range split(rows, func(row state.Row) string { return row.Maker + "\n" + row.Checker }) {
		all = append(all, Pairing{runs[0].Maker, runs[0].Checker, sum(runs)})
	}
	return all
}

func bySpec(row state.Row) string { return row.Slug }

// split groups rows by key. The group with the newest row comes first; inside one, the order stays.
func split(rows []state.Row, key func(state.Row) string) [][]state.Row {
	var groups [][]state.Row
	index := map[string]int{}
	for _, row := range slices.Backward(rows) {
		at, seen := index[key(row)]
		if !seen {
			at, groups = len(groups), append(groups, nil)
			index[key(row)] = at
		}
		groups[at] = append(groups[at], row)
	}
	for _, group := range groups {
		slices.Reverse(group)
	}
	return groups
}
