package curate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"loopgate/internal/atomicfile"
	"loopgate/internal/fspath"
	"loopgate/internal/mdfile"
	"loopgate/runner/internal/rulefile"
	"loopgate/specs"
	"loopgate/state/vault"
)

// file is a text file as it was when read. One that does not exist has no lines.
type file struct {
	path     string
	lines    []mdfile.Line
	exists   bool
	mode     fs.FileMode
	modified time.Time
	encode   func(string) []byte
}

func readFile(path string) (*file, error) {
	f := &file{path: path, mode: 0o644}
	content, encode, err := specs.ReadExact(path, largestFile)
	if f.encode = encode; errors.Is(err, fs.ErrNotExist) {
		return f, nil
	} else if err != nil {
		return nil, err
	} else if strings.Contains(content, "\x00") {
		return nil, fmt.Errorf("%s is not text; save it as UTF-8", path)
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	f.lines, f.exists, f.mode, f.modified = mdfile.Split(content), true, info.Mode().Perm(), info.ModTime()
	return f, nil
}

func (f *file) content() string { return mdfile.Join(f.lines) }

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

// edit is one change to one file.
type edit struct {
	rulefile.Edit
	file  *file
	whole bool // the file is made or deleted as one piece
}

func (e edit) deletes() bool { return e.whole && e.Added == nil }

func (e edit) result() []mdfile.Line { return e.Apply(e.file.lines) }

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
	first, last := max(0, e.At-margin), min(len(texts), e.At+e.Count+margin)
	before, after := name, name
	if !e.file.exists {
		before = os.DevNull
	} else if e.deletes() {
		after = os.DevNull
	}
	span := func(count int) string { return fmt.Sprintf("%d,%d", first+min(count, 1), count) }
	var diff strings.Builder
	fmt.Fprintf(&diff, "--- %s\n+++ %s\n@@ -%s +%s @@\n", before, after, span(last-first), span(last-first-e.Count+len(e.Added)))
	for i, part := range [][]string{texts[first:e.At], texts[e.At : e.At+e.Count], e.Added, texts[e.At+e.Count : last]} {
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

func (e *entry) removal() edit {
	return edit{Edit: rulefile.Removal(mdfile.Texts(e.source.lines), e.Block), file: e.source.file}
}
