package vault

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"loopgate/internal/text"
)

const (
	// longestFact is the most bytes that Capture takes.
	longestFact = 4000
	// A note is about a fact if one of its lines shares this much of their words.
	alike = 0.5
)

// Fact is something that later work will need.
type Fact struct {
	Text    string
	Topic   string // empty to find a note by the fact's words
	Replace string // words from the fact that this one corrects
	General bool
}

// Captured says what became of a fact.
type Captured struct {
	Path    string `json:"path"`
	Action  string `json:"action"` // created, updated, replaced or unchanged
	Marks   string `json:"marks"`
	Similar string `json:"similar,omitempty"` // a line of the note that the fact may contradict
}

// Capture saves a fact in the note that is about it, or else in a new one. Its index line waits for close-out.
func (v *Vault) Capture(ctx context.Context, p Project, now time.Time, f Fact) (result Captured, err error) {
	if f.Text = strings.TrimSpace(text.Clean(f.Text)); f.Text == "" {
		return result, refuse("the fact is empty")
	} else if len(f.Text) > longestFact {
		return result, refuse("a fact may have %d bytes at most; write a longer note yourself, in %s", longestFact, v.path(KnowledgeDir))
	}
	_, err = v.Update(ctx, "Capture a fact", func(c *Change) (err error) {
		result, err = c.capture(p, now, f, p.audience(f.General))
		return err
	})
	return result, err
}

// RefuseSecret is an error if s holds something shaped like a secret, or one from the environment.
func RefuseSecret(s string) error { return refuseKnown(Project{}.Secrets(), s) }

func refuseKnown(secrets *text.Masker, s string) error {
	if kind := secrets.Find(s); kind != "" {
		return refuse("that holds %s, and secrets are never saved; say where it is kept instead", kind)
	}
	return nil
}

func (c *Change) capture(p Project, now time.Time, f Fact, to audience) (Captured, error) {
	if err := refuseKnown(p.Secrets(), f.Topic+"\n"+f.Text); err != nil {
		return Captured{}, err
	}
	if f.Topic = text.Line(f.Topic); f.Topic != "" && slugOf(f.Topic) == "" {
		return Captured{}, refuse("the topic %q needs a letter or a digit", f.Topic)
	}
	name, err := c.noteFor(p, f, to)
	if err != nil {
		return Captured{}, err
	}
	result := Captured{Path: name, Marks: string(to)}
	switch {
	case name != "":
		err = c.amend(&result, p, f, to)
	case f.Replace != "":
		err = refuse("no note holds %q; look for it with `loopgate memory search`", f.Replace)
	default:
		result.Action = "created"
		result.Path, err = c.newNote(p, f, to)
	}
	if err != nil || result.Action == "unchanged" {
		return result, err
	}
	return result, c.addToDay(now, "Captured", fmt.Sprintf("- Captured: [[%s]]%s\n", strings.TrimSuffix(result.Path, ".md"), to.suffix()))
}

// noteFor names the note that a fact belongs in, or is "". A general fact never joins a project's note.
func (c *Change) noteFor(p Project, f Fact, to audience) (string, error) {
	names, err := c.list(KnowledgeDir)
	if err != nil {
		return "", err
	}
	terms, key, topic := Terms(f.Text), itemKey(text.Line(unmarked(f.Text))), slugOf(f.Topic)
	fit := func(name, content string) (best float64) {
		n := parseNote(content)
		if !p.sees(n.audience) || to.general() && !n.audience.general() {
			return 0
		}
		if topic != "" {
			if topic == slugOf(n.title) || topic == slugOf(strings.TrimSuffix(path.Base(name), ".md")) {
				return 1
			}
			return 0
		}
		if title := Terms(n.topic(name)); f.Replace == "" && len(title) > 0 && shared(title, terms) == len(title) {
			best = alike + float64(len(title))/100
		}
		for i, l := range n.lines {
			switch {
			case l.level > 0 || l.blank() || !p.sees(l.audience):
			case f.Replace != "":
				if holds(l, f.Replace) {
					best = max(best, 1+likeness(terms, l))
				}
			case n.factAt(i) == key:
				return 2
			default:
				best = max(best, likeness(terms, l))
			}
		}
		return best
	}
	fits, _ := readAll(c.Vault, names, fit) // a note that cannot be read is no home for it
	best, found := alike, ""
	for i, name := range names {
		if d := c.files[name]; d != nil && d.changed() {
			content, _ := c.Read(name) // it is in memory
			fits[i] = fit(name, content)
		}
		if fits[i] > best || fits[i] == best && found == "" {
			best, found = fits[i], name
		}
	}
	return found, nil
}

