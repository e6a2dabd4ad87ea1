package gate

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/tui/internal/diffview"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

const (
	diffLimit    = 8 << 20
	contentLimit = 4 << 20 // a longer file has only the context of its patch
	footMargin   = 7       // cells of a box's bottom edge that its foot cannot have
	noChange     = "no change"
)

// Differ compares snapshots. If it can Read a snapshot's file too, as a git.Repo can, the diff has context on demand.
type Differ interface {
	Changes(ctx context.Context, from, to string) ([]git.Change, error)
	Diff(ctx context.Context, from, to string, limit int) (git.Patch, error)
}

type reader interface {
	Read(ctx context.Context, commit, name string, limit int) ([]byte, error)
}

type diff struct {
	*diffview.View
	ready   bool
	err     error
	to      string // the snapshot of the new side
	changes []git.Change
	cut     []string

	flagPlaces map[state.Flag]diffview.Place
}

type loaded struct {
	model *Model
	since bool
	diff  diff
}

// filled is a file of a diff, with the context that its patch lacks.
type filled struct {
	diff diff
	file diffview.Filled
}

func unread(t *theme.Theme) diff {
	d := diff{View: diffview.New(t, nil)}
	d.Warnings = []string{"Reading the diff…"}
	return d
}

func (m *Model) hasSince() bool { return m.lastLooked != "" && m.run.Spec.Autonomy.Edits() }

// diff is the one that the diff page shows, sized for that page.
func (m *Model) diff() *diff {
	d, columns := &m.whole, m.arrange()
	if m.since {
		d = &m.recent
	}
	d.Resize(columns[len(columns)-1].width-m.listWidth()-4, m.boxHeight()-2)
	return d
}

func (m *Model) load(since bool) tea.Cmd {
	ctx, t, repo, id := m.ctx, m.theme, m.repo, m.run.ID
	from, to := m.run.Compared(m.snapshot)
	if since {
		from = m.lastLooked
	}
	return func() tea.Msg {
		d := diff{ready: true, to: to, flagPlaces: map[state.Flag]diffview.Place{}}
		var patch git.Patch
		if d.changes, d.err = repo.Changes(ctx, from, to); d.err == nil {
			patch, d.err = repo.Diff(ctx, from, to, diffLimit)
		}
		d.cut = patch.Cut
		d.View = diffview.New(t, d.withCut(diffview.Parse(patch.Text)))
		switch {
		case d.err != nil:
			d.Warnings = []string{theme.Fail + " The diff could not be read: " + text.Line(d.err.Error())}
		case len(d.changes) == 0:
			d.Warnings = []string{noChange}
		case len(d.cut) > 0:
			d.Warnings = []string{fmt.Sprintf("%s This diff is cut to fit: %s shortened or left out. `loopgate diff %s` prints all of it.",
				theme.Warn, state.Plural(len(d.cut), "file"), text.Line(id))}
		}
		return loaded{m, since, d}
	}
}

// withCut marks the files that are shortened, and adds those that are left out, so that the list of files is whole.
func (d *diff) withCut(files []*diffview.File) []*diffview.File {
	byPath := map[string]*diffview.File{}
	for _, f := range files {
		byPath[f.Path] = f
	}
	for _, change := range d.changes {
		if !slices.Contains(d.cut, change.Path) {
			continue
		}
		f := byPath[change.Path]
		if f == nil {
			f = &diffview.File{Path: change.Path, OldPath: change.OldPath, Status: change.Status, ID: d.to}
			files = append(files, f)
		}
		f.Cut, f.Added, f.Deleted = true, change.Added, change.Deleted
	}
	return files
}

func (m *Model) take(msg loaded) {
	if msg.since {
		m.recent = msg.diff
	} else if m.whole = msg.diff; m.whole.err == nil {
		m.addUnchanged()
		m.carryMarksOver()
	}
	m.Refresh()
	m.followFinding()
}

// readContext reads the files that have come into view. One that cannot be read keeps the context of its patch.
func (m *Model) readContext() tea.Cmd {
	repo, can := m.repo.(reader)
	if !can || !m.inView(diffPage) {
		return nil
	}
	var cmds []tea.Cmd
	ctx, d := m.ctx, *m.diff()
	for _, f := range d.Wanted() {
		path, fill := f.Path, f.Filler()
		cmds = append(cmds, func() tea.Msg {
			content, err := repo.Read(ctx, d.to, path, contentLimit)
			if err != nil || len(content) >= contentLimit || bytes.IndexByte(content, 0) >= 0 {
				return nil
			}
			return filled{d, fill(string(content))}
		})
	}
	return tea.Batch(cmds...)
}

// file is the one at the diff's cursor, or nil.
func (d *diff) file() *diffview.File {
	if i := d.Index(); i >= 0 {
		return d.Files[i]
	}
	return nil
}

func (d *diff) named(path string) *diffview.File {
	for _, f := range d.Files {
		if f.Path == path {
			return f
		}
	}
	if i := slices.IndexFunc(d.Files, func(f *diffview.File) bool { return path != "" && f.OldPath == path }); i >= 0 {
		return d.Files[i]
	}
	return nil
}

// drawDiff draws the diff page, with the list of files beside it or, in a narrow window, in its place.
func (m *Model) drawDiff(c column) []string {
	t, d := m.theme, m.diff()
	box := layout.Box{Title: m.drawTabs(c), Width: c.width - m.listWidth(), Height: m.boxHeight()}
	if m.since {
		box.Note = t.Warning.Render("since your last look")
	}
	viewed := t.Muted.Render(fmt.Sprintf("%d/%d viewed", count(d.Files, func(f *diffview.File) bool { return f.Viewed }), len(d.Files)))
	if m.listing && m.listWidth() == 0 {
		box.Foot = viewed
		return box.Draw(t, d.List(box.Width-4, box.Height-2))
	}
	name, search := "", layout.Cut(d.Searching(), box.Width/4)
	if f := d.file(); f != nil { // the list cuts a long path and its heading scrolls away, so here it gets all the room
		name = fmt.Sprintf(" %d/%d", d.Index()+1, len(d.Files))
		name = diffview.Tail(diffview.Visible(f.Path), box.Width-footMargin-layout.Width(join(search, name, d.Position()))) + name
	}
	if foot := join(search, name, d.Position()); foot != "" {
		box.Foot = t.Muted.Render(foot)
	}
	rows := box.Draw(t, d.Draw(m.page == diffPage && !m.listing))
	if m.listWidth() == 0 {
		return rows
	}
	list := layout.Box{Title: t.Bold.Render("files"), Foot: viewed, Width: m.listWidth(), Height: box.Height, Focused: m.listing}
	return layout.Beside(list.Draw(t, d.List(list.Width-4, list.Height-2)), rows)
}

// listWidth is the room that the list of files has beside the diff, or 0.
func (m *Model) listWidth() int {
	files := m.whole.Files
	if m.since {
		files = m.recent.Files
	}
	if m.page != diffPage || m.width < twoColumns || len(files) < 2 {
		return 0
	}
	return min(max(m.width/5, 32), 48)
}
