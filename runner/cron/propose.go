package cron

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner/gh"
	"loopgate/runner/internal/pass"
	"loopgate/runner/recording"
	"loopgate/state"
)

const remote = "origin" // as actions/checkout names it

// Propose opens a draft pull request for the job's issue if its record holds a pass, and says on the issue how it went.
// Agents ran where the record was written, so none of it is trusted. It may be run again after a failure.
func (j Job) Propose(ctx context.Context, repo *git.Repo) error {
	t, err := j.task()
	if err != nil {
		return err
	}
	address, err := j.propose(ctx, repo, t.Issue)
	news := "loopgate opened a draft pull request: " + address
	if err != nil {
		news = "loopgate opened no pull request: " + gh.SafeLine(err.Error(), 1000)
	} else {
		j.Say("%s", news)
	}
	if recording.Is(j.record()) {
		name := fmt.Sprintf("issue-%d", t.Issue.Number)
		news += fmt.Sprintf("\n\nTo see the run:\n```sh\ngh run download %s -R %s -n %s -D %[3]s\nloopgate watch ./%[3]s\n```", j.site.runID, j.repo, name)
	}
	return errors.Join(err, j.comment(ctx, "PATCH", t.Claim.path(), t.Claim, news, nil))
}

func (j Job) propose(ctx context.Context, repo *git.Repo, issue state.Issue) (address string, err error) {
	run, snapshot, err := j.admit(ctx, repo, issue)
	if err != nil {
		return "", err
	}
	branch, title := fmt.Sprintf("loopgate/issue-%d-%s", issue.Number, j.site.runID), gh.PullTitle(run, nil)
	if err := j.push(ctx, repo, snapshot, branch, title); err != nil {
		return "", err
	}
	type pull struct {
		URL               string
		IsCrossRepository bool
	}
	var earlier []pull
	list := gh.Call{Args: []string{"pr", "list", "--repo", j.repo.String(), "--state", "all", "--head", branch, "--json", "url,isCrossRepository"}}
	if err := list.Ask(ctx, &earlier); err != nil {
		return "", err
	}
	for _, p := range earlier {
		if !p.IsCrossRepository {
			return p.URL, nil
		}
	}
	create := gh.Call{Stdin: gh.PullBody(run, nil), Args: []string{
		"pr", "create", "--repo", j.repo.String(), "--draft", "--head", branch, "--base", j.branch, "--title=" + title, "--body-file", "-",
	}}
	out, err := create.Run(ctx)
	if err != nil {
		return "", fmt.Errorf("the work is on the branch %s, but GitHub said: %w. Under Settings, Actions, General, allow Actions to create pull requests; then run the job publish again", branch, err)
	}
	return strings.TrimSpace(string(out)), nil
}

// admit decides what is published: the very files that passed for this issue, made on this workflow run's commit.
func (j Job) admit(ctx context.Context, repo *git.Repo, issue state.Issue) (run *state.Run, snapshot string, err error) {
	if trouble := readEnd(j.troubleFile(), logTail); len(trouble) > 0 {
		return nil, "", errors.New(string(trouble))
	} else if !recording.Is(j.record()) {
		return nil, "", errors.New("the job that runs the agents left no record; see its log")
	}
	if run, err = recording.Read(j.record()); err != nil {
		return nil, "", err
	} else if run.Issue == nil || *run.Issue != issue || run.Head.Commit != j.site.commit {
		return nil, "", errors.New("the record is of another issue or commit")
	} else if err := requirePass(run); err != nil {
		return nil, "", err
	}
	packed, err := repo.UnpackChange(ctx, filepath.Join(j.record(), recording.Bundle))
	if err == nil {
		snapshot, err = repo.Replant(ctx, packed, j.site.commit, run.Tip)
	}
	if err == nil {
		err = refuseProtected(ctx, repo, j.site.commit, snapshot)
	}
	return run, snapshot, err
}

// requirePass asks the pass rule itself, and does not take the journal's gate for its answer.
func requirePass(run *state.Run) error {
	answer := pass.Of(run)
	switch {
	case run.Gate == nil || run.Gate.Kind != state.Review:
		return errors.New("the run did not pass: " + cmp.Or(run.Reason(), answer.Failure, "it did not reach its gate"))
	case !answer.Passed():
		return errors.New("the run did not pass: " + answer.Failure)
	case !run.Spec.Autonomy.Edits():
		return errors.New("the run only reports")
	}
	return nil
}

// skipsCI finds what would keep GitHub from testing a commit.
var skipsCI = text.Pattern(`(?i)\[((?:skip|no) \w+|\w+ skip)\]`)

// push makes a new branch with one commit. It leaves alone a branch that is there, which only an earlier try may have made.
func (j Job) push(ctx context.Context, repo *git.Repo, snapshot, branch, subject string) error {
	there, err := repo.Fetch(ctx, remote, branch)
	if err != nil {
		return err
	} else if there != "" {
		if same, err := repo.Same(ctx, there, snapshot); err != nil || same {
			return err
		}
		return fmt.Errorf("the branch %s exists, and holds something else", branch)
	}
	commit, err := repo.Draft(ctx, snapshot, j.site.commit, skipsCI().ReplaceAllString(subject, "($1)"))
	if err != nil {
		return err
	}
	return repo.Push(ctx, remote, branch, commit)
}
