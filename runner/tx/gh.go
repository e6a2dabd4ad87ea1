package tx

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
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

// gh returns the output on failure too. GH_REPO would aim it at another repository than the one that is pushed to.
func (t *Tx) gh(ctx context.Context, stdin string, args ...string) ([]byte, error) {
	out, err := gh.Call{Args: args, Dir: t.repo.Root, Env: []string{"GH_REPO="}, Stdin: stdin}.Run(ctx)
	failure, failed := errors.AsType[*gh.Failure](err)
	said := fmt.Sprintf("gh %s %s: %v", args[0], args[1], err)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		err = &ghFailure{"gh is not on PATH, and this repository has a remote", "install gh 2.50 or later from https://cli.github.com" + t.orLocal()}
	case !failed:
	case failure.TimedOut:
		err = &ghFailure{said, "try again"}
	case failure.KnowsNoRepo():
		err = t.notGitHub()
	case failure.LoggedOut:
		err = &ghFailure{said, "log in with `gh auth login`" + t.orLocal()}
	default:
		err = &ghFailure{said, "nothing is lost; deal with that, then go on"}
	}
	return out, err
}

func (t *Tx) ghJSON(ctx context.Context, into any, args ...string) error {
	out, err := t.gh(ctx, "", args...)
	if err == nil && json.Unmarshal(out, into) != nil {
		err = &ghFailure{fmt.Sprintf("gh %s %s printed %q, which is not the JSON asked for", args[0], args[1], text.Head(string(out), 200)), "upgrade gh"}
	}
	return err
}

func (t *Tx) local() string {
	return fmt.Sprintf("`loopgate tx open %s --local` has it merged into your own %s", t.Slug, t.Base)
}

func (t *Tx) orLocal() string {
	if t.URL != "" {
		return ""
	}
	return "; without GitHub, " + t.local()
}

func (t *Tx) notGitHub() error {
	return &ghFailure{fmt.Sprintf("no pull request can be opened: the remote %s %v", t.Remote, gh.ErrNotGitHub), t.local()}
}

// aim names the repository that is pushed to.
func (t *Tx) aim(ctx context.Context) (gh.Aim, error) {
	aim, err := gh.AimAt(ctx, t.repo, t.Remote)
	if errors.Is(err, gh.ErrNotGitHub) {
		err = t.notGitHub()
	}
	return aim, err
}

// outage matches what a rig says when it plays a GitHub that fails.
var outage = text.Pattern(`HTTP \d|GraphQL:|auth login|no answer in|error connecting`)

// rigLacks reports that a test rig's gh does not know a call. The real one serves no folder, so it never gets this far.
func (t *Tx) rigLacks(ctx context.Context, err error) bool {
	if err == nil || outage().MatchString(err.Error()) {
		return false
	}
	aim, _ := t.aim(ctx)
	return aim.Folder
}

// pullPlace reads the pull request's address, which is https://HOST/OWNER/NAME/pull/NUMBER.
func (t *Tx) pullPlace() (_ gh.Repo, number string) {
	parts := append(make([]string, 5), strings.Split(t.URL, "/")...)
	parts = parts[len(parts)-5:]
	return gh.Repo{Host: parts[0], Owner: parts[1], Name: parts[2]}, parts[4]
}

// findPull returns the address of the branch's open pull request, or "". A fork's branch of the same name is not it.
func (t *Tx) findPull(ctx context.Context) (string, error) {
	aim, err := t.aim(ctx)
	var found []struct {
		URL               string
		IsCrossRepository bool
	}
	if err == nil {
		err = t.ghJSON(ctx, &found, aim.Args("pr", "list", "--state", "open", "--json", "url,isCrossRepository", "--head", t.Branch(), "--base", t.Base)...)
	}
	for _, pr := range found {
		if !pr.IsCrossRepository {
			return pr.URL, err
		}
	}
	return "", err
}

func (t *Tx) createPull(ctx context.Context, title, body string) (string, error) {
	aim, err := t.aim(ctx)
	if err != nil {
		return "", err
	}
	out, err := t.gh(ctx, body, aim.Args("pr", "create", "--title", title, "--body-file", "-", "--head", t.Branch(), "--base", t.Base)...)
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
	err = t.ghJSON(ctx, &pr, "pr", "view", t.URL, "--json", "state,headRefOid,baseRefName,mergeCommit")
	return pr, err
}

func (t *Tx) closePull(ctx context.Context) error {
	_, err := t.gh(ctx, "", "pr", "close", t.URL)
	return err
}
