package vault

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"loopgate/internal/text"
)

const (
	inboxFile   = InboxDir + "/inbox.md"
	longestItem = 32 << 10
)

// Kind is where triage sends an item.
type Kind string

// The kinds. An item that is Unsorted stays in the inbox.
const (
	AFact    Kind = "fact"
	AnIdea   Kind = "idea"
	ATask    Kind = "task"
	Noise    Kind = "noise"
	Unsorted Kind = "keep"
)

// Kinds lists them all.
var Kinds = []Kind{AFact, AnIdea, ATask, Noise, Unsorted}

// Item is a line or a bullet of inbox.md, or another note in the inbox.
type Item struct {
	ID    string `json:"id"` // follows from its text, so a decision never applies to an item that has changed
	Path  string `json:"path"`
	Text  string `json:"text"`
	Kind  Kind   `json:"kind"`
	Topic string `json:"topic,omitempty"` // of a fact
	Marks string `json:"marks,omitempty"`
	Held  string `json:"held,omitempty"` // why it must stay

	from, to int // its lines in inbox.md
}

// Inbox lists the items that a project may see, each with the kind that its wording suggests.
// With an error, it still lists what could be read.
func (v *Vault) Inbox(p Project) ([]Item, error) {
	names, listErr := v.List(InboxDir)
	found, err := readAll(v, names, itemsOf)
	items, seen, secrets := []Item{}, map[string]bool{}, p.Secrets()
	for _, item := range slices.Concat(found...) {
		if !p.sees(audience(item.Marks)) || seen[item.ID] {
			continue
		}
		seen[item.ID], item.Kind = true, guess(item.Text)
		if len(item.Text) > longestItem {
			item.Text, item.Kind, item.Held = shown(item.Text, longestExcerpt), Unsorted, "it is too long; move it yourself"
		} else if secrets.Find(item.Text) != "" {
			item.Text, item.Kind, item.Held = "(not shown)", Unsorted, "it holds a secret; take that out of "+text.Line(item.Path)
		}
		items = append(items, item)
	}
	return items, cmp.Or(listErr, err)
}

func itemsOf(name, content string) (items []Item) {
	n := parseNote(content)
	add := func(from, to int, body string, marks audience) {
		if body = strings.TrimSpace(text.Clean(body)); body != "" {
			items = append(items, Item{ID: shortID(name + "\n" + body + string(marks)), Path: name, Text: body, Marks: string(marks), from: from, to: to})
		}
	}
	// A mark anywhere in an item is kept, for all of it.
	gather := func(lines []line, marks audience) (string, audience) {
		var body strings.Builder
		for _, l := range lines {
			if body.WriteString(l.text + "\n"); marks.general() && l.audience != "" {
				marks = l.audience
			}
		}
		return body.String(), marks
	}
	if !strings.EqualFold(name, inboxFile) {
		body, marks := gather(n.lines, n.audience)
		add(0, 0, strings.TrimPrefix(strings.TrimSpace(body), "# "), marks)
		return items
	}
	for i := 0; i < len(n.lines); {
		first, end := n.inboxItem(i, len(items) == 0)
		if _, isBullet := n.lines[i].bullet(); first != "" || isBullet {
			rest, marks := gather(n.lines[i+1:end], n.lines[i].audience)
			add(i, end, strings.ReplaceAll(first+"\n"+rest, "\n  ", "\n"), marks)
		}
		i = end
	}
	return items
}

// guess sorts what says its own kind, and leaves the rest to a person or an agent.
func guess(item string) Kind {
	item = strings.ToLower(item)
	for _, rule := range []struct {
		kind   Kind
		starts string
	}{
		{ATask, "[ ]|todo|task:|remember to |need to |fix |call |email |write |renew |buy |book |send |ask |check "},
		{AnIdea, "idea|what if |maybe |could we |how about "},
		{AFact, "fact:|note:|til:|til |fyi"},
		{Noise, "[x]|noise:"},
	} {
		if slices.ContainsFunc(strings.Split(rule.starts, "|"), func(start string) bool { return strings.HasPrefix(item, start) }) {
			return rule.kind
		}
	}
	return Unsorted
}

// Triaged counts where items went.
type Triaged struct {
	Facts int `json:"facts"`
	Ideas int `json:"ideas"`
	Tasks int `json:"tasks"`
	Noise int `json:"noise"`
	Kept  int `json:"kept"` // left in the inbox, with any that changed since they were shown
}

// Triage files these items by their kinds, in one commit, and takes just them out of the inbox as it is now.
// An item with no mark of its own becomes the project's, or general.
func (v *Vault) Triage(ctx context.Context, p Project, general bool, now time.Time, items []Item) (counts Triaged, err error) {
	_, err = v.Update(ctx, "Triage the inbox", func(c *Change) error {
		counts = Triaged{}
		for _, item := range items {
			if item.Kind == Unsorted || item.Held != "" {
				counts.Kept++
				continue
			}
			taken, err := c.takeItem(item)
			if err != nil {
				return err
			}
			to := cmp.Or(audience(item.Marks), p.audience(general))
			switch {
			case !taken:
				counts.Kept++
			case item.Kind == AFact:
				counts.Facts++
				_, err = c.capture(p, now, Fact{Text: item.Text, Topic: item.Topic}, to)
			case item.Kind == AnIdea:
				counts.Ideas++
				err = c.addToDay(now, "Ideas", asBullet(item.Text, to))
			case item.Kind == ATask:
				counts.Tasks++
				err = c.addToDay(now, "Open", asBullet("[ ] "+strings.TrimPrefix(item.Text, "[ ] "), to))
			default:
				counts.Noise++
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return counts, err
}

func (c *Change) takeItem(item Item) (taken bool, err error) {
	content, err := c.Read(item.Path)
	if err != nil {
		return false, err
	}
	for _, present := range slices.Backward(itemsOf(item.Path, content)) {
		if present.ID != item.ID {
			continue
		}
		if present.to == 0 {
			return true, c.remove(item.Path)
		}
		content, taken = parseNote(content).splice(present.from, present.to), true
	}
	if !taken {
		return false, nil
	}
	return true, c.Write(item.Path, content)
}
