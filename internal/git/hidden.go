package git

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

func isIgnoreFile(name string) bool { return path.Base(name) == ".gitignore" }

// ignores returns those of the paths that the rules in c's folder ignore.
func (c call) ignores(ctx context.Context, paths []string) (map[string]bool, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	// The prefix keeps a name that starts with a colon from being read as pathspec magic.
	var input strings.Builder
	for _, name := range paths {
		input.WriteString("./" + name + "\x00")
	}
	out, err := c.input(input.String()).optional(ctx, "check-ignore", "--no-index", "-z", "--stdin")
	ignored := map[string]bool{}
	for _, name := range split(out, "\x00") {
		ignored[strings.TrimPrefix(name, "./")] = true
	}
	return ignored, err
}

// Ignored lists what git ignores in the checkout. A folder is one name that ends in a slash.
func (r *Repo) Ignored(ctx context.Context) ([]string, error) {
	return r.git().records(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
}

// hidden lists the ignored paths that parent's rules would not ignore. Dependency folders, caches and what the
// user's checkout also has are nobody's hiding place.
func (w *Workspace) hidden(ctx context.Context, parent string, found scan) ([]string, error) {
	if !slices.ContainsFunc(slices.Concat(found.modified, found.deleted, found.untracked, found.ignored), isIgnoreFile) {
		return nil, nil
	}
	scale := newScale(w.Dir, found.tracked)
	suspects := slices.DeleteFunc(slices.Clone(found.ignored), func(name string) bool {
		return scale.inCache(name) || scale.dependencyFolder(name) != "" || !w.inPlace && exists(filepath.Join(w.repo.Root, name))
	})
	ignored, err := w.repo.ignoredAt(ctx, parent, suspects)
	var hidden []string
	for _, name := range suspects {
		if !ignored[name] {
			hidden = append(hidden, name)
		}
	}
	return hidden, err
}

// ignoredAt returns those of the paths that the rules of a commit or tree ignore.
func (r *Repo) ignoredAt(ctx context.Context, tree string, paths []string) (map[string]bool, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	old, discard, err := r.emptyIndex()
	if err != nil {
		return nil, err
	}
	defer discard()
	old.dir = old.index + "-rules"
	if err := os.Mkdir(old.dir, 0o700); err != nil {
		return nil, err
	}
	rules, err := r.listTree(ctx, tree)
	if err != nil {
		return nil, err
	}
	rules = slices.DeleteFunc(rules, func(e entry) bool { return !isIgnoreFile(e.path) })
	if err := r.put(ctx, old, rules); err != nil {
		return nil, err
	}
	if err := old.run(ctx, "checkout-index", "--all"); err != nil {
		return nil, err
	}
	return old.ignores(ctx, paths)
}
