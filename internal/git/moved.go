package git

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A snapshot leaves out what is ignored, very large or in a dependency folder. A tracked file that was moved to such a
// place would then read as deleted, so this file looks for it there.

// keepMoved adds those files to an index that has the scan's other changes, and corrects the scan. Before is the index
// as it was, or nil.
func (w *Workspace) keepMoved(ctx context.Context, index call, before *indexFile, found *scan) error {
	if len(found.deleted) == 0 {
		return nil
	}
	search := moveSearch{w: w, found: found, leftOut: w.leftOut(*found), to: map[string]string{}}
	if len(search.leftOut) == 0 {
		return nil
	}
	now, err := index.list(ctx)
	if err != nil {
		return err
	}
	search.byGitMove()
	search.byIdentity(before, now)
	search.byFolder()
	var moved []string
	for _, name := range search.to {
		moved = append(moved, name)
	}
	if err := index.update(ctx, moved, "--add", "--replace"); err != nil || len(moved) == 0 {
		return err
	}
	// A folder with a tracked file is part of the project, so the rest of it may count now.
	again, err := w.scanWithGit(ctx, index)
	if err != nil {
		return err
	}
	found.skipped, found.ignored = again.skipped, again.ignored
	return index.update(ctx, again.untracked, "--add", "--replace")
}

// leftOut lists the files that a scan would keep out of a snapshot, and that could land.
func (w *Workspace) leftOut(found scan) map[string]*unix.Stat_t {
	var places []string
	if !w.usersOwn { // what the user moves to an ignored place, they mean to leave out
		places = slices.Concat(found.ignored, found.litter)
	}
	for _, heavy := range found.skipped {
		if heavy.Why != whyNested && heavy.Why != whyRefused {
			places = append(places, heavy.Path)
		}
	}
	files := map[string]*unix.Stat_t{}
	for _, place := range slices.DeleteFunc(places, w.repo.fromParent()) {
		_ = filepath.WalkDir(filepath.Join(w.Dir, place), func(file string, d fs.DirEntry, err error) error {
			var stat unix.Stat_t
			if err == nil && d.IsDir() && (d.Name() == ".git" || exists(filepath.Join(file, ".git"))) {
				return fs.SkipDir
			} else if err == nil && (d.Type().IsRegular() || d.Type() == fs.ModeSymlink) && unix.Lstat(file, &stat) == nil {
				files[strings.TrimPrefix(file, w.Dir+"/")] = &stat
			}
			return nil
		})
	}
	return files
}

type moveSearch struct {
	w       *Workspace
	found   *scan
	leftOut map[string]*unix.Stat_t
	to      map[string]string // by the deleted path
}

// claim never takes a path that the user's checkout has, such as that of a copied .env.
func (s *moveSearch) claim(deleted, name string) {
	if s.to[deleted] == "" && s.leftOut[name] != nil && (s.w.inPlace || !exists(filepath.Join(s.w.repo.Root, name))) {
		s.to[deleted] = name
		delete(s.leftOut, name)
	}
}

// byGitMove goes by what `git mv` wrote in the agent's index, which holds even if the file was rewritten afterwards.
func (s *moveSearch) byGitMove() {
	file := filepath.Join(s.w.Dir, ".git", "index")
	if s.w.inPlace {
		file = filepath.Join(s.w.repo.gitDir, "index")
	}
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return
	}
	staged := map[string][]string{} // by blob, and by the file's name
	if index := s.w.repo.readIndex(file); index != nil {
		for _, e := range index.entries {
			if s.leftOut[e.path] != nil {
				staged[e.id], staged[path.Base(e.path)] = append(staged[e.id], e.path), append(staged[path.Base(e.path)], e.path)
			}
		}
	}
	for _, key := range []func(string) string{func(name string) string { return s.found.tracked.find(name).id }, path.Base} {
		for _, deleted := range s.found.deleted {
			for names := staged[key(deleted)]; len(names) > 0 && s.to[deleted] == ""; names = names[1:] {
				s.claim(deleted, names[0])
				staged[key(deleted)] = names[1:]
			}
		}
	}
}

// byIdentity finds the very file that was renamed, or else a new copy of it. An old copy may be a build's, and one among
// the other files of a dependency folder an installer's.
func (s *moveSearch) byIdentity(before *indexFile, now listing) {
	if before == nil {
		return
	}
	type identity struct{ inode, size, seconds, nanos uint32 }
	renamed, sizes, copied := map[identity]string{}, map[uint32]bool{}, map[string][]string{}
	visible := map[string]int{}
	for _, name := range s.found.untracked {
		visible[now.find(name).id]++
	}
	for _, deleted := range s.found.deleted {
		if i, has := before.entries.search(deleted); has {
			was, id := before.stamps[i], before.entries[i].id
			renamed[identity{was.inode, was.size, was.mtime, was.mtimeNanos}] = deleted
			if visible[id]--; visible[id] < 0 && was.size > 0 {
				sizes[was.size], copied[id] = true, append(copied[id], deleted)
			}
		}
	}
	scale, since := newScale(s.w.Dir, s.found.tracked), s.w.restoredAt()
	copies, lead := map[string][]string{}, map[string]int{} // by how many the copies outnumber a dependency folder's other files
	for name, stat := range s.leftOut {
		if deleted, is := renamed[identity{uint32(stat.Ino), uint32(stat.Size), uint32(stat.Mtim.Sec), uint32(stat.Mtim.Nsec)}]; is {
			s.claim(deleted, name)
			continue
		}
		if sizes[uint32(stat.Size)] && stat.Ctim.Nano() >= since && !scale.inCache(name) {
			copies[name] = copied[s.w.repo.blobID(filepath.Join(s.w.Dir, name))]
		}
		if len(copies[name]) > 0 {
			lead[scale.dependencyFolder(name)]++
		} else {
			lead[scale.dependencyFolder(name)]--
		}
	}
	for _, name := range slices.Sorted(maps.Keys(copies)) {
		if folder := scale.dependencyFolder(name); folder == "" || lead[folder] > 0 {
			for _, deleted := range copies[name] {
				s.claim(deleted, name)
			}
		}
	}
}

// byFolder takes a file to have gone where others of its folder went.
func (s *moveSearch) byFolder() {
	went := map[string][]string{}
	learn := func(from, to string) {
		if path.Base(from) != path.Base(to) {
			return
		}
		for from != "." && to != "." && path.Base(from) == path.Base(to) {
			from, to = path.Dir(from), path.Dir(to)
		}
		if !slices.Contains(went[from], to) {
			went[from] = append(went[from], to)
		}
	}
	named := map[string]string{}
	for _, deleted := range s.found.deleted {
		named[path.Base(deleted)] = deleted
		learn(deleted, s.to[deleted])
	}
	for _, name := range s.found.untracked {
		learn(named[path.Base(name)], name)
	}
	for _, deleted := range s.found.deleted {
		for _, folder := range append(slices.Collect(folders(deleted)), ".") {
			for _, to := range went[folder] {
				s.claim(deleted, path.Join(to, strings.TrimPrefix(deleted, folder+"/")))
			}
		}
	}
}

func (w *Workspace) restoredMark() string { return filepath.Join(w.state, "restored") }

// restoredAt is when Restore last ended, in nanoseconds.
func (w *Workspace) restoredAt() int64 {
	if info, err := os.Stat(w.restoredMark()); err == nil && !w.inPlace {
		return info.ModTime().UnixNano()
	}
	return 0
}
