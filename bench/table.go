package main

import (
	"fmt"
	"math"
	"strings"
	"text/tabwriter"
	"time"
)

// quantity is a measured amount. The zero value is one that was not measured.
type quantity struct {
	value float64
	unit  string
}

func millis(d time.Duration) quantity { return quantity{d.Seconds() * 1e3, "ms"} }
func mebibytes(bytes int64) quantity  { return quantity{float64(bytes) / (1 << 20), "MiB"} }

func (q quantity) known() bool { return q.unit != "" }

func (q quantity) String() string {
	if !q.known() {
		return "-"
	}
	return digits(q.value) + " " + q.unit
}

func digits(value float64) string {
	switch {
	case value >= 100 || value == math.Trunc(value):
		return fmt.Sprintf("%.0f", value)
	case value >= 10:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.2f", value)
}

// figure is one line of the table.
type figure struct {
	name                string
	ours, loopAI, floor quantity
	loopAINote          string // stands in for its figure, such as "crashes"
	goal                goal
}

// goal bounds our figure by an amount, or by a multiple of loopAI's or of the floor.
type goal struct {
	limit float64
	of    reference
}

type reference string

const (
	inItsUnit reference = ""
	ofLoopAI  reference = "loopAI"
	ofFloor   reference = "floor"
)

// tenfold holds a cost to linear growth: its floor is ten times the cost for a tenth of the input.
func tenfold(name string, cost, forATenth time.Duration) figure {
	return figure{name: name, ours: millis(cost), floor: millis(10 * forATenth), goal: goal{1.2, ofFloor}}
}

// ratio is to the goal's reference, else to whichever was measured.
func (f figure) ratio() (ratio float64, to reference, known bool) {
	if f.loopAI.value > 0 && f.goal.of != ofFloor {
		return f.ours.value / f.loopAI.value, ofLoopAI, true
	}
	return f.ours.value / f.floor.value, ofFloor, f.floor.value > 0 && f.goal.of != ofLoopAI
}

func (f figure) judge() (goal, result string) {
	goal, met := "under "+quantity{f.goal.limit, f.ours.unit}.String(), f.ours.value < f.goal.limit
	if f.goal.of != inItsUnit {
		ratio, _, known := f.ratio()
		if goal, met = fmt.Sprintf("at most %gx %s", f.goal.limit, f.goal.of), ratio <= f.goal.limit; !known {
			return goal, "not judged"
		}
	}
	if met {
		return goal, "met"
	}
	return goal, "MISSED"
}

// table is Markdown, so that it can go into the manual as it is.
func table(figures []figure) string {
	var out strings.Builder
	cells := tabwriter.NewWriter(&out, 0, 0, 1, ' ', 0)
	line := func(columns ...string) { fmt.Fprintln(cells, "| "+strings.Join(columns, "\t| ")+"\t|") }
	line("Measure", "loopgate", "loopAI", "Floor", "Ratio", "Goal", "Result")
	line("---", "---", "---", "---", "---", "---", "---")
	for _, f := range figures {
		peer, times := f.loopAI.String(), "-"
		if f.loopAINote != "" {
			peer = f.loopAINote
		}
		if ratio, to, known := f.ratio(); known && ratio < 0.01 {
			times = "<0.01x " + string(to)
		} else if known {
			times = digits(ratio) + "x " + string(to)
		}
		goal, result := f.judge()
		line(f.name, f.ours.String(), peer, f.floor.String(), times, goal, result)
	}
	_ = cells.Flush() // to memory
	return out.String()
}
