package state

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"loopgate/internal/text"
)

// This file is what proofs do to the ledger.

const longestListing = 8 << 10

// Withdrawal is a checker's taking back of a finding.
type Withdrawal struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// Tried is what came of one finding's reproduction.
type Tried struct {
	Finding string `json:"finding"`
	Proof   Proof  `json:"proof"`
	Allowed bool   `json:"allowed,omitempty"` // by a person who was shown it
	Again   bool   `json:"again,omitempty"`   // the finding was proven before
	Flags   []Flag `json:"flags,omitempty"`
}

func (e Tried) apply(r *Run, _ time.Time) {
	entry, round := r.Ledger.Find(e.Finding), r.round()
	if entry == nil {
		return
	}
	round.Proofs, round.Suspect = append(round.Proofs, e), slices.Concat(round.Suspect, e.Flags)
	entry.Allowed = entry.Allowed || e.Allowed
	switch {
	case !entry.Required():
		entry.Proof, entry.Rerun = &e.Proof, nil
		// A report changes no file, so it cannot make a proof pass.
		if entry.Binds = e.Proof.Is(Proven) && r.Spec.Autonomy.Edits(); entry.Binds {
			entry.State = Open
		}
	case e.Proof.Is(NotReproduced):
		if entry.Red() { // else it is open only if the checker has raised it again
			entry.State, entry.Streak = Fixed, 0
		}
		entry.Rerun = &e.Proof
	default:
		entry.Rerun, entry.State = &e.Proof, Open
		entry.Streak++
	}
}

// Challenged sets the round's verdict aside, since none of its blockers was reproduced. The checker is asked again.
type Challenged struct {
	Findings []string `json:"findings"`
}

func (e Challenged) apply(r *Run, _ time.Time) {
	round := r.round()
	round.Challenged, round.SetAside, round.Verdict, round.Unread = e.Findings, round.Verdict, nil, nil
	for i := range r.Ledger {
		r.Ledger[i].Streak = max(0, r.Ledger[i].Streak-1) // the next verdict is of the same round
	}
}

// Required reports a proven finding whose proof has to pass on all later work.
func (e Entry) Required() bool { return e.Binds && (e.State == Open || e.State == Fixed) }

// Latest is the newest run of the finding's proof, or nil.
func (e Entry) Latest() *Proof { return cmp.Or(e.Rerun, e.Proof) }

// Red reports a required proof that did not pass when it last ran.
func (e Entry) Red() bool { return e.Required() && !e.Latest().Is(NotReproduced) }

// Contested reports an open blocker that its own reproduction speaks against.
func (e Entry) Contested() bool {
	if e.State != Open || e.Severity != Blocker || e.Red() {
		return false
	}
	return e.Insisted && !e.Proof.Is(Proven) || e.Latest().Is(NotReproduced) && (e.Insisted || e.Repro != nil)
}

// Standing says where the finding's proof stands, or is "" if it has none.
func (e Entry) Standing() string {
	switch {
	case e.Rerun == nil:
		return e.Proof.Words()
	case e.Rerun.Is(Proven):
		return "proven, and its proof still fails"
	case e.Rerun.Is(NotReproduced):
		return "proven, and its proof now passes"
	}
	return "proven, and now its " + e.Rerun.Words()
}

// Words is the finding, and where its proof stands.
func (e Entry) Words() string {
	if e.Proof == nil {
		return e.String()
	}
	return e.String() + " [" + e.Standing() + "]"
}

// Required returns the entries whose proofs have to pass.
func (l Ledger) Required() Ledger { return l.Where(Entry.Required) }

// Red returns the entries whose required proofs do not pass.
func (l Ledger) Red() Ledger { return l.Where(Entry.Red) }

// Contested returns the open blockers that their own reproductions speak against.
func (l Ledger) Contested() Ledger { return l.Where(Entry.Contested) }

// Where returns the entries that a test picks.
func (l Ledger) Where(picks func(Entry) bool) Ledger {
	return slices.DeleteFunc(slices.Clone(l), func(e Entry) bool { return !picks(e) })
}

// IDs lists the entries' ids.
func (l Ledger) IDs() (ids []string) {
	for _, entry := range l {
		ids = append(ids, entry.ID)
	}
	return ids
}

