package curate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/fspath"
	"loopgate/internal/stem"
	"loopgate/internal/text"
)

const (
	promoteScore = 6
	watchScore   = 4
)

// Candidate is a note that could be a rule. Each of its three scores is from 0 to 3, and is read from its wording.
type Candidate struct {
	Spot
	Ready      bool   `json:"ready"` // else it is one to watch
	Sightings  int    `json:"sightings"`
	Durability int    `json:"durability"`
	Impact     int    `json:"impact"`
	Scope      int    `json:"scope"`
	Why        string `json:"why"`
	Command    string `json:"command"`
	Agent      string `json:"agent,omitempty"` // who proposed it; empty if code did
}

// Score is out of 9.
func (c Candidate) Score() int { return c.Durability + c.Impact + c.Scope }

var (
	instruction = text.Pattern(`(?i)\b(?:always|never|must|should|don't|don’t|do not|avoid|prefers?|uses|requires?|needs?|instead of|make sure)\b|, not |` +
		`(?:^|[:;.—] )\W*(?:use|run|keep|put|write|add|call|check|set|pass|start|install|ask|wrap|return|name|restart|update|regenerate)\b`)
	passing    = text.Pattern(`(?i)\b(?:for now|temporar(?:y|ily)|workaround|until|today|yesterday|tomorrow|this (?:week|session|sprint)|currently|in progress|wip|todo|fixed)\b`)
	structural = text.Pattern(`(?i)\b(?:architecture|convention|layer|by design|always|never)\b`)
	breaking   = text.Pattern(`(?i)\b(?:breaks?|broke|fails?|crash|corrupts?|data loss|production|security|deadlock|hangs?)\b`)
	personal   = text.Pattern(`(?i)\b(?:user (?:prefers|likes|wants)|i prefer|(?:all|every|any) projects?)\b`)
)

func (m *Memory) candidates(groups [][]*entry, doubted map[*entry]bool, failures []Failure) []Candidate {
	found := []Candidate{}
	reminders, _ := load[[]reminder](m.place.remindersPath()) // without them there are only fewer sightings
	grouped := slices.Concat(groups...)
	for _, e := range m.entries {
		if e.opensFeedback() && !slices.Contains(grouped, e) { // too many entries came before it
			groups = append(groups, []*entry{e})
		}
	}
	for _, group := range groups {
		e := group[0]
		// A single note is promoted whole, so its first entry speaks for it.
		if i := slices.IndexFunc(group, (*entry).opensFeedback); i >= 0 {
			e = group[i]
		}
		s, feedback := e.source, e.opensFeedback()
		if slices.ContainsFunc(group, func(e *entry) bool { return isRule(e) || doubted[e] }) ||
			s.single && (e != s.entries[0] || slices.ContainsFunc(s.entries, func(e *entry) bool { return doubted[e] })) ||
			!feedback && (e.isLabel() || m.sourceAt(e.pointee()) != nil || !instruction().MatchString(e.prose) || passing().MatchString(e.gist())) {
			continue
		}
		c := m.candidate(e)
		if c.Sightings, c.Why = len(group), "noted "+times(len(group)); feedback {
			c.Why = "your feedback, " + c.Why
		}
		if again := remindersOf(reminders, e); again > 0 {
			c.Sightings, c.Why = c.Sightings+again, c.Why+", told again "+times(again)
		}
		if i := slices.IndexFunc(failures, e.explains); i >= 0 {
			c.Sightings, c.Impact = max(c.Sightings, len(failures[i].Sessions)), 3
			c.Why += fmt.Sprintf(", and %s failed in %d chats", failures[i].ID, len(failures[i].Sessions))
		}
		c.Ready = c.Sightings >= enoughSightings && c.Score() >= promoteScore
		record := s.kind == Daily || among(s.noteType, "project reference") // these tell facts, in whatever words
		if c.Ready || feedback || c.Score() >= watchScore && !record {
			found = append(found, c)
		}
	}
	sortCandidates(found)
	return found
}

func (e *entry) opensFeedback() bool {
	return e.source.noteType == "feedback" && e == e.source.entries[0]
}

func sortCandidates(candidates []Candidate) {
	rank := map[bool]int{true: 1}
	slices.SortStableFunc(candidates, func(a, b Candidate) int {
		return cmp.Or(rank[b.Ready]-rank[a.Ready], b.Sightings-a.Sightings, b.Score()-a.Score())
	})
}

func (m *Memory) candidate(e *entry) Candidate {
	c := Candidate{Spot: m.spot(e), Sightings: 1, Durability: 2, Impact: 2, Scope: 2}
	c.Command = "loopgate memory promote " + quoted(c.String())
	if structural().MatchString(e.prose) {
		c.Durability = 3
	}
	if breaking().MatchString(e.prose) {
		c.Impact = 3
	}
	var named []string
	for _, ref := range references(e.gist()) {
		if strings.Contains(ref.name, "/") && !ref.link && !strings.Contains(ref.name, "..") && fspath.Exists(m.place.in(ref.name)) {
			named = append(named, strings.TrimPrefix(ref.name, "./"))
		}
	}
	switch {
	case e.source.reader == openClaw:
	case personal().MatchString(e.prose):
		c.Scope, c.Command = 3, c.Command+" --target user"
	case len(named) == 1 && strings.HasSuffix(named[0], "/"):
		c.Scope, c.Command = 1, c.Command+" --paths "+quoted(named[0]+"**")
	case len(named) == 1 && !strings.Contains(e.gist(), "./"+named[0]) && !e.chosen.has(strings.ToLower(named[0])): // not a script to run
		c.Scope = 0
	}
	return c
}

// explains reports whether a note is about a failed command. Red tests and builds are the day's work, and prove nothing.
func (e *entry) explains(f Failure) bool {
	if among(f.Category, "test build") {
		return false
	}
	command := f.Command
	if i := strings.LastIndex(command, "&& "); i >= 0 {
		command = command[i+3:]
	}
	words := slices.DeleteFunc(strings.Fields(strings.ToLower(command)), func(word string) bool { return strings.Contains(word, "=") })
	if len(words) == 0 {
		return false
	}
	length := 2
	if slices.Contains(words, "run") {
		length = 3
	}
	return e.denied.has(stem.Of(words[0])) || hasWord(strings.ToLower(e.prose+"\n"+e.code), strings.Join(words[:min(len(words), length)], " "))
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}

var plainArgument = text.Pattern(`^[\w~./:@+-]+$`)

// quoted makes a word safe to paste into a shell.
func quoted(word string) string {
	if plainArgument().MatchString(word) {
		return word
	}
	return text.ShellQuote(word)
}
