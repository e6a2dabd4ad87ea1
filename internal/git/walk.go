package git

import (
	"errors"
	"runtime"
	"slices"
	"sort"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// depth is how closely a walk looks.
type depth bool

const (
	everyFile depth = false
	namesOnly depth = true // the tracked files are known to be as the index has them
)

// walk is how the folders of an index differ from it, going by lstat alone.
type walk struct {
	index *indexFile
	depth depth

	suspects []suspect // tracked files that may have changed
	missing  []string
	others   []string // names that the index lacks, in folders that it has
	odd      bool     // something was unreadable, or is no longer the kind of thing that it was

	mu      sync.Mutex
	helpers chan struct{}
	running sync.WaitGroup
}

type suspect struct {
	entry
	sizeDiffers  bool // from a size that the index knows: zero also stands for unknown
	stampDiffers bool // in a way that git sees
	gitReads     bool // git will compare the content, whatever the stamp says
	size         int64
}

// walkIndex visits folders in parallel, and follows no link below root.
func walkIndex(root string, index *indexFile, depth depth) *walk {
	w := &walk{index: index, depth: depth, helpers: make(chan struct{}, 2*runtime.GOMAXPROCS(0))}
	if fd, err := unix.Open(root, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0); err != nil {
		w.odd = true
	} else {
		w.folder(fd, "", 0, len(index.entries))
	}
	w.running.Wait()
	return w
}

func (w *walk) note(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

// folder looks at the entries from..to, which are all that lie under prefix, and closes fd.
func (w *walk) folder(fd int, prefix string, from, to int) {
	defer unix.Close(fd)
	entries := w.index.entries
	present := make([]string, 0, min(to-from, 64))
	for i := from; i < to; {
		name, _, deeper := strings.Cut(entries[i].path[len(prefix):], "/")
		end := i + 1
		var err error
		if deeper {
			inner := entries[i].path[:len(prefix)+len(name)+1]
			end = i + sort.Search(to-i, func(n int) bool { return !strings.HasPrefix(entries[i+n].path, inner) })
			err = w.descend(fd, name, inner, i, end)
		} else if w.depth == everyFile {
			err = w.file(fd, name, i)
		}
		if err == nil {
			present = append(present, name)
		} else {
			w.lose(entries[i:end], err)
		}
		i = end
	}
	w.listOthers(fd, prefix, present)
}

func (w *walk) descend(parent int, name, prefix string, from, to int) error {
	fd, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	select {
	case w.helpers <- struct{}{}:
		w.running.Go(func() {
			w.folder(fd, prefix, from, to)
			<-w.helpers
		})
	default:
		w.folder(fd, prefix, from, to)
	}
	return nil
}

func (w *walk) lose(entries listing, why error) {
	w.note(func() {
		for _, e := range entries {
			w.missing = append(w.missing, e.path)
			w.odd = w.odd || !errors.Is(why, unix.ENOENT) || e.mode == modeSubmodule
		}
	})
}

var errOtherKind = errors.New("another kind of file")

func (w *walk) file(fd int, name string, i int) error {
	var stat unix.Stat_t
	if err := unix.Fstatat(fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return err
	}
	e, was := &w.index.entries[i].entry, w.index.stamps[i]
	switch kind := stat.Mode & unix.S_IFMT; {
	case e.mode == modeSubmodule && kind == unix.S_IFDIR:
		return nil
	case e.mode == modeLink && kind == unix.S_IFLNK:
	case kind != unix.S_IFREG || e.mode != modeFile && e.mode != modeExecutable:
		return errOtherKind
	case (stat.Mode&0o100 != 0) != (e.mode == modeExecutable):
		return errOtherKind // whether that counts is up to core.fileMode
	}
	is := stamp{
		coarse{uint32(stat.Ctim.Sec), uint32(stat.Mtim.Sec), uint32(stat.Ino), uint32(stat.Size)},
		uint32(stat.Ctim.Nsec), uint32(stat.Mtim.Nsec),
	}
	// A file as young as the index may have been written again before the clock moved.
	racy := stat.Mtim.Sec >= w.index.written.Unix()
	if is != was || racy || stat.Ctim.Nano() >= w.index.written.UnixNano() {
		found := suspect{*e, is.size != was.size && was.size != 0, is.coarse != was.coarse, racy, stat.Size}
		w.note(func() { w.suspects = append(w.suspects, found) })
	}
	return nil
}

func (w *walk) listOthers(fd int, prefix string, present []string) {
	var buffer [8 << 10]byte
	names := make([]string, 0, len(present)+4)
	for {
		n, err := unix.ReadDirent(fd, buffer[:])
		if err != nil {
			w.note(func() { w.odd = true })
		}
		if n <= 0 {
			break
		}
		_, _, names = unix.ParseDirent(buffer[:n], -1, names)
	}
	extra := len(names) - len(present)
	if extra == 0 {
		return
	}
	tracked, folded := setOf(present), map[string]bool{}
	for _, name := range present {
		folded[strings.ToLower(name)] = true
	}
	names = slices.DeleteFunc(names, func(name string) bool { return tracked[name] })
	w.note(func() {
		// Where two spellings may name one file, git knows which do.
		w.odd = w.odd || len(names) != extra
		for _, name := range names {
			w.odd = w.odd || folded[strings.ToLower(name)]
			if name != ".git" {
				w.others = append(w.others, prefix+name)
			}
		}
	})
}
