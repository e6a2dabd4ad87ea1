package state

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopgate/internal/mdfile"
)

// Subject is the change that a run which only reads is about: the first "git diff" input of its spec.
type Subject struct {
	Base    string `json:"base,omitempty"` // as --base named it
	From    string `json:"from"`
	To      string `json:"to"`
	Commits string `json:"commits,omitempty"` // the messages of those between them
	Review  bool   `json:"review,omitempty"`  // the maker is asked for findings and a recommendation
	Foreign bool   `json:"foreign,omitempty"` // some of the change was not committed in this clone
}

// Fixes is the review that a task was made of. Its proven findings are in Started.Proven.
type Fixes struct {
	Review   string    `json:"review"`
	Unproven Ledger    `json:"unproven,omitempty"`
	Comments *Comments `json:"comments,omitempty"` // the user's own, on the lines that were reviewed
}

// ReviewTried is what came of the reproduction of a finding in the maker's review.
type ReviewTried struct {
	Finding string `json:"finding"`
	Proof   Proof  `json:"proof"`
}

func (e ReviewTried) apply(r *Run, _ time.Time) {
	r.editReview(e.Finding, func(entry *Entry) { entry.Proof = &e.Proof })
}

func (r *Run) editReview(finding string, edit func(*Entry)) {
	if r.CodeReview() == nil {
		return
	}
	made, review := *r.Result().Made, *r.CodeReview() // an earlier event still holds these
	review.Findings = slices.Clone(review.Findings)
	if entry := review.Findings.Find(finding); entry != nil {
		edit(entry)
	}
	review.Findings = review.Findings.Ranked()
	made.Review, r.Result().Made = &review, &made
}

// Recommendation is what a review says should happen to the change.
type Recommendation string

// The recommendations. A review in prose may have none.
const (
	Merge          Recommendation = "merge"
	RequestChanges Recommendation = "request_changes"
)

// Words reads "merge", "request changes" or "no recommendation".
func (r Recommendation) Words() string {
	return cmp.Or(map[Recommendation]string{Merge: "merge", RequestChanges: "request changes"}[r], "no recommendation")
}

// CodeReview is what a reviewing maker found in a change. The run's Ledger is another matter: it holds what the checker
// found wrong with the review.
type CodeReview struct {
	Recommendation Recommendation `json:"recommendation,omitempty"`
	Prose          string         `json:"prose,omitempty"` // the message without its JSON
	Findings       Ledger         `json:"findings"`        // the weightiest first
}

// CodeReview is the latest review that the maker handed in, or nil if the run's result is no review.
func (r *Run) CodeReview() *CodeReview {
	if result := r.Result(); result != nil {
		return result.Made.Review
	}
	return nil
}

// Recommendation is that of the run's review, or "".
func (r *Run) Recommendation() Recommendation {
	if review := r.CodeReview(); review != nil {
		return review.Recommendation
	}
	return ""
}

// Compared gives the two ends of the diff that the run is about: its subject's, or else its own change's.
func (r *Run) Compared(snapshot string) (from, to string) {
	if r.Subject != nil {
		return r.Subject.From, r.Subject.To
	}
	return r.Base, snapshot
}

// Doubted reports a finding that its own reproduction speaks against.
func (e Entry) Doubted() bool { return e.Proof.Is(NotReproduced) || e.Proof.Is(OnBaseToo) }

// Stands reports a finding of a review that is neither waived nor doubted.
func (e Entry) Stands() bool { return e.State != Waived && !e.Doubted() }

// KeepWaivers waives the findings that were waived in the review before this one, which may be nil.
func (c *CodeReview) KeepWaivers(earlier *CodeReview) {
	for i, entry := range c.Findings {
		if earlier != nil && slices.ContainsFunc(earlier.Findings.In(Waived), func(e Entry) bool {
			return e.File == entry.File && (sameWords(e.Text, entry.Text) || e.ID == entry.ID && e.Line == entry.Line)
		}) {
			c.Findings[i].State = Waived
		}
	}
}

// Ranked puts proven blockers first, then the other blockers, then nits, and last what is doubted. Equals keep their order.
func (l Ledger) Ranked() Ledger {
	rank := func(e Entry) (rank int) {
		for _, lesser := range []bool{e.Doubted(), e.Proof.Is(NotReproduced), e.Severity != Blocker, !e.Proof.Is(Proven)} {
			if rank *= 2; lesser {
				rank++
			}
		}
		return rank
	}
	ranked := slices.Clone(l)
	slices.SortStableFunc(ranked, func(a, b Entry) int { return rank(a) - rank(b) })
	return ranked
}

// Fixable reports a review that leaves something to mend, if only in its prose.
func (c *CodeReview) Fixable() bool { return len(c.Findings) > 0 || c.Recommendation != Merge }

// Tally reads "2 blockers (1 proven), 1 nit". It is empty for a review with no findings.
func (c *CodeReview) Tally() string {
	var parts []string
	for _, severity := range []string{Blocker, Nit} {
		all := c.Findings.Where(func(e Entry) bool { return e.Severity == severity })
		var notes []string
		if proven := len(all.Where(func(e Entry) bool { return e.Proof.Is(Proven) })); proven > 0 {
			notes = append(notes, fmt.Sprint(proven, " proven"))
		}
		if waived := len(all.In(Waived)); waived > 0 {
			notes = append(notes, fmt.Sprint(waived, " waived"))
		}
		if len(all) > 0 {
			parts = append(parts, strings.TrimSuffix(Plural(len(all), severity)+" ("+strings.Join(notes, ", ")+")", " ()"))
		}
	}
	return strings.Join(parts, ", ")
}

// String reads "request changes: 1 blocker, 2 nits".
func (c *CodeReview) String() string {
	return strings.TrimSuffix(c.Recommendation.Words()+": "+c.Tally(), ": ")
}

// Report is the maker's result as people read it. The JSON of a review is written out as Markdown.
func (m *Made) Report() string {
	c := m.Review
	if c == nil || c.Prose == m.Message {
		return m.Message
	}
	blocks := []string{"**Recommendation: " + c.Recommendation.Words() + "**", c.Prose}
	if len(c.Findings) > 0 {
		blocks = append(blocks, "## Findings")
	}
	for _, entry := range c.Findings {
		if entry.State == Waived {
			blocks = append(blocks, "- Waived: "+entry.String())
			continue
		}
		blocks = append(blocks, "- "+entry.String())
		if proof := entry.Proof; proof != nil {
			fence := mdfile.Backticks(proof.Run, 3)
			blocks = append(blocks, "  "+strings.ReplaceAll(strings.Join([]string{proof.Words(), fence, proof.Run, fence}, "\n"), "\n", "\n  "))
		}
	}
	return strings.Join(slices.DeleteFunc(blocks, func(block string) bool { return block == "" }), "\n\n")
}
