package vault

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"loopgate/internal/text"
)

// OpenItem is something that a daily note left to do, and no later one closed.
type OpenItem struct {
	ID      string `json:"id"`
	Text    string `json:"text"`
	Date    string `json:"date"` // when it was first opened, as YYYY-MM-DD
	Run     string `json:"run,omitempty"`
	General bool   `json:"general"`

	written  string
	audience audience
}

type eventKind int

const (
	opened eventKind = iota
	closed
	captured
)

// dayEvent is a line of a daily note that bears on later days.
type dayEvent struct {
	kind           eventKind
	text, day, run string
	audience       audience
	more           string // the lines that it is wrapped over; the first alone names it
}

func (e dayEvent) whole() string { return strings.TrimSpace(e.text + " " + e.more) }

// carried is what the daily notes pass on to today, oldest first.
type carried struct {
	open     []dayEvent
	captured []string
}

// OpenItems lists all that a project has left open, newest first. With an error, it still lists what could be read.
func (v *Vault) OpenItems(p Project) ([]OpenItem, error) {
	days, err := v.carry(p)
	items := []OpenItem{}
	for _, e := range slices.Backward(days.open) {
		items = append(items, OpenItem{
			ID: shortID(itemKey(e.text)), Text: text.Line(text.Redact(e.whole())), Date: e.day, Run: text.Line(e.run),
			General: e.audience.general(), written: e.text, audience: e.audience,
		})
	}
	return items, err
}

func shortID(s string) string { return fmt.Sprintf("%.3x", sha256.Sum256([]byte(s))) }

// itemKey ignores spacing, which taking a mark out of a line changes.
func itemKey(s string) string { return strings.ToLower(strings.TrimRight(text.Line(s), ". ")) }

var dayName = text.Pattern(`^\d{4}-(?:0\d|1[0-2])-(?:[0-2]\d|3[01])[. ]`)

// dayOf is the date in a daily note's name, which a sync client may have added to. Any other file has none.
func dayOf(name string) string { return strings.TrimRight(dayName().FindString(path.Base(name)), ". ") }

// days names the daily notes, oldest first.
func (v *Vault) days() ([]string, error) {
	names, err := v.List(dailyDir)
	names = slices.DeleteFunc(names, func(name string) bool { return dayOf(name) == "" })
	slices.SortStableFunc(names, func(a, b string) int { return strings.Compare(dayOf(a), dayOf(b)) })
	return names, err
}

func (v *Vault) carry(p Project) (carried, error) {
	names, listErr := v.days()
	events, err := v.eventsIn(names, p)
	return fold(events), cmp.Or(listErr, err)
}

func (v *Vault) eventsIn(names []string, p Project) ([]dayEvent, error) {
	days, err := readAll(v, names, func(name, content string) []dayEvent { return eventsOf(parseNote(content), dayOf(name), p.sees) })
	return slices.Concat(days...), err
}

func fold(events []dayEvent) carried {
	all, at := carried{}, map[string]int{}
	for _, event := range events {
		key := itemKey(event.text)
		switch i, isOpen := at[key]; {
		case event.kind == captured:
			all.captured = append(all.captured, event.text)
		case event.kind == opened && !isOpen:
			at[key], all.open = len(all.open), append(all.open, event)
		case event.kind == closed && isOpen:
			all.open[i].kind = closed
			delete(at, key)
		}
	}
	all.open = slices.DeleteFunc(all.open, func(e dayEvent) bool { return e.kind == closed })
	return all
}

var openHeading = text.Pattern(`(?i)^[^\pL]*(?:still )?open(?: (?:items|loops|threads|tasks|questions))?[^\pL]*$`)

