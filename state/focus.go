package state

import (
	"slices"
	"time"

	"loopgate/specs"
)

// Focused narrows the rounds that follow to one piece of the run's work.
type Focused struct {
	Title  string        `json:"title"`
	Goal   string        `json:"goal,omitempty"`
	Rules  []string      `json:"rules,omitempty"`
	Checks []specs.Check `json:"checks,omitempty"` // beside the spec's
	From   string        `json:"from"`             // the snapshot that the maker starts from
	Base   string        `json:"base"`             // the snapshot that the checker's diff starts from
	Rounds int           `json:"rounds"`           // the most that the rest of the run should need
	Around string        `json:"around,omitempty"` // the text around it in the user's list
}

// Focus is the piece of work under way.
type Focus struct {
	Focused
	After int // the last round before it
	Marks int // how many marks came before it
}

func (e Focused) apply(r *Run, _ time.Time) {
	// What is still open was about another piece, which was accepted in spite of it or rolled back. A proof goes only with its work.
	r.Ledger = r.Ledger.Where(func(entry Entry) bool {
		if !entry.Required() {
			return entry.State != Open
		}
		return e.From == r.Tip || entry.Raised == 0 || e.From != r.Base && r.Focus != nil && entry.Raised <= r.Focus.After
	})
	r.Focus = &Focus{e, len(r.Rounds), len(r.Marks)}
	r.Tip, r.MaxRounds, r.round().Closed = e.From, len(r.Rounds)+e.Rounds, true
}

// Checks are the spec's checks, and those of the piece of work under way.
func (r *Run) Checks() []specs.Check {
	if r.Focus == nil {
		return r.Spec.Checks
	}
	return slices.Concat(r.Spec.Checks, r.Focus.Checks)
}

// List is the file that a person may edit at the gate, as it is now. That is what a decision there acts on.
func (r *Run) List() (text string, ok bool) {
	if r.Gate == nil || r.Gate.File == "" {
		return "", false
	}
	const largest = 1 << 20
	text, err := specs.ReadText(r.Gate.File, largest)
	if err != nil {
		return err.Error(), true
	}
	return text, true
}
