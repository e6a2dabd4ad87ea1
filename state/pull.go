package state

import (
	"fmt"
	"strings"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/text"
)

// This file holds a run's pushed branch, its pull request, and what comes back from there.

// Pull is where a run's work is published.
type Pull struct {
	Remote string `json:"remote"`
	Branch string `json:"branch"`
	Base   string `json:"base"`             // the branch that it is for
	Repo   string `json:"repo,omitempty"`   // HOST/OWNER/NAME of the pull request; empty off GitHub
	From   string `json:"from,omitempty"`   // the same for Remote, which may be a fork
	Number int    `json:"number,omitempty"` // zero until it is opened
	URL    string `json:"url,omitempty"`
	Body   string `json:"body,omitempty"` // a checksum of the body as it was last written

	Parent string `json:"parent"` // the commit that the work starts from
	Commit string `json:"commit"` // on Branch
	Holds  string `json:"holds"`  // the run's snapshot whose work is in Commit
}

// Pushing comes before a push, so that a later process can tell that commit from somebody else's.
type Pushing struct {
	Pull Pull `json:"pull"`
}

func (e Pushing) apply(r *Run, _ time.Time) { r.Pushing = &e.Pull }

// Published says how far the work is known to be on the remote.
type Published struct {
	Pull Pull `json:"pull"`
}

func (e Published) apply(r *Run, _ time.Time) { r.Pull, r.Pushing = &e.Pull, nil }

// RedCI is a check that failed on the pull request.
type RedCI struct {
	Name string `json:"name"`
	Log  string `json:"log"` // the part that tells why, or why there is none
}

// FollowUp reopens an accepted run, on its pull request's branch as that is now.
type FollowUp struct {
	Base     string   `json:"base"`   // the commit that the pull request's change starts from
	Commit   string   `json:"commit"` // of the branch
	Snapshot string   `json:"snapshot"`
	CI       []RedCI  `json:"ci,omitempty"`
	Comments Comments `json:"comments,omitempty"`
	Taken    []string `json:"taken,omitempty"` // GitHub's ids of those comments
	After    int      `json:"-"`               // the round that was published
}

func (e FollowUp) apply(r *Run, _ time.Time) {
	if r.Pull == nil {
		return
	}
	pull := *r.Pull
	pull.Parent, pull.Commit, pull.Holds, e.After = e.Base, e.Commit, e.Snapshot, len(r.Rounds)
	r.Pull, r.FollowUp, r.TakenComments = &pull, &e, append(r.TakenComments, e.Taken...)
	r.Base, r.Head.Commit, r.Tip = e.Base, e.Base, e.Snapshot
	r.Approved, r.Forced, r.Part, r.LandingCheck, r.Landing, r.Landed = false, false, nil, nil, nil, false
	r.Focus, r.Message, r.KeptOn, r.Reopened = nil, "", "", e.After
	r.MaxRounds = e.After + r.Spec.MaxRounds
	r.round().Closed = true
	r.takeComments(&e.Comments, e.After)
	r.become(OnPause)
	r.Pause = &Paused{Cause: ByRequest, Text: "the pull request has " + e.String()}
}

// String reads "red CI (tests) and 2 review comments".
func (e FollowUp) String() string {
	var parts, names []string
	for _, check := range e.CI {
		names = append(names, check.Name)
	}
	if len(names) > 0 {
		parts = append(parts, fmt.Sprintf("red CI (%s)", text.Few(names)))
	}
	if len(e.Comments) > 0 {
		parts = append(parts, Plural(len(e.Comments), "review comment"))
	}
	if len(parts) == 0 {
		return "a note from the user"
	}
	return strings.Join(parts, " and ")
}

// subject is for the commit that answers it. The maker's own message tells of the whole change, which is pushed already.
func (e FollowUp) subject() string {
	switch {
	case len(e.CI) > 0 && len(e.Comments) > 0:
		return "Fix CI, and address review comments"
	case len(e.CI) > 0:
		return "Fix CI"
	}
	return "Address review comments"
}

// Drafted reports a run that ended by pushing its work.
func (r *Run) Drafted() bool { return r.Status == Accepted && r.Land == git.LandDraft && r.Pull != nil }

// AddsToPull reports a run whose work goes on top of a branch that it has pushed.
func (r *Run) AddsToPull() bool { return r.Land == git.LandDraft && r.Pull != nil }
