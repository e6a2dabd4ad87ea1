package git

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"strings"
)

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

func isFolder(file string) bool {
	info, err := os.Lstat(file)
	return err == nil && info.IsDir()
}

func isEmpty(dir string) bool {
	names, _ := os.ReadDir(dir)
	return len(names) == 0
}

// folders yields the folders above name, outermost first.
func folders(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(name) {
			if name[i] == '/' && !yield(name[:i]) {
				return
			}
		}
	}
}

// inspect is Lstat as git sees it: nothing exists beyond a symbolic link. It returns nil for a missing path.
func inspect(root, name string) fs.FileInfo {
	for folder := range folders(name) {
		if !isFolder(filepath.Join(root, folder)) {
			return nil
		}
	}
	info, err := os.Lstat(filepath.Join(root, name))
	if err != nil {
		return nil
	}
	return info
}

func storable(info fs.FileInfo) bool {
	return info != nil && (info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0)
}

// unlock gives the owner back the right to change every folder under dir. What it cannot fix fails the next step.
func unlock(dir string) {
	_ = filepath.WalkDir(dir, func(file string, d fs.DirEntry, _ error) error {
		if d != nil && d.IsDir() {
			if info, err := d.Info(); err == nil && info.Mode()&0o700 != 0o700 {
				_ = os.Chmod(file, info.Mode()|0o700)
			}
		}
		return nil
	})
}

func removeAll(file string) error {
	if os.RemoveAll(file) == nil {
		return nil
	}
	unlock(file)
	return os.RemoveAll(file)
}

// pruneAbove removes the folders that deleting name has left empty.
func pruneAbove(root, name string) {
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if dir := filepath.Join(root, folder); !isFolder(dir) || os.Remove(dir) != nil {
			return
		}
	}
}

// copyFile keeps the modification time: git compares an index's with those of its files to catch an edit made in
// the same second. A missing source is no error.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// blobID hashes a regular file's bytes as git would with no filter, and returns "" for anything else.
func (r *Repo) blobID(file string) string {
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	source, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer source.Close()
	return r.hashBlob(source, info.Size())
}

func (r *Repo) hashBlob(content io.Reader, size int64) string {
	sum := sha1.New()
	if r.format == "sha256" {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "blob %d\x00", size)
	if _, err := io.Copy(sum, content); err != nil {
		return ""
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// verbatim reports that the file is e byte for byte. Git still calls such a file modified when it was committed
// against its own attributes, with CRLF under `text` for example.
func (r *Repo) verbatim(root string, e entry) bool {
	info := inspect(root, e.path)
	if info == nil || !strings.HasPrefix(e.mode, "100") || (info.Mode()&0o100 != 0) != (e.mode == modeExecutable) {
		return false
	}
	return r.blobID(filepath.Join(root, e.path)) == e.id
}

// sameLink reports that the file is a link to where e points.
func (r *Repo) sameLink(root string, e entry) bool {
	target, err := os.Readlink(filepath.Join(root, e.path))
	return err == nil && e.mode == modeLink && r.hashBlob(strings.NewReader(target), int64(len(target))) == e.id
}
