package gh

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"loopgate/internal/git"
)

// Aim says which repository calls about a remote go to.
type Aim struct {
	Name   string // for --repo; empty if gh has no other remote to choose
	Folder bool   // the address names no host, so only gh's answer tells whether it is GitHub
}

// AimAt is RepoOf, but leaves it to gh to refuse a folder: a test rig's gh may serve one.
func AimAt(ctx context.Context, repo *git.Repo, remote string) (Aim, error) {
	found, notGitHub := RepoOf(ctx, repo, remote)
	if notGitHub == nil {
		return Aim{Name: found.String()}, nil
	} else if !errors.Is(notGitHub, ErrNotGitHub) {
		return Aim{}, notGitHub
	}
	address, err := repo.RemoteURL(ctx, remote)
	if err != nil {
		return Aim{}, err
	}
	path := strings.TrimPrefix(address, "file://")
	if first, _, _ := strings.Cut(path, "/"); strings.Contains(first, ":") { // git's own rule for a host
		return Aim{}, notGitHub
	}
	remotes, err := repo.Remotes(ctx)
	if len(remotes) == 1 {
		return Aim{Folder: true}, nil
	}
	if !filepath.IsAbs(path) { // or gh would read OWNER/NAME
		path = filepath.Join(repo.Root, path)
	}
	return Aim{Name: path, Folder: true}, err
}

// Args adds the repository's name to gh's arguments.
func (a Aim) Args(args ...string) []string {
	if a.Name == "" {
		return args
	}
	return append(args, "--repo", a.Name)
}

// KnowsNoRepo reports that gh finds no repository of GitHub's in the remotes or in the name it was given.
func (f *Failure) KnowsNoRepo() bool {
	return strings.Contains(f.Said, "none of the git remotes") || strings.Contains(f.Said, `expected the "[HOST/]OWNER/REPO" format`)
}
