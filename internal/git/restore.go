package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Restore makes the workspace's files exactly those of commit. Ignored files and what a snapshot would skip as heavy
// stay. The workspace's HEAD, branch and index become head, so git reads there as it does in the user's checkout.
func (w *Workspace) Restore(ctx context.Context, head Head, commit string) error {
	if w.inPlace {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.makeFolder(); err != nil {
		return err
	}
	isNew := !exists(w.git().index) // so git writes every file
	// Removing an ignore file, a nested repository or a link can uncover more to remove.
	const maxPasses = 20
	for range maxPasses {
		found, err := w.checkOut(ctx, commit)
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
			if err := errors.Join(w.writeGitDir(ctx, head), os.WriteFile(w.restoredMark(), []byte(commit), 0o644)); err != nil || !isNew {
				return err
			}
			return w.MarkFresh(commit)
		}
	}
	return fmt.Errorf("files keep appearing in the workspace %s: stop what is writing there, or delete the folder", w.Dir)
}

// checkOut makes the tracked files those of commit, and scans for the rest.
func (w *Workspace) checkOut(ctx context.Context, commit string) (scan, error) {
	index := w.git()
	w.unlockIndex()
	file := w.repo.readIndex(index.index)
	if file == nil {
		w.dropAgentIndex()
	}
	found, sure, err := w.quickScan(ctx, index, file, everyFile)
	if err != nil {
		return scan{}, err
	}
	intact := sure && found.intact() && file.tree != ""
	if intact && w.repo.hasTree(ctx, commit, file.tree) {
		return found, nil
	}
	// Given two trees, git touches only the files that differ between them.
	depth := namesOnly
	if !intact || index.run(ctx, "read-tree", "--reset", filesToo, file.tree, w.repo.orEmpty(commit)) != nil {
		depth = everyFile
		if err := w.readTree(ctx, index, filesToo, commit); err != nil {
			return scan{}, err
		}
	}
	return w.scan(ctx, index, w.repo.readIndex(index.index), depth)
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
