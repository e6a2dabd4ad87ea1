// Package stats works out what the run history says about each spec, pairing and checker.
// Layer: state.
package stats

import (
	"cmp"
	"slices"
	"time"

	"loopgate/state"
)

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
	Races       []Racer    `json:"races,omitempty"`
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

// Report sums up the runs of the summary's period. Each list starts with what ran last.
func (s *Summary) Report() Report {
	report := Report{Version: state.Version, DamagedRows: s.damaged, Specs: []Spec{}, Checkers: []Checker{}}
	report.Races = s.racers.list()
	if !s.since.IsZero() {
		report.Since = new(s.since.UTC())
	}
	cells := slices.DeleteFunc(slices.Clone(s.cells), func(c *cell) bool { return c.runs == 0 })
	report.Total, report.Pairings, report.Trend = sum(cells, group{}), pairings(cells, ""), trendOf(s.endings, trendBuckets, time.UTC)
	for _, part := range split(cells, func(c *cell) group { return group{slug: c.slug} }) {
		slug := part[0].slug
		report.Specs = append(report.Specs, Spec{slug, sum(part, group{slug: slug}), s.Trust(slug), pairings(part, slug)})
	}
	for _, part := range split(cells, func(c *cell) group { return group{checker: c.checker} }) {
		report.Checkers = append(report.Checkers, Checker{part[0].checker, sum(part, group{checker: part[0].checker})})
	}
	return report
}

func pairings(cells []*cell, slug string) []Pairing {
	all := []Pairing{}
	for _, part := range split(cells, func(c *cell) group { return group{maker: c.maker, checker: c.checker} }) {
		maker, checker := part[0].maker, part[0].checker
		all = append(all, Pairing{maker, checker, sum(part, group{slug, maker, checker})})
	}
	return all
}

// group picks runs by name. An empty name stands for any.
type group struct{ slug, maker, checker string }

func (g group) has(n *names) bool {
	return group{cmp.Or(g.slug, n.slug), cmp.Or(g.maker, n.maker), cmp.Or(g.checker, n.checker)} == group{n.slug, n.maker, n.checker}
}

// split groups cells by key, in the order of each group's first cell.
func split(cells []*cell, key func(*cell) group) [][]*cell {
	var groups [][]*cell
	index := map[group]int{}
	for _, c := range cells {
		at, seen := index[key(c)]
		if !seen {
			at, groups = len(groups), append(groups, nil)
			index[key(c)] = at
		}
		groups[at] = append(groups[at], c)
	}
	return groups
}
