package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/tui/internal/diffview"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

const (
	outputRows  = 8  // of a failed check
	listedFiles = 20 // the diff has the rest
)

func (m *Model) heading(s *layout.Sheet, title, note string) {
	s.Gap()
	s.Rows = append(s.Rows, m.theme.Bold.Render(title)+"  "+note)
}

// headline sums the evidence up in one line, which stays in view on every page.
func (m *Model) headline() []string {
	if m.run.CodeReview() != nil {
		return m.reviewHeadline()
	}
	t, round := m.theme, m.result()
	parts := append(m.shownCandidate(), m.tally()...)
	if flags := len(state.Stopping(round.Flags())); flags > 0 {
		parts = append(parts, t.Warning.Bold(true).Render(theme.Warn+" "+state.Plural(flags, "flag")))
	}
	if merged := m.run.LandingCheck; merged != nil && len(state.Red(merged.Results)) > 0 {
		parts = append(parts, t.Mark(false)+" "+merged.What())
	}
	if len(m.whole.cut) > 0 {
		parts = append(parts, t.Warning.Render(theme.Warn+" diff cut"))
	}
	if round.Verdict != nil {
		parts = append(parts, t.Mark(round.Verdict.Verdict == state.Pass)+" checker")
	} else if m.run.Spec.Unjudged() {
		parts = append(parts, t.Warning.Render(theme.Warn+" no checker"))
	}
	if len(round.Checks) > 0 {
		parts = append(parts, m.checkCount(round.Checks))
	} else if len(m.run.Checks())+len(m.run.Ledger.Required()) == 0 && m.run.Spec.Autonomy.Edits() && m.occasion != checkpoint && m.labels.Approving != "" {
		parts = append(parts, t.Warning.Render(theme.Warn+" no checks"))
	}
	if all, red := len(m.run.Ledger.Required()), len(m.run.Ledger.Red()); all > 0 {
		parts = append(parts, fmt.Sprintf("%s proofs %d/%d", t.Mark(red == 0), all-red, all))
	}
	if total := len(m.run.Rules()); total > 0 && round.Verdict != nil {
		met, mark := 0, t.Mark(true)
		for number := 1; number <= total; number++ {
			if rule, given := round.Verdict.Rule(number); rule.Met {
				met++
			} else if given {
				mark = t.Mark(false)
			} else if mark == t.Mark(true) {
				mark = t.Warning.Render("?")
			}
		}
		parts = append(parts, fmt.Sprintf("%s rules %d/%d", mark, met, total))
	}
	if size := m.size(); size == noChange {
		parts = append(parts, t.Warning.Render(size))
	} else {
		parts = append(parts, size)
	}
	line := " " + strings.Join(parts, "   ")
	if layout.Width(line) > m.width {
		line = " " + strings.Join(parts, "  ")
	}
	snapshot := t.Muted.Render("snapshot " + text.Line(m.snapshot[:min(7, len(m.snapshot))]) + " ")
	if layout.Width(line+snapshot) >= m.width {
		snapshot = ""
	}
	return []string{layout.Spread(line, snapshot, m.width)}
}

func count[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}

func (m *Model) size() string {
	switch made := m.result().Made; {
	case !m.run.Spec.Autonomy.Edits():
		return ""
	case made != nil && made.Snapshot == m.snapshot:
		return made.Size()
	case m.snapshot == m.run.Base:
		return noChange
	}
	return "unfinished work"
}

// checkCount gives a tick only when every check passed, and else says why a red one does not stop the run.
func (m *Model) checkCount(checks []state.CheckResult) string {
	passed := count(checks, func(c state.CheckResult) bool { return c.Passed })
	words := fmt.Sprintf(" checks %d/%d", passed, len(checks))
	if passed == len(checks) || len(state.Red(checks)) > 0 {
		return m.theme.Mark(passed == len(checks)) + words
	}
	waived := count(checks, func(c state.CheckResult) bool { return !c.Passed && c.Waived })
	if optional := len(checks) - passed - waived; optional > 0 {
		words += fmt.Sprintf(", %d optional", optional)
	}
	if waived > 0 {
		words += fmt.Sprintf(", %d waived", waived)
	}
	return m.theme.Warning.Render(theme.Warn) + words
}

