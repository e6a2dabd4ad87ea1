package gate

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/internal/atomicfile"
	"loopgate/state"
	"loopgate/tui/internal/diffview"
	"loopgate/tui/route"
	"loopgate/tui/theme"
)

const marksFile = "review.json"

// marks is what a person has done at a run's gates without deciding anything.
type marks struct {
	Viewed   []mark    `json:"viewed,omitempty"`
	Dropped  []mark    `json:"dropped,omitempty"`
	Comments []comment `json:"comments,omitempty"`
	Note     string    `json:"note,omitempty"` // typed under "r", and not sent
}

// mark names a file's change, or one hunk, by its content. So it lapses when that changes.
type mark struct {
	File string `json:"file"`
	ID   string `json:"id,omitempty"` // empty for a dropped file, which stays dropped whatever becomes of it
}

func toggle(marks []mark, one mark, on bool) []mark {
	if marks = slices.DeleteFunc(marks, func(m mark) bool { return m == one }); on {
		return append(marks, one)
	}
	return marks
}

// SetFolder has the gate keep comments, viewed marks and drops in the run's folder, and reads those that are there.
func (m *Model) SetFolder(folder string) error {
	m.marksPath = filepath.Join(folder, marksFile)
	err := m.readMarks()
	m.draft = m.marks.Note
	return err
}

func (m *Model) readMarks() error {
	data, err := os.ReadFile(m.marksPath)
	var read marks
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil {
		err = json.Unmarshal(data, &read)
	}
	if err != nil {
		return fmt.Errorf("your comments, viewed marks and drops could not be read from %s, so make them again: %w", m.marksPath, err)
	}
	m.marks = read
	return nil
}

// mark makes a change and saves it. It reads first, since the same gate may be open in another terminal.
func (m *Model) mark(change func(*marks)) tea.Cmd {
	if m.marksPath != "" && !m.unsaved {
		_ = m.readMarks() // what is in memory then replaces the file
	}
	change(&m.marks)
	if m.Refresh(); m.marksPath == "" {
		return nil
	}
	data, err := json.MarshalIndent(m.marks, "", "  ")
	if err == nil {
		err = atomicfile.Write(m.marksPath, data, 0o600)
	}
	if m.unsaved = err != nil; m.unsaved {
		return route.Fail(fmt.Errorf("this will be lost when you leave the gate, since it could not be saved: %w", err))
	}
	return nil
}

// carryMarksOver fits the marks of an earlier snapshot to this one. No comment or drop goes without a word.
func (m *Model) carryMarksOver() {
	for _, drop := range m.marks.Dropped {
		f := m.whole.named(drop.File)
		if f == nil || !m.takesDrops() {
			continue
		}
		if f.Path != drop.File || (drop.ID != "" && !slices.ContainsFunc(f.Hunks, func(h *diffview.Hunk) bool { return h.ID == drop.ID })) {
			m.lapsed = append(m.lapsed, drop)
			m.whole.Warnings = append(m.whole.Warnings, theme.Warn+" What you dropped in "+diffview.Visible(drop.File)+" has changed, and is no longer dropped.")
		}
	}
	if m.takesComments() && slices.ContainsFunc(m.marks.Comments, m.isStale) {
		m.mark(m.moveComments)
	}
}

// showMarks folds and strikes out what the marks say, in both diffs.
func (m *Model) showMarks() {
	viewed, dropped := map[mark]bool{}, map[mark]bool{}
	for _, one := range m.marks.Viewed {
		viewed[one] = true
	}
	for _, one := range m.marks.Dropped {
		dropped[one] = m.takesDrops()
	}
	for _, f := range m.whole.Files {
		f.Viewed, f.Dropped = viewed[mark{f.Path, f.ID}], dropped[mark{File: f.Path}] && f.Status != diffview.Unchanged
		for _, hunk := range f.Hunks {
			hunk.Dropped = dropped[mark{f.Path, hunk.ID}]
		}
	}
	for _, f := range m.recent.Files {
		f.Viewed, f.Dropped = viewed[m.viewedMark(f)], dropped[mark{File: f.Path}]
	}
}

// viewedMark is the same in both diffs, for a file that is in both.
func (m *Model) viewedMark(f *diffview.File) mark {
	if whole := m.whole.named(f.Path); whole != nil {
		f = whole
	}
	return mark{f.Path, f.ID}
}

// markViewed folds the file and goes on to the next that is not viewed, or takes the mark back.
func (m *Model) markViewed() tea.Cmd {
	d := m.diff()
	f, i := d.file(), d.Index()
	viewed := !f.Viewed
	f.Fold()
	cmd := m.mark(func(all *marks) { all.Viewed = toggle(all.Viewed, m.viewedMark(f), viewed) })
	if next := slices.IndexFunc(d.Files[i:], func(f *diffview.File) bool { return !f.Viewed && !f.Dropped }); viewed && next > 0 {
		i += next
	}
	d.GoToFile(i)
	return cmd
}

