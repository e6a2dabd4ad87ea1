package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"loopgate/internal/atomicfile"
	"loopgate/internal/text"
)

// progress sorts the edits of a shift by what is on disk.
type progress struct {
	pending, done []edit
	blocked       []string // neither the old content nor the new, or with something in the way
	seen          stamps
}

// stamps are how files looked before they were compared, to catch a save made while the landing is under way.
type stamps map[string]fs.FileInfo

func (s stamps) outdated(root, name string) bool {
	then, now := s[name], inspect(root, name)
	if !storable(then) || !storable(now) {
		return storable(then) != storable(now)
	}
	return !os.SameFile(then, now) || then.Size() != now.Size() || !then.ModTime().Equal(now.ModTime())
}

// obstacles lists the paths of a fresh plan that cannot be written without destroying something git does not have.
func (r *Repo) obstacles(ctx context.Context, shift Shift) ([]string, error) {
	files, err := r.compareFiles(ctx, shift)
	return slices.Sorted(slices.Values(append(files.blocked, pathsOf(files.done)...))), err
}

func (r *Repo) compareFiles(ctx context.Context, shift Shift) (progress, error) {
	edits, err := r.edits(ctx, shift.From, shift.To)
	if err != nil || len(edits) == 0 {
		return progress{}, err
	}
	files := progress{seen: stamps{}}
	var sources []entry
	for _, e := range edits {
		sources = append(sources, e.from)
		files.seen[e.path()] = inspect(r.Root, e.path())
	}
	isOld, err := r.onDisk(ctx, sources)
	if err != nil {
		return progress{}, err
	}
	isNew, err := r.onDisk(ctx, slices.DeleteFunc(targetsOf(edits), func(e entry) bool { return isOld[e.path] }))
	if err != nil {
		return progress{}, err
	}
	var staged listing
	for _, e := range edits {
		name := e.path()
		switch {
		case e.from.mode == modeSubmodule || e.to.mode == modeSubmodule:
			files.blocked = append(files.blocked, name)
		case isOld[name]:
			files.pending = append(files.pending, e)
		case isNew[name]:
			files.done = append(files.done, e)
		default:
			if staged == nil {
				if staged, err = r.git().list(ctx); err != nil {
					return progress{}, err
				}
			}
			// A file that a sparse checkout leaves out is brought in.
			if now := staged.find(name); now.skipWorktree && now.entry == e.from && inspect(r.Root, name) == nil {
				files.pending = append(files.pending, e)
			} else {
				files.blocked = append(files.blocked, name)
			}
		}
	}
	var obstructed []string
	files.pending, obstructed = r.unobstructed(files.pending)
	files.blocked = append(files.blocked, obstructed...)
	return files, nil
}

// onDisk returns the paths at which the checkout has just these entries. A folder counts as no file.
func (r *Repo) onDisk(ctx context.Context, entries []entry) (map[string]bool, error) {
	matches := map[string]bool{}
	var present []entry
	for _, e := range entries {
		info := inspect(r.Root, e.path)
		if e.absent() {
			matches[e.path] = info == nil || info.IsDir()
		} else if storable(info) {
			present = append(present, e)
		}
	}
	if len(present) == 0 {
		return matches, nil
	}
	index, discard, err := r.emptyIndex()
	if err != nil {
		return nil, err
	}
	defer discard()
	if err := r.put(ctx, index, present); err != nil {
		return nil, err
	}
	if err := index.refresh(ctx); err != nil {
		return nil, err
	}
	names, err := index.records(ctx, "diff-files", "-z", "--name-only", "--ignore-submodules=all")
	differs := setOf(names)
	for _, e := range present {
		matches[e.path] = !differs[e.path] || r.verbatim(r.Root, e)
	}
	return matches, err
}

// unobstructed sets apart the edits that would need a folder where a file is, or a file where a folder is, unless
// the edits themselves clear the place.
func (r *Repo) unobstructed(edits []edit) (free []edit, obstructed []string) {
	leaving := map[string]bool{}
	for _, e := range edits {
		leaving[e.path()] = e.to.absent()
	}
	for _, e := range edits {
		if e.to.absent() || r.hasRoom(e, leaving) {
			free = append(free, e)
		} else {
			obstructed = append(obstructed, e.path())
		}
	}
	return free, obstructed
}

