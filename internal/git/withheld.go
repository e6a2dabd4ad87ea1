package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Withhold names folders, by their absolute paths, that agents are not to get. A snapshot has of such a folder only
// what its parent has, so nothing in it is ever stored or landed, and a workspace has none of it.
func (r *Repo) Withhold(folders ...string) {
	for _, folder := range folders {
		r.withheld.Store(folder, true)
	}
}

// Withheld lists those folders.
func (r *Repo) Withheld() (folders []string) {
	for folder := range r.withheld.Range {
		folders = append(folders, folder.(string))
	}
	slices.Sort(folders)
	return folders
}

// withheldNames are those inside the checkout, from its root.
func (r *Repo) withheldNames() (names []string) {
	for _, folder := range r.Withheld() {
		if name, inside := strings.CutPrefix(folder, r.Root+"/"); inside {
			names = append(names, name)
		}
	}
	return names
}

// fromParent makes a test for the paths that a snapshot takes from its parent, whatever is on the disk.
func (r *Repo) fromParent() func(name string) bool {
	names := r.withheldNames()
	return func(name string) bool {
		return inLoops(name) || slices.ContainsFunc(names, func(folder string) bool { return holds(folder, name) })
	}
}

func literals(names []string) (pathspecs []string) {
	for _, name := range names {
		pathspecs = append(pathspecs, literal(name))
	}
	return pathspecs
}

// DropWithheld deletes the withheld folders from a private workspace.
func (w *Workspace) DropWithheld() error {
	names := w.repo.withheldNames()
	if w.inPlace || len(names) == 0 {
		return nil
	}
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		if _, missing := root.Lstat(name); missing == nil {
			err = errors.Join(err, root.RemoveAll(name))
		}
	}
	return err
}

// overlookWithheld keeps the workspace's own git from reading withheld files as deleted.
func (w *Workspace) overlookWithheld(ctx context.Context) error {
	names := w.repo.withheldNames()
	if len(names) == 0 {
		return nil
	}
	index := w.git()
	index.index = filepath.Join(w.Dir, ".git", "index")
	tracked, err := index.records(ctx, append([]string{"ls-files", "-z", "--"}, literals(names)...)...)
	if err != nil {
		return err
	}
	return index.update(ctx, tracked, "--skip-worktree")
}

// Stores reports whether the index or any commit has files in a folder of the checkout.
func (r *Repo) Stores(ctx context.Context, folder string) (bool, error) {
	if tracked, err := r.Tracks(ctx, folder); tracked || err != nil {
		return tracked, err
	}
	commit, err := r.git().text(ctx, "rev-list", "--all", "--full-history", "-1", "--", literal(folder))
	return commit != "", err
}
