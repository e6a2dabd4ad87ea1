package github

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Workflow is who GitHub takes a workflow's token for.
const Workflow = "github-actions[bot]"

// Event is an entry of an issue's timeline.
type Event struct {
	Kind         string // LabeledEvent, UnlabeledEvent or RenamedTitleEvent
	Actor, Label string
	At           time.Time
}

// actor drops the suffix of an app's login, as GraphQL does.
func actor(login string) object {
	login, isApp := strings.CutSuffix(login, "[bot]")
	node := user(login)
	if isApp {
		node["__typename"] = "Bot"
	}
	return node
}

func (e Event) node() object {
	return object{"__typename": e.Kind, "createdAt": e.At, "actor": actor(e.Actor), "label": object{"name": e.Label}}
}

func orNull(at time.Time) any {
	if at.IsZero() {
		return nil
	}
	return at
}

func bodyOf(request *http.Request) (string, error) {
	var sent struct{ Body string }
	err := json.NewDecoder(request.Body).Decode(&sent)
	return sent.Body, err
}

// onComment is a route that changes the comment in its path.
func onComment(change func(issue *Issue, index int, request *http.Request) error) func(*Repo, *http.Request) (any, error) {
	return func(r *Repo, request *http.Request) (any, error) {
		for _, issue := range r.Issues {
			if i := slices.IndexFunc(issue.Comments, func(c Comment) bool { return strconv.Itoa(c.id) == request.PathValue("id") }); i >= 0 {
				return object{}, change(issue, i, request)
			}
		}
		return nil, errNotFound
	}
}

func init() {
	routes["POST /repos/{owner}/{name}/issues/{number}/comments"] = func(r *Repo, request *http.Request) (any, error) {
		number, _ := strconv.Atoi(request.PathValue("number"))
		issue := r.Issue(number)
		if issue == nil {
			return nil, errNotFound
		} else if issue.BeforeComment != nil {
			if err := issue.BeforeComment(); err != nil {
				return nil, refusal{http.StatusForbidden, err.Error()}
			}
		}
		body, err := bodyOf(request)
		id := len(r.hub.Requests)
		issue.Comments = append(issue.Comments, Comment{Author: r.hub.Viewer, Body: body, At: time.Now(), id: id})
		return object{"id": id}, err
	}
	routes["PATCH /repos/{owner}/{name}/issues/comments/{id}"] = onComment(func(issue *Issue, i int, request *http.Request) (err error) {
		issue.Comments[i].Body, err = bodyOf(request)
		return err
	})
	routes["DELETE /repos/{owner}/{name}/issues/comments/{id}"] = onComment(func(issue *Issue, i int, _ *http.Request) error {
		issue.Comments = slices.Delete(issue.Comments, i, i+1)
		return nil
	})
	routes["GET /repos/{owner}/{name}/issues"] = func(r *Repo, _ *http.Request) (any, error) { //nolint:unparam // a route's shape
		listed := []object{}
		for _, issue := range r.Issues {
			listed = append(listed, object{"number": issue.Number, "body": issue.Body, "user": object{"login": issue.Author}})
		}
		return listed, nil
	}
	routes["POST /repos/{owner}/{name}/issues"] = func(r *Repo, request *http.Request) (any, error) {
		issue := Issue{Author: r.hub.Viewer}
		err := json.NewDecoder(request.Body).Decode(&issue)
		return object{"number": r.AddIssue(issue).Number}, err
	}
}
