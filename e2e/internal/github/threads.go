package github

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
)

// Feedback is what reviewers have said on a pull request.
type Feedback struct {
	Threads  []Thread
	Requests []Comment // reviews that request changes
}

// Thread is a conversation on a line.
type Thread struct {
	Path     string
	Line     int
	Hunk     string
	Resolved bool
	Comments []Comment
}

func (p *Pull) feedbackFields() object {
	review := func(c Comment) object {
		role := p.repo.access(c.Author)
		return object{
			"id": fmt.Sprintf("PRR_%s_%x", c.Author, c.Body), "state": "CHANGES_REQUESTED", "body": c.Body, "author": user(c.Author),
			"authorCanPushToRepository": role == "WRITE" || role == "ADMIN",
		}
	}
	return object{
		"latestOpinionatedReviews": connection(p.Feedback.Requests, review),
		"reviewThreads": connection(p.Feedback.Threads, func(t Thread) object {
			return object{
				"isResolved": t.Resolved, "path": t.Path, "line": t.Line, "startLine": nil, "originalLine": t.Line, "diffSide": "RIGHT",
				"comments": connection(t.Comments, func(c Comment) object {
					node := p.repo.commentNode(c)
					node["state"], node["diffHunk"], node["pullRequestReview"] = "SUBMITTED", t.Hunk, review(c)
					return node
				}),
			}
		}),
	}
}

func init() {
	routes["PATCH /repos/{owner}/{name}/pulls/{number}"] = func(r *Repo, request *http.Request) (any, error) {
		number, _ := strconv.Atoi(request.PathValue("number"))
		var change struct{ Body string }
		err := json.NewDecoder(request.Body).Decode(&change)
		r.Pull(number).Body = change.Body
		return object{"number": number}, err
	}
	routes["GET /repos/{owner}/{name}/actions/jobs/{job}/logs"] = func(r *Repo, request *http.Request) (any, error) {
		for _, checks := range r.Checks {
			for _, check := range checks {
				if strconv.Itoa(check.Job) == request.PathValue("job") && check.Log != "" {
					return []byte(check.Log), nil
				}
			}
		}
		return nil, errNotFound
	}
}
