package vault

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	// A project reads its own lines and the general ones, so with its lessons it gets about 40.
	mostIndexed  = 15
	mostStanding = 10
	longestHint  = 120
	// generated ends each line that is rewritten at close-out. A person's own wording has none, and stays.
	generated = " <!-- auto -->"

	blankIndex = "# Memory\n\n## Who I'm working for\n\n## Active goals\n\n## Standing lessons\n\n## Knowledge index\n"
)

// Indexed says what a rebuild of the index found.
type Indexed struct {
	Notes    int  `json:"notes"`
	Listed   int  `json:"listed"`
	Unmarked int  `json:"unmarked"` // notes that every project sees, for want of a mark
	Changed  bool `json:"changed"`
}

type indexEntry struct {
	name, line string
	audience   audience
	modified   time.Time
}

func entryOf(name string, n note) indexEntry {
	title := strings.NewReplacer("[", "(", "]", ")").Replace(safeLine(n.topic(name), longestHint))
	target := strings.NewReplacer("%", "%25", " ", "%20", "(", "%28", ")", "%29", "#", "%23", "\n", "%0A", "\r", "%0D").Replace(name)
	line := fmt.Sprintf("- [%s](%s)", title, target)
	for _, l := range n.lines {
		if hint := strings.TrimLeft(withoutComments(l.text), "-*+> \t"); hint != "" && l.level == 0 && !l.code && l.audience == n.audience && !isProfile(name) && !isPlaceholder(bare(l.text)) {
			line += " — " + unmarked(shown(hint, longestHint))
			break
		}
	}
	return indexEntry{name: name, line: line, audience: n.audience}
}

func isProfile(name string) bool { return strings.HasPrefix(name, profilesDir+"/") }

// linked names the note that an index line is about, or is "".
func linked(l line) string {
	item, _ := l.bullet()
	var name string
	if inside, wiki := strings.CutPrefix(item, "[["); wiki {
		name = strings.TrimSuffix(inside[:max(0, strings.IndexAny(inside, "]|#"))], ".md") + ".md"
	} else if _, target, ok := strings.Cut(item, "]("); ok && item[0] == '[' {
		name = strings.Trim(target[:max(0, strings.LastIndex(strings.SplitAfter(target, ".md)")[0], ")"))], "<>")
		if unescaped, err := url.PathUnescape(name); err == nil {
			name = unescaped
		}
	}
	if !strings.HasSuffix(strings.ToLower(name), ".md") || !strings.HasPrefix(name, KnowledgeDir+"/") && !isProfile(name) {
		return ""
	}
	return name
}

// Reindex rebuilds the index in MEMORY.md from the notes.
func (v *Vault) Reindex(ctx context.Context) (result Indexed, err error) {
	commit, err := v.Update(ctx, "Rebuild the index", func(c *Change) (err error) {
		result, err = c.reindex()
		return err
	})
	result.Changed = commit != ""
	return result, err
}

// CloseOut brings MEMORY.md up to date with the notes. It is the last step of the change that ends a run.
func (c *Change) CloseOut() error {
	_, err := c.reindex()
	return err
}

