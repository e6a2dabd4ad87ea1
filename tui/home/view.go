package home

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/state/stats"
	"loopgate/tui/interview"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

const (
	narrowestSplit = 110 // columns; below this the details go under the list
	widestList     = 84
	longestName    = 26
)

// View implements route.Screen.
func (s *Screen) View() string {
	lines, list := append([]string{s.header()}, s.problem()...), s.listBox()
	room := s.height - len(lines)
	switch {
	case len(s.rows) == 0:
	case s.launch.untrusted != nil:
		lines = append(lines, s.trustBox(s.width, room)...)
	case list.Width < s.width:
		lines = append(lines, layout.Beside(s.drawList(list), s.side(s.width-list.Width, room))...)
	case list.Height == room && s.launch.task != nil:
		lines = append(lines, s.side(s.width, room)...)
	default:
		lines = slices.Concat(lines, s.drawList(list), s.side(s.width, room-list.Height))
	}
	return strings.Join(layout.Block(lines, s.width, s.height), "\n")
}

func (s *Screen) header() string {
	t := s.theme
	counts := map[state.Status]int{}
	for _, row := range s.rows {
		if row.section == unfinishedRuns {
			counts[row.run.state]++
		}
	}
	var notes []string
	if n := counts[state.AtGate]; n > 0 {
		notes = append(notes, t.Warning.Render(fmt.Sprintf("%d waiting for you", n)))
	}
	if n := counts[state.Running]; n > 0 {
		notes = append(notes, t.Accent.Render(fmt.Sprintf("%d running", n)))
	}
	if s.launch.starting {
		notes = []string{t.Accent.Render("starting " + s.launch.options.Slug + "…")}
	}
	name := text.Line(filepath.Base(s.project.Store.Root))
	return layout.Spread(t.Heading(name),
		strings.Join(notes, t.Muted.Render(theme.Dot))+" ", s.width)
}

// problem is a fault that stops every run, such as a bad config file. It stays until it is fixed.
func (s *Screen) problem() []string {
	if s.err == nil {
		return nil
	}
	lines := interview.Paragraph(s.theme.Bad, " "+theme.Fail+" ", s.local(s.err.Error()), s.width)
	return lines[:min(len(lines), 3)]
}

// local writes the paths in a message from the repository's root.
func (s *Screen) local(message string) string {
	return strings.ReplaceAll(message, s.project.Store.Root+string(filepath.Separator), "")
}

func (s *Screen) listBox() layout.Box {
	details := 8
	if s.launch.task != nil {
		details = 12
	}
	box := layout.Box{Width: s.width, Height: s.height - 1 - len(s.problem())}
	if s.width >= narrowestSplit {
		box.Width = min(s.width*11/20, widestList)
	} else if box.Height >= 16 {
		box.Height = min(box.Height-details, s.listLength()+2)
	}
	return box
}

// listLength counts a heading for each section, and an empty line between two.
func (s *Screen) listLength() int {
	sections := slices.CompactFunc(slices.Clone(s.rows), func(a, b row) bool { return a.section == b.section })
	return len(s.rows) + max(0, 2*len(sections)-1)
}

func (s *Screen) drawList(box layout.Box) []string {
	t, names := s.theme, 0
	for _, row := range s.rows {
		names = max(names, min(layout.Width(text.Line(row.slug)), longestName, box.Width/3))
	}
	var lines []string
	s.lineOf = s.lineOf[:0]
	for i, row := range s.rows {
		if i == 0 || row.section != s.rows[i-1].section {
			if i > 0 {
				lines = append(lines, "")
			}
			lines = append(lines, t.Bold.Render(string(row.section)))
		}
		lead, style := "  ", t.Text
		if i == s.cursor {
			lead, style = theme.Cursor+" ", t.Title
		}
		line := style.Render(lead+layout.Fit(text.Line(row.slug), names)) + "  " + s.standing(row)
		if row.section == firstStep {
			line = style.Render(lead + "Write your first spec")
		}
		s.lineOf, lines = append(s.lineOf, len(lines)), append(lines, line)
	}
	visible, at := box.Height-2, s.lineOf[s.cursor]
	s.list.Set(lines, visible)
	s.list.Go(max(at-visible+1, min(s.list.Top(), at-1))) // one line above, for the heading
	box.Foot = s.label(s.list.Position())
	return box.Draw(t, s.list.Visible())
}

// label styles a box's label. An empty one stays empty, or it would leave a gap in the edge.
func (s *Screen) label(words string) string {
	if words == "" {
		return ""
	}
	return s.theme.Muted.Render(words)
}

// standing is the rest of a row after its name.
func (s *Screen) standing(row row) string {
	t := s.theme
	level := t.Muted.Render(string(row.spec.Autonomy)) + "  "
	switch {
	case row.section == unfinishedRuns:
		return layout.Fit(s.runState(row.run), 24) + t.Muted.Render(progress(row.run)+theme.Dot+stats.Ago(row.run.updated, s.now()))
	case row.err != nil:
		return t.Bad.Render(theme.Fail + " " + brief(row.err))
	case row.run.unfinished():
		return level + s.runState(row.run)
	case row.last == nil:
		return level + t.Muted.Render(text.Line(row.spec.Goal))
	}
	trust := t.Muted.Render(row.trust.String())
	if row.trust.Earned {
		trust = t.Good.Render(row.trust.String())
	} else if row.trust.Sample == 0 {
		trust = ""
	}
	return level + layout.Fit(t.Mark(row.last.Verdict == state.RowPass)+" "+stats.Verdict(*row.last), 12) +
		t.Muted.Render(layout.Fit(stats.Ago(row.last.Date, s.now()), 11)) + trust
}

func (s *Screen) runState(run runSummary) string {
	t := s.theme
	switch {
	case run.gate == state.Question:
		return t.Warning.Render(theme.Warn + " has a question")
	case run.gate == state.Stalled:
		return t.Warning.Render(theme.Warn + " stalled, needs you")
	case run.state == state.AtGate:
		return t.Warning.Render(theme.Warn + " waiting at the gate")
	case run.state == state.Running && run.phase != "":
		return t.Accent.Render(theme.Active + " running: " + string(run.phase))
	case run.state == state.Running:
		return t.Accent.Render(theme.Active + " running")
	}
	return t.Muted.Render(theme.Pending + " paused")
}

func progress(run runSummary) string {
	if run.round == 0 {
		return "before round 1"
	}
	return fmt.Sprintf("round %d/%d", run.round, run.rounds)
}
