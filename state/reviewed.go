package state

import (
	"fmt"
	"slices"
	"strings"
)

// Reviewed is the pull request that a run reviews. The run's Base and Head are then its commit, and not the checkout's.
type Reviewed struct {
	Host   string `json:"host"`
	Repo   string `json:"repo"` // OWNER/NAME
	Number int    `json:"number"`
	URL    string `json:"url"`
	Author string `json:"author"`
	Text   string `json:"text"` // its title and description, which anybody may have written
	Commit string `json:"commit"`
	Fork   string `json:"fork"`           // where it left its base
	Post   bool   `json:"post,omitempty"` // approving the review posts it

	// What the user had checked out, and a snapshot of it. Rule files and agents' settings come from there.
	OwnHead string `json:"ownHead,omitempty"`
	OwnTree string `json:"ownTree,omitempty"`
}

// String reads "team/repo#7".
func (r Reviewed) String() string { return fmt.Sprintf("%s#%d", r.Repo, r.Number) }

func (r *Reviewed) is(other *Reviewed) bool {
	return r != nil && other != nil && strings.EqualFold(r.URL, other.URL)
}

// Posts reports a run whose review goes to GitHub when a person approves it.
func (e Started) Posts() bool { return e.Reviewed != nil && e.Reviewed.Post }

// Posting is a person's leave to post a review, with these of its findings.
type Posting struct {
	Findings []string `json:"findings"`
}

// Posting is what the approval of the current round lets be posted, or nil.
func (r *Run) Posting() *Posting {
	if !r.Approved {
		return nil
	}
	for _, decided := range slices.Backward(r.Current().Decisions) {
		if decided.Action == Approve {
			return decided.Post
		}
	}
	return nil
}
