package learn

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"loopgate/internal/fspath"
	"loopgate/state"
	"loopgate/state/vault"
)

const (
	window        = 20 // runs on each side of a lesson
	leastToSay    = 3
	leastToBeSure = 10
	// These are the least changes that count as one.
	passStep  = 0.2
	roundStep = 1.0
	slack     = 1e-9
)

// The trends of an applied lesson.
const (
	TooFew = "too_few"
	Better = "better"
	Same   = "same"
	Worse  = "worse"
)

// Sample is the runs on one side of a lesson.
type Sample struct {
	Runs       int      `json:"runs"`
	Passes     int      `json:"passes"`
	PassRate   *float64 `json:"passRate"` // null with no run
	MeanRounds *float64 `json:"meanRounds"`
}

// Effect compares the runs before an applied lesson with those after. It shows no cause: other things changed too.
type Effect struct {
	Lesson    string    `json:"lesson"`
	Change    string    `json:"change"`
	Spec      string    `json:"spec,omitempty"` // set if only this spec's runs are compared
	AppliedAt time.Time `json:"appliedAt"`
	Before    Sample    `json:"before"`
	After     Sample    `json:"after"`
	Trend     string    `json:"trend"`
	Advice    string    `json:"advice"`
	Revert    bool      `json:"revert"` // suggested
}

// Effects measures each lesson applied in a project, from one read of its history. With no vault there are none.
func Effects(store *state.Store) ([]Effect, error) {
	v, err := vault.Find()
	if errors.Is(err, vault.ErrNone) {
		return []Effect{}, nil
	} else if err != nil {
		return []Effect{}, err
	}
	lessons, err := v.AppliedLessons(vault.ProjectOf(store.Root))
	if err != nil {
		return []Effect{}, err
	}
	return effectsOf(store, lessons)
}

// sides holds the rows nearest to a lesson, newest first.
type sides struct{ before, after []outcome }

type outcome struct {
	passed bool
	rounds int
}

func effectsOf(store *state.Store, lessons []vault.Lesson) ([]Effect, error) {
	effects := []Effect{}
	for _, lesson := range lessons {
		if lesson.Status != vault.Applied {
			continue
		}
		effect := Effect{Lesson: lesson.ID, Change: lesson.Change, AppliedAt: lesson.AppliedAt}
		if t, err := targetOf(lesson.Target); err == nil && t.kind == specKind {
			effect.Spec = fspath.Stem(t.path)
		}
		effects = append(effects, effect)
	}
	if len(effects) == 0 {
		return effects, nil
	}
	all := make([]sides, len(effects))
	_, err := store.History(func(row *state.Row) {
		for i := range effects {
			all[i].take(&effects[i], row)
		}
	})
	for i := range effects {
		effects[i].Before, effects[i].After = sampleOf(all[i].before), sampleOf(all[i].after)
		effects[i].judge()
	}
	return effects, err
}

// take is given the rows last first.
func (s *sides) take(e *Effect, row *state.Row) {
	if row.Scripted || e.Spec != "" && row.Slug != e.Spec {
		return
	}
	seen := outcome{row.Stands(), row.Rounds}
	// A run that was under way when the lesson was applied never saw it.
	if row.Date.After(e.AppliedAt) && !state.StartOf(row.Run, row.Date).Before(e.AppliedAt.Truncate(time.Second)) {
		if s.after = append(s.after, seen); len(s.after) > window {
			s.after = slices.Delete(s.after, 0, 1)
		}
	} else if len(s.before) < window {
		s.before = append(s.before, seen)
	}
}

func sampleOf(outcomes []outcome) Sample {
	sample, rounds := Sample{Runs: len(outcomes)}, 0
	for _, o := range outcomes {
		if rounds += o.rounds; o.passed {
			sample.Passes++
		}
	}
	if n := float64(sample.Runs); n > 0 {
		sample.PassRate, sample.MeanRounds = new(float64(sample.Passes)/n), new(float64(rounds)/n)
	}
	return sample
}

func (e *Effect) judge() {
	fewest := min(e.Before.Runs, e.After.Runs)
	if fewest < leastToSay {
		e.Trend, e.Advice = TooFew, fmt.Sprintf("too few runs to tell; it takes %d on each side", leastToSay)
		return
	}
	passes, rounds := *e.After.PassRate-*e.Before.PassRate, *e.After.MeanRounds-*e.Before.MeanRounds
	switch {
	case passes <= slack-passStep, passes <= 0 && rounds >= roundStep-slack:
		e.Trend, e.Advice, e.Revert = Worse, "worse since", true
	case passes >= passStep-slack, passes >= 0 && rounds <= slack-roundStep:
		e.Trend, e.Advice = Better, "better since"
	default:
		e.Trend, e.Advice = Same, "no clear change"
	}
	if e.Trend != Same && fewest < leastToBeSure {
		e.Advice += ", though with so few runs that may be chance"
	}
	if e.Revert {
		e.Advice += "; consider `loopgate memory revert " + e.Lesson + "`"
	}
}

// String reads "4 of 5 passed (80%), 2.4 rounds".
func (s Sample) String() string {
	if s.Runs == 0 {
		return "no run"
	}
	return fmt.Sprintf("%d of %d passed (%.0f%%), %.1f rounds", s.Passes, s.Runs, 100**s.PassRate, *s.MeanRounds)
}

// Lines tell an effect, under a line that names its lesson.
func (e Effect) Lines() []string {
	return []string{"before: " + e.Before.String(), "after:  " + e.After.String(), e.Advice}
}
