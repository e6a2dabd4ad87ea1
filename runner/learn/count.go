package learn

import (
	"context"
	"slices"
	"time"

	"loopgate/state"
	"loopgate/state/vault"
)

const (
	// runsCompared is how far back a finding is looked for.
	runsCompared = 30
	mostDrafts   = 10 // of each source, for one run
)

// draft is a lesson as one run put it.
type draft struct {
	source, text, target, change string
	by                           *witness
}

// draftsOf finds the lessons that need no agent: the user's rejection notes, and blockers that another run had too.
func (l *Learner) draftsOf(w *witness) (drafts []draft) {
	line := l.liner(w.Run)
	for _, note := range w.Notes {
		if note.Kind == state.Rejection && len(drafts) < mostDrafts {
			drafts = append(drafts, draft{fromRejection, line(note.Text), nameTarget("spec", w.Run), line(note.Text), w})
		}
	}
	own := blockersOf(w.Run)
	if len(own) == 0 {
		return drafts
	}
	ids, _ := l.project.Store.IDs() // with none to compare, nothing recurs
	for _, finding := range own[:min(len(own), mostDrafts)] {
		said, found := line(finding), len(drafts)
		as := func(by *witness, words string) draft {
			return draft{fromFinding, words, nameTarget("spec", by.Run), "Earlier work had this fault, so check for it: " + words, by}
		}
		for _, id := range slices.Backward(ids[:min(len(ids), runsCompared)]) {
			other := l.witness(id)
			if id == w.ID || other == nil || !Reflects(other.Run) || time.Since(other.UpdatedAt) > shelfLife {
				continue
			}
			if slices.ContainsFunc(blockersOf(other.Run), func(theirs string) bool { return same(said, theirs) }) {
				drafts = append(drafts, as(other, said))
			}
		}
		if len(drafts) > found {
			drafts = append(drafts, as(w, said))
		}
	}
	return drafts
}

// blockersOf leaves out what the user waived, which was no fault.
func blockersOf(run *state.Run) (texts []string) {
	for _, entry := range run.Ledger {
		if entry.Severity == state.Blocker && entry.State != state.Waived {
			texts = append(texts, entry.Text)
		}
	}
	return texts
}

// count files each draft under the lesson that it repeats, or a new one. It returns the last one's lesson too.
func (l *Learner) count(ctx context.Context, c *vault.Change, drafts []draft) (seen []Seen, last vault.Lesson, err error) {
	seen = []Seen{}
	if len(drafts) == 0 {
		return seen, last, nil
	}
	lessons, err := c.Lessons(l.scope)
	if err != nil {
		return nil, last, err
	}
	for _, d := range drafts {
		fresh := vault.NewLesson(l.scope, d.text)
		at := slices.IndexFunc(lessons, func(known vault.Lesson) bool {
			return known.Status != vault.Merged && (known.ID == fresh.ID || slices.Contains(known.Aliases, fresh.ID) ||
				slices.ContainsFunc(wordings(known), func(words string) bool { return same(d.text, words) }))
		})
		if at < 0 {
			if taken, err := c.Read(fresh.Note); err != nil || taken != "" { // a damaged note, which `memory lessons` names
				last = fresh
				continue
			}
			at, lessons = len(lessons), append(lessons, fresh)
		}
		lesson := &lessons[at]
		propose(lesson, d)
		before := len(lesson.Sightings)
		lesson.See(vault.Sighting{At: d.by.UpdatedAt, Run: d.by.ID, Source: d.source, Text: d.text, Echo: l.shown(ctx, d.by, *lesson, d.source)})
		if err := c.SaveLesson(l.scope, *lesson); err != nil {
			return nil, last, err
		}
		if last = *lesson; len(lesson.Sightings) > before {
			seen = slices.DeleteFunc(seen, func(s Seen) bool { return s.ID == lesson.ID })
			seen = append(seen, Seen{lesson.ID, lesson.Text, d.source, lesson.Sightings[before].Echo})
		}
	}
	return seen, last, nil
}

// propose keeps a lesson's first usable proposal. One that runs of two specs agree on belongs to the whole project.
func propose(lesson *vault.Lesson, d draft) {
	if lesson.Status != vault.Proposed {
		return
	}
	have, err := proposal(lesson.Target, lesson.Change)
	next, nextErr := proposal(d.target, d.change)
	switch {
	case lesson.Target == "" || lesson.Change == "" || (err != nil && nextErr == nil):
		lesson.Target, lesson.Change = d.target, d.change
	case err == nil && nextErr == nil && have.kind == specKind && next.kind == specKind && have.path != next.path:
		lesson.Target = contextTarget
	}
}

// proposal vets what can be told without opening the target.
func proposal(name, line string) (target, error) {
	t, err := targetOf(name)
	switch {
	case err != nil:
		return t, err
	case line == "":
		return t, errNoTarget
	}
	return t, vetWording(line)
}
