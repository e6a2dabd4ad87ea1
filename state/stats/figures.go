package stats

import (
	"maps"
	"slices"
	"time"

	"loopgate/state"
)

// Figures sum up a set of runs. What no run reported is nil, never zero.
type Figures struct {
	Runs      int `json:"runs"`
	Accepted  int `json:"accepted"`
	NoPass    int `json:"noPass"`
	Abandoned int `json:"abandoned"`
	Flagged   int `json:"flagged"`
	Scripted  int `json:"scripted"`

	PassRate    *float64   `json:"passRate"` // 0 to 1
	MeanRounds  *float64   `json:"meanRounds"`
	MeanSeconds *float64   `json:"meanSeconds"`
	LastRun     *time.Time `json:"lastRun"`
	Tokens      *int64     `json:"tokens"`

	CostUSD *float64 `json:"costUsd"`
	// CostPerAccepted charges the failed runs to the accepted ones, among the runs that have a cost.
	CostPerAccepted *float64 `json:"costPerAcceptedUsd"`
	CostPartial     bool     `json:"costPartial"` // some runs or calls reported no cost

	Grade        Grade    `json:"checkerGrade"`
	RoundsNeeded []Needed `json:"roundsNeeded"`

	Rows []state.Row `json:"-"` // oldest first
}

// Grade is how often people disagreed with the checker. loopAI's rows do not say, so they add nothing.
type Grade struct {
	Passes       int      `json:"passes"`
	Overturned   int      `json:"overturned"`
	OverturnRate *float64 `json:"overturnRate"`
	Blockers     int      `json:"blockers"`
	Waived       int      `json:"waived"`
	WaiveRate    *float64 `json:"waiveRate"`
}

// Needed counts the runs that were accepted after a number of rounds.
type Needed struct {
	Rounds int `json:"rounds"`
	Runs   int `json:"runs"`
}

type mean struct {
	total float64
	count int
}

func (m *mean) add(value float64) { m.total, m.count = m.total+value, m.count+1 }

func ratio[N int | float64](part N, whole int) *float64 {
	if whole <= 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func sum(rows []state.Row) Figures {
	f := Figures{Runs: len(rows), Rows: rows, RoundsNeeded: []Needed{}}
	var rounds, seconds mean
	needed := map[int]int{}
	for _, row := range rows {
		f.Accepted += count(row.Verdict == state.RowPass)
		f.NoPass += count(row.Verdict == state.RowNoPass)
		f.Abandoned += count(row.Verdict == state.RowAbandoned)
		f.Flagged += count(row.Flagged)
		f.Scripted += count(row.Scripted)
		if row.Rounds > 0 {
			rounds.add(float64(row.Rounds))
		}
		if row.Rounds > 0 && row.Verdict == state.RowPass {
			needed[row.Rounds]++
		}
		if row.Seconds > 0 {
			seconds.add(row.Seconds)
		}
		if !row.Date.IsZero() {
			f.LastRun = &row.Date
		}
	}
	f.PassRate, f.Grade = ratio(f.Accepted, f.Runs), grade(rows)
	f.MeanRounds, f.MeanSeconds = ratio(rounds.total, rounds.count), ratio(seconds.total, seconds.count)
	for _, n := range slices.Sorted(maps.Keys(needed)) {
		f.RoundsNeeded = append(f.RoundsNeeded, Needed{n, needed[n]})
	}
	f.addSpend()
	return f
}

func (f *Figures) addSpend() {
	var cost mean
	var tokens int64
	var accepted int
	var partial bool
	for _, row := range f.Rows {
		if row.Tokens != nil {
			tokens += *row.Tokens
			f.Tokens = &tokens
		}
		if row.CostUSD != nil {
			cost.add(*row.CostUSD)
			accepted += count(row.Verdict == state.RowPass)
		}
		partial = partial || row.CostUSD == nil || row.CostPartial
	}
	if cost.count > 0 {
		f.CostUSD, f.CostPerAccepted, f.CostPartial = &cost.total, ratio(cost.total, accepted), partial
	}
}

func grade(rows []state.Row) Grade {
	var g Grade
	for _, row := range rows {
		g.Passes += row.Passes
		g.Overturned += row.Overturned
		g.Blockers += row.Blockers
		g.Waived += row.Waived
	}
	g.OverturnRate, g.WaiveRate = ratio(g.Overturned, g.Passes), ratio(g.Waived, g.Blockers)
	return g
}
