package viewer

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

const (
	sideBySide = 100 // the width from which the panes are not stacked
	noticeable = 2 * time.Second
)

// box is where a pane lies, counted from under the timeline.
type box struct{ x, y, width, height int }

func (m *Model) boxes() (boxes [2]box) {
	height := max(0, m.height-headerRows-timelineRows-len(m.below()))
	switch {
	case m.zoomed || height < 8:
		boxes[m.focus] = box{0, 0, m.width, height}
	case m.width >= sideBySide:
		boxes = [2]box{{0, 0, m.width / 2, height}, {m.width / 2, 0, m.width - m.width/2, height}}
	default:
		upper := max(3, height/3)
		if m.focus == left && m.panes[right].Empty() {
			upper = height - 3
		} else if m.focus == left {
			upper = height - upper
		}
		boxes = [2]box{{0, 0, m.width, upper}, {0, upper, m.width, height - upper}}
	}
	return boxes
}

// arrange sizes the parts and moves the focus, after any change.
func (m *Model) arrange() {
	if m.gate != nil {
		m.gate.Resize(m.width, m.height-headerRows-len(m.rewardRows()))
	}
	if !m.chosenFocus && m.panes[m.focus].Following() {
		round := m.round(m.loaded)
		if m.focus = left; !m.panes[right].Empty() || round.Verdict != nil || len(state.Red(round.Checks)) > 0 {
			m.focus = right
		}
	}
	boxes, widths := m.boxes(), [2]int{}
	for side, box := range boxes {
		if box.width == 0 {
			box = boxes[m.focus]
		}
		m.panes[side].Resize(box.width-4, box.height-2)
		widths[side] = box.width - 4
	}
	m.summarise(widths)
	if m.details != nil {
		m.details.Set(m.detailRows(m.width-4), m.height-headerRows-2)
	}
}

// View draws the screen.
func (m *Model) View() string {
	rows := m.rows()
	// In a window too low for everything, a field at the bottom matters more than the header.
	return strings.Join(layout.Block(rows[max(0, len(rows)-m.height):], m.width, m.height), "\n")
}

func (m *Model) rows() []string {
	switch t := m.theme; {
	case m.live.events == 0:
		return []string{" " + t.Muted.Render("Reading "+text.Line(m.id)+"…")}
	case m.atGate:
		return slices.Concat(m.header(), m.gate.View(), m.rewardRows())
	case m.details != nil:
		frame := layout.Box{Title: t.Bold.Render("Details"), Foot: m.details.Position(), Width: m.width, Height: m.height - headerRows}
		return append(m.header(), frame.Draw(t, m.details.Visible())...)
	}
	boxes := m.boxes()
	panes := slices.Concat(m.drawPane(left, boxes[left]), m.drawPane(right, boxes[right]))
	if boxes[right].x > 0 {
		panes = layout.Beside(panes[:boxes[left].height], panes[boxes[left].height:])
	}
	return slices.Concat(m.header(), []string{m.timeline()}, panes, m.below())
}

func (m *Model) drawPane(side int, at box) []string {
	if at.width == 0 {
		return nil
	}
	if side == left && m.showsHeat() {
		return m.drawHeat(at)
	}
	t, run, p := m.theme, m.story().run, m.panes[side]
	role, agent := state.Maker, run.Spec.Maker
	if side == right {
		role, agent = state.Checker, run.Spec.Checker
	}
	var foot string
	for _, call := range run.Calls {
		if call.Round != m.loaded || call.Role.Side() != role {
			continue
		}
		agent, foot = call.Agent, "" // a fallback may have taken over
		if call.EndedAt.IsZero() && call.Number == len(run.Calls) && run.State() == state.Running {
			foot = m.silence(call)
		}
	}
	switch {
	case p.Dropped():
		foot = join(theme.Dot, foot, "older lines are in the transcript")
	case !p.Following():
		foot = join(theme.Dot, foot, "scrolled")
	}
	frame := layout.Box{Title: t.Bold.Render(string(role)) + " " + text.Line(agent), Width: at.width, Height: at.height, Focused: side == m.focus}
	if foot != "" {
		frame.Foot = t.Muted.Render(foot)
	}
	for _, info := range run.Agents {
		if info.Role == role && info.Billing != "" && !run.Scripted && strings.HasPrefix(agent, info.Name) {
			frame.Note = t.Muted.Render("billed: " + text.Line(info.Billing))
		}
	}
	rows := p.Draw()
	if len(rows) == 0 && foot == "" {
		rows = []string{t.Muted.Render(m.whyEmpty(role))}
	}
	return frame.Draw(t, rows)
}

