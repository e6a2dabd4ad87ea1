package git

import (
	"context"
	"errors"
	"io/fs"
)

// ErrNotRegular means that a path is a symbolic link.
var ErrNotRegular = errors.New("is a symbolic link")

// ReadRegular is Read for a file that must not be a link, whose target Read would give as its content.
func (r *Repo) ReadRegular(ctx context.Context, commit, name string, limit int) ([]byte, error) {
	found, err := r.find(ctx, commit, name)
	if err != nil {
		return nil, err
	}
	if found.mode != modeFile && found.mode != modeExecutable {
		return nil, &fs.PathError{Op: "read", Path: name, Err: ErrNotRegular}
	}
	return r.blob(ctx, found.id, limit)
}

// With returns a commit that is base with one regular file put in. It is executable if it was in base.
func (r *Repo) With(ctx context.Context, base, name, content string) (string, error) {
	file := entry{path: name, mode: modeFile}
	old, err := r.find(ctx, base, name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if old.mode == modeExecutable {
		file.mode = modeExecutable
	}
	if file.id, err = r.git().input(content).text(ctx, "hash-object", "-w", "--no-filters", "--stdin"); err != nil {
		return "", err
	}
	tree, err := r.amend(ctx, base, []entry{file})
	if err != nil {
		return "", err
	}
	return r.store(ctx, "loopgate file", tree, base)
}

// Read returns a file of a commit, cut to limit bytes if limit is positive. A missing file is fs.ErrNotExist.
func (r *Repo) Read(ctx context.Context, commit, name string, limit int) ([]byte, error) {
	found, err := r.find(ctx, commit, name)
	if err != nil {
		return nil, err
	}
	return r.blob(ctx, found.id, limit)
}

func (r *Repo) find(ctx context.Context, commit, name string) (entry, error) {
	entries, err := r.listTree(ctx, commit, name)
	if err != nil {
		return entry{}, err
	}
	if len(entries) != 1 || entries[0].path != name || entries[0].mode == modeSubmodule {
		return entry{}, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	return entries[0], nil
}

func (r *Repo) blob(ctx context.Context, id string, limit int) ([]byte, error) {
	out := capped{limit: limit}
	err := r.git().stream(ctx, &out, "cat-file", "blob", id)
	return out.data, err
}
