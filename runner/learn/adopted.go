package learn

import (
	"path"
	"slices"
	"strings"
	"time"

	"loopgate/state/vault"
)

// withAdopted files the lessons of reflections that loopgate did not write among the stored ones. Those notes are never
// changed, and a lesson from them gets a note of its own only when improve takes it up.
func (l *Learner) withAdopted(lessons []vault.Lesson) []vault.Lesson {
	filed, byID, known := map[string]bool{}, map[string]int{}, map[string]terms{}
	for i, lesson := range lessons {
		for _, s := range lesson.Sightings {
			filed[s.Run+s.Text] = true
		}
		for _, id := range append([]string{lesson.ID}, lesson.Aliases...) {
			if lesson.Status != vault.Merged {
				byID[id] = i
			}
		}
	}
	cached := func(s string) terms {
		if _, is := known[s]; !is {
			known[s] = termsOf(s)
		}
		return known[s]
	}
	var line func(string) string
	for _, s := range l.chats().all {
		if !s.Adopted {
			continue
		} else if line == nil {
			line = l.liner(nil)
		}
		for _, said := range s.Lessons {
			fresh := vault.NewLesson(l.scope, line(said))
			if said = fresh.Text; filed[s.ID+said] {
				continue
			}
			at, exists := byID[fresh.ID]
			if !exists && time.Since(s.At) <= shelfLife { // comparing years of old ones would be slow, and none counts
				alike := func(words string) bool { return words != "" && cached(said).like(cached(words)) && same(said, words) }
				at = slices.IndexFunc(lessons, func(other vault.Lesson) bool {
					return other.Status != vault.Merged && (alike(other.Text) || alike(other.Change) ||
						slices.ContainsFunc(other.Sightings, func(seen vault.Sighting) bool { return alike(seen.Text) }))
				})
				exists = at >= 0
			}
			if !exists {
				if l.stored(fresh) { // a damaged note, which `memory lessons` names
					continue
				}
				at, byID[fresh.ID], lessons = len(lessons), len(lessons), append(lessons, fresh)
			}
			lesson := &lessons[at]
			if target := l.adoptedTarget(s.Target); target != "" {
				propose(lesson, draft{target: target, change: said}) // their `change:` describes an edit, and is no line to add
			}
			lesson.See(vault.Sighting{At: s.At, Run: s.ID, Source: fromAdopted, Text: said, Echo: during(*lesson, s.At)})
		}
	}
	return lessons
}

func (l *Learner) stored(lesson vault.Lesson) bool {
	_, err := l.vault.Read(lesson.Note)
	return err == nil
}

// adoptedTarget reads a target such as "vault/MEMORY.md (Standing lessons)". It is "" unless a lesson can change that here.
func (l *Learner) adoptedTarget(said string) string {
	name, _, _ := strings.Cut(said, " ")
	if name = strings.Trim(name, "`[],;"); path.Base(name) == vault.IndexFile {
		return indexTarget
	}
	t, err := targetOf(nameTarget(name, nil))
	if err == nil && t.kind != indexKind {
		_, _, err = t.read(l.project.Repo.Root)
	}
	if err != nil {
		return ""
	}
	return t.path
}
