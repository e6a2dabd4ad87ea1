package runner

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/state/vault"
)

const (
	mostBacklogLines = 100
	longestPutOff    = 300
)

// PutOff is something that was begun or noted, and is still not done.
type PutOff struct {
	Kind  string    `json:"kind"` // run, spec or item
	Name  string    `json:"name"` // a run's id, a slug or an open item's id
	Text  string    `json:"text"`
	Since time.Time `json:"since"`
	Days  int       `json:"days"`
}

// Backlog is what a project keeps putting off, oldest first.
type Backlog struct {
	Entries []PutOff `json:"entries"`
	Gaps    []string `json:"gaps"` // what could not be read, so that an empty list is not taken for a clean one
}

// Backlog gathers the unfinished runs, the specs whose last tries came to nothing, and the vault's open items.
func (p *Project) Backlog(now time.Time) Backlog {
	b := Backlog{Entries: []PutOff{}, Gaps: []string{}}
	b.addGivenUp(p.Store, b.addUnfinished(p.Store, now))
	b.addOpenItems(p.Repo.Root)
	secrets := text.NewMasker(os.Environ(), nil)
	for i, entry := range b.Entries {
		b.Entries[i].Days, b.Entries[i].Text = daysBetween(entry.Since, now), text.Head(secrets.Mask(entry.Text), longestPutOff)
	}
	slices.SortStableFunc(b.Entries, func(x, y PutOff) int { return x.Since.Compare(y.Since) })
	return b
}

// daysBetween counts changes of date, so that yesterday evening is one day ago.
func daysBetween(from, to time.Time) int {
	date := func(t time.Time) time.Time {
		year, month, day := t.In(to.Location()).Date()
		return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	}
	return max(0, int(date(to).Sub(date(from))/(24*time.Hour)))
}

func (b *Backlog) add(kind, name, what string, since time.Time) {
	b.Entries = append(b.Entries, PutOff{Kind: kind, Name: text.Line(name), Text: text.Line(what), Since: since})
}

func (b *Backlog) missed(err error) bool {
	if err != nil {
		b.Gaps = append(b.Gaps, text.Line(err.Error()))
	}
	return err != nil
}

// addUnfinished returns the slugs that are at work now.
func (b *Backlog) addUnfinished(store *state.Store, now time.Time) (working []string) {
	ids, err := store.IDs()
	b.missed(err)
	for _, id := range ids {
		if store.HasEnded(id) {
			continue
		}
		switch run, err := store.Load(id); {
		case b.missed(err), run.Status.Finished():
		case run.State() == state.Running:
			working = append(working, run.Spec.Slug)
		case run.Outer == "" || run.Gate != nil: // an inner run goes on with its outer one
			stands := map[state.Status]string{state.AtGate: "at the gate", state.OnPause: "paused"}[run.State()]
			b.add("run", id, fmt.Sprintf("%s, untouched for %s (%s): %s %s",
				stands, state.Plural(daysBetween(run.UpdatedAt, now), "day"), text.Head(run.Reason(), 80), run.Asked(), run.Spec.Goal), run.StartedAt)
		}
	}
	return working
}

// addGivenUp reads the history, which outlives the journals.
func (b *Backlog) addGivenUp(store *state.Store, working []string) {
	type tries struct {
		count       int
		first, last time.Time
		settled     bool // a pass came before these
		abandoned   bool
	}
	bySlug := map[string]tries{}
	_, err := store.History(func(row *state.Row) { // the newest first
		t := bySlug[row.Slug]
		if t.settled = t.settled || row.Stands(); !t.settled {
			if t.count++; t.count == 1 {
				t.last, t.abandoned = row.Date, row.Verdict == state.RowAbandoned || row.Undone
			}
			t.first = row.Date
		}
		bySlug[strings.Clone(row.Slug)] = t
	})
	b.missed(err)
	for _, slug := range slices.Sorted(maps.Keys(bySlug)) {
		// Abandoning once is a decision. Beginning again and again is putting off.
		if t := bySlug[slug]; !slices.Contains(working, slug) && (t.count > 1 || t.count == 1 && !t.abandoned) {
			b.add("spec", slug, fmt.Sprintf("runs in a row with no pass: %d, the last on %s", t.count, t.last.Local().Format(time.DateOnly)), t.first)
		}
	}
}

func (b *Backlog) addOpenItems(root string) {
	notes, err := vault.Find()
	if errors.Is(err, vault.ErrNone) || b.missed(err) {
		return
	}
	items, err := notes.OpenItems(vault.ProjectOf(root))
	b.missed(err)
	for _, item := range slices.Backward(items) {
		// A run's own item would count it twice.
		listed := item.Run != "" && slices.ContainsFunc(b.Entries, func(e PutOff) bool { return e.Name == item.Run })
		if since, err := time.ParseInLocation(time.DateOnly, item.Date, time.Local); !listed && !b.missed(err) {
			b.add("item", item.ID, item.Text, since)
		}
	}
}

func (b Backlog) String() string {
	var lines []string
	for _, entry := range b.Entries[:min(len(b.Entries), mostBacklogLines)] {
		lines = append(lines, fmt.Sprintf("%8s  %s %s: %s", state.Plural(entry.Days, "day"), entry.Kind, entry.Name, entry.Text))
	}
	if more := len(b.Entries) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d newer ones", more))
	} else if len(lines) == 0 {
		lines = append(lines, "Nothing is being put off.")
	}
	for _, gap := range b.Gaps[:min(len(b.Gaps), mostBacklogLines)] {
		lines = append(lines, "Not counted: "+gap)
	}
	return strings.Join(lines, "\n")
}
