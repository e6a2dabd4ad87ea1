package settings

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/fspath"
)

// Checkout is where a project's settings are read from. With no Root there is no project.
type Checkout struct {
	Root string
	// Changed lists the paths whose present content the user has not agreed to. Earlier reads them as they were.
	Changed []string
	Earlier func(name string) []byte
}

// changeTo returns the changed path that name is, lies under or links to, or "".
func (c Checkout) changeTo(name string) string {
	if len(c.Changed) == 0 {
		return ""
	}
	target, _ := strings.CutPrefix(fspath.Resolve(filepath.Join(c.Root, name)), fspath.Resolve(c.Root)+"/")
	for _, changed := range c.Changed {
		if within(name, changed) || within(target, changed) {
			return changed
		}
	}
	return ""
}

func within(name, tree string) bool { return name == tree || strings.HasPrefix(name, tree+"/") }

func (c Checkout) read(name string) ([]byte, error) {
	switch {
	case c.Root == "":
		return nil, nil
	case c.changeTo(name) != "":
		return withoutBOM(c.Earlier(name)), nil
	}
	return Read(filepath.Join(c.Root, name))
}

func (c Checkout) tree(name string) (Tree, error) {
	data, err := c.read(name)
	if err != nil {
		return Tree{}, err
	}
	return parse(filepath.Join(c.Root, name), data)
}

// list names the files of a folder that end in suffix, now or earlier.
func (c Checkout) list(folder, suffix string) []string {
	if c.Root == "" {
		return nil
	}
	names := slices.Clone(c.Changed)
	entries, _ := os.ReadDir(filepath.Join(c.Root, folder))
	for _, entry := range entries {
		names = append(names, path.Join(folder, entry.Name()))
	}
	names = slices.DeleteFunc(names, func(name string) bool { return path.Dir(name) != folder || !strings.HasSuffix(name, suffix) })
	slices.Sort(names)
	return slices.Compact(names)
}

// sameIn reports whether dir holds these files as the checkout does, so that a CLI may load them from there.
func (c Checkout) sameIn(dir string, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		ours, err := c.read(name)
		theirs, theirErr := Read(filepath.Join(dir, name))
		return err != nil || theirErr != nil || !bytes.Equal(ours, theirs)
	})
}

// roots is the checkout and, if that is a linked worktree, the main one, under which the CLIs file their trust.
func (c Checkout) roots() []string {
	if c.Root == "" {
		return nil
	}
	pointer, _ := Read(filepath.Join(c.Root, ".git"))
	gitDir := fspath.From(c.Root, strings.TrimSpace(strings.TrimPrefix(string(pointer), "gitdir:")))
	if main, _, linked := strings.Cut(gitDir, "/.git/worktrees/"); linked && len(pointer) > 0 {
		return []string{c.Root, main}
	}
	return []string{c.Root}
}

// inside returns what an absolute glob matches within the checkout, as a glob from its root.
func (c Checkout) inside(pattern string) (rest string, reaches bool) {
	if c.Root == "" {
		return "", false
	}
	parts := strings.Split(path.Clean(pattern), "/")
	for i, part := range parts { // a link above the checkout, such as a home folder that has moved
		if folder := strings.Join(parts[:i+1], "/"); part != "" && fspath.Resolve(folder) == fspath.Resolve(c.Root) {
			return path.Join(parts[i+1:]...), true
		}
	}
	for i, folder := range strings.Split(c.Root, "/") {
		if i == len(parts) {
			return "", true
		} else if parts[i] == "**" {
			return path.Join(parts[i:]...), true
		} else if matches, _ := path.Match(parts[i], folder); !matches && parts[i] != folder {
			return "", false
		}
	}
	return path.Join(parts[strings.Count(c.Root, "/")+1:]...), true
}

// absolute reads a path as a CLI started in dir would.
func absolute(dir, name string) string {
	if within(name, "~") {
		return filepath.Join(home(), name[1:])
	}
	return fspath.From(dir, name)
}
