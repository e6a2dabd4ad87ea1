package cron

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"loopgate/runner/gh"
)

// claimMark starts the comment by which a workflow takes an issue.
const claimMark = "<!-- loopgate took this issue: "

var errTaken = gh.Unapproved("it has been taken before; to run it again, delete loopgate's comment on it")

// claim is that comment. While it stands, no workflow of loopgate's runs the issue, whatever became of the run.
type claim struct {
	Comment int64  `json:"comment"`
	Mark    string `json:"mark"`
}

// claim comments first and looks afterwards, so of two workflows that do so at once, only the earlier has the issue.
func (j Job) claim(ctx context.Context, issue int) (claim, error) {
	c := claim{Mark: claimMark + rand.Text() + " -->"}
	var posted struct{ ID int64 }
	if err := j.comment(ctx, "POST", fmt.Sprintf("issues/%d/comments", issue), c, "loopgate has taken this issue.", &posted); err != nil {
		return c, err
	}
	c.Comment = posted.ID
	history, err := j.repo.History(ctx, issue)
	switch {
	case err != nil:
	case history.FirstByWorkflow(c.Mark) == "":
		err = errors.New("GitHub does not list the new comment as one by github-actions; GH_TOKEN has to be the workflow's own token")
	case history.FirstByWorkflow(claimMark) != history.FirstByWorkflow(c.Mark):
		err = errTaken
	default:
		return c, nil
	}
	return c, errors.Join(err, j.repo.API(c.path(), "--method", "DELETE").Ask(ctx, nil))
}

func (c claim) path() string { return fmt.Sprintf("issues/comments/%d", c.Comment) }

// comment writes a claim's text. The news has to be safe to post.
func (j Job) comment(ctx context.Context, method, path string, c claim, news string, answer any) error {
	call := j.repo.API(path, "--method", method, "--field", "body=@-")
	call.Stdin = fmt.Sprintf("%s\n%s\n\nFrom [this workflow run](%s). To have the issue run again, delete this comment.", c.Mark, news, j.site.runURL())
	return call.Ask(ctx, answer)
}
