package state

import (
	"encoding/json"
	"hash/maphash"
	"slices"
	"strings"
	"sync"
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
	// A hash stands for a run's id, in a tenth of the memory. Among a million runs, two share one in 30 million readings.
	seed, seen := maphash.MakeSeed(), hashSet{}
	var unseen []*Row
	decoding, spare := make(chan *batch, batches), make(chan *batch, batches)
	for range batches {
		spare <- new(batch)
	}
	go func() {
		defer close(decoding)
		err = s.historyBlocks(func(block string) bool {
			b := <-spare
			b.done.Go(func() { b.decode(block) })
			decoding <- b
			return true
		})
	}()
	for b := range decoding {
		b.done.Wait()
		damaged += b.damaged
		// In a loop of their own, the look-ups wait for memory together.
		unseen = unseen[:0]
		for i := len(b.rows) - 1; i >= 0; i-- {
			if row := &b.rows[i]; row.Run == "" || seen.add(maphash.String(seed, row.Run)) {
				unseen = append(unseen, row)
			}
		}
		for _, row := range unseen {
			visit(row)
		}
		spare <- b
	}
	return damaged, err
}

const batches = 4

// batch is one block of the history, which is decoded while those before it are visited.
type batch struct {
	done    sync.WaitGroup
	rows    []Row
	damaged int
}

func (b *batch) decode(block string) {
	b.rows, b.damaged = b.rows[:0], 0
	for line := range rowLines(block) {
		last := len(b.rows)
		if b.rows = slices.Grow(b.rows, 1)[:last+1]; !b.rows[last].decode(line) {
			b.rows, b.damaged = b.rows[:last], b.damaged+1
		}
	}
}

// Record adds a finished run to the history, unless it is there already as it now stands.
func (s *Store) Record(run *Run) error {
	row := run.Row()
	var old *Row
	began := run.ID[:min(len(run.ID), len(idTime))] // the part of an id that JSON never escapes
	err := s.historyBlocks(func(block string) bool {
		for line := range rowLines(block) {
			if !strings.Contains(line, began) {
				continue
			}
			if read := new(Row); read.decode(line) && read.Run == row.Run {
				old = read
			}
		}
		return old == nil
	})
	if err != nil || (old != nil && old.Verdict == row.Verdict && old.Rounds == row.Rounds && old.Overturned == row.Overturned) {
		return err
	}
	line, err := json.Marshal(row)
	if err != nil {
		return err
	}
	return s.appendHistory(string(line))
}
