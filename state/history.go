package state

import (
	"encoding/json"
	"hash/maphash"
	"slices"
	"strings"
	"time"
)

// The verdicts of a history row. loopAI writes the first two.
const (
	RowPass      = "PASS"
	RowNoPass    = "NO_PASS"
	RowAbandoned = "ABANDONED"
)

// Row is one finished run in history.jsonl. The fields up to Date are loopAI's.
type Row struct {
	Slug     string    `json:"slug"`
	Maker    string    `json:"maker"`
	Checker  string    `json:"checker"`
	Agent    string    `json:"agent"`
	Verdict  string    `json:"verdict"`
	Rounds   int       `json:"rounds"`
	Autonomy string    `json:"autonomy"`
	Date     time.Time `json:"date"`

	Version     int      `json:"version,omitempty"` // zero in loopAI's rows, which have nothing below
	Run         string   `json:"run,omitempty"`
	Seconds     float64  `json:"seconds,omitempty"`
	Tokens      *int64   `json:"tokens"`                // null when unknown
	CostUSD     *float64 `json:"costUsd"`               // null when unknown
	CostPartial bool     `json:"costPartial,omitempty"` // some calls reported no cost
	Passes      int      `json:"passes,omitempty"`      // the checker's passes
	Overturned  int      `json:"overturned,omitempty"`  // those that a person rejected, abandoned or undid
	Blockers    int      `json:"blockers,omitempty"`
	Waived      int      `json:"waived,omitempty"` // blockers that a person waived
	Flagged     bool     `json:"flagged,omitempty"`
	Scripted    bool     `json:"scripted,omitempty"`
}

// Row sums up a finished run.
func (r *Run) Row() Row {
	row := Row{
		Slug: r.Spec.Slug, Maker: r.Spec.Maker, Checker: r.Spec.Checker, Agent: r.Spec.Maker,
		Verdict: map[Status]string{Accepted: RowPass, NoPass: RowNoPass, Abandoned: RowAbandoned}[r.Status],
		Rounds:  len(r.Rounds), Autonomy: string(r.Spec.Autonomy), Date: r.UpdatedAt.Truncate(time.Millisecond),
		Version: Version, Run: r.ID, Seconds: r.Worked.Round(time.Millisecond).Seconds(), Scripted: r.Scripted,
	}
	spend := r.Spend()
	if spend.HasTokens {
		row.Tokens = &spend.Tokens
	}
	if spend.HasCost {
		row.CostUSD, row.CostPartial = &spend.USD, spend.Unpriced > 0
	}
	for _, round := range r.Rounds {
		row.Flagged = row.Flagged || round.Voided || len(round.Flags()) > 0
		if round.Verdict == nil || round.Verdict.Verdict != Pass {
			continue
		}
		row.Passes++
		rejected := slices.ContainsFunc(round.Decisions, func(d Decided) bool { return d.Action == Reject })
		if rejected || (round.Number == len(r.Rounds) && (r.Undone || r.Status == Abandoned)) {
			row.Overturned++
		}
	}
	for _, entry := range r.Ledger {
		if entry.Severity == Blocker {
			row.Blockers++
			if entry.State == Waived {
				row.Waived++
			}
		}
	}
	return row
}

// Clone copies a row that History gave, so that it can be kept without the text around it.
func (r *Row) Clone() Row {
	row := *r
	for _, field := range []*string{&row.Slug, &row.Maker, &row.Checker, &row.Agent, &row.Verdict, &row.Autonomy, &row.Run} {
		*field = strings.Clone(*field)
	}
	return row
}

// History shows visit each row, from the last in the file to the first, and counts the damaged ones. Of several rows
// for one run, only the last is shown. The row is reused for the next: see Clone.
func (s *Store) History(visit func(*Row)) (damaged int, err error) {
	// 128 bits of a run's id stand for it, at a quarter of the memory.
	seeds, seen := [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}, map[[2]uint64]struct{}{}
	var row Row
	err = s.historyLines(func(line string) bool {
		if !row.decode(line) {
			damaged++
			return true
		}
		if row.Run != "" {
			known := len(seen)
			if seen[[2]uint64{maphash.String(seeds[0], row.Run), maphash.String(seeds[1], row.Run)}] = struct{}{}; len(seen) == known {
				return true
			}
		}
		visit(&row)
		return true
	})
	return damaged, err
}

// Record adds a finished run to the history, unless it is there already as it now stands.
func (s *Store) Record(run *Run) error {
	row, recorded := run.Row(), false
	began := run.ID[:min(len(run.ID), len(idTime))] // the part of an id that JSON never escapes
	err := s.historyLines(func(line string) bool {
		if !strings.Contains(line, began) {
			return true
		}
		var old Row
		if !old.decode(line) || old.Run != row.Run {
			return true
		}
		recorded = old.Verdict == row.Verdict && old.Rounds == row.Rounds && old.Overturned == row.Overturned
		return false
	})
	if err != nil || recorded {
		return err
	}
	line, err := json.Marshal(row)
	if err != nil {
		return err
	}
	return s.appendHistory(string(line))
}
