package viewer

import (
	"fmt"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

const outputRows = 200 // of a failed check

// summarise writes what the journal says of the round under the output of its agents.
func (m *Model) summarise(widths [2]int) {
	round := m.round(m.loaded)
	for side, write := range []func(*layout.Sheet, *state.Round){m.summariseMaker, m.summariseJudges} {
		s := &layout.Sheet{Width: widths[side]}
		if write(s, round); len(s.Rows) > 0 && !m.panes[side].Empty() {
			s.Rows = append([]string{""}, s.Rows...)
		}
		m.panes[side].Summarise(s.Rows)
	}
}

func (m *Model) summariseMaker(s *layout.Sheet, round *state.Round) {
	t, made := m.theme, round.Made
	if made == nil {
		return
	}
	if round.Why != "" {
		s.Add(t.Muted, "", round.Why)
	} else if round.ByUser {
		s.Add(t.Muted, "", "No maker ran: this round checks your edit or waiver.")
	}
	s.Add(t.Warning, t.Warning.Render("? "), made.Question)
	if m.story().run.Spec.Autonomy.Edits() {
		size := made.Size()
		if made.Unchanged && made.Files > 0 {
			size += ", the same as the round before"
		}
		s.Add(t.Bold, t.Accent.Render("± "), size)
	}
	for _, flag := range round.Flags() {
		s.Add(t.Warning, t.Warning.Render(theme.Warn+" "), flag.String())
	}
	for _, mark := range round.Marks {
		s.Add(t.Muted, t.Muted.Render("· "), mark.Text)
	}
}

func (m *Model) listChecks(s *layout.Sheet, round *state.Round) {
	t := m.theme
	for _, check := range round.Checks {
		if check.Passed && check.Tests == nil {
			continue
		}
		s.Add(t.Bold, t.Mark(check.Passed)+" ", "check "+check.Name+" "+check.Outcome())
		for _, line := range check.Tests.Lines(3) {
			s.Add(t.Text, "  ", line)
		}
		if check.Passed || check.Tests.Explained() {
			for _, line := range check.Tests.Causes(3) {
				s.Add(t.Text, t.Border.Render("│ "), line)
			}
			continue
		}
		rows := layout.Wrap(strings.TrimSpace(text.Clean(check.Output)), s.Width-2)
		for _, row := range rows[max(0, len(rows)-outputRows):] {
			s.Rows = append(s.Rows, t.Border.Render("│ ")+row)
		}
	}
}

func (m *Model) summariseJudges(s *layout.Sheet, round *state.Round) {
	t := m.theme
	if m.panes[right].Empty() { // else it would push the checker's words out of view; the details have it
		m.listChecks(s, round)
	} else {
		for _, check := range round.Checks {
			if lines := check.Tests.Lines(2); len(lines) > 1 {
				s.Add(t.Text, t.Mark(check.Passed)+" ", "check "+check.Name+", "+strings.Join(lines[1:], "; "))
			}
		}
	}
	if proof := round.RedFirst; proof != nil {
		s.Add(t.Text, m.markOf(round, state.PhaseRedFirst, proof.Held)+" ", proof.Text)
	}
	for _, why := range round.Unread {
		s.Add(t.Warning, t.Warning.Render(theme.Warn+" "), "no readable verdict: "+why)
	}
	if verdict := round.Verdict; verdict != nil {
		s.Add(t.Bold, t.Mark(verdict.Verdict == state.Pass)+" ", join(": ", verdict.Verdict, verdict.Summary))
		for _, finding := range verdict.Findings {
			s.Add(t.Text, "  ", finding.String())
		}
		for _, withdrawal := range verdict.Withdrawn {
			s.Add(t.Text, "  ", withdrawal.ID+" withdrawn: "+withdrawal.Reason)
		}
	}
	for _, tried := range round.Proofs {
		mark := t.Warning.Render(theme.Warn)
		if tried.Again || tried.Proof.Is(state.Proven) {
			mark = t.Mark(tried.Proof.Is(state.NotReproduced))
		}
		s.Add(t.Text, mark+" ", tried.String())
		s.Add(t.Muted, "  ", "$ "+text.Head(tried.Proof.Run, 200))
	}
	m.listRequirements(s, round.Number)
	if round.Verdict == nil || round.Verdict.Verdict != state.Fail || round.Voided {
		s.Add(t.Muted, t.Muted.Render("↩ "), round.Failure)
	}
	for _, decision := range round.Decisions {
		s.Add(t.Text, t.Accent.Render(theme.Cursor+" "), decision.String())
	}
}

// detailRows hold in full what the rest of the screen shortens.
func (m *Model) detailRows(width int) []string {
	t, run, s := m.theme, m.story().run, &layout.Sheet{Width: width}
	item := func(name, words string) { s.Add(t.Text, t.Muted.Render(layout.Fit(text.Line(name), 11)), words) }
	item("run", run.ID)
	item("goal", text.Head(run.Spec.Goal, 4000))
	item("task", text.Head(run.Task, 4000))
	item("workspace", run.Workspace)
	item("used", join(theme.Dot, m.usage()...))
	if run.Budget.Quota > 0 {
		item("quota", fmt.Sprintf("pauses at %.0f%% of the subscription window", run.Budget.Quota*100))
	}
	item("state", run.Reason())
	if run.Pause != nil {
		item("fix", run.Pause.Fix)
	}
	s.Gap()
	m.listRequirements(s, m.shownRound())
	s.Gap()
	for _, agent := range run.Agents {
		item(string(agent.Role), join(theme.Dot, agent.Name, agent.Version, agent.Billing))
	}
	s.Gap()
	for _, notice := range run.Notices {
		item("notice", notice)
	}
	for _, note := range run.Notes {
		item(string(note.Kind), fmt.Sprintf("%s (round %d, %s)", note.Text, note.Round, delivery(note)))
	}
	s.Gap()
	for _, call := range run.Calls {
		if call.Round == m.shownRound() {
			item(fmt.Sprintf("call %d", call.Number), join(theme.Dot, string(call.Role), call.Agent, state.Spend{Usage: call.Usage}.String()))
			item("", m.project.Store.CallPath(m.id, call.Number, state.TranscriptFile))
		}
	}
	s.Gap()
	m.listChecks(s, m.round(m.shownRound()))
	return s.Rows
}
