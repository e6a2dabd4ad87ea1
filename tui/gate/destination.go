package gate

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/runner"
	"loopgate/state"
	"loopgate/tui/field"
	"loopgate/tui/keys"
	"loopgate/tui/layout"
	"loopgate/tui/scroll"
)

// LandKey opens the dialog of this file, in which a person chooses where the work goes.
var LandKey = keys.Binding{Keys: []string{"A"}, Short: "approve to…",
	Help: "Approve to your files, a commit, a named branch or a pull request, and edit the message; or commit work that was applied"}

const messageRows = 8

// picker asks for a destination, and then for the branch and the message if it takes them. It outlives its dialog, so
// that nothing typed is lost.
type picker struct {
	choices         []runner.Destination
	chosen          int
	branch, message *field.Field
	proposed        string
}

// AskDestination opens the dialog, if there is a choice.
func (m *Model) AskDestination() {
	choices := runner.Destinations(m.run)
	if len(choices) == 0 || m.busy {
		return
	}
	if m.picker == nil {
		m.picker = &picker{
			choices: choices,
			chosen:  max(0, slices.IndexFunc(choices, func(d runner.Destination) bool { return d.Mode == m.run.Land })),
			branch:  field.New(m.theme, "Name of the new branch", runner.DefaultBranch(m.run)+", unless you type another", m.run.Branch),
			message: field.New(m.theme, "Commit message", "", m.run.CommitMessage()),
		}
		m.picker.proposed = m.picker.message.Value()
		for range strings.Count(m.picker.proposed, "\n") { // the subject is what most people change
			m.picker.message.Press(tea.KeyMsg{Type: tea.KeyUp})
		}
		m.picker.message.Press(tea.KeyMsg{Type: tea.KeyEnd})
	}
	m.dialog = &dialog{kind: picking}
}

// steps are the dialog's fields in order. The first, nil, stands for the list.
func (p *picker) steps() []*field.Field {
	steps := []*field.Field{nil}
	if p.choices[p.chosen].TakesBranch {
		steps = append(steps, p.branch)
	}
	if p.choices[p.chosen].Commits {
		steps = append(steps, p.message)
	}
	return steps
}

func (m *Model) pick(key tea.KeyMsg) (Choice, tea.Cmd) {
	p, d := m.picker, m.dialog
	steps := p.steps()
	at := slices.Index(steps, d.field)
	number, _ := strconv.Atoi(key.String())
	switch submitted := field.Submit.Matches(key); {
	case keys.Cancel.Matches(key) && at > 0:
		d.field = steps[at-1]
	case submitted && d.field == p.message && p.message.Value() == "":
		d.field.Problem = "write a message first, or press esc"
	case submitted && at < len(steps)-1:
		d.field = steps[at+1]
	case submitted:
		return m.choose(p.decision(m.snapshot)), nil
	case at > 0:
		d.field.Press(key)
	case number >= 1 && number <= len(p.choices):
		p.chosen = number - 1
	case scroll.Distance(key, 2) != 0:
		p.chosen = max(0, min(p.chosen+scroll.Distance(key, 2), len(p.choices)-1))
	default:
		m.dialog = nil
		m.Refresh()
		if !keys.Cancel.Matches(key) {
			return nil, m.stray(key)
		}
	}
	return nil, nil
}

func (p *picker) decision(snapshot string) Decide {
	to := p.choices[p.chosen]
	d := Decide{Action: state.Approve, Snapshot: snapshot, Land: to.Mode}
	if to.TakesBranch {
		d.Branch = p.branch.Line()
	}
	if to.Commits && p.message.Value() != p.proposed {
		d.Message = p.message.Value()
	}
	return d
}

// returnToBranch goes back to a name that was refused.
func (m *Model) returnToBranch(err error) {
	if m.dialog != nil && m.dialog.kind == picking && errors.As(err, new(*runner.BadBranch)) {
		m.dialog.field = m.picker.branch
	}
}

func (m *Model) pickerFooter() []keys.Binding {
	steps, submit := m.picker.steps(), field.Submit.As("next")
	if last := m.dialog.field == steps[len(steps)-1]; last && m.occasion == over {
		submit = field.Submit.As("commit")
	} else if last {
		submit = field.Submit.As("approve")
	}
	if m.dialog.field == nil {
		return []keys.Binding{submit, chooseKey, keys.Cancel}
	}
	if m.dialog.field == m.picker.message {
		return []keys.Binding{submit, keys.NewLine, keys.Cancel.As("back")}
	}
	return []keys.Binding{submit, keys.Cancel.As("back")}
}

func (m *Model) drawPicker() []string {
	t, p := m.theme, m.picker
	if m.dialog.field != nil {
		p.message.Rows = max(1, min(messageRows, m.height/3))
		return m.dialog.field.Draw(m.width)
	}
	var rows []string
	for i, to := range p.choices {
		name := fmt.Sprintf("  %d %s", i+1, layout.Fit(to.Name, 14))
		if i == p.chosen {
			name = t.Title.Render(">" + name[1:])
		}
		rows = append(rows, name+t.Muted.Render(to.Does))
	}
	box := layout.Box{Title: t.Bold.Render("Where should the work go?"), Width: m.width, Height: len(rows) + 2, Focused: true}
	if n := len(m.comments()); n > 0 && m.occasion != over {
		box.Foot = t.Warning.Render(state.Plural(n, "comment") + " will not be sent")
	}
	return box.Draw(t, rows)
}
