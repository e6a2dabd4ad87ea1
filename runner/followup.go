package runner

import (
	"context"
	"fmt"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner/internal/draft"
	"loopgate/state"
)

// This file takes what a pull request has met with back into its run.

// FollowUp reopens a run that has a pull request, if that has red CI or new review comments, or if a note is to follow.
// Drive then goes on with it. Otherwise it says why there is nothing to do.
func (p *Project) FollowUp(ctx context.Context, id string, noted bool) (idle string, err error) {
	s, err := p.open(ctx, id)
	if err != nil {
		return "", err
	}
	defer s.close()
	switch {
	case !s.run.Drafted():
		return "", refuse("run %s has no pull request", id)
	case s.run.Pull.Number == 0:
		return s.run.Pull.Remote + " is not on GitHub, so no CI or review can be read there", nil
	case s.run.InPlace || s.run.Spec.Measured:
		return "", refuse("run %s cannot go on from its pull request, since it worked in your checkout or was a search; check out %s, and start a task there", id, s.run.Pull.Branch)
	}
	if idle, err = s.followUp(ctx, noted); err != nil && ctx.Err() == nil {
		err = refuse("%s cannot be read, so the run stays as it is: %s", s.run.Pull.URL, s.secrets.Mask(err.Error()))
	}
	return idle, err
}

func (s *session) followUp(ctx context.Context, noted bool) (idle string, err error) {
	pull := *s.run.Pull
	view, err := draft.Look(ctx, pull)
	if err != nil || view.State != "OPEN" {
		return pull.URL + " is " + strings.ToLower(view.State), err
	}
	there, err := s.Repo.Fetch(ctx, pull.Remote, pull.Branch)
	if err != nil || there == "" {
		return pull.Branch + " is gone from " + pull.Remote, err
	}
	ci := draft.CI{Pending: 1}
	if view.HeadRefOid == there { // else GitHub lags a push, and its checks are of the commit before
		if ci, err = draft.ReadCI(ctx, pull, s.secrets); err != nil {
			return "", err
		}
	}
	reviews, err := draft.ReadReviews(ctx, pull, s.run.TakenComments, mostComments)
	if err != nil {
		return "", err
	}
	left := ""
	if reviews.Others > 0 {
		left = "; left out: " + state.Plural(reviews.Others, "comment") + " by people without write access"
	}
	if len(ci.Red)+len(reviews.Comments) == 0 && !noted {
		if reviews.Old > 0 {
			left += "; taken before, and still unresolved there: " + state.Plural(reviews.Old, "comment")
		}
		return fmt.Sprintf("%s, and %s has no new review comment%s", ci, pull.URL, left), nil
	}
	next := state.FollowUp{Commit: there, CI: ci.Red, Taken: reviews.IDs, Comments: s.identify(reviews.Comments)}
	for i, comment := range next.Comments {
		next.Comments[i].Text, next.Comments[i].Code = s.secrets.Mask(comment.Text), s.secrets.Mask(comment.Code)
	}
	pull.Base = view.BaseRefName
	if next.Base, err = s.startOfPull(ctx, pull, there); err != nil {
		return "", err
	}
	tree, err := s.Repo.Tree(ctx, there)
	if err == nil {
		next.Snapshot, err = s.Repo.Pin(ctx, fmt.Sprintf("%s/pull-%d", s.run.ID, len(s.run.Rounds)), tree, next.Base)
	}
	if err != nil {
		return "", err
	}
	if there != pull.Commit {
		left += "; the run goes on from what others have pushed there"
	}
	return "", s.record(next, state.Noticed{Text: fmt.Sprintf("round %d takes up %s from %s%s", len(s.run.Rounds)+1, next, pull.URL, left)})
}

// startOfPull is where the branch's own change starts. That moves when somebody merges the base into it, or rebases it.
func (s *session) startOfPull(ctx context.Context, pull state.Pull, there string) (string, error) {
	if there == pull.Commit && s.run.FollowUp == nil {
		return pull.Parent, nil
	}
	base, err := draft.FetchBase(ctx, s.Repo, pull, s.run.ID)
	if err != nil {
		return "", err
	}
	fork, err := s.Repo.MergeBase(ctx, base, there)
	if err != nil {
		return "", err
	}
	if later, err := s.Repo.Contains(ctx, pull.Parent, fork); err != nil || !later {
		return fork, err
	}
	if kept, err := s.Repo.Contains(ctx, there, pull.Parent); err != nil || !kept {
		return fork, err
	}
	return pull.Parent, nil
}

// carryOntoPull puts the work since the last push on what others have pushed. Results are those that were red there.
func (s *session) carryOntoPull(ctx context.Context, results []state.CheckResult) (back state.SentBack, err error) {
	pull := *s.run.Pull
	back = state.SentBack{Why: "somebody has pushed to the pull request since the work began", Head: s.run.Head}
	if back.Pushed, err = s.Repo.Resolve(ctx, git.Tracking(pull.Remote, pull.Branch)); err != nil {
		return back, err
	} else if back.Pushed == "" {
		return back, refuse("%s is gone from %s; `loopgate keep %s` puts the work on a local branch", pull.Branch, pull.Remote, s.run.ID)
	}
	if back.Base, err = s.startOfPull(ctx, pull, back.Pushed); err != nil {
		return back, err
	}
	back.Head.Commit = back.Base
	tree, conflicts, err := s.Repo.Carry(ctx, pull.Holds, s.run.ToLand(), back.Pushed)
	if err != nil {
		return back, err
	}
	for _, result := range results {
		if !result.Passed {
			back.Results = append(back.Results, result)
		}
	}
	if back.Conflicts = conflicts; len(conflicts) > 0 {
		back.Why += ", and the two conflict in " + text.Few(conflicts)
	}
	back.Snapshot, err = s.Repo.Pin(ctx, fmt.Sprintf("%s/back-%d", s.run.ID, len(s.run.Rounds)), tree, back.Base)
	return back, err
}
