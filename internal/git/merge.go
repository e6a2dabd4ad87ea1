package git

import (
	"context"
	"slices"
	"strings"
)

// merge carries the change from base to theirs over to ours, without touching a file or an index. Each is a commit
// or a tree. If there are conflicts, the tree has their markers.
func (r *Repo) merge(ctx context.Context, base, ours, theirs string) (tree string, conflicts []string, err error) {
	trees, err := r.trees(ctx, base, ours, theirs)
	if err != nil {
		return "", nil, err
	}
	base, ours, theirs = trees[0], trees[1], trees[2]
	switch {
	case base == ours:
		return theirs, nil, nil
	case base == theirs || ours == theirs:
		return ours, nil, nil
	}
	// Before git 2.40 merge-tree cannot be told the base, so give both sides a history that has only that one.
	root, err := r.store(ctx, "base", base)
	if err != nil {
		return "", nil, err
	}
	left, err := r.store(ctx, "ours", ours, root)
	if err != nil {
		return "", nil, err
	}
	right, err := r.store(ctx, "theirs", theirs, root)
	if err != nil {
		return "", nil, err
	}
	// A new file stays where it was checked, even if its neighbours have moved.
	c := r.git()
	c.config = []string{"merge.renames=true", "merge.directoryRenames=false"}
	records, err := c.records(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", left, right)
	if err == nil {
		return records[0], nil, nil
	}
	if !saidNo(err) || len(records) < 2 {
		return "", nil, err
	}
	for _, name := range records[1:] {
		// A file that collides with a folder is reported under the name it would be moved to.
		conflicts = append(conflicts, strings.TrimSuffix(strings.TrimSuffix(name, "~"+left), "~"+right))
	}
	slices.Sort(conflicts)
	return records[0], slices.Compact(conflicts), nil
}