// inherited returns proven findings of another run as this one starts with them: their proofs have yet to run here.
func (l Ledger) inherited() (own Ledger) {
	for _, entry := range l.Where(func(e Entry) bool { return e.Proof.Is(Proven) }) {
		proof := *entry.Proof
		proof.Round = 0
		own = append(own, Entry{Finding: entry.Finding, State: Open, Proof: &proof, Binds: true, Allowed: entry.Allowed})
	}
	return own
}

// provesAnew reports a finding that needs an entry of its own, since it has another proof than one which is required and passes.
func (e Entry) provesAnew(f Finding) bool {
	return e.Required() && !e.Red() && f.Repro != nil && !f.Repro.Same(e.Proof.Repro)
}

// hasProofOf reports a finding that repeats the entry in other words. A bare command, such as `make test`, may show many defects.
func (e Entry) hasProofOf(f Finding) bool {
	return e.Proof != nil && f.Repro != nil && len(f.Repro.Files) > 0 && f.Repro.Same(e.Proof.Repro)
}

// raise takes in a finding that a verdict has. Nothing that a verdict says changes a proof that is red.
func (e *Entry) raise(finding Finding) {
	if e.Red() {
		return
	}
	e.Insisted = e.Contested()
	same := e.Proof != nil && finding.Repro != nil && finding.Repro.Same(e.Proof.Repro)
	if !e.Required() {
		if e.Binds || !e.Insisted && !same {
			e.Proof = nil
		}
		e.Binds, e.Rerun, e.Allowed = false, nil, e.Allowed && same
	}
	e.Finding, e.State = finding, Open
	e.Streak++
}

// drop closes a finding that a verdict leaves out.
func (e *Entry) drop() {
	switch {
	case e.Contested() && !e.Required():
		e.State = Withdrawn
	case e.State == Open && !e.Red():
		e.State = Fixed
	}
}

func (l Ledger) withdraw(withdrawals []Withdrawal, round int) {
	for _, withdrawal := range withdrawals {
		if entry := l.Find(withdrawal.ID); entry != nil {
			entry.State, entry.Withdrawal = Withdrawn, withdrawal.Reason
			entry.Arguments = append(entry.Arguments, Argument{round, Checker, "withdrawn: " + withdrawal.Reason})
		}
	}
}

// String tells of it in a line.
func (e Tried) String() string {
	if e.Again {
		return e.Finding + ": " + Entry{Rerun: &e.Proof}.Standing()
	}
	return e.Finding + ": " + e.Proof.Words()
}

// Evidence is the latest run of the finding's proof, cut to fit a prompt. It is "" once that no longer matters.
func (e Entry) Evidence() string {
	if e.Proof == nil || e.State != Open {
		return ""
	}
	evidence := text.Ends(e.Proof.Listing(), longestListing)
	if latest := e.Latest(); latest.Output != "" || latest.Is(Proven) || latest.Is(NotReproduced) {
		evidence += fmt.Sprintf("\n\n--- it exited %d, and printed:\n%s", latest.ExitCode, cmp.Or(latest.Output, "(nothing)"))
	}
	return evidence
}

// ProofKept says that a person has added a proof's files to the work.
type ProofKept struct {
	Finding string `json:"finding"`
}

func (e ProofKept) apply(r *Run, _ time.Time) {
	if entry := r.Ledger.Find(e.Finding); entry != nil {
		entry.Kept = true
	}
}

// Waiting lists the findings whose proofs a person can let run now.
func (r *Run) Waiting() Ledger {
	return slices.Concat(cmp.Or(r.CodeReview(), &CodeReview{}).Findings, r.Ledger).Where(func(e Entry) bool {
		return (r.Status == AtGate || r.Status == NoPass) && e.Latest().Is(NotRun) && (e.State == Open || e.State == Fixed)
	})
}

// Keepable lists the findings whose proofs a person can add to the work now, as regression tests.
func (r *Run) Keepable() Ledger {
	return r.Ledger.Required().Where(func(e Entry) bool {
		return r.Gate != nil && r.Gate.Kind == Review && !r.NoMaker && !e.Red() && !e.Kept && len(e.Proof.Files) > 0
	})
}
