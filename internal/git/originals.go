package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"loopgate/internal/text"
)

// A blob is not the whole of a file: git drops its permissions, its line endings and whatever a clean filter strips.
// So a landing first copies the files that it replaces, and an undo puts back those copies.

// originals is a folder of such copies, laid out like the checkout.
type originals string

func (r *Repo) originalsRoot(ref string) string {
	return filepath.Join(r.CommonDir, "loopgate", "replaced", ref)
}

// What can replace a file.
const (
	byLanding = "landing"
	byUndo    = "undo"
)

// originalsOf is where a landing, or its undo, keeps what it replaces.
func (r *Repo) originalsOf(l Landing, by string) originals {
	return originals(filepath.Join(r.originalsRoot(l.Ref), by+"-"+l.ID[:min(len(l.ID), 7)]))
}

func (o originals) path(name string) string { return filepath.Join(string(o), name) }

// of takes the entries that were replaced, and returns what finds the copy of one. Landings of 0.1.0 kept none.
func (o originals) of(replaced []entry) func(entry) string {
	copies := map[entry]string{}
	for _, e := range replaced {
		if info := inspect(string(o), e.path); info != nil && info.Mode().IsRegular() && !e.absent() {
			copies[e] = o.path(e.path)
		}
	}
	return func(e entry) string { return copies[e] }
}

// keep copies the files that these edits replace, and the folders above them or in their way.
func (o originals) keep(root string, edits []edit) error {
	for _, e := range edits {
		for folder := range folders(e.path()) {
			if info := inspect(root, folder); info != nil && info.IsDir() {
				if err := makeFolderLike(o.path(folder), info); err != nil {
					return err
				}
			}
		}
		if inspect(root, e.path()) == nil {
			continue
		}
		err := filepath.Walk(filepath.Join(root, e.path()), func(file string, info fs.FileInfo, err error) error {
			switch copied := o.path(strings.TrimPrefix(file, root)); {
			case err == nil && info.IsDir():
				return makeFolderLike(copied, info)
			case err == nil && info.Mode().IsRegular():
				return copyExactly(file, copied)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// makeFolderLike keeps the folder open to its owner, as one that a landing can change has to be.
func makeFolderLike(dir string, model fs.FileInfo) error {
	return errors.Join(os.MkdirAll(dir, 0o700), os.Chmod(dir, model.Mode()|0o700))
}

func copyExactly(from, to string) error {
	info, err := os.Stat(from)
	if err == nil {
		err = errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.RemoveAll(to))
	}
	if err == nil {
		err = errors.Join(copyFile(from, to), os.Chmod(to, info.Mode()))
	}
	return err
}

// lostFolders returns a function that brings back, once these edits are made, the kept folders that they concern: one
// that the landing removed with its last file, or one that was empty before the landing filled it.
func (o originals) lostFolders(root string, edits []edit) (restore func()) {
	edited, above := setOf(pathsOf(edits)), map[string]bool{}
	for name := range edited {
		for folder := range folders(name) {
			above[folder] = true
		}
	}
	var kept []string
	stood := map[string]bool{}
	_ = filepath.WalkDir(string(o), func(dir string, d fs.DirEntry, _ error) error {
		if name, isBelow := strings.CutPrefix(dir, string(o)+"/"); isBelow && d.IsDir() && (above[name] || within(edited, name)) {
			kept, stood[name] = append(kept, name), isFolder(filepath.Join(root, name))
		}
		return nil
	})
	return func() {
		for _, name := range kept {
			dir := filepath.Join(root, name)
			if model, err := os.Stat(o.path(name)); err == nil && (os.Mkdir(dir, 0o700) == nil || !stood[name] && isFolder(dir)) {
				_ = os.Chmod(dir, model.Mode()) // the files are back, whatever becomes of this
			}
		}
	}
}

// keptNote tells where the part of these files is that a filter keeps from git.
func (o originals) keptNote(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "A git filter drops part of " + text.Few(names) + ", so what you had there is kept whole in " + string(o) + " until `loopgate clean` removes the run."
}
