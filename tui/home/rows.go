package home

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"loopgate/presets"
	"loopgate/runner/grill"
	"loopgate/specs"
	"loopgate/state"
	"loopgate/state/stats"
)

type section string

const (
	unfinishedRuns section = "Runs"
	firstStep      section = "Start here"
	ownSpecs       section = "Specs"
	builtIn        section = "Presets"
)

// row is one line that can be selected.
type row struct {
	section section
	slug    string
	path    string
	spec    specs.Spec
	err     error // why the spec cannot be loaded
	run     runSummary
	last    *state.Row // the newest finished run
	trust   stats.Trust
}

// runSummary is a copy of what the screen shows of a run, since the next poll changes the run itself.
type runSummary struct {
	id, task, reason, spend string
	state                   state.Status
	gate                    state.GateKind
	phase                   state.Phase
	round, rounds           int
	updated                 time.Time
	scripted                bool
}

func (r runSummary) unfinished() bool { return r.id != "" && !r.state.Finished() }

// overview is all that the screen shows.
type overview struct {
	rows   []row
	agent  string // plays the roles that a spec leaves open
	config specs.Config
	err    error
}

// reader keeps its place in each journal between polls. One poll runs at a time.
type reader struct {
	store     *state.Store
	followers map[string]*state.Follower
	statuses  map[string]state.Status
	history   *stats.Summary
}

func (r *reader) read(fresh bool) overview {
	runs, runsErr := r.latestRuns()
	entries, listErr := specs.List(r.store.Root)
	config, configErr := specs.LoadConfig(r.store.Root)
	statuses := map[string]state.Status{}
	for _, run := range runs {
		statuses[run.id] = run.state
	}
	var historyErr error
	if fresh || r.history == nil || !maps.Equal(statuses, r.statuses) {
		r.history, historyErr = stats.Standings(r.store, presets.Resolve)
		r.statuses = statuses
	}
	var all []row
	for _, entry := range entries {
		all = append(all, row{section: ownSpecs, slug: entry.Slug, path: entry.Path, spec: entry.Spec, err: entry.Err})
	}
	if len(all) == 0 {
		all = []row{{section: firstStep}}
	}
	for _, name := range presets.Names() {
		if spec, _ := presets.Spec(name); !slices.ContainsFunc(entries, func(e specs.Entry) bool { return e.Slug == name }) {
			all = append(all, row{section: builtIn, slug: name, spec: spec})
		}
	}
	for i := range all {
		slug := all[i].slug
		all[i].run, all[i].trust, all[i].last = runs[slug], r.history.Trust(slug), r.history.Last(slug)
	}
	return overview{append(runRows(runs), all...), grill.StandIn(config), config, errors.Join(runsErr, listErr, configErr, historyErr)}
}

// runRows puts first the runs that wait for a person.
func runRows(runs map[string]runSummary) []row {
	var rows []row
	for slug, run := range runs {
		if run.unfinished() {
			rows = append(rows, row{section: unfinishedRuns, slug: slug, run: run})
		}
	}
	urgency := []state.Status{state.AtGate, state.Running, state.OnPause}
	slices.SortFunc(rows, func(a, b row) int {
		return cmp.Or(slices.Index(urgency, a.run.state)-slices.Index(urgency, b.run.state), cmp.Compare(b.run.id, a.run.id))
	})
	return rows
}

// latestRuns reads each spec's newest run. No older one can be unfinished.
func (r *reader) latestRuns() (map[string]runSummary, error) {
	ids, err := r.store.IDs()
	runs, followers := map[string]runSummary{}, map[string]*state.Follower{}
	for _, id := range ids {
		slug := state.SlugOf(id)
		if _, seen := runs[slug]; seen {
			continue
		}
		followers[id], runs[slug] = cmp.Or(r.followers[id], r.store.Follow(id)), runSummary{}
		if _, err := followers[id].Poll(); err != nil {
			delete(followers, id) // it may be only just starting; `loopgate status` explains a damaged one
			continue
		}
		run := followers[id].Run
		summary := runSummary{
			id: id, task: cmp.Or(run.Task, run.Spec.Goal), reason: run.Reason(), spend: run.Spend().String(), state: run.State(),
			phase: run.Phase, round: len(run.Rounds), rounds: run.MaxRounds, updated: run.UpdatedAt, scripted: run.Scripted,
		}
		if run.Gate != nil {
			summary.gate = run.Gate.Kind
		}
		runs[slug] = summary
	}
	r.followers = followers
	return runs, err
}