func (r *Repo) hasRoom(e edit, leaving map[string]bool) bool {
	for folder := range folders(e.path()) {
		if file := filepath.Join(r.Root, folder); !isFolder(file) {
			return !exists(file) || leaving[folder]
		}
	}
	place := filepath.Join(r.Root, e.path())
	return !isFolder(place) || filepath.WalkDir(place, func(file string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && !leaving[e.path()+filepath.ToSlash(strings.TrimPrefix(file, place))] {
			return fs.ErrExist
		}
		return err
	}) == nil
}

// unwritable names a folder that would stop these edits halfway.
func (r *Repo) unwritable(edits []edit) error {
	for _, e := range edits {
		dir := filepath.Dir(filepath.Join(r.Root, e.path()))
		for dir != r.Root && !isFolder(dir) {
			dir = filepath.Dir(dir)
		}
		if err := unix.Access(dir, unix.W_OK|unix.X_OK); err != nil {
			return fmt.Errorf("cannot write %s, so nothing was changed: %w; make the folder %s yours and writable", e.path(), err, dir)
		}
	}
	return nil
}

// writeFiles makes these edits in the checkout. Git first writes the new files aside, so a full disk or a failing
// filter stops the landing before it begins; then each is renamed in, so a kill never leaves half a file.
// Where exact has a file, it is written in place of git's.
func (r *Repo) writeFiles(ctx context.Context, tree string, edits []edit, seen stamps, exact func(entry) string) error {
	if len(edits) == 0 {
		return nil
	}
	aside, discard, err := r.emptyIndex()
	if err != nil {
		return err
	}
	defer discard()
	aside.dir = filepath.Join(r.gitDir, "loopgate", "landing")
	if err := errors.Join(os.RemoveAll(aside.dir), os.MkdirAll(aside.dir, 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(aside.dir)
	// The whole tree is read for its .gitattributes.
	if err := aside.run(ctx, "read-tree", tree); err != nil {
		return err
	}
	writes := slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return e.to.absent() })
	aside.config = []string{"lfs.skipDownloadErrors=false"} // or a pointer would land in place of the file
	fromGit := slices.DeleteFunc(slices.Clone(writes), func(e edit) bool { return exact(e.to) != "" })
	if err := aside.input(terminated(pathsOf(fromGit))).run(ctx, "checkout-index", "-z", "--stdin"); err != nil {
		return err
	}
	for _, e := range writes {
		if original := exact(e.to); original != "" {
			if err := copyExactly(original, filepath.Join(aside.dir, e.path())); err != nil {
				return err
			}
		}
	}
	if saved := slices.DeleteFunc(pathsOf(edits), func(name string) bool { return !seen.outdated(r.Root, name) }); len(saved) > 0 {
		return fmt.Errorf("%w: %s", ErrMoved, text.Few(saved))
	}
	for _, e := range edits {
		if e.to.absent() {
			if err := os.Remove(filepath.Join(r.Root, e.path())); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			// Last, so that a folder which gets new files stays the one that the user's shell is in.
			defer pruneAbove(r.Root, e.path())
		}
	}
	for _, e := range writes {
		if err := install(filepath.Join(aside.dir, e.path()), filepath.Join(r.Root, e.path()), e, exact(e.to) != ""); err != nil {
			return fmt.Errorf("land %s: %w", e.path(), err)
		}
	}
	return nil
}

func install(from, to string, e edit, isOriginal bool) error {
	source, err := os.Lstat(from)
	if err != nil {
		return err
	}
	perm := source.Mode()
	if old, err := os.Lstat(to); err == nil && old.IsDir() {
		if err := removeEmptyFolders(to); err != nil {
			return err
		}
	} else if err == nil && old.Mode().IsRegular() && source.Mode().IsRegular() && (!isOriginal || e.from.mode == e.to.mode) {
		// Git knows only the executable bit. A private file stays private.
		perm = old.Mode()
		if e.from.mode != e.to.mode {
			if perm &^= 0o111; e.to.mode == modeExecutable {
				perm |= perm & 0o444 >> 2
			}
		}
		if err := os.Chmod(from, perm); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if err := os.Rename(from, to); !errors.Is(err, syscall.EXDEV) {
		return err
	}
	// The git folder of a linked worktree may be on another file system.
	if target, err := os.Readlink(from); err == nil {
		_ = os.Remove(to)
		return os.Symlink(target, to)
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return atomicfile.Write(to, data, perm)
}

// removeEmptyFolders fails rather than delete a file.
func removeEmptyFolders(dir string) error {
	children, _ := os.ReadDir(dir)
	for _, child := range children {
		if child.IsDir() {
			if err := removeEmptyFolders(filepath.Join(dir, child.Name())); err != nil {
				return err
			}
		}
	}
	return os.Remove(dir)
}
