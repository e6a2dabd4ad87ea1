package state

import (
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
)

// The states of a finding in the ledger.
const (
	Open      = "open"
	Fixed     = "fixed"     // closed by the checker
	Waived    = "waived"    // closed by the user, for good
	Withdrawn = "withdrawn" // taken back by the checker
)

// Entry is a finding with its history.
type Entry struct {
	Finding
	State      string     `json:"state"`
	Raised     int        `json:"raised"`            // the first round
	Streak     int        `json:"streak"`            // verdicts in a row that raised it, since a person last decided
	Comment    *Comment   `json:"comment,omitempty"` // set if it is the user who raised it
	Arguments  []Argument `json:"arguments,omitempty"`
	Proof      *Proof     `json:"proof,omitempty"`      // what came of its reproduction
	Rerun      *Proof     `json:"rerun,omitempty"`      // the latest run of a proven one on later work
	Binds      bool       `json:"binds,omitempty"`      // it was proven in a run that can mend it: see Required
	Allowed    bool       `json:"allowed,omitempty"`    // a person has let its reproduction run
	Insisted   bool       `json:"insisted,omitempty"`   // the checker raised it again when told that it was not reproduced
	Withdrawal string     `json:"withdrawal,omitempty"` // the checker's reason
	Kept       bool       `json:"kept,omitempty"`       // a person has added the proof's files to the work
}

// Argument is what one side said about a finding in one round.
type Argument struct {
	Round int    `json:"round"`
	Role  Role   `json:"role"`
	Text  string `json:"text"`
}

// Ledger holds every finding of a run under a stable id.
type Ledger []Entry

// Find returns the entry with this id, or nil.
func (l Ledger) Find(id string) *Entry {
	return l.first(func(e Entry) bool { return strings.EqualFold(e.ID, id) })
}

func (l Ledger) first(match func(Entry) bool) *Entry {
	if i := slices.IndexFunc(l, match); i >= 0 {
		return &l[i]
	}
	return nil
}

// In returns the entries in one state.
func (l Ledger) In(state string) Ledger {
	return slices.DeleteFunc(slices.Clone(l), func(e Entry) bool { return e.State != state })
}

// Blockers returns the entries that stand in the way of a pass.
func (l Ledger) Blockers() Ledger {
	return slices.DeleteFunc(l.In(Open), func(e Entry) bool { return e.Severity != Blocker })
}

var usableID = text.Pattern(`^[A-Za-z][A-Za-z0-9_-]{0,23}$`)

// Identify gives each finding its ledger id: that of the entry it repeats, else one that is free.
func (l Ledger) Identify(findings []Finding) []Finding {
	findings = slices.Clone(findings)
	taken := map[string]bool{}
	claim := func(i int, entry *Entry) bool {
		if entry == nil || taken[strings.ToUpper(entry.ID)] || entry.provesAnew(findings[i]) {
			return false
		}
		findings[i].ID, taken[strings.ToUpper(entry.ID)] = entry.ID, true
		return true
	}
	// The same words outrank the same id, since a checker may number its findings afresh.
	var rest, fresh []int
	for i, f := range findings {
		if !claim(i, l.first(func(e Entry) bool {
			return e.File == f.File && (sameWords(e.Text, f.Text) || e.hasProofOf(f)) && !e.provesAnew(f)
		})) {
			rest = append(rest, i)
		}
	}
	for _, i := range rest {
		entry := l.Find(findings[i].ID)
		elsewhere := entry != nil && entry.File != "" && findings[i].File != "" && entry.File != findings[i].File
		if elsewhere || !claim(i, entry) {
			fresh = append(fresh, i)
		}
	}
	next := 0
	for _, i := range fresh {
		id := findings[i].ID
		for !usableID().MatchString(id) || taken[strings.ToUpper(id)] || l.Find(id) != nil {
			next++
			id = fmt.Sprintf("F%d", next)
		}
		findings[i].ID, taken[strings.ToUpper(id)] = id, true
	}
	return findings
}

func sameWords(a, b string) bool {
	return a != "" && strings.EqualFold(strings.Join(strings.Fields(a), " "), strings.Join(strings.Fields(b), " "))
}

// after returns the ledger once a verdict is in. Leaving a finding out closes it, unless the verdict gave no list.
func (l Ledger) after(verdict Verdict, round int) Ledger {
	closes := verdict.Verdict == Pass || (verdict.Verdict == Fail && len(verdict.Findings) > 0)
	for i := range l {
		if !slices.ContainsFunc(verdict.Findings, func(f Finding) bool { return f.ID == l[i].ID }) {
			if !l[i].Red() {
				l[i].Streak = 0
			}
			if closes {
				l[i].drop()
			}
		}
	}
	for _, finding := range verdict.Findings {
		if l.Find(finding.ID) == nil {
			l = append(l, Entry{Raised: round})
			l[len(l)-1].ID = finding.ID
		}
		if entry := l.Find(finding.ID); entry.State != Waived {
			entry.raise(finding)
			entry.Arguments = append(entry.Arguments, Argument{round, Checker, finding.Text})
		}
	}
	l.withdraw(verdict.Withdrawn, round)
	return l
}
