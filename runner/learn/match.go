package learn

import (
	"context"
	_ "embed"
	"slices"

	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/runner/series"
	"loopgate/state/vault"
)

// mostCompared bounds the matcher's prompt.
const mostCompared = 150

//go:embed match.schema.json
var matchSchema []byte

// toCompare lists the lessons for an agent to look through, or none if its answer could change nothing.
func toCompare(survey Survey) (lessons []vault.Lesson) {
	var runs []string
	fresh := false
	for _, s := range survey.Lessons {
		if s.State != Expired {
			lessons = append(lessons, s.lesson)
		}
		if s.lesson.Status == vault.Proposed {
			runs, fresh = append(runs, s.Runs...), fresh || (!s.lesson.Compared && len(s.Runs) > 0)
		}
	}
	if slices.Sort(runs); !fresh || len(lessons) < 2 || len(slices.Compact(runs)) < leastRuns {
		return nil
	}
	lastSeen := func(l vault.Lesson) (at int64) {
		for _, sighting := range l.Sightings {
			at = max(at, sighting.At.Unix())
		}
		return at
	}
	slices.SortStableFunc(lessons, func(a, b vault.Lesson) int { return int(lastSeen(b) - lastSeen(a)) })
	return lessons[:min(len(lessons), mostCompared)]
}

type matches struct {
	Same *[]struct{ IDs []string }
}

// compare asks which lessons are one. It comes after they were drawn, so that no reviewer is ever shown a known lesson.
func (p policy) compare(ctx context.Context, e *runner.Engine) error {
	survey, err := p.Survey(ctx)
	if err != nil {
		return err
	}
	lessons := toCompare(survey)
	if len(lessons) == 0 {
		return note(e, comparedMark, "", nil)
	}
	if why, gaveUp := series.GaveUp(e.Run(), 0); gaveUp {
		return note(e, comparedMark, "the lessons could not be compared, so each stands alone: "+why, nil)
	}
	var lines, ids []string
	for _, lesson := range lessons {
		lines, ids = append(lines, lesson.ID+": "+text.Head(lesson.Text, longestLine)), append(ids, lesson.ID)
	}
	prompt, err := presets.Prompt("learn-match", e.Run().Prompts, struct{ Lessons []string }{lines})
	if err != nil {
		return err
	}
	answered, ok, err := e.AskApart(ctx, runner.Apart{Role: matcher, Prompt: prompt, Schema: matchSchema, Guarded: []string{p.vault.Root}})
	if !ok {
		return err
	}
	found, ok := text.LastObject(answered.Text, func(m matches) bool { return m.Same != nil })
	if !ok {
		return nil
	}
	_, err = p.vault.Update(context.WithoutCancel(ctx), "Merge lessons that are the same", func(c *vault.Change) error {
		all, err := c.Lessons(p.scope)
		all = slices.DeleteFunc(p.withAdopted(all), func(l vault.Lesson) bool { return !slices.Contains(ids, l.ID) })
		for _, group := range *found.Same {
			merge(all, group.IDs)
		}
		for i := 0; i < len(all) && err == nil; i++ {
			all[i].Compared = true
			err = c.SaveLesson(p.scope, all[i])
		}
		return err
	})
	if err != nil {
		return err
	}
	return note(e, comparedMark, "", nil)
}

// merge moves proposed lessons into the oldest of their group, or into one that the user has decided on, so that a
// rewording cannot bring that back. Each run still counts once.
func merge(lessons []vault.Lesson, ids []string) {
	var group []*vault.Lesson
	for i := range lessons {
		if slices.Contains(ids, lessons[i].ID) && lessons[i].Status != vault.Merged {
			group = append(group, &lessons[i])
		}
	}
	if len(group) < 2 {
		return
	}
	into := group[max(0, slices.IndexFunc(group, func(l *vault.Lesson) bool { return l.Status != vault.Proposed }))]
	for _, other := range group {
		if other == into || other.Status != vault.Proposed {
			continue
		}
		propose(into, draft{target: other.Target, change: other.Change})
		into.Aliases, into.Dropped = slices.Concat(into.Aliases, other.Aliases, []string{other.ID}), slices.Concat(into.Dropped, other.Dropped)
		if into.Reason == "" && into.Status == vault.Proposed {
			into.Reason = other.Reason
		}
		for _, sighting := range other.Sightings {
			sighting.Echo = sighting.Echo || during(*into, sighting.At)
			into.See(sighting)
		}
		other.Status, other.Reason = vault.Merged, "the same as [["+into.ID+"]]"
	}
}
