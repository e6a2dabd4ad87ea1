// Package reroute makes commands that run in a workspace use the workspace's code. A user's environment, editable
// installs, links and check commands all name the checkout, and checks that follow them there would pass on code that
// the maker never touched. What cannot be led to the workspace is reported as a doubt.
// Layer: engine parts.
package reroute

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"loopgate/internal/atomicfile"
	"loopgate/internal/fspath"
)

const largestText = 1 << 20

// Map leads from one checkout to one workspace. The folder around the workspace is private, and the Map writes there.
type Map struct {
	// Env is laid over the user's environment, and led to the workspace like the rest of it. Set it before any use.
	Env []string

	checkout, workspace string
	spellings           []string // of the checkout's path, the longest first
	tracks              func(name string) bool
	folders             func() []string // those of the checkout that may hold a manifest

	mu       sync.Mutex
	python   *environment            // the one that the user's PATH leads to, if it has a stand-in
	standIns map[string]*environment // by the prefix of the user's environment
}

// New makes a Map, and touches nothing. tracks tells whether git tracks a path of the checkout, or anything below it.
func New(checkout, workspace string, tracks func(name string) bool) *Map {
	m := &Map{checkout: fspath.Resolve(checkout), workspace: workspace, tracks: tracks, standIns: map[string]*environment{}}
	m.spellings = []string{m.checkout, checkout}
	for dir := os.Getenv("PWD"); filepath.IsAbs(dir) && dir != "/"; dir = filepath.Dir(dir) {
		if fspath.Resolve(dir) == m.checkout {
			m.spellings = append(m.spellings, dir)
		}
	}
	slices.SortStableFunc(m.spellings, func(a, b string) int { return len(b) - len(a) })
	m.spellings = slices.Compact(m.spellings)
	m.folders = sync.OnceValue(m.listFolders)
	return m
}

func (m *Map) getenv(name string) string {
	for _, entry := range m.Env {
		if value, is := strings.CutPrefix(entry, name+"="); is {
			return value
		}
	}
	return os.Getenv(name)
}

func (m *Map) area() string { return filepath.Dir(m.workspace) }

func (m *Map) private(names ...string) string {
	return filepath.Join(m.area(), ".loopgate-reroute", filepath.Join(names...))
}

// inCheckout gives an absolute path's name within the checkout. Git's and loopgate's own folders do not count.
func (m *Map) inCheckout(path string) (name string, inside bool) {
	if !filepath.IsAbs(path) {
		return "", false
	}
	path = filepath.Clean(path)
	// The last part stays as it is while it can: .venv/bin/python is a link that leads out.
	for _, path := range []string{filepath.Join(fspath.Resolve(filepath.Dir(path)), filepath.Base(path)), fspath.Resolve(path)} {
		if _, ours := below(fspath.Resolve(m.area()), path); ours {
			break
		}
		if name, inside := below(m.checkout, path); inside {
			top, _, _ := strings.Cut(name, "/")
			return name, top != ".git" && top != ".loops"
		}
	}
	return "", false
}

func (m *Map) twin(name string) string { return filepath.Join(m.workspace, name) }

// onlyInCheckout reports something that git ignores and that neither setup nor copy has brought.
func (m *Map) onlyInCheckout(name string) bool {
	return !fspath.Exists(m.twin(name)) && fspath.Exists(filepath.Join(m.checkout, name)) && !m.tracks(name)
}

func below(root, path string) (name string, inside bool) {
	name, err := filepath.Rel(root, path)
	return name, err == nil && filepath.IsLocal(name)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// read gives "" for what is missing, large or no regular file.
func read(path string) string {
	content, _ := fspath.Read(path, largestText)
	return string(content)
}

// within lists what matches a pattern under a folder whose own name may look like one.
func within(folder, pattern string) []string {
	matches, _ := fs.Glob(os.DirFS(folder), pattern)
	for i, match := range matches {
		matches[i] = filepath.Join(folder, match)
	}
	return matches
}

// put writes a file unless it is so already.
func put(path, content string, mode fs.FileMode) error {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(content)) {
		if read(path) == content {
			return nil
		}
	}
	if err := os.RemoveAll(path); err != nil { // a link that an agent left must not be written through
		return err
	}
	return atomicfile.Write(path, []byte(content), mode)
}

// ownFolder makes a private folder, and removes any link that an agent put in its place or above it.
func ownFolder(path string) error {
	for dir := path; strings.Contains(dir, "/.loopgate-"); dir = filepath.Dir(dir) {
		if fspath.IsLink(dir) && strings.Count(dir, "/.loopgate-") == strings.Count(path, "/.loopgate-") {
			if err := os.Remove(dir); err != nil {
				return err
			}
		}
	}
	return os.MkdirAll(path, 0o700)
}

func link(target, path string) error {
	if old, _ := os.Readlink(path); old == target {
		return nil
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return os.Symlink(target, path)
}
