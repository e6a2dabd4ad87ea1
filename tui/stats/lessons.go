package stats

import (
	"fmt"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/learn"
	"loopgate/state"
	"loopgate/state/stats"
	"loopgate/tui/layout"
)

const lessonDetailHeight = 6

// tabNames has a tab for lessons only once one has been applied.
func (s *Screen) tabNames() []string {
	if len(s.effects) == 0 {
		return tabs[:byLesson]
	}
	return tabs
}

func (s *Screen) lessonTable() table {
	passed := func(sample learn.Sample) string { return fmt.Sprintf("%d/%d", sample.Passes, sample.Runs) }
	rounds := func(sample learn.Sample) string {
		if sample.MeanRounds == nil {
			return stats.Unknown
		}
		return fmt.Sprintf("%.1f", *sample.MeanRounds)
	}
	var rows [][]string
	for _, e := range s.effects {
		trend := map[string]string{
			learn.TooFew: s.theme.Muted.Render("too few"), learn.Same: "same",
			learn.Better: s.theme.Good.Render("better"), learn.Worse: s.theme.Warning.Render("worse"),
		}[e.Trend]
		rows = append(rows, []string{e.Lesson, text.Line(e.Change), passed(e.Before) + " → " + passed(e.After), rounds(e.Before) + " → " + rounds(e.After), trend})
	}
	return newTable([]column{
		{name: "lesson", left: true}, {name: "line", left: true, flex: true}, {name: "passed"}, {name: "rounds", spare: 1}, {name: "since", left: true},
	}, rows)
}

func (s *Screen) lessonDetail() []string {
	e := s.effects[s.table.cursor]
	of, advice := "runs of any spec", s.theme.Text
	if e.Spec != "" {
		of = "runs of " + text.Line(e.Spec)
	}
	if e.Revert {
		advice = s.theme.Warning
	}
	lines := []string{
		s.label("Line") + layout.Cut(text.Line(e.Change), s.width-10),
		s.label("Applied") + e.AppliedAt.In(s.now().Location()).Format("2 Jan 2006") + "; these are " + of,
		s.label("Before") + e.Before.String(), s.label("After") + e.After.String(),
	}
	for _, row := range layout.Wrap(e.Advice, s.width-10) {
		lines = append(lines, s.label("")+advice.Render(row))
	}
	return lines
}

func (s *Screen) lessonNotes() []string {
	var worse []string
	for _, e := range s.effects {
		if e.Revert && s.tab != byLesson {
			worse = append(worse, e.Lesson)
		}
	}
	if len(worse) == 0 {
		return nil
	}
	return []string{"Worse since lesson " + strings.Join(worse, ", ") + ": see the Lessons tab"}
}

// learningNotes is brief, since all notes share one row.
func (s *Screen) learningNotes() (notes []string) {
	since := s.spans[s.span].since
	if usd := s.charges.Since(since).CostUSD; usd != nil {
		notes = append(notes, "learning cost "+state.Dollars(*usd)+" more")
	}
	if usd := stats.SumCharges(s.outside, since, learn.Plays).CostUSD; usd != nil {
		notes = append(notes, "other calls cost "+state.Dollars(*usd))
	}
	return notes
}