func (m *Model) evidence(width int) []string {
	t, s, round := m.theme, &layout.Sheet{Width: width}, m.result()
	if flags := round.Flags(); len(flags) > 0 {
		if len(state.Stopping(flags)) > 0 {
			m.heading(s, t.Warning.Bold(true).Render("Flags"), t.Muted.Render("look at these before you trust the checks"))
		} else {
			m.heading(s, "Flags", "")
		}
		for _, flag := range flags {
			if flag.Stops == state.StopsNever {
				s.Add(t.Muted, t.Muted.Render("· "), flag.String())
			} else {
				s.Add(t.Warning, t.Warning.Render(theme.Warn)+" ", flag.String())
			}
		}
	}
	m.explain(s)
	if merged := m.run.LandingCheck; merged != nil {
		m.heading(s, "Checks on the tree that would land", "")
		m.listResults(s, merged.Results)
	}
	if len(round.Exemptions) > 0 {
		m.heading(s, "Exemptions", t.Muted.Render("what this pass does without"))
		for _, exemption := range round.Exemptions {
			s.Add(t.Text, t.Warning.Render(theme.Warn)+" ", exemption.String())
		}
	}
	if verdict := round.Verdict; verdict != nil {
		m.heading(s, "Checker", t.Mark(verdict.Verdict == state.Pass)+" "+text.Line(verdict.Verdict))
		s.Add(t.Text, "", verdict.Summary)
	}
	m.listChecks(s)
	m.listRules(s)
	if recap := m.run.Recap(); len(recap) > 0 {
		m.heading(s, "While you were away", "")
		for _, line := range recap {
			s.Add(t.Text, t.Muted.Render("- "), line)
		}
	}
	if len(m.run.Ledger) > 0 {
		var tally []string
		for _, status := range []string{state.Open, state.Waived, state.Withdrawn, state.Fixed} {
			if n := len(m.run.Ledger.In(status)); n > 0 {
				tally = append(tally, fmt.Sprintf("%d %s", n, status))
			}
		}
		m.heading(s, "Findings", t.Muted.Render(join(tally...)))
		for _, entry := range m.run.Ledger.Where(func(e state.Entry) bool { return e.State == state.Open || e.Required() }) {
			s.Add(t.Text, m.findingMark(entry)+" ", entry.Words())
		}
	}
	m.sumUp(s) // after the evidence, since it is only a claim
	m.listChanges(s)
	if len(m.run.Notices) > 0 {
		m.heading(s, "Notices", "")
		for _, notice := range m.run.Notices {
			s.Add(t.Muted, t.Warning.Render(theme.Warn)+" ", notice)
		}
	}
	if len(m.run.Agents) > 0 && !m.run.Scripted {
		m.heading(s, "Agents", "")
		for _, agent := range m.run.Agents {
			if agent.Billing != "" {
				agent.Billing = "billed: " + agent.Billing
			}
			s.Add(t.Muted, layout.Fit(text.Line(string(agent.Role)), 9), join(agent.Name, agent.Billing))
		}
	}
	return s.Rows
}

// explain says why the run stopped here, when that is not a plain pass.
func (m *Model) explain(s *layout.Sheet) {
	t, round := m.theme, m.result()
	if m.occasion != review {
		titles := [...]string{checkpoint: "Go on?", question: "A question for you", stalled: "The run is stuck", outOfRounds: "No pass",
			outOfBudget: "No pass", conflict: "Conflict", over: "Outcome"}
		if _, alone := m.run.OldFailuresIn(round.Checks); alone && !round.Closed {
			titles[stalled] = "Waive what failed before?"
		}
		m.heading(s, titles[m.occasion], "")
		s.Add(t.Text, "", m.reason)
		if round.Failure != "" && !strings.Contains(m.reason, round.Failure) {
			s.Add(t.Muted, "", fmt.Sprintf("Round %d: %s", round.Number, round.Failure))
		}
	}
	if m.occasion == review && (m.labels.ExplainsGate || m.run.LandingCheck != nil || len(m.run.HandEdits) > 0) {
		s.Add(t.Text, "", m.reason)
	}
	if m.run.KeptOn != "" && !strings.Contains(m.reason, m.run.KeptOn) {
		m.heading(s, "Kept on the branch", text.Line(m.run.KeptOn))
	}
	if round.Made != nil && round.Made.Snapshot != m.snapshot {
		s.Add(t.Warning, t.Warning.Render(theme.Warn)+" ", fmt.Sprintf(
			"The diff holds unfinished work. The evidence below is from round %d, before that work.", round.Number))
	}
}

