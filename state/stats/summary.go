package stats

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

// Resolver finds a spec, or the preset that stands in for it.
type Resolver func(root, slug string) (specs.Spec, error)

// Summary is a history added up as it is read, without its rows.
type Summary struct {
	since   time.Time
	damaged int
	levels  map[string]specs.Level
	tidied  bool // the rows come with their names tidied
	rows    int
	byNames map[names]*cell
	cells   []*cell // the one with the newest run first
	bySlug  map[string][]*cell
	endings []ending
	racers  racers
}

// names are what a row calls its spec, agents and level.
type names struct{ slug, maker, checker, autonomy string }

func namesOf(row *state.Row) names { return names{row.Slug, row.Maker, row.Checker, row.Autonomy} }

// tidy makes the names safe to show. "Claude" and "claude" start the same agent.
func (n names) tidy() names {
	name := func(s string) string { return cmp.Or(text.Head(text.Line(s), 120), "unknown") }
	return names{name(n.slug), strings.ToLower(name(n.maker)), strings.ToLower(name(n.checker)), text.Line(n.autonomy)}
}

// cell holds the runs that share their names. Every list of a report is a sum of cells.
type cell struct {
	names
	level         specs.Level
	tally         // of the period; the rest is of all time
	newest        place
	last          state.Row
	sample, clean int // for trust
	newestSampled place
}

// place orders runs by date, since a merge of two branches' histories leaves the rows out of order, then by line.
type place struct {
	date    time.Time
	fromEnd int
}

func (p place) compare(other place) int {
	return cmp.Or(p.date.Compare(other.date), other.fromEnd-p.fromEnd)
}

// Summarise reads a project's history for a report on the runs that ended at or after since. The zero time takes in
// every run. With an error comes the summary of no runs.
func Summarise(store *state.Store, resolve Resolver, since time.Time) (*Summary, error) {
	s := newSummary(since, nil)
	var err error
	if s.damaged, err = store.History(s.add); err != nil {
		return newSummary(since, nil), fmt.Errorf("read the run history: %w", err)
	}
	s.arrange()
	s.levels = levelsOf(store, resolve, maps.Keys(s.bySlug))
	return s, nil
}

func levelsOf(store *state.Store, resolve Resolver, slugs iter.Seq[string]) map[string]specs.Level {
	levels := map[string]specs.Level{}
	for slug := range slugs {
		if spec, err := resolve(store.Root, slug); err == nil {
			levels[slug] = spec.Autonomy
		}
	}
	return levels
}

// Standings is a summary for Trust and Last alone: no run is in its period.
func Standings(store *state.Store, resolve Resolver) (*Summary, error) {
	return Summarise(store, resolve, time.Date(10001, 1, 1, 0, 0, 0, 0, time.UTC))
}

func newSummary(since time.Time, levels map[string]specs.Level) *Summary {
	return &Summary{since: since, levels: levels, byNames: map[names]*cell{}, bySlug: map[string][]*cell{}, racers: racers{}}
}

// add takes the rows from the last to the first.
func (s *Summary) add(row *state.Row) {
	settle(row)
	s.rows++
	at, c := place{row.Date, s.rows}, s.byNames[namesOf(row)]
	if c == nil {
		c = &cell{newest: at, last: *row}
		if c.names = namesOf(&c.last); !s.tidied {
			c.names = c.tidy()
		}
		level, _ := specs.ParseLevel(c.autonomy)
		c.level, s.byNames[namesOf(&c.last)], s.cells = cmp.Or(level, specs.L1), c, append(s.cells, c)
	} else if row.Date.After(c.newest.date) {
		c.newest, c.last = at, *row
	}
	if !row.Scripted {
		if c.sample++; c.sample == 1 || row.Date.After(c.newestSampled.date) {
			c.newestSampled = at
		}
		c.clean += count(row.Stands() && row.Overturned == 0 && !row.Flagged)
	}
	if inPeriod(row.Date, s.since) {
		c.add(row)
		s.endings = appendEnding(s.endings, row.Date, row.Stands())
		s.racers.add(row)
	}
}

func inPeriod(date, since time.Time) bool { return since.IsZero() || !date.Before(since) }

// implausible bounds one run's dollars and seconds, so that a hand-edited row cannot overflow a sum.
const implausible = 1e9

func settle(row *state.Row) {
	row.Date = row.Date.UTC()
	if row.CostUSD != nil && (*row.CostUSD < 0 || *row.CostUSD > implausible) {
		row.CostUSD = nil
	}
	if row.Seconds > implausible {
		row.Seconds = 0
	}
}

// arrange follows the last add.
func (s *Summary) arrange() {
	slices.SortFunc(s.cells, func(a, b *cell) int { return b.newest.compare(a.newest) })
	for _, c := range s.cells {
		s.bySlug[c.slug] = append(s.bySlug[c.slug], c)
	}
}

// Last is a spec's newest run, or nil.
func (s *Summary) Last(slug string) *state.Row {
	if len(s.bySlug[slug]) == 0 {
		return nil
	}
	c := s.bySlug[slug][0]
	row := c.last
	c.apply(&row)
	return &row
}

func (n names) apply(row *state.Row) {
	row.Slug, row.Maker, row.Checker, row.Autonomy = n.slug, n.maker, n.checker, n.autonomy
}