func (c *Change) reindex() (Indexed, error) {
	content, err := c.Read(IndexFile)
	if err != nil {
		return Indexed{}, err
	}
	entries, err := c.indexEntries()
	if err != nil {
		return Indexed{}, err
	}
	result := Indexed{Notes: len(entries)}
	byName := map[string]indexEntry{}
	for _, entry := range entries {
		if byName[entry.name] = entry; entry.audience == "" && !isProfile(entry.name) {
			result.Unmarked++
		}
	}
	n, start, end := withSection(cmp.Or(content, blankIndex), "Knowledge index", "Index")
	var lines []string
	listed, taken := map[string]bool{}, map[audience]int{}
	for _, l := range n.lines[start+1 : end] {
		name := linked(l)
		entry, exists := byName[name]
		if strings.Contains(l.raw, generated) || name != "" && !exists {
			continue
		}
		if lines = append(lines, l.raw); exists {
			listed[name] = true
			taken[entry.audience.group()]++
		}
	}
	var added []string
	left := map[audience]int{}
	for _, entry := range entries {
		switch group := entry.audience.group(); {
		case listed[entry.name]:
		case taken[group] < mostIndexed || isProfile(entry.name):
			taken[group]++
			listed[entry.name] = true
			added = append(added, entry.line+generated+entry.audience.suffix())
		default:
			left[group]++
		}
	}
	for group, count := range left {
		added = append(added, fmt.Sprintf("- …and %d older; `loopgate memory search` finds them%s%s", count, generated, group.suffix()))
	}
	slices.Sort(added)
	result.Listed = len(listed)
	if rebuilt := n.splice(start+1, end, append(lines, added...)...); rebuilt != ended(content) {
		err = c.Write(IndexFile, rebuilt)
	}
	return result, cmp.Or(err, c.writeDigest())
}

// indexEntries has an entry for each note, the last changed first. A note that cannot be read is counted as nobody's.
func (c *Change) indexEntries() ([]indexEntry, error) {
	knowledge, err := c.list(KnowledgeDir)
	profiles, profilesErr := c.list(profilesDir)
	if err = cmp.Or(err, profilesErr); err != nil {
		return nil, err
	}
	names := append(knowledge, profiles...)
	entries, _ := readAll(c.Vault, names, func(name, content string) indexEntry {
		entry := entryOf(name, parseNote(content))
		if info, err := os.Lstat(c.Vault.path(name)); err == nil {
			entry.modified = info.ModTime()
		}
		return entry
	})
	for i, name := range names {
		if d := c.files[name]; d != nil && d.changed() {
			content, _ := c.Read(name) // it is in memory
			entries[i] = entryOf(name, parseNote(content))
			entries[i].modified = time.Now()
		} else if entries[i].name == "" {
			entries[i] = entryOf(name, note{audience: projectMark + "unreadable"})
		}
	}
	slices.SortStableFunc(entries, func(a, b indexEntry) int { return b.modified.Compare(a.modified) })
	return entries, nil
}

// AddStandingLesson puts a line in MEMORY.md. Where its audience has ten already, their oldest moves to Reflections/.
func (c *Change) AddStandingLesson(lesson string, p Project, general bool) error {
	content, err := c.Read(IndexFile)
	if err != nil {
		return err
	}
	lesson, to := safeLine(lesson, longestEntryLine), p.audience(general)
	n, start, end := withSection(cmp.Or(content, blankIndex), "Standing lessons")
	var peers []int
	for i := start + 1; i < end; i++ {
		if item, is := n.lines[i].bullet(); is && !n.lines[i].indented() && n.lines[i].audience.group() == to.group() {
			if peers = append(peers, i); itemKey(item) == itemKey(lesson) {
				return nil
			}
		}
	}
	content = n.splice(end, end, "- "+lesson+to.suffix())
	for _, i := range slices.Backward(peers[:max(0, len(peers)+1-mostStanding)]) {
		n = parseNote(content)
		moved := note{lines: n.lines[i:n.itemEnd(i)]}.splice(0, 0)
		if err := c.extend(ReflectionsDir+"/retired-lessons.md", "# Retired lessons\n\n", moved); err != nil {
			return err
		}
		content = n.splice(i, n.itemEnd(i))
	}
	return c.Write(IndexFile, content)
}

// RemoveStandingLesson takes out a line that AddStandingLesson put in, if it is still there.
func (c *Change) RemoveStandingLesson(lesson string, p Project) error {
	return c.rewrite(IndexFile, func(content string) string {
		n := parseNote(content)
		start, end, _ := n.span("Standing lessons")
		for i := start; i < end; i++ {
			if item, is := n.lines[i].bullet(); is && p.sees(n.lines[i].audience) && itemKey(item) == itemKey(safeLine(lesson, longestEntryLine)) {
				return n.splice(i, i+1)
			}
		}
		return content
	})
}
