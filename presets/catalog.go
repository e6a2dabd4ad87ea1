package presets

import (
	"slices"
	"strings"
	"time"

	"loopgate/specs"
	"loopgate/state"
)

// Listing is a spec or preset that can be named to `run`. Its JSON form is the output of `loopgate list --json`.
type Listing struct {
	Slug      string      `json:"slug"`
	Path      string      `json:"path,omitempty"` // empty for a preset
	Autonomy  specs.Level `json:"autonomy,omitempty"`
	MaxRounds int         `json:"maxRounds,omitempty"`
	Goal      string      `json:"goal,omitempty"`
	Error     string      `json:"error,omitempty"` // why it is broken
	Last      *Outcome    `json:"last"`            // null if it has never run

	Spec specs.Spec `json:"-"`
}

// Outcome is how a spec's latest run stands.
type Outcome struct {
	Run      string       `json:"run,omitempty"` // empty for a run of loopAI's
	State    state.Status `json:"state"`
	Rounds   int          `json:"rounds"`
	Date     time.Time    `json:"date"`
	Undone   bool         `json:"undone,omitempty"`
	Conflict bool         `json:"conflict,omitempty"`
	Maker    string       `json:"-"` // of a run whose journal is here

	Recommendation state.Recommendation `json:"recommendation,omitempty"` // of a review
}

// Catalog lists the project's specs, then the presets that they do not replace.
func Catalog(store *state.Store) ([]Listing, error) {
	entries, err := specs.List(store.Root)
	if err != nil {
		return nil, err
	}
	for _, name := range Names() {
		if spec, _ := Spec(name); !slices.ContainsFunc(entries, func(e specs.Entry) bool { return e.Slug == name }) {
			entries = append(entries, specs.Entry{Slug: name, Spec: spec})
		}
	}
	recorded, err := lastRecorded(store)
	if err != nil {
		return nil, err
	}
	var listings []Listing
	for _, entry := range entries {
		listing := Listing{Slug: entry.Slug, Path: entry.Path, Last: lastOutcome(store, entry.Slug, recorded[entry.Slug])}
		if entry.Err != nil {
			listing.Error = strings.TrimPrefix(entry.Err.Error(), store.Root+"/")
		} else {
			listing.Spec, listing.Autonomy, listing.MaxRounds, listing.Goal = entry.Spec, entry.Spec.Autonomy, entry.Spec.MaxRounds, entry.Spec.Goal
		}
		listings = append(listings, listing)
	}
	return listings, nil
}

// lastRecorded reads the history, which outlives journals and holds the runs of loopAI and of other clones.
func lastRecorded(store *state.Store) (map[string]*Outcome, error) {
	states := map[string]state.Status{state.RowPass: state.Accepted, state.RowNoPass: state.NoPass, state.RowAbandoned: state.Abandoned}
	outcomes := map[string]*Outcome{}
	_, err := store.History(func(row *state.Row) {
		if last := outcomes[row.Slug]; last == nil || row.Date.After(last.Date) {
			outcomes[strings.Clone(row.Slug)] = &Outcome{Run: strings.Clone(row.Run), State: states[row.Verdict], Rounds: row.Rounds, Date: row.Date, Conflict: row.Conflict,
				Undone: row.Undone, Recommendation: row.Recommendation}
		}
	})
	return outcomes, err
}

// lastOutcome chooses between a spec's latest journal and its last row in the history.
func lastOutcome(store *state.Store, slug string, last *Outcome) *Outcome {
	if id, err := store.Latest(slug); err == nil {
		run, err := store.Load(id)
		if err == nil && (last == nil || last.Run == "" || last.Run == id || !run.Status.Finished() || run.UpdatedAt.After(last.Date)) {
			return &Outcome{id, run.State(), len(run.Rounds), run.UpdatedAt, run.Undone, run.InConflict(), run.Spec.Maker, run.Recommendation()}
		}
	}
	return last
}

func (o *Outcome) String() string {
	switch {
	case o == nil:
		return "never run"
	case o.Undone:
		return "undone"
	case o.Conflict:
		return "conflict"
	case o.State == state.Accepted && o.Recommendation == state.RequestChanges:
		return o.Recommendation.Words()
	}
	return map[state.Status]string{
		state.Running: "running", state.AtGate: "at the gate", state.OnPause: "paused",
		state.Accepted: "PASS", state.NoPass: "NO PASS", state.Abandoned: "abandoned",
	}[o.State]
}
