package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Version is what a path holds in a commit.
type Version struct {
	Path    string // absolute
	Data    []byte
	Removed bool
}

// Keeper finds the repository that keeps a folder's history: its own, or an enclosing one that tracks files in it.
// Otherwise the folder becomes a repository, with nothing in it committed.
func Keeper(ctx context.Context, dir string) (*Repo, error) {
	repo, err := Open(ctx, dir)
	if err == nil {
		if exists(filepath.Join(dir, ".git")) {
			return repo, nil
		}
		if tracked, err := (call{dir: dir}).text(ctx, "ls-files"); err != nil || tracked != "" {
			return repo, err
		}
	} else if !errors.Is(err, ErrNotRepo) {
		return nil, err
	}
	halfMade := []string{filepath.Join(dir, ".git", "HEAD.lock"), filepath.Join(dir, ".git", "config.lock")} // by a git init that was killed
	if err := clearAbandoned(ctx, halfMade, dir); err != nil {
		return nil, err
	}
	if err := (call{dir: dir}).run(ctx, "init", "-q", "--template=", "-b", "main"); err != nil {
		return nil, err
	}
	return Open(ctx, dir)
}

// Record commits these versions, and nothing else, on what is checked out. It touches no file, runs no hook and does
// not sign, so it never waits for a person. Whatever the user has staged stays staged. With nothing new, it returns "".
func (r *Repo) Record(ctx context.Context, message string, versions []Version) (string, error) {
	entries, err := r.storeVersions(ctx, versions)
	if err != nil || len(entries) == 0 {
		return "", err
	}
	release, err := r.lockLandings(ctx)
	if err != nil {
		return "", err
	}
	defer release()
	if err := r.awaitIndex(); err != nil {
		return "", err
	}
	if err := r.catchUpIndex(ctx); err != nil {
		return "", err
	}
	for attempt := 1; ; attempt++ {
		parent, commit, err := r.commitOnHead(ctx, message, entries)
		if err != nil || commit == "" {
			return "", err
		}
		if err := os.WriteFile(r.recordingFile(), []byte(r.orEmpty(parent)+" "+commit), 0o644); err != nil {
			return "", err
		}
		subject, _, _ := strings.Cut(message, "\n")
		if err = r.git().run(ctx, "update-ref", "-m", "commit: "+subject, "HEAD", commit, parent); err == nil {
			// The index must follow even after an interrupt, or the user's next commit would undo this one.
			if err := r.shiftIndex(context.WithoutCancel(ctx), Shift{From: r.orEmpty(parent), To: commit}, nil); err != nil {
				return commit, err
			}
			return commit, os.Remove(r.recordingFile())
		}
		if attempt == 3 { // the user, or an editor's plug-in, may have committed meanwhile
			return "", err
		}
	}
}

// recordingFile names the commit that Record is making, and its parent, until the index has followed.
func (r *Repo) recordingFile() string { return filepath.Join(r.gitDir, "loopgate", "recording") }

// catchUpIndex finishes a Record that was killed after it had moved HEAD.
func (r *Repo) catchUpIndex(ctx context.Context) error {
	content, _ := os.ReadFile(r.recordingFile()) // usually there is none
	from, to, interrupted := strings.Cut(string(content), " ")
	if !interrupted {
		return nil
	}
	head, err := r.Resolve(ctx, "HEAD")
	if err == nil && head != "" && head == to {
		err = r.shiftIndex(ctx, Shift{From: from, To: to}, nil)
	}
	if err != nil {
		return err
	}
	return os.Remove(r.recordingFile())
}

func (r *Repo) storeVersions(ctx context.Context, versions []Version) ([]entry, error) {
	var entries []entry
	for _, version := range versions {
		name, err := filepath.Rel(r.Root, version.Path)
		if err != nil {
			return nil, err
		}
		e := entry{path: filepath.ToSlash(name)}
		if !version.Removed {
			e.mode = modeFile
			if e.id, err = r.git().input(string(version.Data)).text(ctx, "hash-object", "-w", "--stdin", "--path="+e.path); err != nil {
				return nil, err
			}
		}
		entries = append(entries, e)
	}
	return entries, nil
}

func (r *Repo) commitOnHead(ctx context.Context, message string, entries []entry) (parent, commit string, err error) {
	if parent, err = r.Resolve(ctx, "HEAD"); err != nil {
		return "", "", err
	}
	tree, err := r.amend(ctx, r.orEmpty(parent), entries)
	if err != nil {
		return "", "", err
	}
	if was, err := r.trees(ctx, r.orEmpty(parent)); err != nil || was[0] == tree {
		return "", "", err
	}
	c := r.git().input(message + "\n")
	if commit, err = c.text(ctx, commitArgs(tree, parent)...); err != nil { // no identity is set
		commit, err = c.with(ownIdentity...).text(ctx, commitArgs(tree, parent)...)
	}
	return parent, commit, err
}
