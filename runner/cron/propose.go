package cron

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner/gh"
	"loopgate/runner/internal/draft"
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
	commit, err := j.push(ctx, repo, snapshot, branch, title)
	if err != nil {
		return "", err
	}
	pull := state.Pull{From: j.repo.String(), Repo: j.repo.String(), Branch: branch, Base: j.branch, Commit: commit}
	if pull, err = draft.Open(ctx, pull, title, gh.PullBody(run, nil)); err != nil {
		return "", fmt.Errorf("the work is on the branch %s, but: %w. Check under Settings, Actions, General that Actions may create pull requests, then run the job publish again", branch, err)
	}
	return pull.URL, nil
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
func (j Job) push(ctx context.Context, repo *git.Repo, snapshot, branch, subject string) (commit string, err error) {
	if commit, err = repo.Fetch(ctx, remote, branch); err != nil {
		return "", err
	} else if commit != "" {
		if same, err := repo.Same(ctx, commit, snapshot); err != nil || same {
			return commit, err
		}
		return "", fmt.Errorf("the branch %s exists, and holds something else", branch)
	}
	if commit, err = repo.Draft(ctx, snapshot, j.site.commit, skipsCI().ReplaceAllString(subject, "($1)")); err != nil {
		return "", err
	}
	return commit, repo.Push(ctx, remote, branch, commit)
}
