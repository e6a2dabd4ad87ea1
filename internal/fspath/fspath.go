// Package fspath reads, and answers questions about, paths that may not exist, or may lead through links.
// Layer: plumbing.
package fspath

import (
	"os"
	"path/filepath"
	"strings"
)

// Exists is true of a link too, even one that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsLink reports whether the last element of path is a symbolic link.
func IsLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// Resolve follows links, as far as the path exists.
func Resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	} else if dir := filepath.Dir(filepath.Clean(path)); dir != path {
		return filepath.Join(Resolve(dir), filepath.Base(path))
	}
	return path
}

// From is path as seen from dir.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Stem is a file's name without its folder and extension.
func Stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