func (m *Model) listChecks(s *layout.Sheet) {
	t, round := m.theme, m.result()
	if len(round.Checks) == 0 && round.RedFirst == nil {
		return
	}
	m.heading(s, "Checks", "")
	s.Add(t.Muted, "", state.ExitCodeOnly(round.Checks))
	m.listResults(s, round.Checks)
	if originals := round.Originals; originals != nil && len(originals.Flags) == 0 { // else it is among the flags
		s.Add(t.Text, t.Mark(originals.Passed)+" ", originals.Text)
	}
	if proof := round.RedFirst; proof != nil {
		mark := t.Mark(proof.Held)
		if proof.Held && len(proof.Flags) > 0 { // it held only because nothing could be told
			mark = t.Warning.Render(theme.Warn)
		}
		s.Add(t.Text, mark+" ", proof.Text)
	}
}

func (m *Model) listResults(s *layout.Sheet, results []state.CheckResult) {
	t := m.theme
	for _, check := range results {
		words := check.Name + " " + check.Outcome() + " in " + layout.Span(check.Duration)
		if check.Optional {
			words += " (optional)"
		}
		before, known := m.run.BaselineOf(check.Name)
		switch {
		case !known || !m.run.Spec.Autonomy.Edits(): // a report's checks are its baseline
		case before.Passed && check.Passed:
			words += ", as before the run"
		case before.Passed:
			words += "; it passed before the run"
		default:
			words += "; it failed before the run"
		}
		s.Add(t.Text, t.Mark(check.Passed)+" ", words)
		for _, line := range check.Tests.Lines(5) {
			s.Add(t.Muted, "  ", line)
		}
		if check.Tests.Explained() {
			for _, line := range check.Tests.Causes(3) {
				s.Add(t.Muted, t.Border.Render("  │ "), line)
			}
		} else if output := strings.TrimSpace(unpadded(check.Output)); !check.Passed && output != "" {
			rows := layout.Wrap(output, s.Width-4)
			for _, row := range rows[max(0, len(rows)-outputRows):] {
				s.Rows = append(s.Rows, t.Border.Render("  │ ")+t.Muted.Render(row))
			}
		}
	}
}

func (m *Model) listRules(s *layout.Sheet) {
	t, rules := m.theme, m.run.Rules()
	if len(rules) == 0 {
		return
	}
	if m.result().Verdict == nil {
		m.heading(s, "Rules", t.Muted.Render("no checker has judged them"))
	} else {
		m.heading(s, "Rules", "")
	}
	for i, rule := range rules {
		if i >= len(rules)-count(m.run.Notes, func(n state.Note) bool { return n.Kind == state.Rejection }) {
			rule += " (your note)"
		}
		result, given := m.result().Verdict.Rule(i + 1)
		mark := t.Mark(result.Met)
		if !given {
			mark = t.Warning.Render("?")
		}
		if strings.TrimSpace(result.Evidence) == "" && m.result().Verdict != nil {
			result.Evidence = "the checker gave no evidence"
		}
		s.Add(t.Text, mark+" ", rule)
		s.Add(t.Muted, "  ", result.Evidence)
	}
}

