package learn

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
	"loopgate/state/vault"
)

// oneSitting lets a chat run past midnight. Where no CLI has named the chats, one goal on one day is one chat.
const oneSitting = 12 * time.Hour

// chats is what the vault's reflections say, read once. It is to a chat what the journal is to a run.
type chats struct {
	all     []vault.Session
	byID    map[string]vault.Session
	damaged []string
}

func (l *Learner) chats() *chats {
	if l.sessions == nil {
		c := &chats{byID: map[string]vault.Session{}}
		c.all, c.damaged = l.vault.Sessions(l.scope)
		for _, s := range c.all {
			if first, known := c.byID[s.ID]; !known || !decided(first) && decided(s) {
				c.byID[s.ID] = s
			}
		}
		l.sessions = c
	}
	return l.sessions
}

// decided reports whether the user settled a lesson before loopgate came.
func decided(s vault.Session) bool {
	return s.Adopted && (s.Status == vault.Applied || s.Status == vault.Rejected)
}

func ofChat(s vault.Sighting) bool { return s.Source == fromChat || s.Source == fromAdopted }

// chatKey keeps a CLI's own id for a chat out of the vault.
func chatKey(id string) string {
	if id == "" {
		return ""
	}
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(id)))
}

// chatWitness stands for a chat that closes out now, with what it will have been told.
func (l *Learner) chatWitness(id string, now time.Time) *witness {
	memory, _ := l.vault.Recall(vault.Request{Project: l.scope, Chat: true}) // it gives what it can
	w := &witness{Run: &state.Run{Started: state.Started{ID: id, Memory: memory}, UpdatedAt: now}, told: []string{}}
	for _, name := range ruleFiles {
		content, _ := specs.ReadText(filepath.Join(l.project.Repo.Root, name), largestTarget) // most projects lack some
		w.told = append(w.told, strings.Split(content, "\n")...)
	}
	return w
}

// discountChat says why a chat's sighting does not count beside the lesson's others, or returns "".
func (l *Learner) discountChat(lesson vault.Lesson, sighting vault.Sighting) string {
	known := l.chats().byID
	s, found := known[sighting.Run]
	if !found {
		return "its reflection is no longer in the vault"
	}
	earlier := true
	for _, other := range lesson.Sightings {
		earlier = earlier && other.Run != sighting.Run
		switch o, found := known[other.Run]; {
		case !found || other.Run == sighting.Run:
		case !ofChat(other):
			if s.Chat != "" && s.Chat == o.Chat {
				return "the same chat as reviewed " + o.ID
			}
		case earlier && sameChat(s, o):
			return "the same chat as " + o.ID
		case earlier && l.copied(s, o):
			return "a copy of " + o.ID
		}
	}
	return ""
}

func sameChat(a, b vault.Session) bool {
	if a.Chat != "" && b.Chat != "" {
		return a.Chat == b.Chat
	}
	sameDay := a.At.Format(time.DateOnly) == b.At.Format(time.DateOnly)
	return phrase(a.Title) == phrase(b.Title) && (sameDay || a.At.Sub(b.At).Abs() < oneSitting)
}

// copied reports whether two sessions are one note twice: only the date, the time or the proposal differ, and no daily
// entries tell them apart.
func (l *Learner) copied(a, b vault.Session) bool {
	words := func(s vault.Session) string {
		return phrase(s.Title + " " + s.Account + " " + strings.Join(s.Lessons, " "))
	}
	if !a.Adopted && !b.Adopted || words(a) != words(b) {
		return false
	}
	entryA, hasA := l.vault.DailyEntry(l.scope, a)
	entryB, hasB := l.vault.DailyEntry(l.scope, b)
	return !hasA || !hasB || phrase(entryA) == phrase(entryB)
}

// settledBefore says where an adopted note has the lesson as applied or rejected, or returns "".
func (l *Learner) settledBefore(lesson vault.Lesson) string {
	for _, sighting := range lesson.Sightings {
		if s := l.chats().byID[sighting.Run]; decided(s) {
			return fmt.Sprintf("%s has it as %s; set its status there to proposed to take it up again", text.Line(s.Note), s.Status)
		}
	}
	return ""
}

// proposed gives a lesson's target and line. Nobody asks a chat for those, so its own sentence becomes a standing lesson.
func proposed(lesson vault.Lesson) (target, change string) {
	if lesson.Status != vault.Proposed || !slices.ContainsFunc(lesson.Sightings, ofChat) {
		return lesson.Target, lesson.Change
	}
	return cmp.Or(lesson.Target, indexTarget), cmp.Or(lesson.Change, lesson.Text)
}

// chatRecord tells a chat from its notes. Like a run's record it leaves the lesson out, so that saying it proves nothing.
func (l *Learner) chatRecord(id string) (string, bool) {
	s, found := l.chats().byID[id]
	if !found {
		return "", false
	}
	entry, _ := l.vault.DailyEntry(l.scope, s)
	config, _ := specs.LoadConfig(l.project.Repo.Root) // without it, the environment's secrets are still masked
	part := func(s string) string {
		return text.Ends(strings.TrimSpace(l.project.Secrets(config).Scrub(s)), largestRecord/2)
	}
	return fmt.Sprintf("chat: %s\nday: %s\ntitle: %s\n\n## From its daily note\n%s\n\n## From its reflection\n%s\n", id, s.At.Format(time.DateOnly),
		part(s.Title), cmp.Or(part(entry), "(no entry)"), cmp.Or(part(s.Account), "(nothing but the lesson)")), true
}

// storeProposal gives a chat's lesson a note that holds what will be offered, for the gate to compare and the user to edit.
func (l *Learner) storeProposal(ctx context.Context, s *Standing) error {
	if !slices.ContainsFunc(s.lesson.Sightings, ofChat) {
		return nil
	}
	_, err := l.amend(ctx, "Take up lesson "+s.ID, s.ID, func(_ *vault.Change, lesson *vault.Lesson) error {
		lesson.Target, lesson.Change = proposed(*lesson)
		return nil
	})
	s.Note = s.lesson.Note
	return err
}

// Witnesses counts the runs and the chats among some ids, in words.
func Witnesses(ids []string) string {
	runs := len(slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return strings.HasPrefix(id, vault.ChatPrefix) }))
	switch chats := len(ids) - runs; {
	case chats == 0:
		return state.Plural(runs, "independent run")
	case runs > 0:
		return state.Plural(runs, "run") + " and " + state.Plural(chats, "chat")
	case chats == 1:
		return "1 chat"
	default:
		return state.Plural(chats, "separate chat")
	}
}
