package home

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"loopgate/agents"
	"loopgate/internal/git"
	"loopgate/internal/repolist"
	"loopgate/presets"
	"loopgate/specs"
	"loopgate/state"
	"loopgate/state/stats"
	"loopgate/tui/internal/board"
)

type section string

const (
	needsYou  section = "Needs you"
	working   section = "Working"
	queued    section = "Queued"
	finished  section = "Finished"
	search    section = "Search"
	firstStep section = "Start here"
	ownSpecs  section = "Specs"
	builtIn   section = "Presets"
)

var sectionOf = map[board.Kind]section{
	board.Gate: needsYou, board.Paused: needsYou, board.Working: working, board.Queued: queued, board.Finished: finished,
}

// offer is what a row does that is neither a run nor a spec.
type offer string

const (
	firstTask offer = "Describe a task"
	firstSpec offer = "Write your first spec"
	noMatch   offer = "No run has those words"
	showOlder offer = "Show more"
)

// row is one line that can be selected: a run, a spec or an offer.
type row struct {
	section section
	card    board.Card
	offer   offer

	slug  string
	path  string
	spec  specs.Spec
	err   error      // why the spec cannot be loaded
	open  board.Card // the unfinished run of a spec that asks for no task, and so has one at a time
	last  *state.Row // the newest finished run
	trust stats.Trust
}

func (r row) isRun() bool { return r.card.ID != "" }

func (r row) isGate() bool { return r.isRun() && r.card.Kind == board.Gate }

func (r row) isPausedBeside(other row) bool {
	return other.card.Kind == board.Paused && other.card.Root == r.card.Root && !r.same(other)
}

func (r row) same(other row) bool {
	return r.card.Same(other.card) && r.offer == other.offer && r.slug == other.slug
}

// overview is all that the screen shows.
type overview struct {
	rows      []row
	older     int      // finished runs that are left out
	installed []string // the built-in agents
	config    specs.Config
	err       error
}

// query is what the user has asked to see.
type query struct {
	everywhere bool // the runs of all their repositories
	finished   int
	words      string // that a run must have; the specs are then left out
}

// reader keeps what it has read between polls. One poll runs at a time.
type reader struct {
	store   *state.Store
	boards  map[string]*board.Reader // by root
	endings map[string]time.Time     // of the runs shown when the history was read
	history *stats.Summary
}

func (r *reader) read(q query, fresh bool, now time.Time) overview {
	cards, older, runsErr := r.cards(q, now)
	entries, listErr := specs.List(r.store.Root)
	config, configErr := specs.LoadConfig(r.store.Root)
	var rows []row
	endings := map[string]time.Time{}
	for _, card := range cards {
		if rows = append(rows, row{section: sectionOf[card.Kind], card: card}); card.Status.Finished() {
			endings[card.ID] = card.Updated
		}
	}
	var historyErr error
	if fresh || r.history == nil || !maps.Equal(endings, r.endings) {
		r.history, historyErr = stats.Standings(r.store, presets.Resolve)
		r.endings = endings
	}
	if older > 0 {
		rows = append(rows, row{section: finished, offer: showOlder})
	} else if len(rows) == 0 && q.words != "" {
		rows = []row{{section: search, offer: noMatch}}
	} else if len(rows)+len(entries) == 0 {
		rows = []row{{section: firstStep, offer: firstTask}, {section: firstStep, offer: firstSpec}}
	}
	if q.words == "" {
		rows = append(rows, r.specRows(entries, cards)...)
	}
	return overview{rows, older, agents.Installed(), config, errors.Join(runsErr, listErr, configErr, historyErr)}
}

func (r *reader) cards(q query, now time.Time) (cards []board.Card, older int, err error) {
	depth := q.finished
	if q.words != "" {
		depth = math.MaxInt
	}
	cards, older, err = r.boards[r.store.Root].Read(now, depth)
	if q.everywhere {
		for _, other := range r.others() {
			more, left, _ := other.Read(now, depth) // a fault there is shown at home there
			cards, older = append(cards, more...), older+left
		}
	}
	if q.words != "" {
		cards = slices.DeleteFunc(cards, func(c board.Card) bool { return !c.Has(q.words) })
	}
	board.Sort(cards)
	if first := slices.IndexFunc(cards, func(c board.Card) bool { return c.Kind == board.Finished }); first >= 0 && len(cards) > first+q.finished {
		cards, older = cards[:first+q.finished], older+len(cards)-first-q.finished
	}
	return cards, older, err
}

// others are the user's other checkouts that still exist.
func (r *reader) others() (others []*board.Reader) {
	for _, root := range repolist.All() {
		if at, found := git.Locate(root); r.boards[root] == nil && found && at.Root == root {
			r.boards[root] = &board.Reader{Store: state.NewStore(root, cmp.Or(at.Common, at.GitDir))}
		}
		if other := r.boards[root]; other != nil && root != r.store.Root && !slices.Contains(others, other) {
			others = append(others, other)
		}
	}
	return others
}

func (r *reader) specRows(entries []specs.Entry, cards []board.Card) (rows []row) {
	for _, entry := range entries {
		rows = append(rows, row{section: ownSpecs, slug: entry.Slug, path: entry.Path, spec: entry.Spec, err: entry.Err})
	}
	for _, name := range presets.Names() {
		if spec, _ := presets.Spec(name); !slices.ContainsFunc(entries, func(e specs.Entry) bool { return e.Slug == name }) {
			rows = append(rows, row{section: builtIn, slug: name, spec: spec})
		}
	}
	for i, spec := range rows {
		rows[i].trust, rows[i].last = r.history.Trust(spec.slug), r.history.Last(spec.slug)
		for _, card := range cards {
			if card.Root == r.store.Root && card.Slug == spec.slug && !card.Status.Finished() && spec.spec.Ask == "" {
				rows[i].open = card
			}
		}
	}
	return rows
}
