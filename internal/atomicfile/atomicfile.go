// Package atomicfile is the one place that replaces a file: a reader sees the old content or the new, never a part.
// Layer: plumbing.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces path with data, making its folder if needed.
func Write(path string, data []byte, perm fs.FileMode) error {
	return publish(path, data, perm, true, os.Rename)
}

// WriteUnsynced is Write without the wait for the disk, so a power cut can leave the file old or empty. It suits what
// is made again from a durable record, and what matters only while its writer lives.
func WriteUnsynced(path string, data []byte, perm fs.FileMode) error {
	return publish(path, data, perm, false, os.Rename)
}

// Create is Write for a path that must not exist yet. If it does, the error matches fs.ErrExist.
func Create(path string, data []byte, perm fs.FileMode) error {
	return publish(path, data, perm, true, func(temp, path string) error {
		err := os.Link(temp, path)
		if err == nil || errors.Is(err, fs.ErrExist) {
			return err
		}
		// Some file systems have no hard links: claim the name, then fill it.
		claim, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, perm)
		if err != nil {
			return err
		}
		return errors.Join(claim.Close(), os.Rename(temp, path))
	})
}

func publish(path string, data []byte, perm fs.FileMode, durable bool, move func(temp, path string) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, ".loopgate-tmp-*")
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Chmod(perm)); durable {
		err = errors.Join(err, temp.Sync())
	}
	if err = errors.Join(err, temp.Close()); err == nil {
		err = move(temp.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	if durable {
		syncFolder(dir)
	}
	return nil
}

// syncFolder cannot fail: not every file system can sync a folder, and the file is in place either way.
func syncFolder(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
