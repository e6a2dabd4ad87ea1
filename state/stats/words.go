package stats

import (
	"fmt"
	"math"
	"time"

	"loopgate/state"
)

// Unknown stands in a table for a figure that no run reported.
const Unknown = "-"

// Cells are figures as the dashboard and the plain table show them.
type Cells struct {
	Runs, PassRate, Rounds, Time, Cost, CostPerAccepted, Overturned, Waived, Proven, NotReproduced string
}

// Cells words the figures. A cost that leaves out some runs or calls ends in "*".
func (f Figures) Cells() Cells {
	cost := func(usd float64) string { return Cost(usd, f.CostPartial) }
	return Cells{
		Runs:            fmt.Sprint(f.Runs),
		PassRate:        known(f.PassRate, percent),
		Rounds:          known(f.MeanRounds, func(n float64) string { return fmt.Sprintf("%.1f", n) }),
		Time:            known(f.MeanSeconds, Length),
		Cost:            known(f.CostUSD, cost),
		CostPerAccepted: known(f.CostPerAccepted, cost),
		Overturned:      share(f.Grade.Overturned, f.Grade.Passes),
		Waived:          share(f.Grade.Waived, f.Grade.Blockers),
		Proven:          share(f.Grade.Proven, f.Grade.Blockers),
		NotReproduced:   share(f.Grade.NotReproduced, f.Grade.Blockers),
	}
}

// Notes are what a reader needs to be told about the report's figures.
func (r Report) Notes() []string {
	var notes []string
	if len(r.Races) > 0 {
		notes = append(notes, racesWon(r.Races))
	}
	if r.DamagedRows > 0 {
		notes = append(notes, state.Plural(r.DamagedRows, "damaged row")+" skipped")
	}
	if r.Total.Conflicts > 0 {
		notes = append(notes, state.Plural(r.Total.Conflicts, "run")+" passed and then met a conflict")
	}
	if r.Total.Undone > 0 {
		notes = append(notes, state.Plural(r.Total.Undone, "run")+" accepted and then undone")
	}
	if r.Total.Scripted > 0 {
		notes = append(notes, state.Plural(r.Total.Scripted, "scripted run"))
	}
	if r.Total.CostPartial {
		notes = append(notes, "* some runs or calls reported no cost")
	}
	return notes
}

func known(value *float64, word func(float64) string) string {
	if value == nil {
		return Unknown
	}
	return word(*value)
}

// percent keeps 0% and 100% for none and all.
func percent(rate float64) string {
	rounded := math.Round(rate * 100)
	if rate > 0 && rate < 1 {
		rounded = min(max(rounded, 1), 99)
	}
	return fmt.Sprintf("%.0f%%", rounded)
}

func share(part, whole int) string {
	if whole <= 0 {
		return Unknown
	}
	return fmt.Sprintf("%d/%d", part, whole)
}

// Cost reads "$1.20", or "$1.20*" when it is partial.
func Cost(usd float64, partial bool) string {
	if partial {
		return state.Dollars(usd) + "*"
	}
	return state.Dollars(usd)
}

// Length reads "45s", "4m05s" or "2h10m".
func Length(seconds float64) string {
	switch n := int64(math.Round(seconds)); {
	case seconds <= 0:
		return Unknown
	case n < 1:
		return "<1s"
	case n < 60:
		return fmt.Sprintf("%ds", n)
	case n < 3600:
		return fmt.Sprintf("%dm%02ds", n/60, n%60)
	default:
		return fmt.Sprintf("%dh%02dm", n/3600, n%3600/60)
	}
}

// Ago reads "just now", "5m ago", "3h ago" or "12d ago", and gives the date of anything further off.
func Ago(at, now time.Time) string {
	switch age := now.Sub(at); {
	case at.IsZero():
		return Unknown
	case age < -time.Minute || age >= 100*24*time.Hour:
		return at.In(now.Location()).Format(time.DateOnly)
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%dm ago", age/time.Minute)
	case age < 24*time.Hour:
		return fmt.Sprintf("%dh ago", age/time.Hour)
	default:
		return fmt.Sprintf("%dd ago", age/(24*time.Hour))
	}
}

// Verdict reads "accepted", "undone", "no pass", "conflict" or "abandoned"; or, of a review, "request changes".
func Verdict(row state.Row) string {
	if row.Undone {
		return "undone"
	}
	if row.Conflict {
		return "conflict"
	} else if row.RequestsChanges() {
		return row.Recommendation.Words()
	}
	return map[string]string{state.RowPass: "accepted", state.RowNoPass: "no pass", state.RowAbandoned: "abandoned"}[row.Verdict]
}
