package gate

import (
	"fmt"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/specs"
	"loopgate/state"
	"loopgate/tui/field"
	"loopgate/tui/keys"
	"loopgate/tui/layout"
	"loopgate/tui/scroll"
)

const (
	usualMore = 2 // rounds
	mostMore  = 100
)

type dialogKind int

const (
	noting dialogKind = iota
	extending
	offeringProof
	fixingForeign
	waiving
	abandoning
	searching
	commenting
	picking    // a destination
	racing     // which candidate to go on with
	discarding // an approval, with comments that were not sent
)

// dialog is the second step of a choice.
type dialog struct {
	kind    dialogKind
	field   *field.Field // when it takes text
	chosen  int          // when waiving: an index of the open findings
	comment comment      // when commenting
	proof   *proofOffer  // when offering one
}

func (d *dialog) footer() []keys.Binding {
	switch d.kind {
	case offeringProof:
		return d.proof.footer()
	case fixingForeign:
		return []keys.Binding{yesKey.As("fix"), keys.Cancel}
	case waiving:
		return []keys.Binding{field.Submit.As("waive"), chooseKey, keys.Cancel}
	case abandoning:
		return []keys.Binding{yesKey.As("abandon"), keys.Cancel}
	case discarding:
		return []keys.Binding{yesKey.As("approve"), keys.Cancel}
	case racing:
		return []keys.Binding{numberKey, keys.Cancel}
	case searching:
		return []keys.Binding{field.Submit.As("search"), keys.Cancel}
	case commenting:
		return []keys.Binding{field.Submit.As("save"), keys.Cancel}
	}
	return []keys.Binding{field.Submit, keys.Cancel}
}

func (m *Model) askNote() *dialog {
	title, hint := "Reject with a note", m.labels.RejectHint
	if m.occasion != review {
		title, hint = "Reply", "Both agents get your reply, and the run goes on."
	}
	if n := len(m.comments()); n > 0 {
		title, hint = "Send "+state.Plural(n, "comment")+" back", "Add a note, or just press enter."
	}
	return &dialog{kind: noting, field: field.New(m.theme, title, hint, m.draft)}
}

func (m *Model) askMore() *dialog {
	title, hint := "How many more rounds?", fmt.Sprintf("%d, unless you type another number", usualMore)
	if m.occasion == outOfBudget {
		title, hint = "New budget for the whole run", "such as $10, 2h or 500k tokens; the other caps stay"
	}
	return &dialog{kind: extending, field: field.New(m.theme, title, hint, "")}
}

func (m *Model) answer(key tea.KeyMsg) (Choice, tea.Cmd) {
	if m.dialog.kind == offeringProof {
		if choice, taken := m.answerOffer(key); taken {
			return choice, nil
		}
	}
	d, submitted := m.dialog, field.Submit.Matches(key)
	switch {
	case d.kind == picking:
		return m.pick(key)
	case keys.Cancel.Matches(key):
		m.dialog = nil
		m.Refresh()
		switch d.kind {
		case commenting:
			m.unfinished[d.comment.Place()] = d.field.Value()
		case noting:
			m.draft = d.field.Value()
			return nil, m.mark(func(all *marks) { all.Note = m.draft })
		}
	case d.kind == searching && submitted:
		m.dialog = nil
		return nil, m.search(d.field.Line())
	case d.kind == commenting && submitted:
		m.dialog = nil
		return nil, m.saveComment(d.comment, d.field.Value())
	case d.kind == discarding && yesKey.Matches(key):
		return m.choose(Decide{Action: state.Approve, Snapshot: m.snapshot}), nil
	case d.field != nil && submitted:
		choice, problem := m.read(d)
		if d.field.Problem = problem; problem == "" {
			return m.choose(choice), nil
		}
	case d.field != nil:
		d.field.Press(key)
	case d.kind == racing && numberKey.Matches(key):
		return m.answerPick(key)
	case d.kind == fixingForeign && yesKey.Matches(key):
		return m.startFix(), nil
	case d.kind == abandoning && yesKey.Matches(key):
		return m.choose(Abandon{}), nil
	case d.kind == waiving && submitted && m.chosen() != "":
		return m.choose(Decide{Action: state.Waive, Snapshot: m.snapshot, Finding: m.chosen()}), nil
	case d.kind == waiving && scroll.Distance(key, 2) != 0:
		d.chosen = max(0, min(d.chosen+scroll.Distance(key, 2), len(m.waivable())-1))
		m.showChosen()
	default:
		m.dialog = nil
		m.Refresh()
		return nil, m.stray(key)
	}
	return nil, nil
}

// chosen is the id of the finding about to be waived, if there is one.
func (m *Model) chosen() string {
	if open := m.waivable(); m.dialog != nil && m.dialog.kind == waiving && m.dialog.chosen < len(open) {
		return open[m.dialog.chosen].ID
	}
	return ""
}

func (m *Model) read(d *dialog) (c Choice, problem string) {
	value := d.field.Value()
	switch {
	case d.kind == noting && value == "" && len(m.comments()) == 0:
		return nil, "write a note first, or press esc"
	case d.kind == noting:
		return Decide{Action: state.Reject, Snapshot: m.snapshot, Note: value}, ""
	case m.occasion == outOfBudget:
		return m.readBudget(value)
	case value == "":
		return Extend{state.Extended{Rounds: usualMore}}, ""
	}
	rounds, err := strconv.Atoi(value)
	if err != nil || rounds < 1 || rounds > mostMore {
		return nil, fmt.Sprintf("give a number from 1 to %d", mostMore)
	}
	return Extend{state.Extended{Rounds: rounds}}, ""
}

// readBudget lays the new caps over the old, so that raising one does not lift the others.
func (m *Model) readBudget(value string) (c Choice, problem string) {
	caps, err := specs.ParseBudget(value)
	if err != nil {
		return nil, "give each cap its unit, as in $10, 2h or 500k tokens"
	}
	budget, spent := runner.Overlay(m.run.Budget, caps), m.run.Spend()
	switch {
	case budget.USD > 0 && budget.USD <= spent.USD:
		return nil, state.Dollars(spent.USD) + " is already spent; give more than that"
	case budget.Tokens > 0 && budget.Tokens <= spent.Counted():
		return nil, state.Count(spent.Counted()) + " tokens are already used; give more than that"
	case budget.Time > 0 && budget.Time <= m.run.Worked:
		return nil, "the run has already taken " + layout.Span(m.run.Worked) + "; give more than that"
	}
	return Extend{state.Extended{Budget: &budget}}, ""
}

func (m *Model) drawDialog() []string {
	switch d := m.dialog; {
	case d == nil:
		return nil
	case d.kind == fixingForeign:
		return []string{m.theme.Warning.Render(foreignQuestion)}
	case d.kind == offeringProof:
		return []string{m.theme.Warning.Render(d.proof.question())}
	case d.kind == picking:
		return m.drawPicker()
	case d.field != nil:
		return d.field.Draw(m.width)
	case d.kind == discarding:
		return []string{m.theme.Warning.Render(" Approve without sending " + state.Plural(len(m.comments()), "comment") + "? To send, press esc and then r.")}
	case d.kind == racing:
		return []string{m.theme.Warning.Render(layout.Cut(m.askPick(), m.width))}
	case d.kind == waiving:
		return []string{m.theme.Warning.Render(" Waive " + text.Line(m.chosen()) + "? It stays waived for the rest of the run.")}
	}
	return []string{m.theme.Warning.Render(" Abandon this run? Nothing lands, and `loopgate diff` still shows its work.")}
}
