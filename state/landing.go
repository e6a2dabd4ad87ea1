package state

import (
	"time"

	"loopgate/internal/git"
)

// Exemption is a part of the pass rule that a result is let off.
type Exemption struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Exempted lists all that the round's pass is let off. It comes before the gate or the landing that rests on it.
type Exempted struct {
	Exemptions []Exemption `json:"exemptions"`
}

func (e Exempted) apply(r *Run, _ time.Time) { r.round().Exemptions = e.Exemptions }

// Excused lists the doubts about a transaction's round that a person has already accepted for the same commits.
type Excused struct {
	Doubts []Flag `json:"doubts"`
}

func (e Excused) apply(r *Run, _ time.Time) { r.round().Excused = e.Doubts }

// LandingChecked is how the required checks did on the tree that would land, where that is not the tree that passed.
type LandingChecked struct {
	Tree     string        `json:"tree"`
	Results  []CheckResult `json:"results"`
	Flags    []Flag        `json:"flags,omitempty"`
	ForMaker bool          `json:"forMaker,omitempty"` // they are red, and the change is what has to be mended
	Part     bool          `json:"part,omitempty"`     // the tree holds only a part of the work
	Shown    bool          `json:"-"`                  // at a gate
}

// What names the tree in a few words.
func (e LandingChecked) What() string {
	if e.Part {
		return "approved part"
	}
	return "merged tree"
}

func (e LandingChecked) apply(r *Run, _ time.Time) { r.LandingCheck = &e }

// SentBack closes a round whose work passed but does not fit the project as it is now. The run goes on from there.
type SentBack struct {
	Why       string        `json:"why"`
	Base      string        `json:"base"`
	Head      git.Head      `json:"head"`
	Snapshot  string        `json:"snapshot"` // the work on the new base, with the markers of any conflict
	Conflicts []string      `json:"conflicts,omitempty"`
	Results   []CheckResult `json:"results,omitempty"` // the checks that are red on it
	Pushed    string        `json:"pushed,omitempty"`  // the commit of the run's pull request that the work was moved onto
}

func (e SentBack) apply(r *Run, _ time.Time) {
	round := r.round()
	round.SentBack, round.Failure, round.Closed = &e, e.Why, true
	r.Base, r.Head, r.Tip = e.Base, e.Head, e.Snapshot
	r.Approved, r.Forced, r.Part, r.LandingCheck, r.Landing = false, false, nil, nil, nil
	r.MaxRounds = max(r.MaxRounds, round.Number+1)
	if e.Pushed != "" && r.Pull != nil {
		pull := *r.Pull
		pull.Parent, pull.Commit, pull.Holds = e.Base, e.Pushed, e.Pushed
		r.Pull = &pull
	}
	if r.Focus != nil {
		r.Focus.Base = e.Base
	}
	r.reopen("the work goes back to its maker")
}

// LastSentBack is the latest round whose work was sent back, or nil.
func (r *Run) LastSentBack() *Round {
	for i := len(r.Rounds) - 1; i >= 0; i-- {
		if r.Rounds[i].SentBack != nil {
			return &r.Rounds[i]
		}
	}
	return nil
}

// Unplanned drops a planned landing that was taken back, or never begun.
type Unplanned struct{}

func (Unplanned) apply(r *Run, _ time.Time) { r.Landing = nil }
