package gate

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/tui/keys"
	"loopgate/tui/layout"
	"loopgate/tui/scroll"
	"loopgate/tui/theme"
)

// This file is the gate of a run whose result is a review of a branch.

var (
	fixKey     = keys.Binding{Keys: []string{"F"}, Short: "fix", Help: "Accept the review, and start a task of the chosen findings and your comments, with the proofs as its checks"}
	includeKey = keys.Binding{Keys: []string{" "}, Short: "choose", Help: "On the findings page, choose the finding for the fix or for posting, or leave it out"}
	showKey    = keys.Binding{Keys: []string{"enter"}, Short: "in diff", Help: "On the findings page, go to the finding in the diff"}
)

// ReviewKeys is the part of the help for a review of a branch.
var ReviewKeys = keys.Section{Title: "Gate: a review of a branch", Bindings: []keys.Binding{fixKey, includeKey, showKey}}

// Fix starts a task of these findings of the review, and of the user's comments. A review in prose has none to name.
type Fix struct {
	Findings []string
	Comments state.Comments
}

func (Fix) choice() {}

// findingList is the state of the list of a review's findings. It goes by id, since a proof may change their order.
type findingList struct {
	cursor  string
	toggled map[string]bool
	starts  []int // the first row of each finding, and then the row after the last
}

// found is the findings of the run's review, if it is one.
func (m *Model) found() state.Ledger {
	if review := m.run.CodeReview(); review != nil {
		return review.Findings
	}
	return nil
}

// readsBranch reports a review that has a diff to show.
func (m *Model) readsBranch() bool { return m.run.Subject != nil && m.run.CodeReview() != nil }

// openReview puts the findings, or else the report, beside the branch's diff.
func (m *Model) openReview() {
	m.list.toggled = map[string]bool{}
	if m.readsBranch() {
		m.columns = [2]page{m.page, diffPage}
	}
	if len(m.found()) > 0 && (m.page == reportPage || m.occasion == over) {
		m.turnTo(findingsPage)
	}
}

func (m *Model) reviewHeadline() []string {
	t, review, round := m.theme, m.run.CodeReview(), m.result()
	lead := t.Warning.Bold(true).Render(theme.Warn + " No recommendation")
	switch review.Recommendation {
	case state.RequestChanges:
		lead = t.Bad.Bold(true).Render(theme.Fail + " Request changes")
	case state.Merge:
		lead = t.Good.Bold(true).Render(theme.Pass + " Merge")
	}
	parts := append([]string{lead}, m.tally()...)
	if round.Verdict == nil || round.Verdict.Verdict != state.Pass {
		parts = append(parts, t.Warning.Render(theme.Warn+" the checker did not pass this review"))
	}
	if red := state.Red(round.Checks); len(red) > 0 {
		parts = append(parts, t.Mark(false)+" "+state.Plural(len(red), "red check"))
	}
	line := " " + strings.TrimSpace(strings.Join(append(parts, review.Tally()), "   "))
	sound := t.Muted.Render("the checker agrees ")
	if round.Verdict == nil || round.Verdict.Verdict != state.Pass || layout.Width(line+sound) >= m.width {
		sound = ""
	}
	return append([]string{layout.Spread(line, sound, m.width)}, m.postingLine()...)
}

func (m *Model) picked(entry state.Entry) bool {
	return entry.State != state.Waived && entry.Doubted() == m.list.toggled[entry.ID]
}

// posts reports a gate where approving posts the review.
func (m *Model) posts() bool { return m.occasion == review && m.run.Posts() }

func (m *Model) postingLine() []string {
	if !m.posts() {
		return nil
	}
	what := "the review"
	if all := len(m.found()); all > 0 {
		what = fmt.Sprintf("%d of %s", len(m.found().Where(m.picked)), state.Plural(all, "finding"))
	}
	return []string{layout.Cut(" "+m.theme.Warning.Render(text.Line(fmt.Sprintf("%s Approving posts %s on %s, under your name.", theme.Warn, what, m.run.Reviewed))), m.width)}
}

