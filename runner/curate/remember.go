package curate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/fspath"
	"loopgate/internal/mdfile"
	"loopgate/internal/text"
	"loopgate/runner/internal/rulefile"
)

const (
	longestEntry  = 2000
	mostReminders = 500
)

// Note is something to remember.
type Note struct {
	Text    string
	Target  string // one of Targets; by default Claude's MEMORY.md
	Section string
	Replace bool // a similar entry gives way
	Force   bool // a similar entry stays, and this one is added
	DryRun  bool
}

// Outcome is what became of a note.
type Outcome string

// A note that is Known or Similar was not written.
const (
	Added    Outcome = "added"
	Replaced Outcome = "replaced"
	Known    Outcome = "known"
	Similar  Outcome = "similar"
)

// Remembered is the result of Remember. Its JSON form is the output of `memory remember`.
type Remembered struct {
	Outcome  Outcome  `json:"outcome"`
	Entry    Spot     `json:"entry"` // the new one, or the one that was there
	Warnings []string `json:"warnings"`
	Hint     string   `json:"hint,omitempty"`
	Applied  bool     `json:"applied"`
}

// Remember adds a note unless it is there already.
func (p *Place) Remember(ctx context.Context, note Note) (result Remembered, err error) {
	err = p.exclusively(ctx, func() error {
		for tries := 1; ; tries++ { // the agent may write the file at the same moment
			m, err := p.Read("")
			if err == nil {
				result, err = m.remember(note)
			}
			if !errors.Is(err, errChanged) || tries == 5 {
				return err
			}
		}
	})
	return result, err
}

// newItem makes a list item of what a user or an agent typed.
func (m *Memory) newItem(typed string) ([]string, error) {
	said := rulefile.WithoutMarker(text.Line(typed))
	switch kind := m.hidden.Find(typed + "\n" + said); {
	case kind != "":
		return nil, refuse("that seems to hold %s; say where the secret is kept instead", kind)
	case strings.Trim(said, "-*_ ") == "":
		return nil, refuse("the entry is empty; give it some words")
	case len(said) > longestEntry:
		return nil, refuse("the entry has %d bytes, and %d is the most; put the detail in a file, and name that", len(said), longestEntry)
	case mdfile.FenceOf(said) != "":
		return nil, refuse("the entry opens a code block; put its command between single backticks")
	}
	return []string{"- " + said}, nil
}

func (p *Place) noteTarget(name string) (path, reader string, err error) {
	if name == "" || strings.EqualFold(name, memoryName) {
		return filepath.Join(p.memoryDir(), memoryName), claude, nil
	}
	if path, reader, err = p.target(name); reader == openClaw {
		path = filepath.Join(filepath.Dir(path), memoryName)
	}
	return path, reader, err
}

func (m *Memory) remember(note Note) (Remembered, error) {
	item, err := m.newItem(note.Text)
	if err != nil {
		return Remembered{}, err
	}
	path, reader, err := m.place.noteTarget(note.Target)
	if err != nil {
		return Remembered{}, err
	}
	target, err := readFile(path)
	if err != nil {
		return Remembered{}, refuse("%w", err)
	}
	fresh := &entry{source: &source{file: target, name: m.nameOf(path), reader: reader, kind: Index}, prose: item[0][2:]}
	fresh.statement = stated(fresh.gist(), "")
	r := Remembered{Warnings: slices.Clone(m.Warnings)}
	twin, rival := m.likenesses(fresh)
	if twin != nil && !note.Force && (!note.Replace || twin.prose == fresh.prose) {
		if r.Outcome, r.Entry = Similar, m.spot(twin); twin.covers(fresh.statement) || twin.prose == fresh.prose {
			r.Outcome = Known
		}
		return r, m.place.remind(note, twin, false)
	}
	var change edit
	if old := cmp.Or(twin, rival); note.Replace && old != nil {
		if fspath.Resolve(old.source.path) != fspath.Resolve(path) {
			return r, refuse("the similar entry is at %s, not in %s; edit it there, or add this one with --force", m.spot(old), fresh.source.name)
		}
		r.Outcome, change = Replaced, edit{Edit: rulefile.Edit{At: old.Start, Count: old.End - old.Start, Added: item, Core: item}, file: old.source.file}
	} else if change, err = m.addition(target, text.Line(note.Section), item, nil); err != nil {
		return r, err
	} else if r.Outcome = Added; rival != nil {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s says otherwise: %s", m.spot(rival), m.spot(rival).Text))
	}
	fresh.Start = change.EntryAt()
	r.Entry = m.spot(fresh)
	if filepath.Base(path) == memoryName && reader == claude {
		r.Warnings = append(r.Warnings, crowding(change.result(), r.Entry.Line)...)
		if instruction().MatchString(fresh.prose) && !passing().MatchString(fresh.prose) {
			r.Hint = fmt.Sprintf("It reads like a rule. To make it one: loopgate memory promote %d", r.Entry.Line)
		}
	}
	if note.DryRun {
		return r, nil
	}
	if err := m.plan("Remember "+text.Head(r.Entry.Text, 60), nil, change).apply(); err != nil {
		return r, err
	}
	r.Applied = true
	return r, m.place.remind(note, fresh, true)
}

