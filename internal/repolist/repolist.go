// Package repolist remembers the checkouts in which the user has started runs. Each has a small file of its own in
// the XDG state folder, so that no two processes ever write the same list.
// Layer: plumbing.
package repolist

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"loopgate/internal/atomicfile"
	"loopgate/internal/fspath"
)

const longestPath = 8 << 10

// folder is empty for a user with no home.
func folder() string {
	dir := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(os.Getenv("HOME"), ".local", "state")
	}
	if !filepath.IsAbs(dir) {
		return ""
	}
	return filepath.Join(dir, "loopgate", "repositories")
}

// Add lists a checkout if it can. No run depends on the list, so a read-only home is no error.
func Add(root string) {
	sum := sha256.Sum256([]byte(root))
	if path := filepath.Join(folder(), fmt.Sprintf("%x", sum[:8])); folder() != "" && read(path) != root {
		_ = atomicfile.WriteUnsynced(path, []byte(root), 0o600)
	}
}

// All leaves out the checkouts that are gone. They stay on the list, since a disk may be mounted again.
func All() (roots []string) {
	entries, _ := os.ReadDir(folder()) // no folder, no checkouts
	for _, entry := range entries {
		if root := read(filepath.Join(folder(), entry.Name())); filepath.IsAbs(root) && fspath.Exists(filepath.Join(root, ".git")) {
			roots = append(roots, root)
		}
	}
	return roots
}

func read(path string) string {
	root, _ := fspath.Read(path, longestPath)
	return string(root)
}
