package cron

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"loopgate/runner/gh"
	"loopgate/state"
)

// Job is one job of a workflow for labelled issues. Pick, Work and Propose are each the body of one.
type Job struct {
	Say func(format string, args ...any)

	site                          Site
	repo                          gh.Repo
	attempt, branch, temp, output string
	issue                         string // of a matrix job
}

// JobFrom reads the variables that GitHub Actions and the workflow set.
func JobFrom(getenv func(string) string) (Job, error) {
	site, err := SiteFrom(getenv)
	if err != nil {
		return Job{}, err
	}
	server, err := url.Parse(site.server)
	if err != nil || getenv("RUNNER_TEMP") == "" {
		return Job{}, errors.New("this is a step of the workflow that `loopgate cron --label` writes, and needs GITHUB_SERVER_URL and RUNNER_TEMP")
	}
	owner, name, _ := strings.Cut(site.repository, "/")
	return Job{
		site: site, repo: gh.Repo{Host: server.Host, Owner: owner, Name: name}, attempt: getenv("GITHUB_RUN_ATTEMPT"),
		branch: getenv("GITHUB_REF_NAME"), temp: getenv("RUNNER_TEMP"), output: getenv("GITHUB_OUTPUT"), issue: getenv("CRON_ISSUE"),
	}, nil
}

// task is what Pick hands to the other jobs. Only its text comes from outside.
type task struct {
	Issue   state.Issue `json:"issue"`
	Text    string      `json:"text"`
	Attempt string      `json:"attempt"` // of the workflow run
	Claim   claim       `json:"claim"`
}

func (j Job) taskFile(issue string) string { return filepath.Join(j.temp, "tasks", issue+".json") }

func (j Job) task() (t task, err error) {
	content, err := os.ReadFile(j.taskFile(j.issue))
	if err == nil {
		err = json.Unmarshal(content, &t)
	}
	if err != nil {
		err = fmt.Errorf("the job pick left no task for issue %q: %w", j.issue, err)
	}
	return t, err
}

// record is the folder that Work fills and Propose reads.
func (j Job) record() string { return filepath.Join(j.temp, "record") }

// troubleFile is in the record if something went wrong outside the run.
func (j Job) troubleFile() string { return filepath.Join(j.record(), "error.txt") }
