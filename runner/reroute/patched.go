package reroute

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// DropPatched makes afresh each stand-in that has been written to since a time, and reports whether there was one. The
// checks run its programs and packages, and none of it lands.
func (m *Map) DropPatched(since time.Time) (dropped bool, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, standIn := range within(m.private(), "python-*") {
		if !writtenSince(standIn, since) {
			continue
		}
		dropped, err = true, errors.Join(err, os.RemoveAll(standIn))
		for _, e := range m.standIns {
			if e.standIn == standIn {
				err = errors.Join(err, m.build(e))
			}
		}
	}
	return dropped, err
}

// writtenSince goes by ctime, which a program cannot set back. Merely running Python writes bytecode.
func writtenSince(root string, since time.Time) (written bool) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		var stat unix.Stat_t
		switch {
		case entry == nil:
		case entry.IsDir() && entry.Name() == "__pycache__":
			return fs.SkipDir
		case !entry.IsDir() && unix.Lstat(path, &stat) == nil && stat.Ctim.Nano() > since.UnixNano():
			written = true
			return fs.SkipAll
		}
		return nil
	})
	return written
}
