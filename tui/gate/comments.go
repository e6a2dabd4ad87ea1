package gate

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/tui/field"
	"loopgate/tui/internal/diffview"
	"loopgate/tui/route"
)

// comment is one that has not been sent.
type comment struct {
	state.Comment
	Change    string `json:"change"`    // the id of the file's change when it was written
	FirstLine string `json:"firstLine"` // a checksum, to find that line again if the file changes
}

func (m *Model) takesComments() bool {
	return m.occasion <= stalled && m.run.Land != state.LandByPolicy
}

// comments are those that a rejection or a reply would send.
func (m *Model) comments() (all state.Comments) {
	for _, c := range m.marks.Comments {
		if m.takesComments() {
			all = append(all, c.Comment)
		}
	}
	return all
}

func (t target) comment() (c comment, found bool) {
	if t.Note != nil {
		c, found = t.Note.Owner.(comment)
	}
	return c, found
}

func (m *Model) askComment() tea.Cmd {
	t := m.target()
	c, written := t.comment()
	switch {
	case !m.takesComments():
		return route.Status("No agent would get a comment here.")
	case written && !m.diff().Selecting():
	case t.Line == 0:
		return route.Status("Put the cursor on a line to comment on it.")
	case t.Old && m.since:
		return route.Status("This line is in no snapshot that the agents see. Comment on a line near it.")
	default:
		c = comment{Comment: state.Comment{File: t.File.Path, Line: t.Line, Old: t.Old}, Change: m.viewedMark(t.File).ID}
		if t.EndLine > t.Line {
			c.EndLine = t.EndLine
		}
		for number, line := range t.File.Lines(t.Old) {
			if number == t.Line {
				c.FirstLine = text.Checksum(line)
			}
		}
		if i := slices.IndexFunc(m.marks.Comments, func(other comment) bool { return other.Place() == c.Place() }); i >= 0 {
			c = m.marks.Comments[i]
		}
	}
	hint := "It goes to both agents when you press r."
	if c.Text != "" {
		hint = "Enter deletes the comment."
	}
	typed := cmp.Or(m.unfinished[c.Place()], c.Text)
	m.dialog = &dialog{kind: commenting, comment: c, field: field.New(m.theme, "Comment on "+diffview.Tail(diffview.Visible(c.Place()), m.width-22), hint, typed)}
	return nil
}

// saveComment replaces the comment's words. With none, it deletes the comment.
func (m *Model) saveComment(c comment, words string) tea.Cmd {
	m.diff().Select(false)
	delete(m.unfinished, c.Place())
	return m.mark(func(all *marks) {
		all.Comments = slices.DeleteFunc(all.Comments, func(other comment) bool { return other == c })
		if c.Text = words; words != "" {
			all.Comments = append(all.Comments, c)
		}
		slices.SortStableFunc(all.Comments, func(a, b comment) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	})
}

func (m *Model) isStale(c comment) bool {
	f := m.whole.named(c.File)
	return f == nil || f.ID != c.Change
}

// moveComments follows each comment's line into a file that has changed. If the line is gone, the words join the note.
func (m *Model) moveComments(all *marks) {
	var kept []comment
	for _, c := range all.Comments {
		if !m.isStale(c) || m.follow(&c) {
			kept = append(kept, c)
			continue
		}
		m.draft = strings.TrimSpace(m.draft + " On what was " + c.Place() + ": " + c.Text)
		all.Note = m.draft
		m.whole.Warnings = append(m.whole.Warnings, "The line of your comment on "+diffview.Visible(c.Place())+" has changed. The comment waits under r.")
	}
	all.Comments = kept
}

func (m *Model) follow(c *comment) bool {
	f, nearest := m.whole.named(c.File), 0
	if f == nil {
		return false
	}
	distance := func(number int) int { return max(number-c.Line, c.Line-number) }
	last := 0
	for number, line := range f.Lines(c.Old) {
		if last = number; text.Checksum(line) == c.FirstLine && (nearest == 0 || distance(number) < distance(nearest)) {
			nearest = number
		}
	}
	if nearest == 0 {
		return false
	}
	if c.EndLine > 0 {
		c.EndLine = min(last, c.EndLine+nearest-c.Line)
	}
	c.File, c.Line, c.Change = f.Path, nearest, f.ID
	return true
}
