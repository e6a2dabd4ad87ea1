package git

import (
	"context"
	"path"
	"slices"
	"strings"
)

// IgnoredPaths is Ignored without the folders that only hold ignored files, and with no slash after a folder.
func (r *Repo) IgnoredPaths(ctx context.Context) ([]string, error) {
	return r.others(ctx, "--exclude-standard")
}

// IgnoredMatching is IgnoredPaths for what the patterns in a file match too. They are written as in .gitignore.
func (r *Repo) IgnoredMatching(ctx context.Context, file, patterns string) (names []string, err error) {
	ignored, err := r.IgnoredPaths(ctx)
	if err != nil {
		return nil, err
	}
	matched, err := r.others(ctx, "--exclude-from="+file)
	isIgnored, isMatched := setOf(ignored), setOf(matched)
	for _, name := range matched {
		// Only a pattern that names an ignored folder reaches into it: .env does not mean every .env in node_modules.
		if folder := outermost(isIgnored, name); folder == name || folder != "" && strings.Contains(patterns, path.Base(folder)+"/") {
			names = append(names, name)
		}
	}
	for _, name := range ignored {
		if folder := outermost(isMatched, name); folder != "" && folder != name {
			names = append(names, name)
		}
	}
	return names, err
}

// outermost returns the highest of name and its folders that is in the set, or "".
func outermost(set map[string]bool, name string) (found string) {
	for ; name != "."; name = path.Dir(name) {
		if set[name] {
			found = name
		}
	}
	return found
}

// others leaves out a folder that git lists only because it goes on to list all that is in it.
func (r *Repo) others(ctx context.Context, exclude string) ([]string, error) {
	records, err := r.git().records(ctx, "ls-files", "-z", "--others", "--ignored", "--directory", exclude)
	slices.Sort(records)
	var names []string
	for i, name := range records {
		if !strings.HasSuffix(name, "/") || i+1 == len(records) || !strings.HasPrefix(records[i+1], name) {
			names = append(names, strings.TrimSuffix(name, "/"))
		}
	}
	return names, err
}

// Names lists the files of a commit.
func (r *Repo) Names(ctx context.Context, commit string) (names []string, err error) {
	entries, err := r.listTree(ctx, commit)
	for _, e := range entries {
		names = append(names, e.path)
	}
	return names, err
}

// Differing lists the paths in which two commits differ.
func (r *Repo) Differing(ctx context.Context, from, to string) ([]string, error) {
	edits, err := r.edits(ctx, from, to)
	return pathsOf(edits), err
}
