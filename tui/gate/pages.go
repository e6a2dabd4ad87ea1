package gate

import (
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/tui/layout"
	"loopgate/tui/markdown"
	"loopgate/tui/scroll"
	"loopgate/tui/theme"
)

// twoColumns is the width from which the result stands beside the evidence.
const twoColumns = 116

type page int

const (
	evidencePage page = iota
	diffPage          // at L1, only of a review
	findingsPage
	reportPage
	racePage // only of a race
	pageCount
)

var pageNames = [pageCount]string{"evidence", "diff", "findings", "report", "race"}

// side is 0 for the left of a wide window, and 1 for the right. The evidence has the left to itself or, in a review of a
// branch, the diff the right.
func (m *Model) side(p page) int {
	if m.readsBranch() && p != diffPage {
		return 0
	}
	return min(int(p), 1)
}

// laidOut is a page's rows at one width.
type laidOut struct {
	view   scroll.View
	rows   []string
	width  int
	starts []int // the first row of each finding
}

// column is a box on screen.
type column struct {
	page     page
	tabs     []page
	x, width int
}

// Resize sets the room for View.
func (m *Model) Resize(width, height int) { m.width, m.height = width, height }

func (m *Model) tabs() []page {
	if m.run.Race != nil {
		return []page{evidencePage, diffPage, findingsPage, reportPage, racePage}
	}
	if m.readsBranch() {
		return []page{findingsPage, diffPage, reportPage, evidencePage}
	} else if m.run.Spec.Autonomy.Edits() {
		return []page{evidencePage, diffPage, findingsPage, reportPage}
	}
	return []page{evidencePage, reportPage, findingsPage}
}

func (m *Model) pageAfter(step int) page {
	order := m.tabs()
	return order[(slices.Index(order, m.page)+step+len(order))%len(order)]
}

func (m *Model) turnTo(p page) {
	if slices.Contains(m.tabs(), p) {
		m.page, m.listing = p, m.listing && p == diffPage
		if p != racePage { // it needs the whole window
			m.columns[m.side(p)] = p
		}
	}
}

func (m *Model) arrange() []column {
	if m.width < twoColumns || m.page == diffPage || m.page == racePage { // a diff that is being read has the whole window
		return []column{{m.page, m.tabs(), 0, m.width}}
	}
	left := min(m.width*9/20, 80)
	columns := []column{{m.columns[0], nil, 0, left}, {m.columns[1], nil, left, m.width - left}}
	for _, p := range m.tabs() {
		columns[m.side(p)].tabs = append(columns[m.side(p)].tabs, p)
	}
	return columns
}

func (m *Model) inView(p page) bool {
	return slices.ContainsFunc(m.arrange(), func(c column) bool { return c.page == p })
}

func (m *Model) boxHeight() int { return max(0, m.height-len(m.headline())-len(m.drawDialog())) }

// view lays a page out if its width or content has changed.
func (m *Model) view(p page) *scroll.View {
	columns, laid := m.arrange(), &m.pages[p]
	if width := max(1, columns[min(m.side(p), len(columns)-1)].width-4); laid.width != width {
		laid.width = width
		switch p {
		case evidencePage:
			laid.rows = m.evidence(width)
		case findingsPage:
			if laid.rows, laid.starts = m.findings(width); m.picks() {
				laid.rows = m.reviewRows(width)
			}
		case racePage:
			laid.rows, laid.starts = m.race(width)
		case reportPage:
			laid.rows = m.report(width)
		}
	}
	laid.view.Set(laid.rows, m.boxHeight()-2)
	return &laid.view
}

func (m *Model) report(width int) []string {
	if list, ok := m.run.List(); ok && m.occasion == checkpoint {
		// Not as Markdown, which could hide part of a command that is being approved.
		return layout.Wrap(text.Clean(m.reason+"\n\n"+list), width)
	}
	if summary, _ := m.run.Proposal(); summary != "" {
		return m.wholeChange(summary, width)
	}
	made := m.result().Made
	if made == nil || strings.TrimSpace(made.Message) == "" {
		return []string{m.theme.Muted.Render("The maker left no message.")}
	}
	return markdown.Render(m.theme, text.Clean(made.Report()), width)
}

func (m *Model) tabLabel(p page) string {
	label := fmt.Sprintf("%d %s", slices.Index(m.tabs(), p)+1, pageNames[p])
	if open := len(m.run.Ledger.In(state.Open)) + len(m.found()); p == findingsPage && open > 0 {
		label += fmt.Sprintf(" (%d open)", open)
	}
	return " " + label + " "
}

func (m *Model) tabAt(c column, x int) page {
	edge := c.x + 3
	for _, p := range c.tabs {
		if edge += layout.Width(m.tabLabel(p)); x < edge {
			return p
		}
	}
	return c.page
}

func (m *Model) drawTabs(c column) string {
	var tabs string
	for _, p := range c.tabs {
		label := m.tabLabel(p)
		switch shown := "[" + strings.TrimSpace(label) + "]"; p {
		case m.page:
			tabs += m.theme.Title.Render(shown)
		case c.page:
			tabs += m.theme.Bold.Render(label)
		default:
			tabs += m.theme.Muted.Render(label)
		}
	}
	return tabs
}

// View returns the rows of the screen.
func (m *Model) View() []string {
	var boxes [][]string
	for _, c := range m.arrange() {
		if c.page == diffPage {
			boxes = append(boxes, m.drawDiff(c))
			continue
		}
		view := m.view(c.page)
		box := layout.Box{Title: m.drawTabs(c), Foot: view.Position(), Width: c.width, Height: m.boxHeight()}
		if box.Foot != "" {
			box.Foot = m.theme.Muted.Render(box.Foot)
		}
		boxes = append(boxes, box.Draw(m.theme, view.Visible()))
	}
	return slices.Concat(m.headline(), layout.Beside(boxes...), m.drawDialog())
}

func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), theme.Dot)
}
