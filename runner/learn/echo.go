package learn

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"loopgate/specs"
	"loopgate/state"
	"loopgate/state/vault"
)

// The sources of a sighting.
const (
	fromReflection = "reflection"
	fromRejection  = "rejection"
	fromFinding    = "finding"
	fromChat       = "chat"
	fromAdopted    = "adopted" // a reflection that loopgate did not write
)

// ruleFiles are those that agents load by themselves.
var ruleFiles = []string{"CLAUDE.md", "AGENTS.md", "GEMINI.md"}

// witness is a run as its signed journal has it.
type witness struct {
	*state.Run
	told []string // the lines that both roles were given, once asked for
}

// witness returns nil for a run whose journal is not here, or cannot be believed.
func (l *Learner) witness(id string) *witness {
	w, known := l.runs[id]
	if !known && !strings.ContainsAny(id, `/\`) {
		if run, err := l.project.Store.Load(id); err == nil && run.ID == id && run.Damage == "" {
			w = &witness{Run: run}
		}
		l.runs[id] = w
	}
	return w
}

// shown reports whether a run had been given the lesson, so that meeting it again proves nothing.
func (l *Learner) shown(ctx context.Context, w *witness, lesson vault.Lesson, source string) bool {
	if slices.ContainsFunc(w.Memory.Lessons, func(id string) bool { return id == lesson.ID || slices.Contains(lesson.Aliases, id) }) {
		return true
	}
	// An agent loads its own rule files and skills, so no journal shows that.
	if during(lesson, w.StartedAt) {
		return true
	}
	told := l.told(ctx, w)
	if source != fromFinding { // a checker never sees the makers' memory, whose open items quote earlier findings
		told = slices.Concat(told, strings.Split(w.Memory.Text, "\n"))
	}
	whole := phrase(strings.Join(told, " "))
	return slices.ContainsFunc(wordings(lesson), func(said string) bool {
		terms := termsOf(said)
		return (len(terms) > 1 && strings.Contains(whole, phrase(said))) ||
			slices.ContainsFunc(told, func(line string) bool { return terms.like(termsOf(line)) })
	})
}

// during reports whether a lesson was applied at some moment.
func during(lesson vault.Lesson, at time.Time) bool {
	return !lesson.AppliedAt.IsZero() && at.After(lesson.AppliedAt) && (lesson.RevertedAt.IsZero() || at.Before(lesson.RevertedAt))
}

func (l *Learner) told(ctx context.Context, w *witness) []string {
	if w.told == nil {
		texts := slices.Concat([]string{w.Spec.Goal, w.Task, w.Context, w.Memory.Taste}, w.Spec.Rules, w.Spec.Inputs, slices.Collect(maps.Values(w.Prompts)))
		for _, name := range ruleFiles {
			if content, err := l.project.Repo.Read(ctx, w.Base, name, largestTarget); err == nil {
				decoded, _ := specs.DecodeText(content)
				texts = append(texts, decoded)
			}
		}
		w.told = strings.Split(strings.Join(texts, "\n"), "\n")
	}
	return w.told
}

func wordings(lesson vault.Lesson) []string {
	all := []string{lesson.Text, lesson.Change}
	for _, sighting := range lesson.Sightings {
		all = append(all, sighting.Text)
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(s string) bool { return s == "" })
}

func wordsOf(s string) []string {
	s = strings.NewReplacer("n't", " not", "n’t", " not").Replace(strings.ToLower(s))
	return strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) })
}

// phrase drops case, punctuation and line breaks. The spaces around it keep a match to whole words.
func phrase(s string) string { return " " + strings.Join(wordsOf(s), " ") + " " }

// terms are the words that carry a sentence's meaning, each once.
type terms []string

func (t terms) has(term string) bool { return slices.Contains(t, term) }

const negation = "not"

func termsOf(s string) terms {
	fillers := terms{"pleas", "alway", "again", "still", "never", "don", "doesn"} // as stems
	found := slices.DeleteFunc(terms(vault.Terms(s)), fillers.has)
	if slices.ContainsFunc(wordsOf(s), terms{"no", "not", "never"}.has) && !found.has(negation) {
		found = append(found, negation)
	}
	return found
}

// same reports whether two wordings are plainly one lesson. "Tabs, not spaces" and "spaces, not tabs" are two.
func same(a, b string) bool {
	if !termsOf(a).like(termsOf(b)) {
		return false
	}
	leftA, rightA := sidesOf(a)
	leftB, rightB := sidesOf(b)
	crosses := func(from, to, stays terms) bool {
		return slices.ContainsFunc(from, func(term string) bool { return to.has(term) && !stays.has(term) })
	}
	return !crosses(leftA, rightB, leftB) || !crosses(rightA, leftB, rightB)
}

// sidesOf splits a wording at the first word that ranks or orders two things.
func sidesOf(s string) (left, right terms) {
	words := wordsOf(s)
	at := slices.IndexFunc(words, terms{"not", "never", "instead", "rather", "than", "over", "before", "after"}.has)
	if at < 0 {
		return nil, nil
	}
	return termsOf(strings.Join(words[:at], " ")), termsOf(strings.Join(words[at+1:], " "))
}

// like is strict, since a miss only waits for improve's agent to judge, while a false match would count as evidence.
func (t terms) like(other terms) bool {
	shared := len(t) - len(slices.DeleteFunc(slices.Clone(t), other.has))
	return shared > 0 && t.has(negation) == other.has(negation) && 4*shared >= 3*(len(t)+len(other)-shared)
}
