package viewer

import (
	"fmt"
	"slices"

	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

// auditBy is the newest verdict up to a round, and the round that gave it.
func (m *Model) auditBy(number int) (*state.Verdict, int) {
	for _, round := range slices.Backward(m.story().run.Rounds) {
		if round.Number <= number && round.Verdict != nil {
			return round.Verdict, round.Number
		}
	}
	return nil, 0
}

func (m *Model) ruleMark(verdict *state.Verdict, number int) string {
	if result, given := verdict.Rule(number); given {
		return m.theme.Mark(result.Met)
	}
	return m.theme.Muted.Render(theme.Pending)
}

// requirementRows is one row that is always in sight. Where the requirements do not fit, it counts them.
func (m *Model) requirementRows() []string {
	if !m.labels().Requirements {
		return nil
	}
	verdict, _ := m.auditBy(m.shownRound())
	var chips []string
	met := 0
	for i := range m.story().run.Rules() {
		chips = append(chips, fmt.Sprintf("%s R%d", m.ruleMark(verdict, i+1), i+1))
		if result, _ := verdict.Rule(i + 1); result.Met {
			met++
		}
	}
	if rows := flow(" "+m.theme.Muted.Render("requirements"), chips, m.width); len(rows) == 1 {
		return rows
	}
	return []string{" " + m.theme.Muted.Render("requirements") + fmt.Sprintf("  %d of %d met; i lists them", met, len(chips))}
}

func (m *Model) listRequirements(s *layout.Sheet, round int) {
	if !m.labels().Requirements {
		return
	}
	t := m.theme
	verdict, audited := m.auditBy(round)
	title := "Requirements, not audited yet"
	if verdict != nil {
		title = fmt.Sprintf("Requirements, as audited in round %d", audited)
	}
	s.Add(t.Bold, "", title)
	for i, rule := range m.story().run.Rules() {
		s.Add(t.Text, fmt.Sprintf("%s R%d ", m.ruleMark(verdict, i+1), i+1), text.Head(rule, 400))
		if result, given := verdict.Rule(i + 1); given && !result.Met {
			s.Add(t.Muted, "     ", text.Head(result.Evidence, 400))
		}
	}
}
