package github

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Rules are a repository's settings for merging. As for an admin, a missing review stops no merge that is asked for.
type Rules struct {
	Off    []string // of SQUASH, MERGE and REBASE
	Review bool     // is required
	Queue  bool
	Unmet  bool // another rule blocks every merge, as an unresolved conversation does
}

// WorkflowRun is a run of a workflow on a commit. GitHub lists it before the checks of its jobs.
type WorkflowRun struct {
	ID         int
	Workflow   string
	Conclusion string // success, failure and so on; empty while it runs
}

func (p *Pull) mergeFields() object {
	decision, status := p.Decision, "CLEAN"
	if p.repo.Rules.Review {
		decision = cmp.Or(decision, "REVIEW_REQUIRED")
	}
	for _, check := range p.repo.Checks[p.commit] {
		if check.Conclusion != "SUCCESS" && check.Required {
			status = "BLOCKED"
		}
	}
	if p.repo.Rules.Unmet || p.repo.Rules.Review && decision != "APPROVED" {
		status = "BLOCKED"
	}
	return object{
		"reviewDecision": decision, "mergeStateStatus": status, "autoMergeRequest": nil,
		"isMergeQueueEnabled": p.repo.Rules.Queue, "isInMergeQueue": p.Queued,
	}
}

// MergeQueued squashes a queued pull request onto the base as it is now.
func (p *Pull) MergeQueued() {
	if err := p.merge("SQUASH", fmt.Sprintf("%s (#%d)", p.Title, p.Number)); err != nil {
		p.repo.hub.t.Error(err)
	}
}

func (p *Pull) merge(method, message string) error {
	r, head := p.repo, p.Commit()
	tip := r.Tip(p.Base)
	tree, err := r.tryGit("merge-tree", "--write-tree", tip, head)
	if err != nil {
		return refusal{http.StatusMethodNotAllowed, "Pull Request is not mergeable"}
	}
	switch method {
	case "SQUASH":
		tip = r.Git("commit-tree", tree, "-p", tip, "-m", message)
	case "MERGE":
		tip = r.Git("commit-tree", tree, "-p", tip, "-p", head, "-m", message)
	case "REBASE":
		work := r.hub.t.TempDir()
		r.Git("worktree", "add", "-q", "--detach", work, head)
		inWork := []string{"-C", work, "--git-dir", ".git"}
		if _, err := r.tryGit(append(inWork, "rebase", "--force-rebase", tip)...); err != nil {
			return refusal{http.StatusMethodNotAllowed, "This branch can't be rebased"}
		}
		tip = r.Git(append(inWork, "rev-parse", "HEAD")...)
	}
	r.Git("update-ref", "refs/heads/"+p.Base, tip)
	p.State, p.Merged, p.Queued = "MERGED", tip, false
	return nil
}

var methodNames = map[string]string{"SQUASH": "Squash merges", "MERGE": "Merge commits", "REBASE": "Rebase merges"}

func mergePull(h *Hub, a arguments) any {
	input := a.within("input")
	pull, method := h.pullByID(input.text("pullRequestId")), input.text("mergeMethod")
	var err error
	switch {
	case input.text("expectedHeadOid") != pull.Commit():
		err = refusal{http.StatusConflict, "Head branch was modified. Review and try the merge again."}
	case pull.repo.Rules.Queue:
		pull.Queued = true
	case slices.Contains(pull.repo.Rules.Off, method):
		err = refusal{http.StatusMethodNotAllowed, methodNames[method] + " are not allowed on this repository."}
	default:
		err = pull.merge(method, input.text("commitHeadline")+"\n\n"+input.text("commitBody"))
	}
	if err != nil {
		return err
	}
	return object{"clientMutationId": nil}
}

func listWorkflowRuns(r *Repo, request *http.Request) (any, error) {
	if request.FormValue("head_sha") == "" {
		return nil, refusal{http.StatusNotImplemented, "this GitHub lists the runs of one commit only"}
	}
	runs := []object{}
	for _, run := range slices.Backward(r.WorkflowRuns[request.FormValue("head_sha")]) {
		status, conclusion := "completed", any(strings.ToLower(run.Conclusion))
		if run.Conclusion == "" {
			status, conclusion = "queued", nil
		}
		runs = append(runs, object{
			"id": run.ID, "name": run.Workflow, "event": "pull_request", "status": status, "conclusion": conclusion,
			"head_sha": request.FormValue("head_sha"), "html_url": fmt.Sprintf("%s/actions/runs/%d", r.url(), run.ID),
		})
	}
	return object{"total_count": len(runs), "workflow_runs": runs}, nil
}

func init() {
	roots["mergePullRequest"], roots["enablePullRequestAutoMerge"] = mergePull, mergePull
	routes["GET /repos/{owner}/{name}/actions/runs"] = listWorkflowRuns
}
