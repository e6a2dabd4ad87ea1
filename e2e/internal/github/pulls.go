package github

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Pull is a pull request.
type Pull struct {
	Issue
	Reviewing
	Feedback   Feedback
	From       *Repo
	Head, Base string // branches
	Draft      bool
	Merged     string // the commit on Base
	Decision   string // of its reviewers: APPROVED or CHANGES_REQUESTED
	Queued     bool

	commit string // the last that Head was seen at
}

// Check is a check run on a commit.
type Check struct {
	Name       string
	Conclusion string // SUCCESS, FAILURE and so on; empty while it runs
	Required   bool
	Workflow   string // empty for an app's check
	Run, Job   int    // of a workflow
	Log        string
}

// AddPull opens a pull request.
func (r *Repo) AddPull(pull Pull) *Pull {
	pull.Number, pull.State, pull.repo = r.next(), "OPEN", r
	r.Pulls = append(r.Pulls, &pull)
	pull.Commit()
	return &pull
}

// Pull finds a pull request by its number, or is nil.
func (r *Repo) Pull(number int) *Pull {
	if i := slices.IndexFunc(r.Pulls, func(p *Pull) bool { return p.Number == number }); i >= 0 {
		return r.Pulls[i]
	}
	return nil
}

func (h *Hub) pullByID(id string) *Pull {
	for _, repo := range h.repos {
		for _, pull := range repo.Pulls {
			if pull.id() == id {
				return pull
			}
		}
	}
	return nil
}

// Commit is the head's commit, which it also publishes as refs/pull/N/head.
func (p *Pull) Commit() string {
	if tip := p.From.Tip(p.Head); p.State == "OPEN" && tip != "" && tip != p.commit {
		p.commit = tip
		p.repo.Git("fetch", "-q", p.From.Dir, fmt.Sprintf("+refs/heads/%s:refs/pull/%d/head", p.Head, p.Number))
	}
	return p.commit
}

func (p *Pull) node() object {
	node, commit := p.Issue.node(), p.Commit()
	maps.Copy(node, p.feedbackFields())
	var merged any
	if p.Merged != "" {
		merged = object{"oid": p.Merged}
	}
	rollup := any(nil)
	if checks := p.repo.Checks[commit]; len(checks) > 0 {
		rollup = object{"contexts": connection(checks, p.repo.checkNode)}
	}
	maps.Copy(node, p.mergeFields())
	maps.Copy(node, object{
		"__typename": "PullRequest", "url": fmt.Sprintf("%s/pull/%d", p.repo.url(), p.Number), "isDraft": p.Draft,
		"headRefName": p.Head, "headRefOid": commit, "baseRefName": p.Base, "baseRefOid": p.repo.Tip(p.Base), "mergeCommit": merged,
		"isCrossRepository": p.From != p.repo, "headRepositoryOwner": user(p.From.owner()), "maintainerCanModify": false,
		"headRepository": func(arguments) any { return p.From.node() },
		"commits":        connection([]string{commit}, func(oid string) object { return object{"commit": object{"oid": oid, "statusCheckRollup": rollup}} }),
	})
	return node
}

func (r *Repo) checkNode(c Check) object {
	status, link, run := "COMPLETED", "https://checks.example/"+c.Name, any(nil)
	if c.Conclusion == "" {
		status = "IN_PROGRESS"
	}
	if c.Workflow != "" {
		link = fmt.Sprintf("%s/actions/runs/%d/job/%d", r.url(), c.Run, c.Job)
		run = object{"event": "pull_request", "workflow": object{"name": c.Workflow}}
	}
	return object{
		"__typename": "CheckRun", "name": c.Name, "status": status, "conclusion": c.Conclusion, "isRequired": c.Required,
		"detailsUrl": link, "startedAt": opened, "completedAt": opened, "checkSuite": object{"workflowRun": run},
	}
}

func (r *Repo) listPulls(a arguments) any {
	differs := func(argument, branch string) bool { return a.text(argument) != "" && a.text(argument) != branch }
	found := slices.DeleteFunc(slices.Clone(r.Pulls), func(p *Pull) bool {
		return !p.isIn(a.texts("states")) || differs("headRefName", p.Head) || differs("baseRefName", p.Base)
	})
	slices.Reverse(found)
	return connection(found, (*Pull).node)(a)
}

func createPull(h *Hub, a arguments) any {
	input := a.within("input")
	repo := h.Repo(input.text("repositoryId"))
	pull := Pull{
		Issue: Issue{Author: h.Viewer, Title: input.text("title"), Body: input.text("body")},
		From:  repo, Head: input.text("headRefName"), Base: input.text("baseRefName"), Draft: input["draft"] == true,
	}
	if owner, branch, named := strings.Cut(pull.Head, ":"); named {
		pull.From, pull.Head = h.Repo(owner+strings.TrimPrefix(repo.Name, repo.owner())), branch
	}
	switch {
	case pull.From == nil || pull.From.Tip(pull.Head) == "":
		return errors.New("Head sha can't be blank, Head ref must be a branch") //nolint:staticcheck // GitHub's words
	case repo.Tip(pull.Base) == "":
		return errors.New("Base sha can't be blank, Base ref must be a branch") //nolint:staticcheck // GitHub's words
	case slices.ContainsFunc(repo.Pulls, func(p *Pull) bool { return p.State == "OPEN" && p.From == pull.From && p.Head == pull.Head }):
		return fmt.Errorf("A pull request already exists for %s:%s", pull.From.owner(), pull.Head) //nolint:staticcheck // GitHub's words
	}
	added := repo.AddPull(pull)
	if repo.AfterPull != nil {
		if err := repo.AfterPull(); err != nil {
			return err
		}
	}
	return object{"pullRequest": added.node()}
}

func init() {
	roots["createPullRequest"] = createPull
	roots["closePullRequest"] = func(h *Hub, a arguments) any {
		pull := h.pullByID(a.within("input").text("pullRequestId"))
		pull.State = "CLOSED"
		return object{"pullRequest": pull.node()}
	}
}
