package curate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"loopgate/internal/atomicfile"
	"loopgate/internal/fspath"
	"loopgate/internal/mdfile"
	"loopgate/internal/text"
	"loopgate/state/vault"
)

// edit is one change to one file: count lines from index at give way to added.
type edit struct {
	file      *file
	at, count int
	added     []string
	core      []string // the entry itself, without the heading or blank lines that came with it
	whole     bool     // the file is made or deleted as one piece
}

func (e edit) deletes() bool { return e.whole && e.added == nil }

func (e edit) result() []mdfile.Line { return mdfile.Splice(e.file.lines, e.at, e.count, e.added) }

// Plan is a change that has been worked out and not made. Its JSON form is the output of promote and extract.
type Plan struct {
	ID       string   `json:"id"` // differs if a file or the change does
	Summary  string   `json:"summary"`
	Files    []string `json:"files"` // in the order of writing
	Diff     string   `json:"diff"`
	Warnings []string `json:"warnings"`
	Agent    string   `json:"agent,omitempty"` // who wrote the new text
	Applied  bool     `json:"applied"`

	place *Place
	edits []edit
}

func (m *Memory) plan(summary string, warnings []string, edits ...edit) *Plan {
	p := &Plan{Summary: summary, Warnings: append([]string{}, warnings...), place: m.place, edits: edits}
	for _, e := range edits {
		name := m.nameOf(e.file.path)
		if target := fspath.Resolve(e.file.path); strings.HasPrefix(e.file.path, m.place.Root+"/") && target != e.file.path {
			p.Warnings = append(p.Warnings, fmt.Sprintf("%s leads by a link to %s, which is what changes", name, m.place.short(target)))
		}
		p.Files, p.Diff = append(p.Files, e.file.path), p.Diff+m.hidden.Scrub(e.diff(name))
		p.ID = digest(p.ID, e.file.path, e.file.content(), mdfile.Join(e.result()))
	}
	return p
}

func (e edit) diff(name string) string {
	const margin = 2
	texts := mdfile.Texts(e.file.lines)
	first, last := max(0, e.at-margin), min(len(texts), e.at+e.count+margin)
	before, after := name, name
	if !e.file.exists {
		before = os.DevNull
	} else if e.deletes() {
		after = os.DevNull
	}
	span := func(count int) string { return fmt.Sprintf("%d,%d", first+min(count, 1), count) }
	var diff strings.Builder
	fmt.Fprintf(&diff, "--- %s\n+++ %s\n@@ -%s +%s @@\n", before, after, span(last-first), span(last-first-e.count+len(e.added)))
	for i, part := range [][]string{texts[first:e.at], texts[e.at : e.at+e.count], e.added, texts[e.at+e.count : last]} {
		for _, text := range part {
			fmt.Fprintf(&diff, "%c%s\n", " -+ "[i], text)
		}
	}
	return diff.String()
}

var errChanged = errors.New("changed since the preview")

// Apply makes the change, if every file is still as the preview showed it.
func (p *Plan) Apply(ctx context.Context) error {
	return p.place.exclusively(ctx, p.apply)
}

// exclusively holds one lock for all projects, since they share the user's own files.
func (p *Place) exclusively(ctx context.Context, work func() error) error {
	if vault.RefuseInRun() != nil {
		return refuse("an agent in a run cannot change memory or rule files (LOOPGATE_RUN is set)")
	}
	return locked(ctx, p.state, work)
}

// apply writes the undo record, then what gains text, then what loses it. Stopped anywhere, it has lost nothing.
func (p *Plan) apply() error {
	for _, e := range p.edits {
		if err := e.file.unchanged(); err != nil {
			return refuse("%w; nothing was written, so run the command again", err)
		}
	}
	record, err := p.place.keepUndo(p)
	if err != nil {
		return err
	}
	for i, e := range p.edits {
		// The agents take no lock, so look again at the last moment.
		if err = e.file.unchanged(); err == nil && e.deletes() {
			err = os.Remove(e.file.path)
		} else if err == nil {
			err = e.file.write(e.result())
		}
		if err != nil && i == 0 {
			return errors.Join(err, os.Remove(record))
		} else if err != nil {
			return fmt.Errorf("%w; %s was written and nothing is lost, and `loopgate memory undo` takes it back", err, p.Files[0])
		}
	}
	p.Applied = true
	return nil
}

func (f *file) unchanged() error {
	now, err := readFile(f.path)
	if err == nil && (now.exists != f.exists || !slices.Equal(now.lines, f.lines)) {
		return fmt.Errorf("%s %w", f.path, errChanged)
	}
	return err
}

func (f *file) write(lines []mdfile.Line) error {
	if !f.exists {
		return atomicfile.Create(f.path, f.encode(mdfile.Join(lines)), f.mode)
	}
	return atomicfile.Write(fspath.Resolve(f.path), f.encode(mdfile.Join(lines)), f.mode)
}

// removal takes a block out, with the blank line that would be left over.
func removal(f *file, b block) edit {
	e := edit{file: f, at: b.start, count: b.end - b.start}
	switch gapAbove := b.start > 0 && isBlank(f.lines[b.start-1].Text); {
	case b.end < len(f.lines) && isBlank(f.lines[b.end].Text) && (gapAbove || b.start == 0):
		e.count++
	case b.end == len(f.lines) && gapAbove:
		e.at, e.count = e.at-1, e.count+1
	}
	return e
}

var closingMark = text.Pattern(`(?i)^\s*<!--.*(?:\bend\b|\s/\w).*-->\s*$`)

// insertion adds an item at the end of a section, which it makes if need be. With no section it adds to the file's end.
func insertion(f *file, section string, item []string) (edit, error) {
	texts := mdfile.Texts(f.lines)
	o := parse(texts)
	start, end := 0, len(texts)
	i := slices.IndexFunc(o.headings, func(h heading) bool { return strings.EqualFold(h.title, section) })
	if i >= 0 {
		if start = o.headings[i].at; i+1 < len(o.headings) {
			end = o.headings[i+1].at
		}
	}
	if o.unclosed != "" && end == len(texts) {
		return edit{}, refuse("%s ends inside a code block or comment, which would swallow the entry; close it with %s", f.path, o.unclosed)
	}
	at := end
	// A comment or a rule before the next heading belongs to that heading.
	for at > start && (isBlank(texts[at-1]) || end < len(texts) && !closingMark().MatchString(texts[at-1]) &&
		(opensComment(texts[at-1]) || ruleLine().MatchString(texts[at-1]) && at-2 > start && isBlank(texts[at-2]))) {
		at--
	}
	var added []string
	if section != "" && i < 0 {
		added = []string{"## " + section, ""}
	}
	last := slices.IndexFunc(o.blocks, func(b block) bool { return b.end == at })
	if last >= 0 && added == nil && isItem(item[0]) && slices.Contains([]string{"- ", "* ", "+ "}, listMarker().FindString(texts[o.blocks[last].start])) {
		item = slices.Concat([]string{texts[o.blocks[last].start][:1] + item[0][1:]}, item[1:])
	} else if at > 0 {
		added = slices.Insert(added, 0, "")
	}
	if added = append(added, item...); at < len(texts) && !isBlank(texts[at]) {
		added = append(added, "")
	}
	return edit{file: f, at: at, added: added, core: item}, nil
}