func (m *Model) whyEmpty(role state.Role) string {
	switch run := m.story().run; {
	case role == state.Checker && run.Spec.Unjudged():
		return "The checks alone judge this run."
	case m.round(m.loaded).Closed || run.Status != state.Running:
		return "Nothing in this round."
	case role == state.Checker:
		return m.labels().CheckerWaits
	case run.Queued():
		return "Queued: it starts when a job is free."
	case m.loaded == 0 && run.RunningCheck == "setup":
		return "Running setup: " + text.Line(run.Config.Setup)
	case m.loaded == 0 && run.RunningCheck != "":
		return "Running " + text.Line(run.RunningCheck) + " before any change…"
	case m.loaded == 0:
		return "Getting the workspace ready…"
	}
	return ""
}

// silence is the time since a running call last wrote anything. It names the role, since the pane may hold check output.
func (m *Model) silence(call state.Call) string {
	if m.lastOutput.Before(call.StartedAt) {
		return "nothing from the " + string(call.Role.Side()) + " yet, " + clock(m.clock().Sub(call.StartedAt))
	}
	if quiet := m.clock().Sub(m.lastOutput); quiet >= noticeable {
		return "last output " + clock(quiet) + " ago"
	}
	return "writing"
}

// below is all that lies under the panes: the checks, what the user should know, and the prompt.
func (m *Model) below() []string {
	t, rows := m.theme, append(m.checkRows(), m.requirementRows()...)
	rows = append(rows, m.bannerRows()...)
	rows = append(m.rewardRows(), rows[:min(len(rows), max(1, m.height/3))]...)
	switch p := m.prompt; {
	case p == nil:
	case p.field != nil:
		rows = append(rows, p.field.Draw(m.width)...)
	case p.kind == leaving && m.canKeepGoing():
		const offer = "Keep this run going in the background? The step under way starts again, with the work so far kept. Or stop it, for `loopgate resume` to go on later."
		rows = append(rows, layout.HangIn(t.Warning, " ", offer, m.width-1)...)
	case p.kind == leaving:
		rows = append(rows, t.Warning.Render(" Leaving stops this run. `loopgate resume` goes on with it. Leave?"))
	default:
		rows = append(rows, t.Warning.Render(" Stop now? The work so far is kept, and the run can be resumed."))
	}
	return rows
}

// checkRows lists the checks of the round shown, in at most two rows. If some must go, the failed ones stay.
func (m *Model) checkRows() []string {
	t, run, number := m.theme, m.story().run, m.shownRound()
	results, label := m.round(number).Checks, "checks"
	if number == 0 {
		if label = "baseline"; run.Baseline != nil {
			results = run.Baseline.Results
		}
		if run.BaselineReused() {
			label = "baseline, reused"
		}
	}
	running := func(check string) bool {
		return run.RunningCheck == check && number == len(run.Rounds) && run.State() == state.Running
	}
	soFar := " " + t.Muted.Render(clock(m.clock().Sub(m.story().checkBegan)))
	var urgent, all []string
	if running("setup") {
		all = []string{t.Accent.Render(theme.Active+" setup") + soFar}
		urgent = slices.Clone(all)
	}
	for _, check := range run.Checks() {
		name := layout.Cut(text.Line(check.Name), 24)
		chip, isUrgent := t.Muted.Render(theme.Pending+" "+name), false
		if result, ran := state.Named(results, check.Name); ran {
			chip, isUrgent = t.Mark(result.Passed)+" "+name+" "+t.Muted.Render(layout.Span(result.Duration)), !result.Passed
		} else if running(check.Name) {
			chip, isUrgent = t.Accent.Render(theme.Active+" "+name)+soFar, true
		}
		if all = append(all, chip); isUrgent {
			urgent = append(urgent, chip)
		}
	}
	rows := flow(" "+t.Muted.Render(label), all, m.width)
	if len(rows) > 2 {
		rows = flow(" "+t.Muted.Render(fmt.Sprintf("%s %d/%d done", label, len(results), len(all))), urgent, m.width)
	} else if len(all) == 0 {
		return nil
	}
	return rows[:min(2, len(rows))]
}

