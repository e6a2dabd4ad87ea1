package github

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Issue is an issue, or what a pull request has in common with one.
type Issue struct {
	Number              int
	Author, Title, Body string
	State               string // OPEN, CLOSED or MERGED
	Labels              []string
	Comments            []Comment
	EditedAt            time.Time
	Events              []Event
	BeforeComment       func() error // runs when one is posted, and may refuse it

	repo *Repo
}

// Comment is a comment on an issue, or in a review.
type Comment struct {
	Author, Body string
	At, EditedAt time.Time

	id int
}

// opened is when every issue was opened.
var opened = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// AddIssue opens an issue.
func (r *Repo) AddIssue(issue Issue) *Issue {
	issue.Number, issue.State, issue.repo = r.next(), cmp.Or(issue.State, "OPEN"), r
	r.Issues = append(r.Issues, &issue)
	return &issue
}

// Issue finds an issue by its number, or is nil.
func (r *Repo) Issue(number int) *Issue {
	if i := slices.IndexFunc(r.Issues, func(i *Issue) bool { return i.Number == number }); i >= 0 {
		return r.Issues[i]
	}
	return nil
}

func (i *Issue) id() string { return fmt.Sprintf("%s#%d", i.repo.Name, i.Number) }

func (h *Hub) issueByID(id string) *Issue {
	for _, repo := range h.repos {
		for _, issue := range repo.Issues {
			if issue.id() == id {
				return issue
			}
		}
	}
	return nil
}

// association is what GitHub shows beside a name. It does not tell who may write: a collaborator may only triage.
func (r *Repo) association(login string) string {
	switch {
	case login == r.owner():
		return "OWNER"
	case r.Access[login] != "":
		return "COLLABORATOR"
	}
	return "NONE"
}

func (r *Repo) commentNode(c Comment) object {
	return object{
		"__typename": "IssueComment", "id": fmt.Sprintf("C_%s_%x", c.Author, c.Body), "author": actor(c.Author), "authorAssociation": r.association(c.Author),
		"body": c.Body, "createdAt": cmp.Or(c.At, opened), "includesCreatedEdit": false, "isMinimized": false, "minimizedReason": nil,
		"reactionGroups": []object{}, "url": r.url(), "viewerDidAuthor": c.Author == r.hub.Viewer, "lastEditedAt": orNull(c.EditedAt),
	}
}

func (i *Issue) node() object {
	return object{
		"__typename": "Issue", "id": i.id(), "number": i.Number, "title": i.Title, "body": i.Body, "state": i.State, "closed": i.State != "OPEN",
		"url": fmt.Sprintf("%s/issues/%d", i.repo.url(), i.Number), "author": user(i.Author), "createdAt": opened, "updatedAt": opened,
		"comments": connection(i.Comments, i.repo.commentNode), "assignees": none,
		"lastEditedAt": orNull(i.EditedAt), "timelineItems": connection(i.Events, Event.node),
		"labels": connection(i.Labels, func(name string) object {
			return object{"id": "L_" + name, "name": name, "description": "", "color": "ededed"}
		}),
	}
}

func (i *Issue) isIn(states []string) bool {
	return len(states) == 0 || slices.Contains(states, i.State)
}

func (r *Repo) listIssues(a arguments) any {
	labels := append(a.texts("labels"), a.within("filterBy").texts("labels")...)
	found := slices.DeleteFunc(slices.Clone(r.Issues), func(i *Issue) bool {
		return !i.isIn(a.texts("states")) || len(labels) > 0 && !slices.ContainsFunc(labels, func(l string) bool { return slices.Contains(i.Labels, l) })
	})
	slices.Reverse(found)
	return connection(found, (*Issue).node)(a)
}

func init() {
	roots["createIssue"] = func(h *Hub, a arguments) any {
		input := a.within("input")
		return object{"issue": h.Repo(input.text("repositoryId")).AddIssue(Issue{Author: h.Viewer, Title: input.text("title"), Body: input.text("body")}).node()}
	}
}
