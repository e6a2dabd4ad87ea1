package state

import "time"

// CIFlag is the kind of the flags that a pull request's CI raises.
const CIFlag = "ci"

// CIDoubted replaces what a person has to accept about CI before a transaction is merged. An earlier approval knew
// nothing of it, so it no longer counts.
type CIDoubted struct {
	Flags []Flag `json:"flags,omitempty"`
}

func (e CIDoubted) apply(r *Run, _ time.Time) { r.round().CI, r.Approved = e.Flags, false }
