package gate

import (
	"strings"

	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/tui/layout"
	"loopgate/tui/markdown"
)

const summaryRows = 5 // the report page has the rest

// sumUp gives the evidence page the start of the maker's summary, and the commit's subject.
func (m *Model) sumUp(s *layout.Sheet) {
	summary, _ := m.run.Proposal()
	if summary == "" {
		return
	}
	m.heading(s, "Summary", m.theme.Muted.Render("in the maker's words"))
	rows := layout.Wrap(text.Clean(summary), s.Width)
	if len(rows) > summaryRows {
		rows = append(rows[:summaryRows-1], m.theme.Muted.Render(layout.Cut("… the report has the rest", s.Width)))
	}
	s.Rows = append(s.Rows, rows...)
	if m.showsCommit() {
		subject, _, _ := strings.Cut(m.run.CommitMessage(), "\n")
		s.Add(m.theme.Text, m.theme.Muted.Render("commit: "), subject)
	}
}

func (m *Model) showsCommit() bool {
	return m.run.HasCommitMessage() && len(runner.Destinations(m.run)) > 0
}

// wholeChange is the report page of work that the maker has summed up.
func (m *Model) wholeChange(summary string, width int) []string {
	s := &layout.Sheet{Width: width, Rows: markdown.Render(m.theme, text.Clean(summary), width)}
	if m.showsCommit() {
		m.heading(s, "Commit message", "")
		// Not as Markdown, which could hide part of it.
		s.Rows = append(s.Rows, layout.Wrap(text.Clean(m.run.MessageBesideSummary()), width)...)
	}
	return s.Rows
}
