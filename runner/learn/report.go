package learn

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/state/vault"
)

// Outcome is what a pass did with one lesson, and why.
type Outcome struct {
	ID     string   `json:"id"`
	Text   string   `json:"text"`
	Target string   `json:"target"`
	Change string   `json:"change"`
	Runs   []string `json:"runs"`
	Why    string   `json:"why"`
}

// Report is what a pass has done so far.
type Report struct {
	Applied []Outcome `json:"applied"`
	Pending []Outcome `json:"pending"` // for the verifier or the gate
	Held    []Outcome `json:"held"`
	Refused []Outcome `json:"refused"` // by loopgate, or by the user
}

// Report says where each open lesson stands, and what a pass did. The run is nil if none was needed.
func (l *Learner) Report(ctx context.Context, run *state.Run) (Report, error) {
	report := Report{[]Outcome{}, []Outcome{}, []Outcome{}, []Outcome{}}
	file := func(standing string, outcome Outcome) {
		switch standing {
		case string(vault.Applied):
			report.Applied = append(report.Applied, outcome)
		case "":
			report.Pending = append(report.Pending, outcome)
		case Refused, string(vault.Rejected):
			report.Refused = append(report.Refused, outcome)
		default:
			report.Held = append(report.Held, outcome)
		}
	}
	var taken []candidate
	if run != nil {
		taken = passOf(run).candidates
	}
	for _, c := range taken {
		if c.State == "" && run.Status.Finished() {
			c.State, c.Why = Held, "the pass ended before it was decided"
		}
		file(c.State, Outcome{c.ID, c.Text, c.Target, c.Change, c.Runs, c.Why})
	}
	survey, err := l.Survey(ctx)
	for _, s := range survey.Lessons {
		if s.lesson.Status != vault.Proposed || s.State == Expired || slices.ContainsFunc(taken, func(c candidate) bool { return c.ID == s.ID }) {
			continue
		}
		if s.State == Ready {
			s.Why = "it is ready for the next pass"
		}
		file(s.State, Outcome{s.ID, s.Text, s.Target, s.Change, s.Runs, s.Why})
	}
	return report, err
}

// String is a count, and then a few lessons of each sort with their reasons.
func (r Report) String() string {
	const mostListed = 10
	lines := []string{fmt.Sprintf("%d applied, %d held, %d refused", len(r.Applied), len(r.Held), len(r.Refused))}
	for _, sort := range []struct {
		name     string
		outcomes []Outcome
	}{{"applied", r.Applied}, {Refused, r.Refused}, {Held, r.Held}} {
		for _, o := range sort.outcomes[:min(len(sort.outcomes), mostListed)] {
			lines = append(lines, fmt.Sprintf("%s %s: %s", sort.name, o.ID, text.Head(o.Text, longestLine)), "  "+o.Why)
		}
		if more := len(sort.outcomes) - mostListed; more > 0 {
			lines = append(lines, fmt.Sprintf("and %d more %s; `loopgate memory lessons` lists them", more, sort.name))
		}
	}
	return strings.Join(lines, "\n")
}
