package research

import (
	"cmp"
	"fmt"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/research"
	"loopgate/runner/research/problem"
	"loopgate/runner/research/search"
	"loopgate/state"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

const (
	headerRows     = 2
	operatorsWidth = 36
	shownAncestors = 8
)

// chartHeight is zero in a window with room only for the list.
func (s *Screen) chartHeight() int {
	if s.height < 16 || s.width < 50 {
		return 0
	}
	return min(18, (s.height-headerRows+1)/2)
}

func (s *Screen) listRows() int { return max(1, s.height-headerRows-s.chartHeight()-3) }

func (s *Screen) listWidth() int {
	if s.width < 2*operatorsWidth {
		return s.width
	}
	return s.width - operatorsWidth
}

// View implements route.Screen.
func (s *Screen) View() string {
	if s.study == nil {
		return s.theme.Muted.Render(" Reading the search…")
	}
	lines, room := s.header(), s.height-headerRows
	if s.detail != nil {
		box := layout.Box{Title: s.theme.Bold.Render(s.detail.solution.ID), Foot: s.detail.view.Position(), Width: s.width, Height: room}
		lines = append(lines, box.Draw(s.theme, s.detail.view.Visible())...)
		return strings.Join(layout.Block(lines, s.width, s.height), "\n")
	}
	if height := s.chartHeight(); height > 0 {
		lines = append(lines, layout.Beside(s.progress(s.width/2, height), s.grid(s.width-s.width/2, height))...)
		room -= height
	}
	lower := s.list(room)
	if s.listWidth() < s.width {
		lower = layout.Beside(lower, s.operators(room))
	}
	return strings.Join(layout.Block(append(lines, lower...), s.width, s.height), "\n")
}

func (s *Screen) header() []string {
	t, study := s.theme, s.study
	title := " " + t.Title.Render(text.Line(study.Name)) + t.Muted.Render(theme.Dot+study.Aim())
	standing := s.standing() + " "
	if study.Lead().Scripted {
		standing = t.Warning.Render("scripted") + theme.Dot + standing
	}
	done, allowed := study.Iterations()
	facts := []string{t.Muted.Render("no correct solution yet"), fmt.Sprintf("%d/%d iterations", done, allowed)}
	if best := study.Search.Best(); best != nil && study.Benchmark.Reached(best.Score) {
		facts[0] = t.Good.Bold(true).Render(theme.Pass + " best " + problem.Figure(best.Score))
	} else if best != nil {
		facts[0] = t.Bold.Render("best " + problem.Figure(best.Score))
	}
	if len(study.Islands) > 1 {
		facts = append(facts, state.Plural(len(study.Islands), "island"))
	}
	if study.Merged > 0 {
		facts = append(facts, fmt.Sprintf("%d merged in", study.Merged))
	}
	return []string{layout.Spread(title, standing, s.width), layout.Spread(" "+strings.Join(facts, theme.Dot), t.Muted.Render(study.Spend.String()+" "), s.width)}
}

func (s *Screen) standing() string {
	switch t, lead := s.theme, s.study.Lead(); lead.State {
	case state.Running:
		return t.Accent.Render(theme.Active + " running")
	case state.AtGate:
		return t.Warning.Bold(true).Render("at the gate")
	case state.OnPause:
		return t.Warning.Render("paused")
	case state.Accepted:
		return t.Good.Render(theme.Pass + " accepted")
	default:
		return t.Muted.Render(strings.ReplaceAll(cmp.Or(string(lead.State), "reset"), "_", " "))
	}
}

func (s *Screen) list(height int) []string {
	t, list, cursor := s.theme, s.solutions(), s.cursor()
	box := layout.Box{Title: t.Bold.Render("Solutions"), Width: s.listWidth(), Height: height}
	if len(list) == 0 {
		return box.Draw(t, []string{t.Muted.Render("None is correct so far.")})
	}
	box.Foot = t.Muted.Render(fmt.Sprintf("%d of %d", cursor+1, len(list)))
	shown, digits := list[s.top:min(len(list), s.top+s.listRows())], len("score")
	for _, solution := range shown {
		digits = max(digits, len(problem.Figure(solution.Score)))
	}
	row := func(mark, id, score, operator, rest string) string {
		return layout.Fit(fmt.Sprintf("%s %-6.6s %-*s %-9s %s", mark, id, digits, score, operator, rest), max(0, box.Width-4))
	}
	lines := []string{t.Muted.Render(row(" ", "id", "score", "made by", "cell"))}
	for i, solution := range shown {
		rest := text.Line(strings.Join(solution.Cell, ", "))
		if solution.Known.Name != "" {
			rest += " = " + text.Line(solution.Known.Name)
		}
		if s.top+i == cursor {
			lines = append(lines, t.Selected.Render(row(theme.Cursor, solution.ID, problem.Figure(solution.Score), solution.Operator, rest)))
		} else {
			lines = append(lines, row(" ", solution.ID, problem.Figure(solution.Score), solution.Operator, rest))
		}
	}
	return box.Draw(t, lines)
}

func (s *Screen) operators(height int) []string {
	t, study := s.theme, s.study
	box := layout.Box{
		Title: t.Bold.Render("Operators"), Note: t.Muted.Render(study.Evolution.Adaptive.Algorithm), Width: operatorsWidth, Height: height,
	}
	lines := []string{t.Muted.Render("          tried best fail reward")}
	for i, arm := range study.Search.Operators {
		lines = append(lines, fmt.Sprintf("%-9s %5d %4d %4d %6.2f", problem.Operators[i], arm.Trials, arm.Bests, arm.Failed, arm.Mean()))
	}
	lines = append(lines, "", t.Muted.Render(state.Plural(study.Outcomes[search.Duplicate], "duplicate")+" not evaluated"))
	return box.Draw(t, lines)
}

func (s *Screen) detailLines() []string {
	t, solution, width := s.theme, s.detail.solution, max(1, s.width-4)
	lines := layout.Wrap(fmt.Sprintf("%s; novelty %.2f", s.study.Describe(solution), solution.Novelty), width)
	if solution.Idea != "" {
		lines = append(lines, layout.Wrap(text.Line(solution.Idea), width)...)
	}
	lines = append(lines, "", t.Title.Render("Lineage"))
	lineage := s.study.Search.Lineage(solution)
	for i, ancestor := range lineage {
		if hidden := len(lineage) - shownAncestors - 1; hidden > 1 && i >= shownAncestors && i < len(lineage)-1 {
			if i == shownAncestors {
				lines = append(lines, t.Muted.Render(fmt.Sprintf("  … %d more; p steps back through them", hidden)))
			}
			continue
		}
		origin := research.Origin(ancestor)
		if len(ancestor.Parents) > 1 {
			origin += ", with " + strings.Join(ancestor.Parents[1:], " and ")
		}
		mark := []string{theme.Cursor, "←"}[min(i, 1)]
		lines = append(lines, fmt.Sprintf("%s %.6s %s  %s", mark, ancestor.ID, problem.Figure(ancestor.Score), t.Muted.Render(text.Line(origin))))
	}
	lines = append(lines, "", t.Title.Render(text.Line(s.study.SolutionFile)))
	for line := range strings.Lines(layout.Untab(text.Clean(s.detail.code))) {
		line = strings.TrimSuffix(line, "\n")
		for start, end := range layout.Breaks(line, width, false) {
			lines = append(lines, line[start:end])
		}
	}
	return lines
}
