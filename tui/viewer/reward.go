package viewer

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"loopgate/runner/scored"
	"loopgate/state"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

const (
	axisWidth   = 8
	legendWidth = 35
)

var eighths = []rune(" ▁▂▃▄▅▆▇█")

// rewardRows plots a scored run's reward by attempt. A small window gets only the figures.
func (m *Model) rewardRows() []string {
	t, run := m.theme, m.story().run
	if !run.Spec.Scored() || run.Baseline == nil || m.height < 14 {
		return nil
	}
	climb := scored.Read(run)
	legend := m.rewardLegend(climb)
	if m.height < 22 || m.width < 64 {
		return []string{" " + join(t.Muted.Render(theme.Dot), legend...)}
	}
	rows := plot(t, climb, min(m.width-legendWidth, 100), min(7, m.height/7))
	width := layout.Width(rows[0])
	for i, line := range legend[:min(len(legend), len(rows))] {
		rows[i] = layout.Fit(rows[i], width) + "  " + line
	}
	return rows
}

func (m *Model) rewardLegend(climb scored.Climb) []string {
	t, last, best := m.theme, climb.Last(), climb.Best
	if last.Outcome == scored.Reached {
		best = last
	}
	now, red := state.Points(last.Reward), ""
	if last.Outcome == scored.Unmeasured {
		now = "none"
	} else if !last.Green {
		red = ", red"
	}
	legend := []string{
		t.Muted.Render("last reward ") + t.Bold.Render(now) + t.Muted.Render(" of "+state.Points(climb.Target)) + red,
		t.Muted.Render("best *      ") + best.Points(),
	}
	if climb.Breaker.Circuit != scored.Closed {
		legend = append(legend, t.Warning.Render("breaker "+string(climb.Breaker.Circuit)))
	}
	if run := m.story().run; run.Status == state.Running && run.Phase == state.PhaseMaker {
		legend = append(legend, t.Muted.Render("mode        ")+string(climb.Mode()))
	}
	return legend
}

// plot draws a bar for each of the newest attempts that fit, over a row with their rounds. The scale runs from the
// lowest reward to the target, or past it, so that small gains show.
func plot(t *theme.Theme, climb scored.Climb, width, height int) []string {
	slot := len(strconv.Itoa(climb.Last().Round)) + 2
	shown := climb.Attempts[max(0, len(climb.Attempts)-(width-axisWidth)/slot):]
	low, high := climb.Target, climb.Target
	for _, a := range shown {
		if a.Outcome != scored.Unmeasured {
			low, high = min(low, a.Reward), max(high, a.Reward)
		}
	}
	level := func(reward float64) int {
		if high == low {
			return 8 * height
		}
		return 1 + int(math.Floor((reward-low)/(high-low)*float64(8*height-1)+1e-9))
	}
	rows := make([]string, height+1)
	for y := range height {
		floor, label, gap := 8*(height-1-y), "", " "
		switch target := level(climb.Target); {
		case target > floor && target <= floor+8:
			label, gap = state.Points(climb.Target), t.Border.Render("┄")
		case y == 0:
			label = state.Points(high)
		case floor == 0:
			label = state.Points(low)
		}
		rows[y] = t.Muted.Render(fmt.Sprintf("%6s", label)) + t.Border.Render(" │")
		for _, a := range shown {
			rows[y] += gap + bar(t, a, level(a.Reward)-floor, slot-1, gap)
		}
		rows[y] += gap
	}
	rows[height] = strings.Repeat(" ", axisWidth+1)
	for _, a := range shown {
		rows[height] += layout.Fit(t.Muted.Render(strconv.Itoa(a.Round))+tag(t, climb, a), slot)
	}
	return rows
}

func bar(t *theme.Theme, a scored.Attempt, filled, width int, gap string) string {
	if filled <= 0 || a.Outcome == scored.Unmeasured {
		return strings.Repeat(gap, width)
	}
	style := t.Muted
	switch {
	case !a.Green:
		style = t.Bad
	case a.Outcome == scored.Better || a.Outcome == scored.Reached:
		style = t.Good
	}
	return style.Render(strings.Repeat(string(eighths[min(8, filled)]), width))
}

// tag says without colour which attempt is the best, and which had a red check.
func tag(t *theme.Theme, climb scored.Climb, a scored.Attempt) string {
	switch {
	case a.Outcome == scored.Reached || (a.Round == climb.Best.Round && climb.Last().Outcome != scored.Reached):
		return t.Bold.Render("*")
	case !a.Green && a.Outcome != scored.Unmeasured:
		return t.Mark(false)
	}
	return ""
}
