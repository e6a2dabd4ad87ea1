package gh

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/state"
)

// This file brings a pull request to be reviewed.

var pullName = text.Pattern(`^(?:#?|https?://[^/]+/([^/]+/[^/]+)/pull/)([1-9]\d{0,8})(?:[/?#].*)?$`)

// FetchPull reads the pull request of a number or an address, and fetches its commits without writing any ref. In a
// fork, a number means the parent's.
func FetchPull(ctx context.Context, local *git.Repo, name string) (*state.Reviewed, error) {
	named := pullName().FindStringSubmatch(strings.TrimSpace(name))
	if named == nil {
		return nil, fmt.Errorf("%q is not the number or address of a pull request; write it as in --pr 7", name)
	}
	repo, source, err := pullsOf(ctx, local, named[1])
	if err != nil {
		return nil, err
	}
	var pull struct {
		Number                              int
		Title, Body, URL                    string
		Author                              User
		HeadRefOid, BaseRefOid, BaseRefName string
	}
	view := Call{Args: []string{"pr", "view", named[2], "--repo", repo.String(), "--json", "number,title,body,url,author,headRefOid,baseRefOid,baseRefName"}}
	if err := view.Ask(ctx, &pull); err != nil {
		return nil, fmt.Errorf("pull request %s of %s cannot be read: %w", named[2], repo.path(), err)
	}
	// By id, the commits are those that the description goes with. Not every server gives them out so.
	if local.FetchObjects(ctx, source, pull.HeadRefOid, pull.BaseRefOid) != nil {
		if err := local.FetchObjects(ctx, source, "refs/pull/"+strconv.Itoa(pull.Number)+"/head", "refs/heads/"+pull.BaseRefName); err != nil {
			return nil, fmt.Errorf("%s cannot be fetched: %w", pull.URL, err)
		}
	}
	fork, err := local.MergeBase(ctx, pull.BaseRefOid, pull.HeadRefOid)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be compared with its base: %w", pull.URL, err)
	}
	return &state.Reviewed{
		Host: repo.Host, Repo: repo.path(), Number: pull.Number, URL: pull.URL, Author: pull.Author.String(), Commit: pull.HeadRefOid, Fork: fork,
		Text: strings.TrimSpace(text.Head(text.Line(visible(pull.Title)), 1<<10) + "\n\n" + Shown(pull.Body, largestReport)),
	}, nil
}

func (r Repo) path() string { return r.Owner + "/" + r.Name }

// pullsOf finds the repository that holds the project's pull requests, or the one named, and what to fetch them from.
func pullsOf(ctx context.Context, local *git.Repo, named string) (repo Repo, source string, err error) {
	head, err := local.Head(ctx)
	if err != nil {
		return repo, "", err
	}
	remote, err := local.RemoteOf(ctx, head.Branch)
	if err != nil {
		return repo, "", err
	} else if remote == "" {
		return repo, "", errors.New("pull requests come from GitHub, and this repository has no remote called origin; add one with `git remote add origin URL`")
	}
	own, err := RepoOf(ctx, local, remote)
	if err != nil {
		return repo, "", fmt.Errorf("no pull request can be read, since %w; check its branch out, and leave out --pr", err)
	}
	if repo = own; !strings.EqualFold(named, own.path()) {
		if repo, err = own.Parent(ctx); err != nil {
			return repo, "", err
		} else if named != "" && !strings.EqualFold(named, repo.path()) {
			return repo, "", fmt.Errorf("that pull request is one of %s, and this is a clone of %s; review it in a clone of its own", named, own.path())
		}
	}
	if repo == own {
		return repo, remote, nil
	}
	// The parent is reached as the fork is, so with the same key or login.
	addresses, err := local.RemoteAddresses(ctx, remote)
	for _, address := range slices.Backward(addresses) {
		if at := strings.LastIndex(address, own.path()); at >= 0 {
			return repo, address[:at] + repo.path() + address[at+len(own.path()):], err
		}
	}
	return repo, "https://" + repo.String() + ".git", err
}
