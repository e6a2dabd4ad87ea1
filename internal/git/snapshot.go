package git

import (
	"context"
	"fmt"
	"slices"
)

// Snapshot is a folder's files at one moment, stored as a commit in the user's repository. Its .loops/ is always
// that of its parent.
type Snapshot struct {
	Commit    string   `json:"commit"`
	Tree      string   `json:"tree"`
	Skipped   []Heavy  `json:"skipped,omitempty"`   // left out: heavy paths, and edits inside submodules
	Hidden    []string `json:"hidden,omitempty"`    // left out by an ignore rule that the parent does not have
	Ignored   []string `json:"ignored,omitempty"`   // all that is ignored, but for dependency folders and caches; a folder ends in a slash
	Installed []string `json:"installed,omitempty"` // the ignored dependency folders
}

// Snapshot stores the checkout as it is now, uncommitted and untracked files included, on top of HEAD. It is kept
// at refs/loopgate/<ref>, unless ref is empty.
func (r *Repo) Snapshot(ctx context.Context, ref string) (Snapshot, error) {
	head, err := r.Resolve(ctx, "HEAD")
	if err != nil {
		return Snapshot{}, err
	}
	index, discard, err := r.copyOfIndex()
	if err != nil {
		return Snapshot{}, err
	}
	defer discard()
	file := r.indexAt(ctx, index, head)
	if file == nil {
		if err := r.unstageLoops(ctx, index, head); err != nil {
			return Snapshot{}, err
		}
		file = r.readIndex(index.index)
	}
	checkout := r.InPlace()
	checkout.usersOwn = true
	return checkout.capture(ctx, index, file, head, ref)
}

func (r *Repo) unstageLoops(ctx context.Context, index call, head string) error {
	records, err := index.records(ctx, append([]string{"diff-index", "--cached", "-z", "--no-renames", r.orEmpty(head), "--", loopsDir}, literals(r.withheldNames())...)...)
	if err != nil {
		return err
	}
	var committed []entry
	for _, e := range parseEdits(records) {
		committed = append(committed, e.from)
	}
	return r.put(ctx, index, committed)
}

// Snapshot stores the workspace's files on top of parent. It is kept at refs/loopgate/<ref>, unless ref is empty.
// A file of parent counts even if it is ignored, or was moved to where it would be left out. If nothing has
// changed in a private workspace and nothing is to be kept, the snapshot is parent itself.
func (w *Workspace) Snapshot(ctx context.Context, parent, ref string) (Snapshot, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	index := w.git()
	if w.inPlace {
		copied, discard, err := w.repo.copyOfIndex()
		if err != nil {
			return Snapshot{}, err
		}
		defer discard()
		index = copied
	} else if !isFolder(w.Dir) {
		return Snapshot{}, fmt.Errorf("the workspace %s was deleted or replaced: resume the run to make it again", w.Dir)
	}
	w.unlockIndex()
	file := w.repo.indexAt(ctx, index, parent)
	if file == nil {
		if err := w.readTree(ctx, index, indexOnly, parent); err != nil {
			return Snapshot{}, err
		}
		file = w.repo.readIndex(index.index)
	}
	return w.capture(ctx, index, file, parent, ref)
}

func (w *Workspace) capture(ctx context.Context, index call, file *indexFile, parent, ref string) (Snapshot, error) {
	found, err := w.scan(ctx, index, file, everyFile)
	if err != nil {
		return Snapshot{}, err
	}
	if err := index.update(ctx, found.deleted, "--force-remove"); err != nil {
		return Snapshot{}, err
	}
	if err := index.update(ctx, slices.Concat(found.modified, found.untracked), "--add", "--remove", "--replace"); err != nil {
		return Snapshot{}, err
	}
	if err := w.keepMoved(ctx, index, file, &found); err != nil {
		return Snapshot{}, err
	}
	inSubmodules, err := w.captureSubmodules(ctx, index, found.tracked, ref)
	if err != nil {
		return Snapshot{}, err
	}
	snapshot := Snapshot{Skipped: append(found.skipped, inSubmodules...)}
	scale := newScale(w.Dir, found.tracked)
	snapshot.Ignored = slices.DeleteFunc(slices.Clone(found.ignored), func(name string) bool {
		return scale.inCache(name) || scale.dependencyFolder(name) != ""
	})
	for _, name := range found.ignored {
		if scale.dependencyFolder(name) != "" {
			snapshot.Installed = append(snapshot.Installed, name)
		}
	}
	if snapshot.Hidden, err = w.hidden(ctx, parent, found); err != nil {
		return Snapshot{}, err
	}
	whole := !found.overlooked && len(found.nested)+len(found.tracked.submodules()) == 0
	if whole && found.intact() && found.quick && len(found.untracked) == 0 && w.repo.hasTree(ctx, parent, file.tree) {
		snapshot.Tree = file.tree
	} else if snapshot.Tree, err = index.text(ctx, "write-tree"); err != nil {
		return Snapshot{}, err
	}
	if ref == "" && !w.inPlace && w.repo.hasTree(ctx, parent, snapshot.Tree) {
		snapshot.Commit = parent
		return snapshot, nil
	}
	if snapshot.Commit, err = w.repo.store(ctx, "loopgate snapshot "+ref, snapshot.Tree, parent); err != nil {
		return Snapshot{}, err
	}
	return snapshot, w.repo.Keep(ctx, ref, snapshot.Commit)
}
