package learn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopgate/state/vault"
)

const (
	// leastRuns is how many independent runs or chats must have met a lesson.
	leastRuns = 2
	// shelfLife is how long a sighting counts. A lesson with no younger one has expired.
	shelfLife = 60 * 24 * time.Hour
)

// Where a proposed lesson stands. One that has been decided has its status instead.
const (
	Ready   = "ready" // for the verifier, and then the gate
	Held    = "held"
	Refused = "refused"
	Expired = "expired"
)

// Standing is a lesson with its evidence weighed.
type Standing struct {
	ID        string     `json:"id"`
	Text      string     `json:"text"`
	Target    string     `json:"target"`
	Change    string     `json:"change"`
	State     string     `json:"state"`
	Why       string     `json:"why"`
	Runs      []string   `json:"runs"` // the independent ones, and the separate chats
	Sightings []Weighed  `json:"sightings"`
	AppliedAt *time.Time `json:"appliedAt,omitempty"`
	Commit    string     `json:"commit,omitempty"`
	Effect    *Effect    `json:"effect,omitempty"`
	Note      string     `json:"note"`
	lesson    vault.Lesson
}

// Weighed is a sighting, and why it does not count if it does not.
type Weighed struct {
	vault.Sighting
	Discounted string `json:"discounted,omitempty"`
}

// MarshalJSON gives a chat's sighting its `discounted` field even when it counts, since scripts have always found one there.
func (w Weighed) MarshalJSON() ([]byte, error) {
	shown := struct {
		vault.Sighting
		Discounted *string `json:"discounted,omitempty"`
	}{Sighting: w.Sighting}
	if w.Discounted != "" || ofChat(w.Sighting) {
		shown.Discounted = &w.Discounted
	}
	return json.Marshal(shown)
}

// Survey is all of a project's lessons.
type Survey struct {
	Lessons []Standing `json:"lessons"`
	Damaged []string   `json:"damaged"` // notes that cannot be read, and why
}

// Survey weighs every lesson against the journals and its target as they are now. It calls no agent.
func (l *Learner) Survey(ctx context.Context) (Survey, error) {
	lessons, damaged, err := l.vault.Lessons(l.scope)
	if err != nil {
		return Survey{}, err
	}
	effects, err := effectsOf(l.project.Store, lessons)
	l.sessions = nil // a chat may have closed out since they were read
	survey := Survey{[]Standing{}, append(append([]string{}, damaged...), l.chats().damaged...)}
	for i, lesson := range l.withAdopted(lessons) {
		if lesson.Status == vault.Merged {
			continue
		}
		standing := l.weigh(ctx, lesson)
		if i >= len(lessons) { // it has no note of its own yet
			standing.Note = l.chats().byID[lesson.Sightings[0].Run].Note
		}
		if at := slices.IndexFunc(effects, func(e Effect) bool { return e.Lesson == lesson.ID }); at >= 0 {
			standing.Effect = &effects[at]
		}
		survey.Lessons = append(survey.Lessons, standing)
	}
	order := []string{Ready, string(vault.Applied), Held, Refused, string(vault.Rejected), string(vault.Reverted), Expired}
	slices.SortStableFunc(survey.Lessons, func(a, b Standing) int { return slices.Index(order, a.State) - slices.Index(order, b.State) })
	return survey, err
}

func (l *Learner) weigh(ctx context.Context, lesson vault.Lesson) Standing {
	s := Standing{
		ID: lesson.ID, Text: lesson.Text, State: string(lesson.Status), Why: lesson.Reason,
		Runs: []string{}, Sightings: []Weighed{}, Commit: lesson.Commit, Note: lesson.Note, lesson: lesson,
	}
	s.Target, s.Change = proposed(lesson)
	for _, sighting := range lesson.Sightings {
		weighed := Weighed{sighting, l.discount(ctx, lesson, sighting)}
		if s.Sightings = append(s.Sightings, weighed); weighed.Discounted == "" {
			s.Runs = append(s.Runs, sighting.Run)
		}
	}
	switch lesson.Status {
	case vault.Proposed:
		s.State, s.Why = l.judge(s)
	case vault.Applied:
		if s.AppliedAt = &lesson.AppliedAt; !l.inPlace(lesson) {
			s.Why = fmt.Sprintf("its line is no longer in %s; `loopgate memory revert %s` takes it out of working memory too", lesson.Target, lesson.ID)
		}
	}
	return s
}

const anEcho = "an echo, from a run that had been shown the lesson"

func (l *Learner) discount(ctx context.Context, lesson vault.Lesson, s vault.Sighting) string {
	switch {
	case s.Echo && ofChat(s):
		return "an echo, from a chat that had been shown the lesson"
	case s.Echo:
		return anEcho
	case ofChat(s) && (lesson.Status != vault.Proposed || time.Since(s.At) <= shelfLife):
		return l.discountChat(lesson, s)
	case lesson.Status != vault.Proposed: // it was weighed when it was decided
		return ""
	case time.Since(s.At) > shelfLife:
		return fmt.Sprintf("over %.0f days old", shelfLife.Hours()/24)
	}
	switch w := l.witness(s.Run); {
	case w == nil:
		return "its journal is not in this checkout"
	case w.Outer != "" || w.Scripted || w.Policy == Kind || len(w.Rounds) == 0:
		return "not a run of its own"
	case len(lesson.Sightings) >= leastRuns && l.shown(ctx, w, lesson, s.Source): // merging may have added ids and wordings
		return anEcho
	}
	return ""
}

// judge holds the conditions for applying a lesson, but for the verifier and the gate.
func (l *Learner) judge(s Standing) (standing, why string) {
	if !slices.ContainsFunc(s.Sightings, func(w Weighed) bool { return time.Since(w.At) <= shelfLife }) {
		return Expired, fmt.Sprintf("no run or chat has met it for %.0f days", shelfLife.Hours()/24)
	}
	_, err := proposal(s.Target, s.Change)
	switch before := l.settledBefore(s.lesson); {
	case before != "":
		return Held, before
	case err != nil && !errors.Is(err, errNoTarget):
		return Refused, err.Error()
	case len(s.Runs) < leastRuns:
		why = fmt.Sprintf("seen in %s, and it takes %d", Witnesses(s.Runs), leastRuns)
		var others []string
		for _, sighting := range s.Sightings {
			if sighting.Discounted != "" && !slices.Contains(others, sighting.Discounted) {
				others = append(others, sighting.Discounted)
			}
		}
		if len(others) > 0 {
			why += "; not counted: " + strings.Join(others, "; ")
		}
		return Held, why
	case err != nil:
		return Held, err.Error() + "; give it a target and a change in its note"
	}
	switch edit, err := l.plan(s.Target, s.Change); {
	case err != nil:
		return Refused, err.Error()
	case edit.needless():
		return Held, s.Target + " says so already"
	case !slices.ContainsFunc(s.Runs, func(run string) bool { return !slices.Contains(s.lesson.Dropped, run) }):
		return Held, "the verifier dropped it, so it waits for another run: " + s.lesson.Reason
	}
	return Ready, "seen in " + Witnesses(s.Runs)
}
