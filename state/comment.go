package state

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Comment is what a person says about some lines of a run's work.
type Comment struct {
	ID      string `json:"id,omitempty"` // in the ledger
	File    string `json:"file"`
	Line    int    `json:"line"`
	EndLine int    `json:"endLine,omitempty"`
	Old     bool   `json:"old,omitempty"` // the lines are those from before the change
	Text    string `json:"text"`
	Code    string `json:"code,omitempty"` // the lines as the person saw them, numbered
	By      string `json:"by,omitempty"`   // the reviewer on GitHub, if it is not the user
}

// Comments go back to the maker together.
type Comments []Comment

// Remark is the severity of a comment. It blocks nothing by itself, since the checker verifies it as a rule.
const Remark = "comment"

// Place reads "a.go:3" or "a.go:3-5".
func (c Comment) Place() string {
	if c.Line == 0 {
		return cmp.Or(c.File, "the whole change")
	}
	place := fmt.Sprintf("%s:%d", c.File, c.Line)
	if c.EndLine > c.Line {
		place += fmt.Sprintf("-%d", c.EndLine)
	}
	if c.Old {
		place += " before the change"
	}
	return place
}

func (c Comment) rule() string {
	if c.By != "" {
		return fmt.Sprintf("The work must deal with the review comment %s by %s on %s: %s", c.ID, c.By, c.Place(), c.Text)
	}
	return fmt.Sprintf("The work must deal with the user's comment %s on %s: %s", c.ID, c.Place(), c.Text)
}

func (c Comment) finding() Finding {
	return Finding{ID: c.ID, Severity: Remark, File: c.File, Line: c.Line, Text: c.Text}
}

// takeComments makes each a rule, so that a pass needs evidence for it, and a ledger entry that follows that rule.
func (r *Run) takeComments(comments *Comments, round int) {
	if comments == nil {
		return
	}
	for _, comment := range *comments {
		r.Notes = append(r.Notes, Note{ID: comment.ID, Kind: Rejection, Round: round, Text: comment.rule()})
		r.Ledger = append(r.Ledger, Entry{Finding: comment.finding(), State: Open, Raised: round, Comment: &comment})
	}
}

// settleComments closes the comments whose rule the checker found met, and said why. Silence closes none.
func (r *Run) settleComments(verdict Verdict) {
	rules := r.Rules()
	for i := range r.Ledger {
		entry := &r.Ledger[i]
		raised := slices.ContainsFunc(verdict.Findings, func(f Finding) bool { return f.ID == entry.ID })
		if entry.Comment == nil || entry.State == Waived || raised {
			continue
		}
		entry.Finding, entry.State = entry.Comment.finding(), Open
		if result, _ := verdict.Rule(slices.Index(rules, entry.Comment.rule()) + 1); result.Met && result.HasEvidence() {
			entry.State = Fixed
		}
	}
}

// HasEvidence reports whether the checker said what it saw, and not only whether the rule is met.
func (r RuleResult) HasEvidence() bool { return strings.Trim(r.Evidence, " .…-") != "" }