func eventsOf(n note, day string, sees func(audience) bool) (events []dayEvent) {
	run, listing := "", false // listing is set beneath an "Open:" that has its items as bullets of their own
	for i, l := range n.lines {
		if l.level > 0 {
			run = ""
		}
		item, isBullet := l.bullet()
		if !isBullet || !sees(l.audience) {
			continue
		}
		listing = listing && l.indented()
		kind := opened
		label, value, _ := strings.Cut(item, ":")
		value = strings.TrimSpace(strings.TrimPrefix(value, "**"))
		switch label = strings.Trim(label, "*"); {
		case strings.HasPrefix(item, "[ ] "):
			value = item[4:]
		case strings.HasPrefix(item, "[/] "), strings.HasPrefix(item, "[~] "): // begun
			value = strings.TrimPrefix(item[4:], "Open: ")
		case len(item) > 4 && item[0] == '[' && item[2:4] == "] ":
			kind, value = closed, strings.TrimPrefix(item[4:], "Open: ")
		case strings.EqualFold(label, "Open"):
			listing = value == ""
		case strings.EqualFold(label, "Closed"):
			kind = closed
		case label == "Captured":
			kind, value = captured, strings.Trim(value, "[]")+".md"
		case label == "Run":
			run = value
			continue
		case listing || !l.indented() && openHeading().MatchString(n.under(l)):
			value = item
		default:
			continue
		}
		if inside, struck := strings.CutPrefix(value, "~~"); struck {
			kind = closed
			value, _, _ = strings.Cut(inside, "~~")
		}
		event := dayEvent{kind: kind, text: strings.TrimSpace(value), day: day, run: run, audience: l.audience}
		end := i + 1
		for end < len(n.lines) && n.continues(end) && n.lines[end].indented() && n.lines[end].audience == l.audience {
			end++
		}
		if event.more = n.joined(i+1, end); event.text == "" {
			event.text, event.more = event.more, ""
		}
		if event.text != "" && (kind != opened || !saysNothing(event.whole())) {
			events = append(events, event)
		}
	}
	return events
}

// Close ends the open items that each of which names, by id or by some of its words. It adds to today's note, or to
// the later one that opens the item.
func (v *Vault) Close(ctx context.Context, p Project, now time.Time, which []string) (done []OpenItem, err error) {
	_, err = v.Update(ctx, "Close open items", func(c *Change) error {
		items, readErr := v.OpenItems(p)
		done = nil
		for _, name := range which {
			item, err := pick(items, name)
			if err != nil {
				return cmp.Or(readErr, err)
			}
			if slices.Contains(done, item) {
				continue
			}
			done = append(done, item)
			day := now
			if later, err := time.ParseInLocation(time.DateOnly, item.Date, now.Location()); err == nil && later.After(now) {
				day = later
			}
			if err := c.addToDay(day, "Closed", "- Closed: "+item.written+item.audience.suffix()+"\n"); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return done, err
	}
	left, _ := v.OpenItems(p) // what cannot be read was reported above, if it mattered
	for _, item := range left {
		if slices.ContainsFunc(done, func(ended OpenItem) bool { return ended.ID == item.ID }) {
			return nil, fmt.Errorf("%q is still open; tick it or strike it through in the daily note of %s", item.Text, item.Date)
		}
	}
	return done, nil
}

// asWritten gives the line that names an open item, for text that may hold the lines it is wrapped over too.
func (v *Vault) asWritten(p Project, texts []string) []string {
	if len(texts) == 0 {
		return nil
	}
	items, _ := v.OpenItems(p) // an item that cannot be read keeps the words it was given
	texts = slices.Clone(texts)
	for i, said := range texts {
		if at := slices.IndexFunc(items, func(item OpenItem) bool { return itemKey(item.Text) == itemKey(said) }); at >= 0 {
			texts[i] = items[at].written
		}
	}
	return texts
}

func pick(items []OpenItem, name string) (OpenItem, error) {
	var matches []OpenItem
	for _, item := range items {
		if item.ID == name || itemKey(item.Text) == itemKey(name) {
			return item, nil
		}
		if key := itemKey(name); key != "" && strings.Contains(itemKey(item.Text), key) {
			matches = append(matches, item)
		}
	}
	switch len(matches) {
	case 0:
		return OpenItem{}, refuse("no open item matches %q; `loopgate memory open` lists them", name)
	case 1:
		return matches[0], nil
	}
	return OpenItem{}, refuse("%d open items match %q; give an id from `loopgate memory open`", len(matches), name)
}
