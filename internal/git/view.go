package git

import (
	"context"
	"path/filepath"
)

// This file sets how git, run inside a workspace, reads the work there. The files are not touched.

// Staging is a way for work to be uncommitted.
type Staging int

// The stagings.
const (
	Untracked Staging = iota // as agents see it
	Unstaged                 // the same, after `git add --intent-to-add`
	Staged
)

// Draft makes a commit of a snapshot's files on top of parent, unsigned and on no branch. It is the user's, if they have
// an identity.
func (r *Repo) Draft(ctx context.Context, snapshot, parent, message string) (string, error) {
	args, c := commitArgs(snapshot+"^{tree}", parent), r.git().input(commitMessage(message))
	if commit, err := c.text(ctx, args...); err == nil {
		return commit, nil
	}
	return c.with(ownIdentity...).text(ctx, args...)
}

// ShowCommitted makes work the HEAD of a workspace that was restored to its files. The branch of base stays where it is,
// unless work is on it.
func (w *Workspace) ShowCommitted(ctx context.Context, base, work Head) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.writeGitDirWith(ctx, w.git().index, base, work)
}

// ShowUncommitted makes base the HEAD of a workspace that was restored to snapshot.
func (w *Workspace) ShowUncommitted(ctx context.Context, base Head, snapshot string, staging Staging) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if staging == Staged {
		return w.writeGitDirWith(ctx, w.git().index, base, base)
	}
	if err := w.writeGitDir(ctx, base); err != nil || staging == Untracked {
		return err
	}
	edits, err := w.repo.edits(ctx, base.Commit, snapshot)
	var added []string
	for _, e := range edits {
		if e.from.absent() && storable(inspect(w.Dir, e.path())) {
			added = append(added, literal(e.path()))
		}
	}
	if len(added) == 0 {
		return err
	}
	index := w.git().input(terminated(added))
	index.index = filepath.Join(w.Dir, ".git", "index")
	return index.run(ctx, "add", "--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul")
}
