package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// look is what the last Snapshot learnt, if it left the index just as the tracked files are. A Restore uses it up.
type look struct {
	began  time.Time
	tidyAt string // the tree that the workspace holds, if there is nothing to sweep away either
}

// lookLasts is how long a snapshot's look is believed. After a longer gap, such as a suspended process makes, a person
// may have been at the files.
const lookLasts = 5 * time.Second

func (l look) recent() bool {
	age := time.Since(l.began)
	return age >= 0 && age < lookLasts
}

// Looked reports whether RestoreAtOnce has a look to use, of a workspace that is still there.
func (w *Workspace) Looked() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.look.recent() && exists(w.git().index) && isFolder(filepath.Join(w.Dir, ".git"))
}

// LookAhead opens the workspace at dir and looks it over for RestoreAtOnce, before the commit to restore is known. It
// changes no file there but for .git. It returns nil unless the workspace is tidy and just as its index has it.
func (r *Repo) LookAhead(ctx context.Context, dir string) *Workspace {
	if !r.hasWorkspace(dir) {
		return nil // opening would make it, and the next to open it would not know that it is Fresh
	}
	w, err := r.Workspace(ctx, dir)
	if err != nil {
		return nil
	}
	w.unlockIndex()
	began, file := time.Now().Round(0), r.readIndex(w.git().index)
	found, sure, err := w.quickScan(ctx, w.git(), file, everyFile)
	if err != nil || !sure || !found.intact() || len(found.untracked)+len(found.litter)+len(found.skipped)+len(found.tracked.submodules()) > 0 {
		return nil
	}
	w.look = look{began, file.tree}
	return w
}

// Restore makes the workspace's files exactly those of commit. Ignored files and what a snapshot would skip as heavy
// stay. The workspace's HEAD, branch and index become head, so git reads there as it does in the user's checkout.
func (w *Workspace) Restore(ctx context.Context, head Head, commit string) error {
	return w.restore(ctx, head, commit, false)
}

// RestoreAtOnce is Restore for a caller that has run nothing and moved nothing in the workspace since its last
// Snapshot or LookAhead. The look that was taken then serves for both.
func (w *Workspace) RestoreAtOnce(ctx context.Context, head Head, commit string) error {
	return w.restore(ctx, head, commit, true)
}

func (w *Workspace) restore(ctx context.Context, head Head, commit string, atOnce bool) error {
	if w.inPlace {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	last, depth := w.look, everyFile
	w.look = look{}
	if err := w.makeFolder(); err != nil {
		return err
	}
	if atOnce && last.recent() {
		if w.repo.hasTree(ctx, commit, last.tidyAt) {
			return w.writeGitDir(ctx, head)
		}
		depth = namesOnly
	} else {
		last = look{}
	}
	// Removing an ignore file, a nested repository or a link can uncover more to remove.
	const maxPasses = 20
	for range maxPasses {
		found, err := w.checkOut(ctx, commit, depth, last.tidyAt)
		if err != nil {
			return err
		}
		again, err := w.sweep(found)
		if err != nil {
			return err
		}
		if !again {
			if err := w.restoreSubmodules(ctx, found.tracked); err != nil {
				return err
			}
			return w.writeGitDir(ctx, head)
		}
		depth, last = everyFile, look{}
	}
	return fmt.Errorf("files keep appearing in the workspace %s: stop what is writing there, or delete the folder", w.Dir)
}

// checkOut makes the tracked files those of commit, and scans for the rest. TidyAt is that of a look which still holds.
func (w *Workspace) checkOut(ctx context.Context, commit string, depth depth, tidyAt string) (scan, error) {
	index := w.git()
	w.unlockIndex()
	file := w.repo.readIndex(index.index)
	if file == nil {
		w.dropAgentIndex()
	}
	tidy := file != nil && tidyAt != "" && file.tree == tidyAt
	intact := tidy
	if !intact {
		found, sure, err := w.quickScan(ctx, index, file, depth)
		if err != nil {
			return scan{}, err
		}
		if intact = sure && found.intact() && file.tree != ""; intact && w.repo.hasTree(ctx, commit, file.tree) {
			return found, nil
		}
	}
	// Given two trees, git touches only the files that differ between them.
	depth = namesOnly
	if !intact || index.run(ctx, "read-tree", "--reset", filesToo, file.tree, w.repo.orEmpty(commit)) != nil {
		depth = everyFile
		if err := w.readTree(ctx, index, filesToo, commit); err != nil {
			return scan{}, err
		}
	} else if tidy {
		if edits, err := w.repo.edits(ctx, tidyAt, commit); err != nil || !slices.ContainsFunc(edits, mayUncover) {
			return scan{}, err
		}
	}
	return w.scan(ctx, index, w.repo.readIndex(index.index), depth)
}

// mayUncover reports an edit after which a tidy workspace may have something to sweep away, or a submodule to fill.
func mayUncover(e edit) bool {
	return e.to.absent() || e.to.mode == modeSubmodule || isIgnoreFile(e.path())
}

// sweep deletes what a scan found that does not belong, and reports whether another pass is needed.
func (w *Workspace) sweep(found scan) (again bool, err error) {
	// Stray ignore files go first and alone: one may be exposing a file that should stay.
	strays := slices.DeleteFunc(slices.Clone(found.untracked), func(name string) bool { return !isIgnoreFile(name) })
	again = len(strays) > 0
	if !again {
		strays = slices.Concat(found.untracked, found.litter)
		again = len(strays) > 0 && len(found.modified)+len(found.deleted) > 0
		kept := map[string]bool{}
		for _, heavy := range found.skipped {
			kept[heavy.Path] = true
		}
		for _, folder := range found.nested {
			if !within(kept, folder) {
				strays, again = append(strays, folder+"/.git"), true
			}
		}
	}
	for _, name := range strays {
		name = strings.TrimSuffix(name, "/")
		file := filepath.Join(w.Dir, name)
		if os.RemoveAll(file) != nil {
			unlock(w.Dir)
			if err := os.RemoveAll(file); err != nil {
				return false, err
			}
		}
		pruneAbove(w.Dir, name)
	}
	return again, nil
}
