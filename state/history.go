package state

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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

func (s *Store) historyPath() string { return filepath.Join(s.Root, ".loops", "history.jsonl") }

// History reads the rows, oldest first, and counts the damaged ones. Of several rows for one run, the last stands.
func (s *Store) History() (rows []Row, damaged int, err error) {
	file, err := os.Open(s.historyPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, nil
	} else if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	index := map[string]int{}
	for lines := bufio.NewReader(file); err == nil; {
		var line []byte
		line, err = lines.ReadBytes('\n')
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) == 0 {
			continue
		}
		var row Row
		if json.Unmarshal(line, &row) != nil || row.Slug == "" || row.Rounds < 0 ||
			!slices.Contains([]string{RowPass, RowNoPass, RowAbandoned}, row.Verdict) {
			damaged++
			continue
		}
		row.Maker, row.Checker = cmp.Or(row.Maker, row.Agent), cmp.Or(row.Checker, row.Agent)
		if i, seen := index[row.Run]; seen && row.Run != "" {
			rows[i] = row
		} else {
			index[row.Run], rows = len(rows), append(rows, row)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, 0, err
	}
	return rows, damaged, nil
}

// Record adds a finished run to the history, unless it is there already as it now stands.
func (s *Store) Record(run *Run) error {
	row := run.Row()
	rows, _, err := s.History()
	if err != nil || slices.ContainsFunc(rows, func(old Row) bool {
		return old.Run == row.Run && old.Verdict == row.Verdict && old.Rounds == row.Rounds && old.Overturned == row.Overturned
	}) {
		return err
	}
	line, err := json.Marshal(row)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(s.historyPath(), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	last := []byte{'\n'}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		_, _ = file.ReadAt(last, info.Size()-1)
	}
	if last[0] != '\n' { // a torn row must not take this one with it
		line = append([]byte{'\n'}, line...)
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Sync(), file.Close())
}