func likeness(terms []string, l line) float64 {
	others := Terms(l.text)
	common := shared(terms, others)
	if common < 2 {
		return 0
	}
	return 2 * float64(common) / float64(len(terms)+len(others))
}

func holds(l line, words string) bool {
	return strings.Contains(strings.ToLower(l.text), strings.ToLower(words))
}

// factAt is a line and those indented beneath it, in a form that can be compared.
func (n note) factAt(start int) string {
	fact, isBullet := n.lines[start].bullet()
	if !isBullet || n.lines[start].indented() {
		return itemKey(text.Line(cmp.Or(fact, n.lines[start].text)))
	}
	for _, l := range n.lines[start+1 : n.itemEnd(start)] {
		fact += " " + l.text
	}
	return itemKey(text.Line(fact))
}

func (c *Change) amend(result *Captured, p Project, f Fact, to audience) error {
	content, err := c.Read(result.Path)
	if err != nil {
		return err
	}
	n, terms, key := parseNote(content), Terms(f.Text), itemKey(text.Line(unmarked(f.Text)))
	var replaced []int
	end := 0
	for i, l := range n.lines {
		if !l.blank() && !strings.HasPrefix(l.text, "Related:") || l.blank() && l.raw != "" && end == i {
			end = i + 1
		}
		switch {
		case l.level > 0 || l.blank() || !p.sees(l.audience):
		case f.Replace != "":
			if holds(l, f.Replace) {
				replaced = append(replaced, i)
			}
		case n.factAt(i) == key && (!to.general() || l.audience.general()):
			result.Action, result.Similar = "unchanged", ""
			return nil
		case likeness(terms, l) >= alike:
			result.Similar = shown(strings.TrimPrefix(l.text, "- "), longestExcerpt)
		}
	}
	from := end
	if result.Action = "updated"; f.Replace != "" {
		if len(replaced) != 1 {
			return refuse("%d lines of %s hold %q; --replace needs words from exactly one", len(replaced), result.Path, f.Replace)
		}
		result.Action, from, end = "replaced", replaced[0], replaced[0]+1
		if old := n.lines[from]; !old.indented() {
			end = n.itemEnd(from)
		}
		if !to.general() && n.lines[from].audience.general() {
			return refuse("every project sees that line of %s; add --general to correct it for them all", result.Path)
		}
	}
	if !slices.ContainsFunc(n.lines, func(l line) bool { return l.audience.group() != to.group() }) {
		to = ""
	}
	return c.Write(result.Path, n.splice(from, end, strings.TrimSuffix(asBullet(f.Text, to), "\n")))
}

func (c *Change) newNote(p Project, f Fact, to audience) (string, error) {
	topic := unmarked(text.Head(cmp.Or(f.Topic, topicOf(f.Text)), longestHint))
	slug := cmp.Or(slugOf(topic), "note")
	for attempt := 0; ; attempt++ {
		name := slug
		if attempt == 1 && !to.general() {
			name += "-" + p.ID
		} else if attempt > 0 {
			name += fmt.Sprintf("-%d", attempt+1)
		}
		name = KnowledgeDir + "/" + name + ".md"
		if _, err := os.Lstat(c.Vault.path(name)); err != nil && (c.files[name] == nil || !c.files[name].exists) {
			return name, c.Write(name, fmt.Sprintf("# %s\n%s\n\n%s", topic, to, asBullet(f.Text, "")))
		}
	}
}

// topicOf is a fact's first few telling words.
func topicOf(fact string) string {
	const most = 4
	var kept []string
	fact, _, _ = strings.Cut(fact, "\n") // a note from the inbox starts with its title
	for word := range strings.FieldsSeq(fact) {
		if word = strings.TrimFunc(word, func(r rune) bool { return !isWordRune(r) }); word != "" && len(kept) < most && !isStopWord(strings.ToLower(word)) {
			kept = append(kept, word)
		}
	}
	return cmp.Or(strings.Join(kept, " "), "Note")
}
