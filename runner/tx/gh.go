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

	"loopgate/internal/text"
	"loopgate/runner/gh"
)

const (
	prOpen   = "OPEN"
	prMerged = "MERGED"
)

// ghFailure is a call that a person may be able to make work.
type ghFailure struct{ text, fix string }

func (f *ghFailure) Error() string { return f.text + "; " + f.fix }

// gh runs `gh pr`, and returns the output on failure too. GH_REPO would aim it at another repository than the one
// that is pushed to.
func (t *Tx) gh(ctx context.Context, stdin string, args ...string) ([]byte, error) {
	out, err := gh.Call{Args: append([]string{"pr"}, args...), Dir: t.repo.Root, Env: []string{"GH_REPO="}, Stdin: stdin}.Run(ctx)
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

func (t *Tx) ghJSON(ctx context.Context, into any, args ...string) error {
	out, err := t.gh(ctx, "", args...)
	if err == nil && json.Unmarshal(out, into) != nil {
		err = &ghFailure{fmt.Sprintf("gh pr %s printed %q, which is not the JSON asked for", args[0], text.Head(string(out), 200)), "upgrade gh"}
	}
	return err
}

// aim names the branches, and the repository if gh would have to choose among remotes.
func (t *Tx) aim(ctx context.Context, args ...string) ([]string, error) {
	args = append(args, "--head", t.Branch(), "--base", t.Base)
	remotes, err := t.repo.Remotes(ctx)
	if err != nil || len(remotes) == 1 {
		return args, err
	}
	address, err := t.repo.RemoteURL(ctx, t.Remote)
	if parsed, err := url.Parse(address); err == nil && parsed.Scheme == "https" {
		parsed.User = nil // it may hold a token
		address = parsed.String()
	}
	return append(args, "--repo", address), err
}

// findPull returns the address of the branch's open pull request, or "". A fork's branch of the same name is not it.
func (t *Tx) findPull(ctx context.Context) (string, error) {
	args, err := t.aim(ctx, "list", "--state", "open", "--json", "url,isCrossRepository")
	var found []struct {
		URL               string
		IsCrossRepository bool
	}
	if err == nil {
		err = t.ghJSON(ctx, &found, args...)
	}
	for _, pr := range found {
		if !pr.IsCrossRepository {
			return pr.URL, err
		}
	}
	return "", err
}

func (t *Tx) createPull(ctx context.Context, title, body string) (string, error) {
	args, err := t.aim(ctx, "create", "--title", title, "--body-file", "-")
	if err != nil {
		return "", err
	}
	out, err := t.gh(ctx, body, args...)
	if words := strings.Fields(string(out)); err == nil && len(words) > 0 && strings.Contains(words[len(words)-1], "/pull/") {
		return words[len(words)-1], nil
	}
	return "", cmp.Or(err, error(&ghFailure{"gh pr create printed no address", "close again, which looks for the pull request"}))
}

type pullRequest struct {
	State, HeadRefOid, BaseRefName string
	MergeCommit                    struct{ Oid string }
}

func (t *Tx) viewPull(ctx context.Context) (pr pullRequest, err error) {
	err = t.ghJSON(ctx, &pr, "view", t.URL, "--json", "state,headRefOid,baseRefName,mergeCommit")
	return pr, err
}

// tally counts checks. A skipped one counts as nothing.
type tally struct {
	passed, pending int
	failed          []string
}

// pullChecks goes by the list and not the exit code, which is 0 for a cancelled check and 1 for both red and none.
func (t *Tx) pullChecks(ctx context.Context) (sum tally, err error) {
	out, err := t.gh(ctx, "", "checks", t.URL, "--json", "name,bucket,link")
	var checks []struct{ Name, Bucket, Link string }
	if unread := json.Unmarshal(out, &checks); unread != nil {
		if err != nil && strings.Contains(err.Error(), "no checks reported") {
			return sum, nil
		}
		return sum, cmp.Or(err, error(&ghFailure{"gh pr checks printed no list of checks", "upgrade gh"}))
	}
	for _, check := range checks {
		switch check.Bucket {
		case "pass":
			sum.passed++
		case "pending":
			sum.pending++
		case "skipping":
		default:
			sum.failed = append(sum.failed, strings.TrimSpace(check.Name+" "+check.Link))
		}
	}
	return sum, nil
}

// mergePull has GitHub refuse if the head is any other commit.
func (t *Tx) mergePull(ctx context.Context, head, subject, body string) error {
	_, err := t.gh(ctx, body, "merge", t.URL, "--squash", "--match-head-commit", head, "--subject", subject, "--body-file", "-")
	return err
}

func (t *Tx) closePull(ctx context.Context) error {
	_, err := t.gh(ctx, "", "close", t.URL)
	return err
}
