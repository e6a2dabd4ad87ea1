// Package draft is a run's dealings with its remote and its draft pull request: where that goes, opening it, and
// reading its CI and review comments.
// Layer: engine parts.
package draft

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner/gh"
	"loopgate/state"
)

// ErrNoRemote means that there is nowhere to push to.
var ErrNoRemote = errors.New("--land draft-pr pushes a branch, and this repository has no remote; add one with `git remote add origin URL`, or use --land branch")

// Locate chooses the remote that gets the branch, and the repository and base of the pull request.
func Locate(ctx context.Context, repo *git.Repo, branch string) (pull state.Pull, err error) {
	remotes, err := repo.PushRemotes(ctx, branch)
	if err != nil || len(remotes) == 0 {
		return pull, errors.Join(err, ErrNoRemote)
	}
	if pull, err = writable(ctx, repo, remotes); err != nil {
		return pull, err
	}
	source, err := sourceOf(ctx, repo, pull)
	if err != nil {
		return pull, err
	}
	if pull.Base, err = repo.BaseAt(ctx, source, branch); err == nil && pull.Base == "" {
		err = fmt.Errorf("%s has no branch for the work to go to yet; push yours with `git push -u %[1]s HEAD`", pull.Remote)
	}
	return pull, err
}

// writable takes the first remote or, if the user may only read that, a fork of it among the others.
func writable(ctx context.Context, repo *git.Repo, remotes []string) (state.Pull, error) {
	readOnly := ""
	for i, remote := range remotes {
		own, err := gh.RepoOf(ctx, repo, remote)
		if errors.Is(err, gh.ErrNotGitHub) && i == 0 {
			return state.Pull{Remote: remote}, nil
		} else if errors.Is(err, gh.ErrNotGitHub) {
			continue
		} else if err != nil {
			return state.Pull{}, err
		}
		var view struct{ ViewerPermission string }
		if err := (gh.Call{Args: []string{"repo", "view", own.String(), "--json", "viewerPermission"}}).Ask(ctx, &view); err != nil {
			return state.Pull{}, err
		}
		target, err := own.Home(ctx, repo, remote)
		switch mayPush := view.ViewerPermission != "READ" && view.ViewerPermission != "TRIAGE"; {
		case err != nil, mayPush && (i == 0 || strings.EqualFold(target.String(), readOnly)):
			return state.Pull{Remote: remote, From: own.String(), Repo: target.String()}, err
		case i == 0:
			readOnly = target.String()
		}
	}
	return state.Pull{}, fmt.Errorf("you may not push to %s, and no other remote is your fork of it; `gh repo fork --remote` adds one", remotes[0])
}

func repoNamed(name string) gh.Repo {
	return gh.Repo{Host: path.Dir(path.Dir(name)), Owner: path.Base(path.Dir(name)), Name: path.Base(name)}
}

// sourceOf tells git where the base is. A fork's parent is reached in the same way as the fork.
func sourceOf(ctx context.Context, repo *git.Repo, pull state.Pull) (string, error) {
	if pull.From == pull.Repo {
		return pull.Remote, nil
	}
	addresses, err := repo.RemoteAddresses(ctx, pull.Remote)
	if err != nil {
		return "", err
	}
	own, parent := repoNamed(pull.From), repoNamed(pull.Repo)
	for _, address := range slices.Backward(addresses) {
		if at := strings.LastIndex(address, own.Owner+"/"+own.Name); at >= 0 {
			return address[:at] + parent.Owner + "/" + parent.Name + ".git", nil
		}
	}
	return "https://" + pull.Repo + ".git", nil
}

// FetchBase returns the commit of the pull request's base as it is now.
func FetchBase(ctx context.Context, repo *git.Repo, pull state.Pull, run string) (string, error) {
	source, err := sourceOf(ctx, repo, pull)
	if err != nil {
		return "", err
	}
	return repo.FetchAs(ctx, source, pull.Base, run+"/pull-base")
}

// View is a pull request as it stands.
type View struct {
	Number                 int
	URL, Body, BaseRefName string
	State                  string // OPEN, CLOSED or MERGED
	HeadRefOid             string
	HeadRepositoryOwner    gh.User
}

const viewFields = "number,url,body,baseRefName,state,headRefOid,headRepositoryOwner"

func pr(pull state.Pull, args ...string) gh.Call {
	return gh.Call{Args: slices.Concat([]string{"pr"}, args, []string{"--repo", pull.Repo})}
}

// Look reads a pull request that has been opened.
func Look(ctx context.Context, pull state.Pull) (view View, err error) {
	err = pr(pull, "view", strconv.Itoa(pull.Number), "--json", viewFields).Ask(ctx, &view)
	return view, err
}

// find looks for the branch's pull request, which a killed process or the user may have opened.
func find(ctx context.Context, pull state.Pull) (View, error) {
	var views []View
	err := pr(pull, "list", "--head", pull.Branch, "--state", "all", "--limit", "100", "--json", viewFields).Ask(ctx, &views)
	for _, view := range views {
		if strings.EqualFold(view.HeadRepositoryOwner.Login, repoNamed(pull.From).Owner) && (view.State == "OPEN" || view.HeadRefOid == pull.Commit) {
			return view, nil
		}
	}
	return View{}, err
}

// Open opens the pushed branch's pull request as a draft, unless it has one.
func Open(ctx context.Context, pull state.Pull, title, body string) (state.Pull, error) {
	view, err := find(ctx, pull)
	if pull.Number, pull.URL, pull.Body = view.Number, view.URL, checksum(body); err != nil || view.Number != 0 {
		return pull, err
	}
	head := pull.Branch
	if pull.From != pull.Repo {
		head = repoNamed(pull.From).Owner + ":" + head
	}
	create := pr(pull, "create", "--draft", "--head", head, "--base", pull.Base, "--title", title, "--body-file", "-")
	create.Stdin = body
	out, err := create.Run(ctx)
	if err != nil {
		return pull, fmt.Errorf("gh pr create: %w", err)
	}
	pull.URL = text.Line(string(out))
	if pull.Number, err = strconv.Atoi(path.Base(pull.URL)); err != nil {
		return pull, fmt.Errorf("gh pr create printed %q, which is not a pull request's address", text.Head(pull.URL, 200))
	}
	return pull, nil
}

// ErrEdited means that a body is no longer what loopgate wrote.
var ErrEdited = errors.New("somebody has edited it")

// Describe replaces the body, unless that would lose a person's words.
func Describe(ctx context.Context, pull state.Pull, body string) (state.Pull, error) {
	view, err := Look(ctx, pull)
	switch now := checksum(view.Body); {
	case err != nil, now == checksum(body):
	case now != pull.Body:
		err = ErrEdited
	default:
		call := repoNamed(pull.Repo).API(fmt.Sprint("pulls/", pull.Number), "--method", "PATCH", "-F", "body=@-")
		call.Stdin = body
		err = call.Ask(ctx, nil)
	}
	if err == nil {
		pull.Body = checksum(body)
	}
	return pull, err
}

func checksum(body string) string { return text.Checksum(text.Line(body)) }