// KeepWhole says why no part of this run's work can be dropped. If that is empty, parts can.
func (m *Model) KeepWhole(why string) { m.whyWhole = why }

func (m *Model) takesDrops() bool {
	return m.occasion == review && m.run.Spec.Autonomy.Edits() && m.whyWhole == ""
}

// wholeFile reports whether a drop here is one of the file.
func (t target) wholeFile() bool {
	return t.Head || t.File.Dropped || !t.File.Divisible() || (len(t.File.Hunks) == 1 && t.File.Status == 'M' && t.Hunk != nil && !t.Hunk.Dropped)
}

func (t target) dropped() bool {
	return t.File != nil && (t.File.Dropped || (t.Hunk != nil && t.Hunk.Dropped))
}

func (m *Model) drop() tea.Cmd {
	switch t := m.target(); {
	case m.whyWhole != "":
		return route.Status("Nothing can be dropped: " + m.whyWhole + ".")
	case !m.takesDrops():
		return route.Status("Only work that can be approved has parts to drop.")
	case m.since:
		return route.Status("Press d to drop from the whole diff.")
	case t.File != nil && t.File.Status == diffview.Unchanged:
		return route.Status("This file has no change to drop.")
	case t.File != nil && t.wholeFile():
		t.File.Fold()
		return m.mark(func(all *marks) { all.Dropped = toggle(all.Dropped, mark{File: t.File.Path}, !t.File.Dropped) })
	case t.Hunk != nil:
		return m.mark(func(all *marks) { all.Dropped = toggle(all.Dropped, mark{t.File.Path, t.Hunk.ID}, !t.Hunk.Dropped) })
	}
	return route.Status("Put the cursor in a hunk, or on a file's name.")
}

// dropsUnknown reports that something is dropped, and that there is no diff yet to say what an approval would land.
func (m *Model) dropsUnknown() bool {
	return m.takesDrops() && len(m.marks.Dropped) > 0 && (!m.whole.ready || m.whole.err != nil)
}

// part is what the drops leave, or nil for all of the work.
func (m *Model) part() *state.Part {
	var part state.Part
	for _, f := range m.whole.Files {
		if f.Dropped {
			part.Except = append(part.Except, f.Path)
			continue
		}
		for _, h := range f.Hunks {
			if h.Dropped {
				part.Hunks = append(part.Hunks, state.Hunk{File: f.Path, Line: h.Line, EndLine: h.EndLine, OldLine: h.OldLine, OldEndLine: h.OldEndLine})
			}
		}
	}
	if len(part.Except)+len(part.Hunks) == 0 {
		return nil
	}
	return &part
}

// tally is the headline's account of the marks that bear on a decision.
func (m *Model) tally() (parts []string) {
	if part := m.part(); part != nil {
		parts = append(parts, m.theme.Warning.Render(fmt.Sprintf("%d dropped", len(part.Except)+len(part.Hunks))))
	}
	if len(m.lapsed) > 0 {
		parts = append(parts, m.theme.Warning.Render(theme.Warn+" "+state.Plural(len(m.lapsed), "drop")+" lapsed"))
	}
	if n := len(m.comments()); n > 0 {
		parts = append(parts, m.theme.Accent.Render(state.Plural(n, "comment")))
	}
	return parts
}

// withMarks adds the comments to a rejection, and the drops to an approval.
func (m *Model) withMarks(c Choice) Choice {
	d, decides := c.(Decide)
	if m.sending = nil; !decides {
		return c
	}
	if d.Action == state.Approve && m.occasion != over {
		d.Part = m.part()
	}
	if m.sending = &d; d.Action == state.Reject && len(m.comments()) > 0 {
		comments := m.comments()
		d.Comments = &comments
	}
	return d
}

// forgetSent runs once a decision is on record.
func (m *Model) forgetSent() {
	sent := m.sending
	if m.sending = nil; sent == nil || sent.Action != state.Reject || (sent.Comments == nil && m.marks.Note == "" && m.lapsed == nil) {
		return
	}
	m.mark(func(all *marks) {
		all.Note = ""
		all.Dropped = slices.DeleteFunc(all.Dropped, func(one mark) bool { return slices.Contains(m.lapsed, one) })
		all.Comments = slices.DeleteFunc(all.Comments, func(c comment) bool { return sent.Comments != nil && slices.Contains(*sent.Comments, c.Comment) })
	})
}