func flow(lead string, chips []string, width int) []string {
	rows := []string{lead}
	for i, chip := range chips {
		if i > 0 && layout.Width(rows[len(rows)-1]+chip)+2 > width {
			rows = append(rows, strings.Repeat(" ", layout.Width(lead)))
		}
		rows[len(rows)-1] += "  " + chip
	}
	return rows
}

// bannerRows are the most pressing first, since a small window drops the last.
func (m *Model) bannerRows() (rows []string) {
	t, run, status := m.theme, m.story().run, m.shownStatus()
	say := func(mark, words string, most int) {
		lines := layout.Hang(" "+mark+" ", text.Line(text.Head(words, 1000)), m.width-1)
		if len(lines) > most {
			lines[most-1] = layout.Cut(lines[most-1]+" …", m.width-1)
		}
		rows = append(rows, lines[:min(most, len(lines))]...)
	}
	warn := t.Warning.Render(theme.Warn)
	if r := m.replay; r != nil && r.atEnd(m.events) {
		say(t.Accent.Render("■"), "end of the replay", 1)
	} else if r != nil && r.held {
		say(t.Accent.Render("‖"), fmt.Sprintf("replay ×%d, held", r.speed), 1)
	} else if r != nil {
		say(t.Accent.Render("▸"), fmt.Sprintf("replay ×%d", r.speed), 1)
	}
	switch {
	case m.gateIsDue:
		say(warn, "The gate is open. It shows when you close this field.", 1)
	case run.Wait != nil && status == state.Running:
		say(warn, "Next try in "+clock(run.Wait.Until.Sub(m.clock())+time.Second-1)+": "+run.Wait.Why, 2)
	case status == state.OnPause:
		if say(warn, "Paused: "+run.Reason(), 2); run.Pause != nil && run.Pause.Fix != "" {
			say(" ", run.Pause.Fix, 2)
		}
	case run.Undone:
		say(t.Muted.Render(theme.Undone), run.Reason(), 2)
	case status.Finished():
		say(t.Mark(status == state.Accepted && run.Recommendation() != state.RequestChanges), run.Reason(), 2)
	}
	if run.PauseAsked && status == state.Running {
		say(warn, "Pausing when this phase ends.", 1)
	}
	if run.Damage != "" {
		say(t.Mark(false), run.Damage, 2)
	}
	if n := len(run.Notes); n > 0 {
		if note := run.Notes[n-1]; note.Kind == state.Steering && (note.Round == m.shownRound() || !note.ToMaker || !note.ToChecker) {
			say(t.Accent.Render(theme.Cursor), "note ("+delivery(note)+"): "+note.Text, 1)
		}
	}
	if n := len(run.Notices); n > 2 {
		say(warn, fmt.Sprintf("%d notices (i shows all): %s", n, run.Notices[n-1]), 1)
	} else {
		for _, notice := range run.Notices {
			say(warn, notice, 1)
		}
	}
	return rows
}

func delivery(note state.Note) string {
	switch {
	case note.ToMaker && note.ToChecker:
		return "read by both"
	case note.ToMaker:
		return "read by the maker"
	case note.ToChecker:
		return "read by the checker"
	}
	return "not read yet"
}
