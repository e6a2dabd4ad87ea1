package home

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/state/stats"
	"loopgate/tui/internal/board"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

const (
	longestName     = 26
	longestStanding = 24
	longestRepo     = 14
)

// columns are the widths of the list's parts. A run's task takes what is left.
type columns struct{ all, slug, repo, standing, spend, age int }

func (s *Screen) columns(width int) columns {
	c := columns{all: width}
	for _, row := range s.rows {
		c.slug = max(c.slug, min(layout.Width(text.Line(row.slug)), longestName, width/3))
		if !row.isRun() {
			continue
		}
		// The least width holds any phase, so that the columns stand still as the runs move on.
		c.standing = min(max(c.standing, layout.Width(text.Line(row.card.Standing)), 19), max(longestStanding, width/4), width/3)
		c.spend, c.age = max(c.spend, layout.Width(spent(row.card.Spend))), max(c.age, len(s.age(row.card)), 3)
		if s.query.everywhere {
			c.repo = min(max(c.repo, layout.Width(repoName(row.card.Root))), longestRepo, width/6)
		}
	}
	return c
}

func repoName(root string) string { return text.Line(filepath.Base(root)) }

// drawList styles only the rows in view, since a queue or a history may be long.
func (s *Screen) drawList(box layout.Box) []string {
	t, counts := s.theme, map[section]int{finished: s.older}
	for _, row := range s.rows {
		if row.isRun() {
			counts[row.section]++
		}
	}
	var lines []string
	s.lineOf = s.lineOf[:0]
	for i, row := range s.rows {
		if i == 0 || row.section != s.rows[i-1].section {
			if i > 0 && s.spacious() {
				lines = append(lines, "")
			}
			heading := t.Bold.Render(string(row.section))
			if n := counts[row.section]; n > 0 {
				heading += t.Muted.Render(fmt.Sprintf(" %d", n))
			}
			lines = append(lines, heading)
		}
		s.lineOf, lines = append(s.lineOf, len(lines)), append(lines, "")
	}
	visible, at := box.Height-2, s.lineOf[s.cursor.at]
	s.list.Set(lines, visible)
	s.list.Go(max(at-visible+1, min(s.list.Top(), at-1))) // one line above, for the heading
	widths := s.columns(box.Width - 4)
	for i, line := range s.lineOf {
		if line >= s.list.Top() && line < s.list.Top()+visible {
			lines[line] = s.line(s.rows[i], i == s.cursor.at, widths)
		}
	}
	box.Foot = s.label(s.list.Position())
	return box.Draw(t, s.list.Visible())
}

func (s *Screen) line(row row, selected bool, c columns) string {
	t, lead, style := s.theme, "  ", s.theme.Text
	if selected {
		lead, style = theme.Cursor+" ", t.Title
	}
	switch {
	case row.offer == showOlder:
		return style.Render(lead) + t.Muted.Render(fmt.Sprintf("… %d more", s.older))
	case row.offer != "":
		return style.Render(lead + string(row.offer))
	case !row.isRun():
		return style.Render(lead+layout.Fit(text.Line(row.slug), c.slug)) + "  " + s.specStanding(row)
	}
	card, left := row.card, style.Render(lead)
	mark, tone := s.mark(card)
	if left += tone.Render(mark) + " "; c.repo > 0 {
		left += t.Muted.Render(layout.Fit(repoName(card.Root), c.repo)) + " "
	}
	if card.Label != "" {
		left += style.Bold(true).Render(layout.Cut(text.Line(card.Label), longestName)) + " "
	}
	right := " " + tone.Render(layout.Fit(text.Line(card.Standing), c.standing))
	if c.spend > 0 {
		right += t.Muted.Render(fmt.Sprintf(" %*s", c.spend, spent(card.Spend)))
	}
	right += t.Muted.Render(fmt.Sprintf(" %*s", c.age, s.age(card)))
	return layout.Spread(left+style.Render(text.Line(text.Head(card.Task, 4*c.all))), right, c.all)
}

func (s *Screen) mark(card board.Card) (string, lipgloss.Style) {
	switch t := s.theme; {
	case card.Kind == board.Gate:
		return theme.Warn, t.Warning
	case card.Kind == board.Paused:
		return theme.Paused, t.Warning
	case card.Kind == board.Working:
		return theme.Active, t.Accent
	case card.Kind == board.Queued:
		return theme.Pending, t.Muted
	case card.Undone:
		return theme.Undone, t.Muted
	case card.Status == state.Accepted && card.Objects:
		return theme.Fail, t.Bad
	case card.Status == state.Accepted:
		return theme.Pass, t.Good
	case card.Status == state.NoPass:
		return theme.Fail, t.Bad
	}
	return "-", s.theme.Muted
}

// spent is the cost, or the tokens where no agent reported one.
func spent(spend state.Spend) string {
	switch {
	case spend.HasCost:
		return spend.Cost()
	case spend.HasTokens:
		return state.Count(spend.Counted()) + " tok"
	}
	return ""
}

func (s *Screen) age(card board.Card) string {
	return strings.TrimPrefix(strings.TrimSuffix(stats.Ago(card.Updated, s.now()), " ago"), "just ")
}

// specStanding is the rest of a spec's row after its name.
func (s *Screen) specStanding(row row) string {
	t := s.theme
	level := t.Muted.Render(string(row.spec.Autonomy)) + "  "
	switch {
	case row.err != nil:
		return t.Bad.Render(theme.Fail + " " + brief(row.err))
	case row.open.ID != "":
		mark, tone := s.mark(row.open)
		return level + tone.Render(mark+" "+text.Line(row.open.Standing))
	case row.last == nil:
		return level + t.Muted.Render(text.Line(row.spec.Goal))
	}
	trust := t.Muted.Render(row.trust.String())
	if row.trust.Earned {
		trust = t.Good.Render(row.trust.String())
	} else if row.trust.Sample == 0 {
		trust = ""
	}
	mark := t.Mark(row.last.Stands() && !row.last.RequestsChanges())
	if row.last.Undone {
		mark = t.Muted.Render(theme.Undone)
	}
	outcome := mark + " " + stats.Verdict(*row.last)
	return level + layout.Fit(outcome, max(12, layout.Width(outcome)+1)) +
		t.Muted.Render(layout.Fit(stats.Ago(row.last.Date, s.now()), 11)) + trust
}
