package git

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

func (r *Repo) emptyTree() string {
	if r.format == "sha256" {
		return "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
	}
	return "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
}

// orEmpty lets "no commit yet" stand wherever a tree is read.
func (r *Repo) orEmpty(rev string) string {
	if rev == "" {
		return r.emptyTree()
	}
	return rev
}

// trees resolves commits and trees to trees.
func (r *Repo) trees(ctx context.Context, revs ...string) ([]string, error) {
	args := []string{"rev-parse"}
	for _, rev := range revs {
		args = append(args, r.orEmpty(rev)+"^{tree}")
	}
	return r.git().lines(ctx, args...)
}

// Tree returns the tree of a commit. It asks git once for each commit id.
func (r *Repo) Tree(ctx context.Context, commit string) (string, error) {
	if known, ok := r.treeIDs.Load(commit); ok {
		return known.(string), nil
	}
	found, err := r.trees(ctx, commit)
	if err != nil {
		return "", err
	}
	if r.isID(commit) {
		r.treeIDs.Store(commit, found[0])
	}
	return found[0], nil
}

// hasTree reports whether commit is known to hold exactly this tree.
func (r *Repo) hasTree(ctx context.Context, commit, tree string) bool {
	if tree == "" || !r.isID(commit) {
		return false
	}
	its, err := r.Tree(ctx, commit)
	return err == nil && its == tree
}

// Same reports whether two commits hold the same files.
func (r *Repo) Same(ctx context.Context, a, b string) (bool, error) {
	first, err := r.Tree(ctx, a)
	if err != nil {
		return false, err
	}
	second, err := r.Tree(ctx, b)
	return first == second, err
}

// isID tells an object's id, whose meaning never changes, from a name.
func (r *Repo) isID(rev string) bool {
	return len(rev) == len(r.emptyTree()) && strings.Trim(rev, "0123456789abcdef") == ""
}

// indexAt returns a plain index if it holds exactly the tree of commit, and else nil.
func (r *Repo) indexAt(ctx context.Context, index call, commit string) *indexFile {
	if file := r.readIndex(index.index); file != nil && r.hasTree(ctx, commit, file.tree) {
		return file
	}
	return nil
}

func (r *Repo) listTree(ctx context.Context, rev string, paths ...string) ([]entry, error) {
	args := []string{"ls-tree", "-r", "-z", "--end-of-options", r.orEmpty(rev)}
	for _, name := range paths {
		args = append(args, literal(name))
	}
	records, err := r.git().records(ctx, args...)
	entries := make([]entry, 0, len(records))
	for _, record := range records {
		meta, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(meta); len(fields) == 3 {
			entries = append(entries, entry{name, fields[0], fields[2]})
		}
	}
	return entries, err
}

// FilesAt lists the files of a commit.
func (r *Repo) FilesAt(ctx context.Context, commit string) (files []string, err error) {
	entries, err := r.listTree(ctx, commit)
	for _, e := range entries {
		files = append(files, e.path)
	}
	return files, err
}

// edit is one path that differs between two trees.
type edit struct{ from, to entry }

func (e edit) path() string { return e.to.path }

func pathsOf(edits []edit) []string {
	var paths []string
	for _, e := range edits {
		paths = append(paths, e.path())
	}
	return paths
}

func targetsOf(edits []edit) []entry {
	var entries []entry
	for _, e := range edits {
		entries = append(entries, e.to)
	}
	return entries
}

func (r *Repo) edits(ctx context.Context, from, to string, pathspecs ...string) ([]edit, error) {
	if from == to {
		return nil, nil
	}
	records, err := r.git().records(ctx, append([]string{
		"diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", r.orEmpty(from), r.orEmpty(to), "--",
	}, pathspecs...)...)
	return parseEdits(records), err
}

// parseEdits reads pairs of ":MODE MODE ID ID STATUS" and a path.
func parseEdits(records []string) []edit {
	side := func(name, mode, id string) entry {
		if mode == "000000" {
			return entry{path: name}
		}
		return entry{name, mode, id}
	}
	var edits []edit
	for ; len(records) >= 2; records = records[2:] {
		if f := strings.Fields(strings.TrimPrefix(records[0], ":")); len(f) == 5 {
			edits = append(edits, edit{side(records[1], f[0], f[2]), side(records[1], f[1], f[3])})
		}
	}
	return edits
}

// amend returns base's tree with these entries put in or taken out.
func (r *Repo) amend(ctx context.Context, base string, entries []entry) (string, error) {
	index, discard, err := r.emptyIndex()
	if err != nil {
		return "", err
	}
	defer discard()
	if err := index.run(ctx, "read-tree", r.orEmpty(base)); err != nil {
		return "", err
	}
	if err := r.put(ctx, index, entries); err != nil {
		return "", err
	}
	return index.text(ctx, "write-tree")
}

func commitArgs(tree string, parents ...string) []string {
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	for _, parent := range parents {
		if parent != "" {
			args = append(args, "-p", parent)
		}
	}
	return args
}

// store makes a commit for loopgate's own use: it needs no identity and is never signed.
func (r *Repo) store(ctx context.Context, message, tree string, parents ...string) (string, error) {
	commit, err := r.git().with(ownIdentity...).input(message+"\n").text(ctx, commitArgs(tree, parents...)...)
	if err == nil && r.isID(tree) {
		r.treeIDs.Store(commit, tree)
	}
	return commit, err
}

// Overlay returns a commit that is base with these files and folders as they are in from.
func (r *Repo) Overlay(ctx context.Context, base, from string, paths []string) (string, error) {
	edits, err := r.edits(ctx, base, from)
	if err != nil {
		return "", err
	}
	wanted := setOf(paths)
	edits = slices.DeleteFunc(edits, func(e edit) bool { return !within(wanted, e.path()) })
	tree, err := r.amend(ctx, base, targetsOf(edits))
	if err != nil {
		return "", err
	}
	return r.store(ctx, "loopgate overlay", tree, base)
}

// within reports whether the set holds name or a folder above it.
func within(set map[string]bool, name string) bool {
	for folder := range folders(name) {
		if set[folder] {
			return true
		}
	}
	return set[name]
}

// capped keeps the first limit bytes written to it, or all of them if limit is not positive.
type capped struct {
	data  []byte
	limit int
}

func (c *capped) Write(p []byte) (int, error) {
	room := len(p)
	if c.limit > 0 {
		room = min(room, c.limit-len(c.data))
	}
	c.data = append(c.data, p[:room]...)
	return len(p), nil
}

// Fingerprint hashes the files of a commit that count. It needs no git process when the workspace is at commit.
func (w *Workspace) Fingerprint(ctx context.Context, commit string, counts func(path string) bool) (string, error) {
	if !w.inPlace {
		if file := w.repo.indexAt(ctx, w.git(), commit); file != nil {
			entries := make([]entry, len(file.entries))
			for i, e := range file.entries {
				entries[i] = e.entry
			}
			return fingerprint(entries, counts), nil
		}
	}
	entries, err := w.repo.listTree(ctx, commit)
	return fingerprint(entries, counts), err
}

func fingerprint(entries []entry, counts func(string) bool) string {
	sum := sha256.New()
	for _, e := range entries {
		if counts(e.path) {
			fmt.Fprintf(sum, "%v %s %s\x00", e.mode, e.id, e.path)
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}