// withFix leads with the fix where there is something to mend, and keeps "approve" from reading as "merge".
func (m *Model) withFix(main []keys.Binding) []keys.Binding {
	review := m.run.CodeReview()
	if m.posts() && len(main) > 0 && main[0].Short == approveKey.Short {
		main[0] = approveKey.As("post")
	}
	if review == nil || !review.Fixable() || m.labels.FixedBy != "" {
		return main
	}
	fix := []keys.Binding{fixKey}
	if n := len(m.found().Where(m.picked)); n > 0 {
		fix[0] = fixKey.As(fmt.Sprint("fix ", n))
	} else if len(m.found()) > 0 {
		fix = nil
	}
	if review.Recommendation != state.RequestChanges || m.posts() {
		return append(main, fix...)
	}
	if len(main) > 0 && main[0].Short == approveKey.Short {
		main[0] = approveKey.As("keep report")
	}
	return append(fix, main...)
}

// startFix asks first where the maker and the checks would run other people's code.
func (m *Model) startFix() Choice {
	if subject := m.run.Subject; subject != nil && subject.Foreign && m.dialog == nil {
		m.dialog = &dialog{kind: fixingForeign}
		return nil
	}
	return m.choose(Fix{m.found().Where(m.picked).IDs(), m.comments()})
}

const foreignQuestion = " A fix runs this branch's code, and other people wrote some of it. Go on?"

// picks reports whether the findings page lists the review's findings, and not a dialog's.
func (m *Model) picks() bool {
	return len(m.found()) > 0 && (m.dialog == nil || m.dialog.kind != waiving && m.dialog.kind != offeringProof)
}

func (m *Model) pickFooter() []keys.Binding {
	if m.page != findingsPage || !m.picks() {
		return nil
	}
	return []keys.Binding{includeKey}
}

func (m *Model) atFinding() int {
	return max(0, slices.IndexFunc(m.found(), func(e state.Entry) bool { return e.ID == m.list.cursor }))
}

// pressInFindings moves from finding to finding, but first scrolls through one that is taller than the page.
func (m *Model) pressInFindings(key tea.KeyMsg) (taken bool) {
	if m.page != findingsPage || !m.picks() {
		return false
	}
	view, height, at, step := m.view(findingsPage), m.boxHeight()-2, m.atFinding(), scroll.Distance(key, 10)
	starts, entry := m.list.starts, m.found()[at]
	switch {
	case includeKey.Matches(key):
		m.list.toggled[entry.ID] = !m.list.toggled[entry.ID]
	case showKey.Matches(key):
		m.turnTo(diffPage)
	case step == 0:
		return false
	case step == 1 && (starts[at+1] > view.Top()+height || at == len(m.found())-1), step == -1 && starts[at] < view.Top():
		view.Key(key)
	default:
		at = max(0, min(at+step, len(m.found())-1))
		m.list.cursor = m.found()[at].ID
		view.Go(min(starts[at], max(view.Top(), starts[at+1]-height)))
	}
	m.pages[findingsPage].width = 0
	m.followFinding()
	return true
}

// followFinding turns the diff to the finding at the cursor.
func (m *Model) followFinding() {
	if len(m.found()) > 0 {
		m.diff().GoToNote(m.found()[m.atFinding()].Finding)
	}
}

// reviewRows lists the review's findings, and then what the checker said against the review.
func (m *Model) reviewRows(width int) []string {
	t, s := m.theme, &layout.Sheet{Width: width}
	m.list.starts = nil
	for i, entry := range m.found() {
		s.Gap()
		m.list.starts = append(m.list.starts, len(s.Rows))
		name := map[bool]string{true: "[x] ", false: "[ ] "}[m.picked(entry)] + text.Line(entry.ID)
		if i == m.atFinding() {
			name = t.Selected.Render(theme.Cursor + " " + name)
		} else {
			name = t.Bold.Render("  " + name)
		}
		s.Rows = append(s.Rows, layout.Cut(name+" "+m.findingMark(entry)+" "+text.Line(join(entry.Severity, entry.Place())), width))
		s.Add(t.Text, "  ", entry.Text)
		m.listProof(s, entry)
	}
	m.list.starts = append(m.list.starts, len(s.Rows))
	if len(m.run.Ledger) > 0 {
		m.heading(s, "About the review", "")
		rows, _ := m.findings(width)
		s.Rows = append(s.Rows, rows...)
	}
	return s.Rows
}
