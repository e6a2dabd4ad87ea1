package gh

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const historyQuery = `query History($owner: String!, $name: String!, $number: Int!, $after: String) { repository(owner: $owner, name: $name) {
	issue(number: $number) {
		number title body url state lastEditedAt
		timelineItems(last: 100, itemTypes: [LABELED_EVENT, UNLABELED_EVENT, RENAMED_TITLE_EVENT]) { nodes { __typename
			... on LabeledEvent { createdAt label { name } actor { __typename login } }
			... on UnlabeledEvent { createdAt label { name } }
			... on RenamedTitleEvent { createdAt } } }
		comments(first: 100, after: $after) {
			nodes { author { __typename login } body createdAt lastEditedAt isMinimized } pageInfo { hasNextPage endCursor } } } } }`

// History is an issue with who changed what, and when. The text and the times of its edits come in one answer, so no
// edit falls between them.
type History struct {
	Number                  int
	Title, Body, URL, State string
	LastEditedAt            time.Time // of the body
	TimelineItems           Page[event]
	Comments                Page[remark]

	repo Repo
}

type event struct {
	Kind      string `json:"__typename"`
	CreatedAt time.Time
	Label     struct{ Name string }
	Actor     actor
}

type remark struct {
	Author                  actor
	Body                    string
	CreatedAt, LastEditedAt time.Time
	IsMinimized             bool
}

// actor needs its kind, since an app may have the login of a user.
type actor struct {
	Kind  string `json:"__typename"`
	Login string
}

// workflows is who writes with a workflow's token.
var workflows = actor{"Bot", "github-actions"}

// History reads an issue with all its comments.
func (r Repo) History(ctx context.Context, number int) (h History, err error) {
	for after := []string(nil); ; {
		var answer struct{ Repository struct{ Issue History } }
		if err := r.Query(ctx, historyQuery, &answer, append(after, "-F", "number="+strconv.Itoa(number))...); err != nil {
			return h, err
		}
		earlier := h.Comments.Nodes
		h = answer.Repository.Issue
		h.repo, h.Comments.Nodes = r, append(earlier, h.Comments.Nodes...)
		if after = []string{"-f", "after=" + h.Comments.PageInfo.EndCursor}; !h.Comments.PageInfo.HasNextPage {
			return h, nil
		}
	}
}

// FirstByWorkflow is the oldest comment that a workflow wrote and that starts with prefix, or "".
func (h History) FirstByWorkflow(prefix string) string {
	for _, comment := range h.Comments.Nodes {
		if comment.Author == workflows && strings.HasPrefix(comment.Body, prefix) {
			return comment.Body
		}
	}
	return ""
}

// Unapproved says why a label does not stand for an issue's text.
type Unapproved string

func (u Unapproved) Error() string { return string(u) }

// Approved gives the issue as somebody with write access last labelled it, with later comments only from such people.
// GitHub's times are in seconds, so what happened in the second of the labelling counts as later.
func (h History) Approved(label string, mayWrite func(login string) (bool, error)) (Issue, error) {
	trusts := func(who actor) (bool, error) {
		if who.Kind != "User" {
			return false, nil
		}
		return mayWrite(who.Login)
	}
	var labelled event
	for _, e := range h.TimelineItems.Nodes {
		if strings.EqualFold(e.Label.Name, label) {
			labelled = e
		}
	}
	later := func(at time.Time) bool { return !at.Before(labelled.CreatedAt) }
	renamed := slices.ContainsFunc(h.TimelineItems.Nodes, func(e event) bool { return e.Kind == "RenamedTitleEvent" && later(e.CreatedAt) })
	const again = "; to run it, read it, take the label off and put it on again"
	switch trusted, err := trusts(labelled.Actor); {
	case err != nil:
		return Issue{}, err
	case h.State != "OPEN":
		return Issue{}, Unapproved("it is closed")
	case labelled.Kind != "LabeledEvent":
		return Issue{}, Unapproved("GitHub does not say who labelled it" + again)
	case !trusted:
		return Issue{}, Unapproved(fmt.Sprintf("it was labelled by %s, who has no write access%s", User{labelled.Actor.Login}, again))
	case renamed || later(h.LastEditedAt):
		return Issue{}, Unapproved("it was edited after it was labelled" + again)
	}
	issue := Issue{Number: h.Number, Title: h.Title, Body: h.Body, URL: h.URL, State: h.State, Repo: h.repo}
	for _, comment := range h.Comments.Nodes {
		if later(comment.CreatedAt) || later(comment.LastEditedAt) {
			if trusted, err := trusts(comment.Author); err != nil {
				return Issue{}, err
			} else if !trusted {
				continue
			}
		}
		issue.Comments = append(issue.Comments, Comment{Author: User{comment.Author.Login}, Body: comment.Body, IsMinimized: comment.IsMinimized})
	}
	return issue, nil
}
