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

// Strays lists each file in the workspace that the last Restore did not put there, ignored ones included. A nested
// repository is one name that ends in a slash.
func (w *Workspace) Strays(ctx context.Context) ([]string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.git().records(ctx, "ls-files", "-z", "--others")
}
