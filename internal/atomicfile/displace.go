package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Displace is Write for a file that others may be writing: whatever was at path in that instant is left at aside,
// for the caller to look at and remove.
func Displace(path, aside string, data []byte, perm fs.FileMode) error {
	if err := Create(aside, data, perm); err != nil {
		return err
	}
	if exchange(aside, path) == nil {
		syncFolder(filepath.Dir(path))
		return nil
	}
	// The file has gone, or the file system cannot exchange two names.
	if err := os.Remove(aside); err != nil {
		return err
	}
	if os.Link(path, aside) == nil {
		return Write(path, data, perm)
	}
	if old, err := os.ReadFile(path); err == nil {
		if err := Create(aside, old, perm); err != nil {
			return err
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return Write(path, data, perm)
}
