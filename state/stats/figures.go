package stats

import (
	"slices"
	"time"

	"loopgate/state"
)

// Figures sum up a set of runs. What no run reported is nil, never zero.
type Figures struct {
	Runs      int `json:"runs"`
	Accepted  int `json:"accepted"`
	NoPass    int `json:"noPass"`
	Conflicts int `json:"conflicts,omitempty"`
	Undone    int `json:"undone,omitempty"` // accepted and then taken back; not among Accepted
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

	of group
}

// Grade is how often people, and its own reproductions, bore the checker out. loopAI's rows do not say, so they add nothing.
type Grade struct {
	Passes       int      `json:"passes"`
	Overturned   int      `json:"overturned"`
	OverturnRate *float64 `json:"overturnRate"`
	Blockers     int      `json:"blockers"`
	Waived       int      `json:"waived"`
	WaiveRate    *float64 `json:"waiveRate"`

	Proven            int      `json:"proven"`
	ProvenRate        *float64 `json:"provenRate"`
	NotReproduced     int      `json:"notReproduced"`
	NotReproducedRate *float64 `json:"notReproducedRate"`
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

func (m *mean) add(other mean) { m.total, m.count = m.total+other.total, m.count+other.count }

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

// tally is the sums that Figures are worked out from.
type tally struct {
	runs, accepted, noPass, conflicts, undone, flagged, scripted int
	rounds, seconds, cost                                        mean
	needed                                                       []Needed // by rounds
	tokens                                                       int64
	withTokens, acceptedWithCost, partCost                       int
	grade                                                        Grade
}

func (t *tally) add(row *state.Row) {
	accepted := row.Stands()
	t.runs++
	t.accepted += count(accepted)
	t.noPass += count(row.Verdict == state.RowNoPass && !row.Conflict)
	t.conflicts += count(row.Verdict == state.RowNoPass && row.Conflict)
	t.undone += count(row.Verdict == state.RowPass && row.Undone)
	t.flagged += count(row.Flagged)
	t.scripted += count(row.Scripted)
	if row.Rounds > 0 {
		t.rounds.add(mean{float64(row.Rounds), 1})
	}
	if row.Rounds > 0 && accepted {
		t.need(Needed{row.Rounds, 1})
	}
	if row.Seconds > 0 {
		t.seconds.add(mean{row.Seconds, 1})
	}
	if row.Tokens != nil {
		t.tokens += *row.Tokens
		t.withTokens++
	}
	if row.CostUSD != nil {
		t.cost.add(mean{*row.CostUSD, 1})
		t.acceptedWithCost += count(accepted)
	}
	t.partCost += count(row.CostUSD == nil || row.CostPartial)
	t.grade.add(Grade{Passes: row.Passes, Overturned: row.Overturned, Blockers: row.Blockers, Waived: row.Waived, Proven: row.Proven, NotReproduced: row.NotReproduced})
}

func (t *tally) need(more Needed) {
	at, found := slices.BinarySearchFunc(t.needed, more.Rounds, func(n Needed, rounds int) int { return n.Rounds - rounds })
	if found {
		t.needed[at].Runs += more.Runs
	} else {
		t.needed = slices.Insert(t.needed, at, more)
	}
}

func (t *tally) merge(other *tally) {
	t.runs += other.runs
	t.accepted += other.accepted
	t.noPass += other.noPass
	t.conflicts += other.conflicts
	t.undone += other.undone
	t.flagged += other.flagged
	t.scripted += other.scripted
	t.rounds.add(other.rounds)
	t.seconds.add(other.seconds)
	t.cost.add(other.cost)
	for _, needed := range other.needed {
		t.need(needed)
	}
	t.tokens += other.tokens
	t.withTokens += other.withTokens
	t.acceptedWithCost += other.acceptedWithCost
	t.partCost += other.partCost
	t.grade.add(other.grade)
}

func (g *Grade) add(other Grade) {
	g.Passes += other.Passes
	g.Overturned += other.Overturned
	g.Blockers += other.Blockers
	g.Waived += other.Waived
	g.Proven += other.Proven
	g.NotReproduced += other.NotReproduced
}

// sum takes the cell with the newest run first.
func sum(cells []*cell, of group) Figures {
	t := tally{needed: []Needed{}}
	for _, c := range cells {
		t.merge(&c.tally)
	}
	f := Figures{
		Runs: t.runs, Accepted: t.accepted, NoPass: t.noPass, Conflicts: t.conflicts,
		Abandoned: t.runs - t.accepted - t.noPass - t.conflicts - t.undone, Undone: t.undone, Flagged: t.flagged, Scripted: t.scripted,
		PassRate: ratio(t.accepted, t.runs), MeanRounds: ratio(t.rounds.total, t.rounds.count), MeanSeconds: ratio(t.seconds.total, t.seconds.count),
		Grade: t.grade, RoundsNeeded: t.needed, of: of,
	}
	f.Grade.OverturnRate, f.Grade.WaiveRate = ratio(t.grade.Overturned, t.grade.Passes), ratio(t.grade.Waived, t.grade.Blockers)
	f.Grade.ProvenRate, f.Grade.NotReproducedRate = ratio(t.grade.Proven, t.grade.Blockers), ratio(t.grade.NotReproduced, t.grade.Blockers)
	if len(cells) > 0 && !cells[0].newest.date.IsZero() {
		f.LastRun = new(cells[0].newest.date)
	}
	if t.withTokens > 0 {
		f.Tokens = new(t.tokens)
	}
	if t.cost.count > 0 {
		f.CostUSD, f.CostPerAccepted, f.CostPartial = new(t.cost.total), ratio(t.cost.total, t.acceptedWithCost), t.partCost > 0
	}
	return f
}
