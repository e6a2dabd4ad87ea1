package state

import (
	"slices"
	"strings"
)

// Repairs is what has been done about a review, by tasks that landed whole and were not undone.
type Repairs struct {
	Runs     []string // newest first
	Findings []string
}

// RepairsOf looks through the runs that began after a review. It is empty for any other run.
func (s *Store) RepairsOf(review *Run) (fixed Repairs) {
	if review.CodeReview() == nil {
		return fixed
	}
	ids, _ := s.IDs() // with no list, none is known
	began := review.ID[:min(len(review.ID), len(idTime))]
	for _, id := range ids {
		if id < began {
			break
		}
		if fixes := s.started(id).Fixes; fixes == nil || fixes.Review != review.ID {
			continue
		}
		run, err := s.Load(id)
		if err != nil || !run.Landed || run.Undone || run.Part != nil {
			continue
		}
		fixed.Runs = append(fixed.Runs, id)
		for _, given := range slices.Concat(run.Proven, run.Fixes.Unproven) {
			if entry := run.Ledger.Find(given.ID); entry == nil || entry.State != Waived {
				fixed.Findings = append(fixed.Findings, given.ID)
			}
		}
	}
	return fixed
}

// Leaves reports whether a finding of the review still asks for a fix.
func (r Repairs) Leaves(finding Entry) bool {
	return finding.Stands() && !slices.Contains(r.Findings, finding.ID)
}

// AllBy names the runs that fixed the review, if they leave nothing of it. Otherwise it is "".
func (r Repairs) AllBy(review *Run) string {
	if len(r.Runs) == 0 || slices.ContainsFunc(review.CodeReview().Findings, r.Leaves) {
		return ""
	}
	return strings.Join(r.Runs, " and ")
}
