package cron

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"loopgate/runner/gh"
	"loopgate/specs"
)

const (
	// author is who GitHub says wrote with a workflow's token. Anyone can copy the marker, but not this.
	author    = "github-actions[bot]"
	pageSize  = 100
	mostPages = 50
)

// Site is the workflow run that publishes.
type Site struct{ server, repository, runID, commit string }

// SiteFrom reads the variables that GitHub Actions sets.
func SiteFrom(getenv func(string) string) (Site, error) {
	site := Site{getenv("GITHUB_SERVER_URL"), getenv("GITHUB_REPOSITORY"), getenv("GITHUB_RUN_ID"), getenv("GITHUB_SHA")}
	if site.server == "" || site.repository == "" || site.runID == "" {
		return site, errors.New("this is a step of the workflow that `loopgate cron` writes, and needs GITHUB_SERVER_URL, GITHUB_REPOSITORY and GITHUB_RUN_ID")
	}
	return site, nil
}

func (s Site) runURL() string { return s.server + "/" + s.repository + "/actions/runs/" + s.runID }

func (s Site) origin() string {
	return fmt.Sprintf("From [this workflow run](%s) of %s, on commit %s. The next run replaces this text.",
		s.runURL(), time.Now().UTC().Format("2 Jan 2006 15:04 UTC"), s.commit)
}

// Published says how a run went, and where that is written.
type Published struct {
	Slug   string `json:"slug"`
	Status Status `json:"status"`
	Issue  int    `json:"issue,omitempty"` // zero when there was nothing to say
}

// Publish writes what a run left in dir to the spec's open issue, or to a new one, through gh.
func Publish(ctx context.Context, site Site, slug, dir string) (Published, error) {
	if err := specs.ValidSlug(slug); err != nil {
		return Published{}, err
	}
	o := readOutcome(dir, slug)
	published := Published{Slug: slug, Status: o.status()}
	issues := "repos/" + site.repository + "/issues"
	number, err := findIssue(ctx, issues, slug)
	if err != nil || (number == 0 && published.Status == Skipped) {
		return published, err
	}
	method, endpoint := "POST", issues
	if number != 0 {
		method, endpoint = "PATCH", fmt.Sprintf("%s/%d", issues, number)
	}
	var written listedIssue
	content := o.issue(slug, site)
	err = api(ctx, method, endpoint, &content, &written)
	published.Issue = written.Number
	return published, err
}

type listedIssue struct {
	Number int    `json:"number"`
	Body   string `json:"body"`
	User   struct {
		Login string `json:"login"`
	} `json:"user"`
	PullRequest *struct{} `json:"pull_request"`
}

// findIssue lists instead of searching, since the search index lags and a miss would open a second issue.
func findIssue(ctx context.Context, issues, slug string) (int, error) {
	for page := 1; page <= mostPages; page++ {
		var listed []listedIssue
		query := fmt.Sprintf("?state=open&creator=github-actions%%5Bbot%%5D&per_page=%d&page=%d", pageSize, page)
		if err := api(ctx, "GET", issues+query, nil, &listed); err != nil {
			return 0, err
		}
		for _, candidate := range listed {
			if candidate.User.Login == author && candidate.PullRequest == nil && strings.HasPrefix(candidate.Body, strings.TrimSpace(marker(slug))) {
				return candidate.Number, nil
			}
		}
		if len(listed) < pageSize {
			break
		}
	}
	return 0, nil
}

// api sends its content on stdin, so that no part of a report is ever an argument.
func api(ctx context.Context, method, endpoint string, content *issue, answer any) error {
	call := gh.Call{Args: []string{"api", "--method", method, endpoint}}
	if content != nil {
		encoded, err := json.Marshal(content)
		if err != nil {
			return err
		}
		call.Args, call.Stdin = append(call.Args, "--input", "-"), string(encoded)
	}
	out, err := call.Run(ctx)
	switch failure, failed := errors.AsType[*gh.Failure](err); {
	case ctx.Err() != nil:
		return ctx.Err()
	case failed && failure.TimedOut:
		return fmt.Errorf("GitHub gave %w; run this job again", err)
	case failed:
		return fmt.Errorf("cannot write the issue: %w\nCheck that the repository has issues turned on, and that the job has the permission issues: write", err)
	case err != nil:
		return fmt.Errorf("cannot run gh: %w; install the GitHub CLI on the runner", err)
	}
	if err := json.Unmarshal(out, answer); err != nil {
		return fmt.Errorf("cannot read gh's answer to %s %s: %w", method, endpoint, err)
	}
	return nil
}
