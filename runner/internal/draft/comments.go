package draft

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/gh"
	"loopgate/state"
)

const longestComment, shownLines = 6 << 10, 8

// A review says whether its author may push. The list of collaborators would be closed to somebody with only a fork.
const reviewQuery = `query Reviews($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    latestOpinionatedReviews(first: 100) { nodes { id state body author { login } authorCanPushToRepository } }
    reviewThreads(first: 50, after: $after) { pageInfo { hasNextPage endCursor } nodes {
      isResolved path line startLine originalLine diffSide
      comments(last: 50) { nodes { id state body diffHunk isMinimized viewerDidAuthor author { login } pullRequestReview { authorCanPushToRepository } } }
    } }
  } }
}`

type review struct {
	ID, State, Body           string
	Author                    gh.User
	AuthorCanPushToRepository bool
}

type thread struct {
	IsResolved                    bool
	Path, DiffSide                string
	Line, StartLine, OriginalLine int
	Comments                      struct{ Nodes []remark }
}

type remark struct {
	ID, State, Body, DiffHunk    string
	IsMinimized, ViewerDidAuthor bool
	Author                       gh.User
	PullRequestReview            review
}

// Reviews is what reviewers have asked for, and no round has taken yet.
type Reviews struct {
	Comments state.Comments // without ids
	IDs      []string       // GitHub's
	Others   int            // unresolved comments by people who may not push
	Old      int            // threads that were taken before, and are not resolved yet

	taken []string
}

// ReadReviews gives at most so many comments: one for each unresolved thread, and each request for changes.
func ReadReviews(ctx context.Context, pull state.Pull, taken []string, most int) (Reviews, error) {
	found := Reviews{taken: taken}
	for after := []string(nil); ; {
		var answer struct {
			Repository struct {
				PullRequest struct {
					LatestOpinionatedReviews gh.Page[review]
					ReviewThreads            gh.Page[thread]
				}
			}
		}
		if err := repoNamed(pull.Repo).Query(ctx, reviewQuery, &answer, append(after, "-F", fmt.Sprint("number=", pull.Number))...); err != nil {
			return found, err
		}
		page := answer.Repository.PullRequest
		for _, review := range page.LatestOpinionatedReviews.Nodes {
			if after == nil && len(found.Comments) < most {
				found.addReview(review)
			}
		}
		for _, thread := range page.ReviewThreads.Nodes {
			if !thread.IsResolved && len(found.Comments) < most {
				found.addThread(thread)
			}
		}
		if after = []string{"-f", "after=" + page.ReviewThreads.PageInfo.EndCursor}; !page.ReviewThreads.PageInfo.HasNextPage {
			return found, nil
		}
	}
}

func (r *Reviews) addReview(review review) {
	body := gh.Shown(review.Body, longestComment)
	switch {
	case review.State != "CHANGES_REQUESTED" || body == "" || slices.Contains(r.taken, review.ID):
	case !review.AuthorCanPushToRepository:
		r.Others++
	default:
		r.Comments, r.IDs = append(r.Comments, state.Comment{By: review.Author.String(), Text: body}), append(r.IDs, review.ID)
	}
}

// addThread takes a thread that has something new. What was said before in it comes along, or a reply would make no sense.
func (r *Reviews) addThread(t thread) {
	comment := state.Comment{File: text.Line(t.Path), Line: t.OriginalLine, Old: t.DiffSide == "LEFT"}
	if t.StartLine > 0 {
		comment.Line, comment.EndLine = t.StartLine, t.Line
	} else if t.Line > 0 {
		comment.Line = t.Line
	}
	var said, fresh []string
	old := false
	for _, remark := range t.Comments.Nodes {
		body := gh.Shown(remark.Body, longestComment)
		switch {
		case remark.State == "PENDING" || remark.IsMinimized || body == "":
			continue
		case !remark.PullRequestReview.AuthorCanPushToRepository && !remark.ViewerDidAuthor:
			r.Others++
			said = append(said, "(a comment by somebody without write access is left out)")
			continue
		case slices.Contains(r.taken, remark.ID):
			old = true
		default:
			fresh, comment.By = append(fresh, remark.ID), remark.Author.String()
		}
		if len(t.Comments.Nodes) > 1 {
			body = remark.Author.String() + ": " + body
		}
		hunk := strings.Split(text.Clean(remark.DiffHunk), "\n") // it ends at the line that is meant
		said, comment.Code = append(said, body), strings.Join(hunk[max(0, len(hunk)-shownLines-max(0, comment.EndLine-comment.Line)):], "\n")
	}
	if len(fresh) > 0 {
		comment.Text, comment.Code = text.Ends(strings.Join(slices.Compact(said), "\n\n"), longestComment), text.Ends(comment.Code, longestComment)
		r.Comments, r.IDs = append(r.Comments, comment), append(r.IDs, fresh...)
	} else if old {
		r.Old++
	}
}
