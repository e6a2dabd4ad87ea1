package stats

import (
	"fmt"
	"strings"
	"time"

	"loopgate/state/stats"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

// The two fills differ in texture, so the chart reads without colour.
const solid, shaded = "█", "░"

// trendChart stacks the runs that were not accepted on those that were, for each step of time.
func trendChart(t *theme.Theme, runs []*stats.Run, zone *time.Location, width, height int) []string {
	axis, rows := len(fmt.Sprint(len(runs)))+2, max(1, height-3)
	plot := max(2, width-4-axis)
	trend := stats.TrendOf(runs, plot/2, zone)
	box := layout.Box{
		Title: t.Bold.Render("Runs per " + trend.Step()), Width: width, Height: height,
		Foot: t.Good.Render(solid) + t.Muted.Render(" accepted ") + t.Bad.Render(shaded) + t.Muted.Render(" not"),
	}
	if len(trend.Buckets) == 0 {
		return box.Draw(t, []string{t.Muted.Render("These runs have no dates.")})
	}
	most, slot := 0, min(plot/len(trend.Buckets), 6)
	for _, bucket := range trend.Buckets {
		most = max(most, bucket.Runs)
	}
	var lines []string
	for level := rows; level > 0; level-- {
		line := strings.Repeat(" ", axis-1) + t.Border.Render("│")
		if level == rows {
			line = t.Muted.Render(fmt.Sprintf("%*d ", axis-2, most)) + t.Border.Render("┤")
		}
		for _, bucket := range trend.Buckets {
			cell := strings.Repeat(" ", slot-1)
			switch accepted, all := stack(bucket, most, rows); {
			case level <= accepted:
				cell = t.Good.Render(strings.Repeat(solid, slot-1))
			case level <= all:
				cell = t.Bad.Render(strings.Repeat(shaded, slot-1))
			}
			line += " " + cell
		}
		lines = append(lines, line)
	}
	return box.Draw(t, append(lines, strings.Repeat(" ", axis+1)+t.Muted.Render(dates(trend, slot*len(trend.Buckets)-1))))
}

// stack scales a bucket to cells. Neither kind of run is rounded away, if there is room for both.
func stack(bucket stats.Bucket, most, rows int) (accepted, all int) {
	if bucket.Runs == 0 {
		return 0, 0
	}
	all = max(1, (bucket.Runs*rows+most/2)/most)
	if bucket.Accepted == 0 || bucket.Accepted == bucket.Runs {
		return min(bucket.Accepted, 1) * all, all
	}
	all = min(rows, max(all, 2))
	return min(max(1, (bucket.Accepted*all+bucket.Runs/2)/bucket.Runs), all-1), all
}

func dates(trend stats.Trend, width int) string {
	start, end := trend.Buckets[0].Start, trend.Buckets[len(trend.Buckets)-1].Start
	form := "Jan 2"
	if trend.StepHours == 1 {
		form = "Jan 2 15:04"
	} else if start.Year() != end.Year() {
		form = time.DateOnly
	}
	first, last := start.Format(form), end.Format(form)
	if first == last {
		return first
	}
	if gap := width - len(first+last); gap > 2 {
		return first + strings.Repeat(" ", gap) + last
	}
	return first + " to " + last
}

// roundsChart shows how many rounds the accepted runs took. The last bar takes in all that have no row.
func roundsChart(t *theme.Theme, figures stats.Figures, width, height int) []string {
	box := layout.Box{Title: t.Bold.Render("Rounds needed"), Foot: t.Muted.Render("accepted runs"), Width: width, Height: height}
	if len(figures.RoundsNeeded) == 0 {
		return box.Draw(t, []string{t.Muted.Render("None was accepted.")})
	}
	longest := figures.RoundsNeeded[len(figures.RoundsNeeded)-1].Rounds
	counts, most := make([]int, max(1, min(max(longest, 3), height-2))), 0
	for _, needed := range figures.RoundsNeeded {
		at := min(needed.Rounds, len(counts)) - 1
		counts[at] += needed.Runs
		most = max(most, counts[at])
	}
	room := max(1, width-4-5-len(fmt.Sprint(most)))
	var lines []string
	for i, count := range counts {
		label := fmt.Sprintf("%2d ", i+1)
		if i == len(counts)-1 && longest > len(counts) {
			label = fmt.Sprintf("%2d+", i+1)
		}
		bar := t.Muted.Render("0")
		if count > 0 {
			bar = t.Accent.Render(strings.Repeat("■", max(1, count*room/most))) + " " + fmt.Sprint(count)
		}
		lines = append(lines, t.Muted.Render(label)+" "+bar)
	}
	return box.Draw(t, lines)
}
