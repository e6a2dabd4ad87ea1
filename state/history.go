package state

import (
	"encoding/json"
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
	Conflict    bool     `json:"conflict,omitempty"` // a NO_PASS that passed, and then did not merge
	Undone      bool     `json:"undone,omitempty"`   // a PASS whose landing was taken back
	Raced       string   `json:"raced,omitempty"`    // the maker of each candidate, as in "claude, codex"
	Winner      string   `json:"winner,omitempty"`   // the maker of the one that was accepted, unless that was undone

	Proven         int            `json:"proven,omitempty"`         // blockers whose reproduction failed
	NotReproduced  int            `json:"notReproduced,omitempty"`  // blockers whose reproduction passed
	Recommendation Recommendation `json:"recommendation,omitempty"` // of a review; Verdict is about the review itself
}

// RequestsChanges reports an accepted review that is against its branch.
func (r *Row) RequestsChanges() bool {
	return r.Verdict == RowPass && r.Recommendation == RequestChanges
}

// Stands reports a pass that has not been taken back.
func (r *Row) Stands() bool { return r.Verdict == RowPass && !r.Undone }

// Row sums up a finished run.
func (r *Run) Row() Row {
	row := Row{
		Slug: r.Spec.Slug, Maker: r.Spec.Maker, Checker: r.Spec.Checker, Agent: r.Spec.Maker,
		Verdict: map[Status]string{Accepted: RowPass, NoPass: RowNoPass, Abandoned: RowAbandoned}[r.Status],
		Rounds:  len(r.Rounds), Autonomy: string(r.Spec.Autonomy), Date: r.UpdatedAt.Truncate(time.Millisecond),
		Version: Version, Run: r.ID, Seconds: r.Worked.Round(time.Millisecond).Seconds(), Scripted: r.Scripted, Conflict: r.InConflict(),
		Undone:         r.Undone,
		Recommendation: r.Recommendation(),
	}
	row.Raced, row.Winner = r.raced()
	spend := r.Spend()
	if spend.HasTokens {
		row.Tokens = &spend.Tokens
	}
	if spend.HasCost {
		row.CostUSD, row.CostPartial = &spend.USD, spend.Unpriced > 0
	}
	for _, round := range r.Rounds {
		row.Flagged = row.Flagged || round.Voided || len(round.Flags()) > 0
		if round.Verdict == nil || round.Verdict.Verdict != Pass || round.Repeated {
			continue
		}
		row.Passes++
		rejected := slices.ContainsFunc(round.Decisions, func(d Decided) bool { return d.Action == Reject })
		if rejected || (round.Number == len(r.Rounds) && (r.Undone || r.Status == Abandoned)) {
			row.Overturned++
		}
	}
	for _, entry := range r.Ledger {
		if entry.Severity == Blocker && entry.Raised > 0 && entry.Comment == nil { // the checker's own
			row.Blockers++
			if entry.State == Waived {
				row.Waived++
			}
			if entry.Proof.Is(Proven) {
				row.Proven++
			} else if entry.Proof.Is(NotReproduced) {
				row.NotReproduced++
			}
		}
	}
	return row
}

// Clone copies a row.
func (r *Row) Clone() Row { return *r }

// History shows visit each row, from the last in the file to the first, and counts the damaged ones. Of several rows
// for one run, only the last is shown.
func (s *Store) History(visit func(*Row)) (damaged int, err error) {
	lines, err := s.historyLines()
	seen := map[string]bool{}
	for _, line := range slices.Backward(lines) {
		row := new(Row)
		if !row.decode(line) {
			damaged++
		} else if row.Run == "" || !seen[row.Run] {
			seen[row.Run] = true
			visit(row)
		}
	}
	return damaged, err
}

// Record adds a finished run to the history, unless it is there already as it now stands.
func (s *Store) Record(run *Run) error {
	lines, err := s.historyLines()
	if err != nil {
		return err
	}
	row := run.Row()
	began := run.ID[:min(len(run.ID), len(idTime))] // the part of an id that JSON never escapes
	for _, line := range slices.Backward(lines) {
		if old := new(Row); strings.Contains(line, began) && old.decode(line) && old.Run == row.Run {
			if old.Verdict == row.Verdict && old.Conflict == row.Conflict && old.Undone == row.Undone && old.Rounds == row.Rounds && old.Overturned == row.Overturned {
				return nil
			}
			break
		}
	}
	line, err := json.Marshal(row)
	if err != nil {
		return err
	}
	return s.appendHistory(string(line))
}
