package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/text"
)

// This file finds where the user's own git settings make a landing other than they would expect.

// attribute returns the value that the checkout's rules give each path, where they name one.
func (r *Repo) attribute(ctx context.Context, name string, paths []string) (map[string]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	fields, err := r.git().input(terminated(paths)).records(ctx, "check-attr", "-z", "--stdin", name)
	values := map[string]string{}
	for ; len(fields) >= 3; fields = fields[3:] {
		if !slices.Contains([]string{"unspecified", "unset", "set"}, fields[2]) {
			values[fields[0]] = fields[2]
		}
	}
	return values, err
}

// noteDropped names the files, changed on both sides, of which a merge driver took just one side.
func (r *Repo) noteDropped(ctx context.Context, l *Landing, base, ours, theirs, merged string) error {
	var sides [3]map[string]entry
	for i, side := range []string{ours, theirs, merged} {
		edits, err := r.edits(ctx, base, side)
		if err != nil || len(edits) == 0 {
			return err
		}
		sides[i] = map[string]entry{}
		for _, e := range edits {
			sides[i][e.path()] = e.to
		}
	}
	var oneSided []string
	for name, users := range sides[0] {
		if runs, both := sides[1][name]; both && users.id != runs.id && (sides[2][name].id == users.id || sides[2][name].id == runs.id) {
			oneSided = append(oneSided, name)
		}
	}
	slices.Sort(oneSided)
	drivers, err := r.attribute(ctx, "merge", oneSided)
	var runsLost, usersLost []string
	for _, name := range oneSided {
		switch {
		case slices.Contains([]string{"", "text", "binary", "union"}, drivers[name]): // git's own drop nothing
		case sides[2][name].id == sides[0][name].id:
			runsLost = append(runsLost, name)
		default:
			usersLost = append(usersLost, name)
		}
	}
	if len(runsLost) > 0 {
		l.note("Your merge driver kept your version of %s, and dropped the run's change to it: `loopgate diff` shows that change.", text.Few(runsLost))
	}
	if len(usersLost) > 0 {
		l.note("Your merge driver took the run's version of %s, and dropped your change to it: `loopgate undo` brings that back.", text.Few(usersLost))
	}
	return err
}

// noteRewritten tells of a new branch that brings back a commit which the user has since amended or dropped.
func (r *Repo) noteRewritten(ctx context.Context, l *Landing, start Head) error {
	if start.Branch == "" || start.Commit == "" {
		return nil
	}
	tip, err := r.Tip(ctx, start.Branch)
	if err != nil || tip == "" {
		return err
	}
	kept, err := r.Contains(ctx, tip, start.Commit)
	if !kept {
		l.note("The branch starts from commit %.10s, as the run did, which %s no longer has. Look at it before you push.", start.Commit, start.Branch)
	}
	return err
}

// filtered lists the files of these edits that hold more than git stores of them, as a notebook with its outputs does.
func (r *Repo) filtered(ctx context.Context, edits []edit) (names []string, err error) {
	filters, err := r.attribute(ctx, "filter", pathsOf(edits))
	for _, e := range edits {
		file := filepath.Join(r.Root, e.path())
		if filter := filters[e.path()]; filter == "" || filter == "lfs" || e.from.absent() || r.blobID(file) == "" || r.blobID(file) == e.from.id {
			continue
		}
		var back strings.Builder
		if r.git().stream(ctx, &back, "cat-file", "--filters", "--path="+e.path(), e.from.id) != nil ||
			r.hashBlob(strings.NewReader(back.String()), int64(back.Len())) != r.blobID(file) {
			names = append(names, e.path())
		}
	}
	return names, err
}

// noteFiles says what else the user has to know of the files that a landing writes.
func (r *Repo) noteFiles(ctx context.Context, l *Landing) error {
	edits, err := r.edits(ctx, l.Files.From, l.Files.To)
	if err != nil || l.InPlace {
		return err
	}
	names, err := r.filtered(ctx, edits)
	l.note("%s", r.originalsOf(*l, byLanding).keptNote(names))
	if err != nil || l.Mode != LandApply || !slices.ContainsFunc(edits, func(e edit) bool { return e.to.absent() }) {
		return err
	}
	added := pathsOf(slices.DeleteFunc(edits, func(e edit) bool { return !e.from.absent() }))
	ignored, err := r.ignoredAt(ctx, l.Files.To, added)
	if added = slices.DeleteFunc(added, func(name string) bool { return !ignored[name] }); len(added) > 0 {
		l.note("Git ignores the new place of %s: use `git add -f`, or your commit will only delete the old one.", text.Few(added))
	}
	return err
}

// noteHooks names the hooks that `git commit` would have run. They could change the tree after it was checked.
func (r *Repo) noteHooks(ctx context.Context, l *Landing) error {
	dir, err := r.HooksDir(ctx)
	var skipped []string
	for _, name := range []string{"pre-commit", "prepare-commit-msg", "commit-msg"} {
		file := filepath.Join(dir, name)
		if info, err := os.Stat(file); err != nil || info.Mode()&0o111 == 0 {
			continue
		}
		if filepath.Base(dir) == "_" { // husky has a stub here for every hook, and the user's own beside that folder
			file = filepath.Join(dir, "..", name)
		}
		if script, err := os.ReadFile(file); err == nil && anyCommand().Match(ownBlock().ReplaceAll(script, nil)) {
			skipped = append(skipped, name)
		}
	}
	if len(skipped) > 0 {
		l.note("Your commit hooks did not run (%s), so that the commit is just what was checked: `git commit --amend` runs them.", strings.Join(skipped, ", "))
	}
	return err
}

var (
	ownBlock   = text.Pattern(`(?s)# >>> loopgate .*?# <<< loopgate \w+`)
	anyCommand = text.Pattern(`(?m)^\s*[^#\s]`)
)
