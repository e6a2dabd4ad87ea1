package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	modeFile       = "100644"
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
)

// entry is one path of a tree or an index. With no mode, it says that the path is absent.
type entry struct{ path, mode, id string }

func (e entry) absent() bool { return e.mode == "" }

// indexed is an entry with the flags that make git look away from its file.
type indexed struct {
	entry
	assumeUnchanged, skipWorktree bool
}

// listing is an index, in git's order.
type listing []indexed

func (l listing) search(path string) (int, bool) {
	return slices.BinarySearchFunc(l, path, func(e indexed, path string) int { return strings.Compare(e.path, path) })
}

func (l listing) find(path string) indexed {
	if i, ok := l.search(path); ok {
		return l[i]
	}
	return indexed{entry: entry{path: path}}
}

func (l listing) hasUnder(folder string) bool {
	i, _ := l.search(folder + "/")
	return i < len(l) && strings.HasPrefix(l[i].path, folder+"/")
}

// emptyIndex returns a call on the checkout with an index of its own, and the function that discards it.
func (r *Repo) emptyIndex() (call, func(), error) {
	dir, err := os.MkdirTemp("", "loopgate-index-")
	if err != nil {
		return call{}, nil, err
	}
	c := r.git()
	c.index = filepath.Join(dir, "index")
	return c, func() { _ = os.RemoveAll(dir) }, nil
}

func (r *Repo) copyOfIndex() (call, func(), error) {
	c, discard, err := r.emptyIndex()
	if err != nil {
		return call{}, nil, err
	}
	if err := copyFile(filepath.Join(r.gitDir, "index"), c.index); err != nil {
		discard()
		return call{}, nil, err
	}
	return c, discard, nil
}

// stagedTree stores the user's index as a tree. It works on a copy, since write-tree rewrites the index it reads.
func (r *Repo) stagedTree(ctx context.Context) (string, error) {
	index, discard, err := r.copyOfIndex()
	if err != nil {
		return "", err
	}
	defer discard()
	return index.text(ctx, "write-tree")
}

func (c call) list(ctx context.Context) (listing, error) {
	records, err := c.records(ctx, "ls-files", "-z", "--stage", "-v")
	if err != nil {
		return nil, err
	}
	all := make(listing, 0, len(records))
	for _, record := range records {
		meta, path, _ := strings.Cut(record, "\t")
		tag, meta, _ := strings.Cut(meta, " ")
		mode, meta, _ := strings.Cut(meta, " ")
		id, _, _ := strings.Cut(meta, " ")
		all = append(all, indexed{entry{path, mode, id}, tag == "h" || tag == "s", tag == "S" || tag == "s"})
	}
	return all, nil
}

// put sets entries in the index without reading their files.
func (r *Repo) put(ctx context.Context, index call, entries []entry) error {
	if len(entries) == 0 {
		return nil
	}
	var removals, additions strings.Builder
	for _, e := range entries {
		if e.absent() {
			fmt.Fprintf(&removals, "0 %s\t%s\x00", r.emptyTree(), e.path)
		} else {
			fmt.Fprintf(&additions, "%s %s\t%s\x00", e.mode, e.id, e.path)
		}
	}
	return index.input(removals.String()+additions.String()).run(ctx, "update-index", "-z", "--index-info")
}

// update runs update-index with these options on each path.
func (c call) update(ctx context.Context, paths []string, options ...string) error {
	if len(paths) == 0 {
		return nil
	}
	return c.input(terminated(paths)).run(ctx, slices.Concat([]string{"update-index"}, options, []string{"-z", "--stdin"})...)
}

// refresh records which files match the index. Its saying that some do not is no failure.
func (c call) refresh(ctx context.Context) error {
	_, err := c.optional(ctx, "update-index", "-q", "--ignore-submodules", "--refresh")
	return err
}