// likenesses finds, among what the same agent reads, the entry that best repeats a new one, and one that denies it.
func (m *Memory) likenesses(fresh *entry) (twin, rival *entry) {
	for _, e := range m.entries {
		// Daily notes fall out of use, so a fact that only they hold is still worth keeping.
		switch {
		case !together(e.source, fresh.source) && fspath.Resolve(e.source.path) != fspath.Resolve(fresh.source.path), e.source.kind == Daily:
		case e.prose == fresh.prose:
			return e, nil
		case e.repeats(fresh.statement) && (twin == nil || e.covers(fresh.statement) && !twin.covers(fresh.statement)):
			twin = e
		case rival == nil && (e.contradicts(fresh.statement) != "" || e.differsInNumber(fresh.statement)):
			rival = e
		}
	}
	return twin, rival
}

func crowding(lines []mdfile.Line, at int) []string {
	const advice = "`loopgate memory review` shows what can go"
	switch count, size, cutAt := extent(lines); {
	case cutAt > 0 && at >= cutAt:
		return []string{fmt.Sprintf("Claude will not load this entry: it reads %s only up to line %d; %s", memoryName, cutAt-1, advice)}
	case count >= indexScale.critical:
		return []string{fmt.Sprintf("%s has %d lines, and Claude loads %d; %s", memoryName, count, LineLimit, advice)}
	case size >= sizeScale.critical:
		return []string{fmt.Sprintf("%s has %d characters, and Claude loads %d; %s", memoryName, size, SizeLimit, advice)}
	}
	return nil
}

// reminder is one occasion on which a note was given. Entries have no dates, so this is how a repeat gets counted.
type reminder struct {
	Entry    string `json:"entry"`    // see reminderKey
	Occasion string `json:"occasion"` // a digest of the chat, or else of the day
	First    bool   `json:"first,omitempty"`
}

// reminderKey is a digest of an entry's words without their endings. Stored reminders hold it, so how it is made must
// never change, whatever the stemmer that compares entries does.
func reminderKey(e *entry) string {
	shorten := func(word string) string {
		if strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
			return word
		}
		for _, suffix := range []string{"ing", "ed", "s", "e"} {
			if root, ok := strings.CutSuffix(word, suffix); ok && len(root) >= 3 {
				word = root
			}
		}
		if n := len(word); n > 3 && word[n-1] == word[n-2] {
			return word[:n-1]
		} else if n > 3 && word[n-1] == 'y' {
			return word[:n-1] + "i"
		}
		return word
	}
	return digest(statedWith(shorten, e.gist(), e.code).words...)
}

func (p *Place) remindersPath() string { return filepath.Join(p.records(), "reminders.json") }

func (p *Place) remind(note Note, e *entry, first bool) error {
	reminders, _ := load[[]reminder](p.remindersPath()) // a damaged list starts again
	now := reminder{reminderKey(e), digest(cmp.Or(os.Getenv("CLAUDE_CODE_SESSION_ID"), time.Now().Format(time.DateOnly))), first}
	if note.DryRun || slices.ContainsFunc(reminders, func(r reminder) bool { return r.Entry == now.Entry && r.Occasion == now.Occasion }) {
		return nil
	}
	return save(p.remindersPath(), append(reminders[max(0, len(reminders)+1-mostReminders):], now))
}

func remindersOf(reminders []reminder, e *entry) (n int) {
	key := reminderKey(e)
	for _, r := range reminders {
		if r.Entry == key && !r.First {
			n++
		}
	}
	return n
}
