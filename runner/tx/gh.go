package tx

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner/gh"
)

const (
	prOpen   = "OPEN"
	prMerged = "MERGED"
)

// pulls is the pull requests of one repository.
type pulls struct{ repo *git.Repo }

// ghFailure is a call that a person may be able to make work.
type ghFailure struct{ text, fix string }

func (f *ghFailure) Error() string { return f.text + "; " + f.fix }

// call returns the output on failure too. GH_REPO would aim it at another repository than the one that is pushed to.
func (g pulls) call(ctx context.Context, stdin string, args ...string) ([]byte, error) {
	out, err := gh.Call{Args: append([]string{"pr"}, args...), Dir: g.repo.Root, Env: []string{"GH_REPO="}, Stdin: stdin}.Run(ctx)
	failure, failed := errors.AsType[*gh.Failure](err)
	said := fmt.Sprintf("gh pr %s: %v", args[0], err)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		err = &ghFailure{"gh is not on PATH, and this repository has a remote", "install gh 2.50 or later from https://cli.github.com"}
	case !failed:
	case failure.TimedOut:
		err = &ghFailure{said, "try again"}
	case failure.LoggedOut:
		err = &ghFailure{said, "log in with `gh auth login`"}
	default:
		err = &ghFailure{said, "nothing is lost; deal with that, then go on"}
	}
	return out, err
}

func (g pulls) query(ctx context.Context, into any, args ...string) error {
	out, err := g.call(ctx, "", args...)
	if err == nil && json.Unmarshal(out, into) != nil {
		err = &ghFailure{fmt.Sprintf("gh pr %s printed %q, which is not the JSON asked for", args[0], text.Head(string(out), 200)), "upgrade gh"}
	}
	return err
}

// aim names the branches, and the repository if gh would have to choose among remotes.
func (g pulls) aim(ctx context.Context, t *Tx, args ...string) ([]string, error) {
	args = append(args, "--head", t.Branch(), "--base", t.Base)
	remotes, err := g.repo.Remotes(ctx)
	if err != nil || len(remotes) == 1 {
		return args, err
	}
	address, err := g.repo.RemoteURL(ctx, t.Remote)
	if parsed, err := url.Parse(address); err == nil && parsed.Scheme == "https" {
		parsed.User = nil // it may hold a token
		address = parsed.String()
	}
	return append(args, "--repo", address), err
}

// open returns the address of the branch's open pull request, or "". A fork's branch of the same name is not it.
func (g pulls) open(ctx context.Context, t *Tx) (string, error) {
	args, err := g.aim(ctx, t, "list", "--state", "open", "--json", "url,isCrossRepository")
	var found []struct {
		URL               string
		IsCrossRepository bool
	}
	if err == nil {
		err = g.query(ctx, &found, args...)
	}
	for _, pr := range found {
		if !pr.IsCrossRepository {
			return pr.URL, err
		}
	}
	return "", err
}

func (g pulls) create(ctx context.Context, t *Tx, title, body string) (string, error) {
	args, err := g.aim(ctx, t, "create", "--title", title, "--body-file", "-")
	if err != nil {
		return "", err
	}
	out, err := g.call(ctx, body, args...)
	if words := strings.Fields(string(out)); err == nil && len(words) > 0 && strings.Contains(words[len(words)-1], "/pull/") {
		return words[len(words)-1], nil
	}
	return "", cmp.Or(err, error(&ghFailure{"gh pr create printed no address", "close again, which looks for the pull request"}))
}

type pullRequest struct {
	State, HeadRefOid, BaseRefName string
	MergeCommit                    struct{ Oid string }
}

func (g pulls) view(ctx context.Context, url string) (pr pullRequest, err error) {
	err = g.query(ctx, &pr, "view", url, "--json", "state,headRefOid,baseRefName,mergeCommit")
	return pr, err
}

// tally counts checks. A skipped one counts as nothing.
type tally struct {
	passed, pending int
	failed          []string
}

// checks goes by the list and not the exit code, which is 0 for a cancelled check and 1 for both red and none.
func (g pulls) checks(ctx context.Context, url string) (t tally, err error) {
	out, err := g.call(ctx, "", "checks", url, "--json", "name,bucket,link")
	var checks []struct{ Name, Bucket, Link string }
	if unread := json.Unmarshal(out, &checks); unread != nil {
		if err != nil && strings.Contains(err.Error(), "no checks reported") {
			return t, nil
		}
		return t, cmp.Or(err, error(&ghFailure{"gh pr checks printed no list of checks", "upgrade gh"}))
	}
	for _, check := range checks {
		switch check.Bucket {
		case "pass":
			t.passed++
		case "pending":
			t.pending++
		case "skipping":
		default:
			t.failed = append(t.failed, strings.TrimSpace(check.Name+" "+check.Link))
		}
	}
	return t, nil
}

// merge has GitHub refuse if the head is any other commit.
func (g pulls) merge(ctx context.Context, url, head, subject, body string) error {
	_, err := g.call(ctx, body, "merge", url, "--squash", "--match-head-commit", head, "--subject", subject, "--body-file", "-")
	return err
}

func (g pulls) close(ctx context.Context, url string) error {
	_, err := g.call(ctx, "", "close", url)
	return err
}
