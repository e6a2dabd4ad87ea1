package tx

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/proc"
	"loopgate/internal/text"
)

const (
	ghPatience  = 2 * time.Minute
	ghLoggedOut = 4 // see `gh help exit-codes`

	prOpen   = "OPEN"
	prMerged = "MERGED"
)

// gh is GitHub's command line, for one repository.
type gh struct{ repo *git.Repo }

// ghFailure is a call that a person may be able to make work.
type ghFailure struct{ text, fix string }

func (f *ghFailure) Error() string { return f.text + "; " + f.fix }

// call returns the output on failure too.
func (g gh) call(ctx context.Context, stdin string, args ...string) ([]byte, error) {
	var out bytes.Buffer
	stderr := text.NewWindow(2 << 10)
	result, err := proc.Quick(ctx, proc.Command{
		Argv: append([]string{"gh", "pr"}, args...), Dir: g.repo.Root, Timeout: ghPatience,
		Stdin: strings.NewReader(stdin), Stdout: &out, Stderr: stderr,
		Env: append(environWithout("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_REPO", "GH_PROMPT_DISABLED"), "GH_PROMPT_DISABLED=1"),
	})
	said := fmt.Sprintf("gh pr %s: %s", args[0], text.Line(stderr.String()))
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		err = &ghFailure{"gh is not on PATH, and this repository has a remote", "install gh 2.50 or later from https://cli.github.com"}
	case err != nil:
	case result.Ending == proc.TimedOut:
		err = &ghFailure{fmt.Sprintf("gh pr %s did not answer in %s", args[0], ghPatience), "try again"}
	case result.ExitCode == ghLoggedOut:
		err = &ghFailure{said, "log in with `gh auth login`"}
	case result.ExitCode != 0:
		err = &ghFailure{said, "nothing is lost; deal with that, then go on"}
	}
	return out.Bytes(), err
}

// environWithout is our environment less what would colour gh's JSON or aim it at another repository.
func environWithout(names ...string) (env []string) {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); !slices.Contains(names, name) {
			env = append(env, pair)
		}
	}
	return env
}

func (g gh) query(ctx context.Context, into any, args ...string) error {
	out, err := g.call(ctx, "", args...)
	if err == nil && json.Unmarshal(out, into) != nil {
		err = &ghFailure{fmt.Sprintf("gh pr %s printed %q, which is not the JSON asked for", args[0], text.Head(string(out), 200)), "upgrade gh"}
	}
	return err
}

// aim names the branches, and the repository if gh would have to choose among remotes.
func (g gh) aim(ctx context.Context, t *Tx, args ...string) ([]string, error) {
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
func (g gh) open(ctx context.Context, t *Tx) (string, error) {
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

func (g gh) create(ctx context.Context, t *Tx, title, body string) (string, error) {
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

func (g gh) view(ctx context.Context, url string) (pr pullRequest, err error) {
	err = g.query(ctx, &pr, "view", url, "--json", "state,headRefOid,baseRefName,mergeCommit")
	return pr, err
}

// tally counts checks. A skipped one counts as nothing.
type tally struct {
	passed, pending int
	failed          []string
}

// checks goes by the list and not the exit code, which is 0 for a cancelled check and 1 for both red and none.
func (g gh) checks(ctx context.Context, url string) (t tally, err error) {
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
func (g gh) merge(ctx context.Context, url, head, subject, body string) error {
	_, err := g.call(ctx, body, "merge", url, "--squash", "--match-head-commit", head, "--subject", subject, "--body-file", "-")
	return err
}

func (g gh) close(ctx context.Context, url string) error {
	_, err := g.call(ctx, "", "close", url)
	return err
}