func (m *Model) listChanges(s *layout.Sheet) {
	t, changes := m.theme, m.whole.changes
	if !m.run.Spec.Autonomy.Edits() {
		return
	}
	m.heading(s, "Change", t.Muted.Render(m.size()))
	if m.whole.err != nil {
		s.Add(t.Bad, t.Mark(false)+" ", "The diff could not be read: "+m.whole.err.Error())
	}
	for _, change := range changes[:min(len(changes), listedFiles)] {
		size := t.Good.Render(fmt.Sprintf("+%d", change.Added)) + " " + t.Bad.Render(fmt.Sprintf("-%d", change.Deleted))
		if change.Binary {
			size = t.Muted.Render("binary")
		}
		if f := m.whole.named(change.Path); f != nil && f.Drops() != "" {
			size += "  " + t.Bad.Render(f.Drops())
		}
		name := layout.Cut(diffview.Visible(change.Path), s.Width-layout.Width(size)-4)
		s.Rows = append(s.Rows, t.Accent.Render(diffview.Visible(string(rune(change.Status))))+" "+name+"  "+size)
	}
	if more := len(changes) - listedFiles; more > 0 {
		s.Add(t.Muted, "", fmt.Sprintf("and %d more", more))
	}
	if m.occasion == review && len(changes) > 0 && m.labels.Approving != "" {
		s.Add(t.Muted, "", m.labels.Approving)
	}
}

func (m *Model) findingMark(entry state.Entry) string {
	switch {
	case entry.State == state.Fixed:
		return m.theme.Mark(true)
	case entry.State == state.Waived, entry.State == state.Withdrawn:
		return m.theme.Muted.Render("–")
	case entry.Severity == state.Blocker:
		return m.theme.Mark(false)
	}
	return m.theme.Warning.Render(theme.Pending)
}

// findings lists the ledger with the open entries first, so that their starts are in the order of waivable.
func (m *Model) findings(width int) (rows []string, starts []int) {
	if m.dialog != nil && m.dialog.kind == offeringProof {
		return m.offerRows(width), nil
	}
	t, s, ledger := m.theme, &layout.Sheet{Width: width}, m.run.Ledger
	old := m.oldFailures()
	if len(ledger)+len(old) == 0 && m.run.CodeReview() != nil {
		return []string{t.Muted.Render("The review lists no finding. See its report.")}, nil
	} else if len(ledger)+len(old) == 0 {
		return []string{t.Muted.Render("The checker has raised no finding.")}, nil
	}
	begin := func(mark, id, about string) {
		if id == m.chosen() {
			id = t.Selected.Render(theme.Cursor + " " + text.Line(id) + " ")
		} else {
			id = t.Bold.Render(text.Line(id))
		}
		s.Gap()
		starts = append(starts, len(s.Rows))
		s.Rows = append(s.Rows, mark+" "+id+"  "+text.Line(about))
	}
	list := func(entries state.Ledger) {
		for _, entry := range entries {
			begin(m.findingMark(entry), entry.ID, join(entry.State, entry.Severity, entry.Place()))
			if entry.Comment != nil {
				s.Add(t.Muted, "  ", fmt.Sprintf("%s, round %d", text.Line(cmp.Or(entry.Comment.By, "you")), max(1, entry.Raised)))
				s.Add(t.Text, "    ", entry.Comment.Text)
			}
			for _, argument := range entry.Arguments {
				s.Add(t.Muted, "  ", fmt.Sprintf("%s, round %d", argument.Role, argument.Round))
				s.Add(t.Text, "    ", argument.Text)
			}
			m.listProof(s, entry)
		}
	}
	list(ledger.In(state.Open))
	for _, name := range old {
		if name == state.EveryOldFailure {
			begin(t.Mark(false), name, "all that failed before the run")
		} else {
			begin(t.Mark(false), name, "failed before the run too")
		}
	}
	list(slices.Concat(ledger.In(state.Waived), ledger.In(state.Withdrawn), ledger.In(state.Fixed)))
	return s.Rows, starts
}

func (m *Model) showChosen() {
	m.pages[findingsPage].width = 0
	if view := m.view(findingsPage); m.chosen() != "" {
		view.Go(m.pages[findingsPage].starts[m.dialog.chosen])
	}
}
