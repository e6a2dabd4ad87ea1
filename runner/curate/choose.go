package curate

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/internal/rulefile"
)

var lineAddress = text.Pattern(`^(?:(.+\.(?i:md)):)?(\d{1,9})$`)

// matching finds the entries that a user means by LINE, FILE:LINE, a topic file or some of their words. Notes come before rules.
func (m *Memory) matching(wanted string) ([]*entry, error) {
	wanted = text.Line(wanted)
	if parts := lineAddress().FindStringSubmatch(wanted); parts != nil {
		number, _ := strconv.Atoi(parts[2]) // at most nine digits
		e, err := m.entryAt(parts[1], number)
		if err != nil {
			return nil, err
		}
		return []*entry{e}, nil
	} else if s := m.sourceNamed(wanted); s != nil && s.whole != nil {
		return []*entry{s.whole}, nil
	}
	plain := func(s string) string {
		return strings.ToLower(text.Line(strings.NewReplacer("`", "", "*", "").Replace(s)))
	}
	phrase, words := plain(rulefile.WithoutMarker(wanted)), stated(wanted, "")
	if phrase == "" {
		return nil, refuse("name an entry by its line number or some of its words")
	}
	tests := []func(*entry) bool{
		func(e *entry) bool { return plain(e.prose) == phrase },
		func(e *entry) bool { return strings.Contains(plain(e.prose+" "+e.code), phrase) },
		func(e *entry) bool {
			return len(words.words) > 0 && words.words.within(e.words) && words.numbers.within(e.numbers)
		},
	}
	for _, notes := range []bool{true, false} {
		for _, test := range tests {
			if found := slices.DeleteFunc(slices.Clone(m.entries), func(e *entry) bool { return e.isNote() != notes || !test(e) }); len(found) > 0 {
				return found, nil
			}
		}
	}
	return nil, m.unmatched("no entry says %q; `loopgate memory review` lists some, and `loopgate memory remember` adds one", m.hidden.Scrub(wanted))
}

// unmatched is a refusal that also names the files that could not be searched.
func (m *Memory) unmatched(format string, args ...any) error {
	return refuse("%s", strings.Join(slices.Concat([]string{fmt.Sprintf(format, args...)}, m.Warnings), "\n"))
}

// followed puts a topic's entries in place of its index line or its whole text.
func (m *Memory) followed(entries []*entry) (result []*entry) {
	for _, e := range entries {
		meant := []*entry{e}
		if topic := m.sourceAt(e.pointee()); topic != nil && topic.kind == Topic && len(topic.entries) > 0 {
			meant = topic.entries
		} else if e.spansTopic() {
			meant = e.source.entries
		}
		for _, e := range meant {
			if !slices.Contains(result, e) {
				result = append(result, e)
			}
		}
	}
	return result
}

func (m *Memory) entryAt(name string, number int) (*entry, error) {
	s := m.sourceNamed(name)
	switch {
	case s == nil && name == "":
		return nil, m.unmatched("there is no %s; name the file too, as in AGENTS.md:%d", filepath.Join(m.dir, memoryName), number)
	case s == nil:
		return nil, m.unmatched("%s is no memory or rule file of this project; `loopgate memory status` lists them", name)
	case number < 1 || number > len(s.lines):
		return nil, refuse("%s has no line %d: its lines are 1 to %d", s.name, number, len(s.lines))
	}
	for _, e := range s.entries {
		if e.Start < number && number <= e.End {
			return e, nil
		}
	}
	if s.single {
		return s.whole, nil
	}
	return nil, refuse("line %d of %s is a heading, a comment or blank; name a line of the entry itself", number, s.name)
}

// sourceNamed takes a name as review prints it, or a path. With none, it gives the main memory file.
func (m *Memory) sourceNamed(name string) *source {
	for _, s := range m.sources {
		if s.name == name || name == "" && s.kind == Index {
			return s
		}
	}
	here, _ := filepath.Abs(m.place.expand(name))
	for _, path := range []string{here, filepath.Join(m.dir, name), filepath.Join(m.place.openClawDir(), name)} {
		if s := m.sourceAt(path); s != nil {
			return s
		}
	}
	return nil
}

func (m *Memory) tooMany(wanted string, entries []*entry) error {
	const most, width = 8, 60
	message := fmt.Sprintf("%q fits %d entries; name one as FILE:LINE", m.hidden.Scrub(wanted), len(entries))
	for _, e := range entries[:min(len(entries), most)] {
		spot := m.spot(e)
		message += fmt.Sprintf("\n  %s  %s", spot, text.Head(spot.Text, width))
	}
	return refuse("%s", message)
}
