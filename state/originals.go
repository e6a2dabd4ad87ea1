package state

import "time"

// Originals is how the tests from before the change did on the new code.
type Originals struct {
	Passed bool   `json:"passed"` // all of them were run, and none failed that the round's checks let pass
	Text   string `json:"text,omitempty"`
	Detail string `json:"detail,omitempty"` // why they failed, in the runner's words
	Flags  []Flag `json:"flags,omitempty"`
}

func (e Originals) apply(r *Run, _ time.Time) { r.round().Originals = &e }
