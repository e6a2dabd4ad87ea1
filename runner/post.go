package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/git"
	"loopgate/runner/gh"
	"loopgate/state"
)

// This file posts the approved review of a pull request.

// postingNote is what a gate has to say before an approval posts.
func postingNote(run *state.Run) string {
	if !run.Posts() {
		return ""
	}
	return fmt.Sprintf(" Approving posts the review on %s under your name, less any finding that is waived or that its proof speaks against.", run.Reviewed)
}

// approvedPosting gives the findings that an approval posts: those chosen, or else all that stand.
func (s *session) approvedPosting(chosen *state.Posting) *state.Posting {
	review := s.run.CodeReview()
	if !s.run.Posts() || review == nil {
		return nil
	}
	return &state.Posting{Findings: review.Findings.Where(func(e state.Entry) bool {
		return chosen == nil && e.Stands() || chosen != nil && e.State == state.Open && slices.Contains(chosen.Findings, e.ID)
	}).IDs()}
}

// post returns what to say of it. GitHub is the record of what was posted, so it can be called again after any failure.
func (e *Engine) post(ctx context.Context, chosen state.Posting) (string, error) {
	pull := *e.run.Reviewed
	review, err := e.reviewToPost(ctx, chosen)
	if err != nil {
		return "", err
	} else if len(review.Findings) == 0 && review.Prose == "" && review.Recommendation == "" {
		return "nothing was posted, since every finding was left out", nil
	}
	e.untimed = true // the budget is for the agents
	var posted gh.Posted
	var failure error
	if err := e.Patiently(ctx, func(ctx context.Context) error {
		posted, failure = review.Post(ctx)
		return ctx.Err()
	}); err != nil {
		return "", err
	}
	switch {
	case failure != nil:
		return "", pause(state.BySetup, e.secrets.Mask(fmt.Sprintf("posting the review on %s failed: %v", pull, failure)),
			"mend the cause, then resume; the review is kept, and is not posted twice")
	case posted.URL == "":
		return fmt.Sprintf("nothing was posted, since an earlier review on %s says the same", pull), nil
	case posted.Repeated > 0:
		return fmt.Sprintf("posted as %s, less %s that an earlier review has", posted.URL, state.Plural(posted.Repeated, "finding")), nil
	}
	return "posted as " + posted.URL, nil
}

func (e *Engine) reviewToPost(ctx context.Context, chosen state.Posting) (gh.Review, error) {
	pull, whole := *e.run.Reviewed, e.run.CodeReview()
	public := func(s string) string { return e.secrets.Mask(strings.ReplaceAll(s, e.run.Workspace+"/", "")) }
	findings := whole.Findings.Where(func(entry state.Entry) bool { return slices.Contains(chosen.Findings, entry.ID) })
	review := gh.Review{Of: pull, ID: fmt.Sprint(e.run.ID, e.run.StartedAt.UnixNano(), len(e.run.Rounds)), Scripted: e.run.Scripted}
	// The summary and the recommendation may rest on a finding that was left out.
	if len(findings) == len(whole.Findings) {
		review.Prose = public(whole.Prose)
	}
	if len(findings.Blockers()) > 0 || !slices.ContainsFunc(whole.Findings, func(entry state.Entry) bool { return entry.Severity == state.Blocker }) {
		review.Recommendation = whole.Recommendation
	}
	changes, err := e.Repo.Changes(ctx, pull.Fork, pull.Commit)
	if err != nil {
		return review, err
	}
	for _, entry := range findings {
		remark := gh.Remark{Entry: entry}
		remark.Text = public(entry.Text)
		content, _ := e.Repo.Read(ctx, pull.Commit, entry.File, largestTestFile) // an agent may name any file
		if lines := strings.Split(string(content), "\n"); entry.Line > 0 && entry.Line <= len(lines) {
			remark.Source = lines[entry.Line-1]
		}
		if i := slices.IndexFunc(changes, func(c git.Change) bool { return c.Path == entry.File }); i >= 0 {
			if remark.InDiff, err = e.Repo.InHunk(ctx, pull.Fork, pull.Commit, changes[i], entry.Line); err != nil {
				return review, err
			}
		}
		review.Findings = append(review.Findings, remark)
	}
	return review, nil
}
