package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"loopgate/internal/text"
)

// ErrNotRepo is returned by Open outside a git checkout.
var ErrNotRepo = errors.New("not a git repository")

// Repo is the user's checkout.
type Repo struct {
	Root      string
	CommonDir string // the git folder that all its worktrees share
	gitDir    string // this worktree's own
	format    string // sha1 or sha256

	treeIDs   sync.Map // by commit id
	indexes   parsedIndexes
	newEnough atomic.Bool // git was found to be
	withheld  sync.Map    // see Withhold
}

// Head is what is checked out.
type Head struct {
	Commit string `json:"commit,omitempty"` // empty before the first commit
	Branch string `json:"branch,omitempty"` // empty when detached
}

// Open finds the checkout that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	out, err := call{dir: dir}.lines(ctx, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-object-format")
	var f *failure
	switch {
	case errors.As(err, &f) && strings.Contains(f.stderr, "not a git repository"):
		return nil, fmt.Errorf("%s is %w: change to your project's folder, or run `git init` here", dir, ErrNotRepo)
	case errors.As(err, &f) && strings.Contains(f.stderr, "must be run in a work tree"):
		return nil, fmt.Errorf("%s is %w with files checked out: change to a checkout of it", dir, ErrNotRepo)
	case err != nil:
		return nil, err
	case len(out) != 4:
		return nil, fmt.Errorf("the path of the repository at %q holds a line break: rename that folder", dir)
	}
	if !filepath.IsAbs(out[2]) {
		out[2] = filepath.Join(dir, out[2])
	}
	return &Repo{Root: out[0], gitDir: out[1], CommonDir: out[2], format: out[3]}, nil
}

// Init makes dir a repository on branch main and commits everything in it.
func Init(ctx context.Context, dir, message string) (*Repo, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	for _, args := range [][]string{
		{"init", "-q", "--template=", "-b", "main"},
		{"add", "-A"},
		{"commit", "-q", "--allow-empty", "--no-gpg-sign", "-m", message},
	} {
		if err := (call{dir: dir, env: ownIdentity}).run(ctx, args...); err != nil {
			return nil, err
		}
	}
	return Open(ctx, dir)
}

func (r *Repo) git() call { return call{dir: r.Root, gitDir: r.gitDir} }

// Ready refuses a checkout that is in the middle of a git operation, and a git too old to merge without a checkout.
func (r *Repo) Ready(ctx context.Context) error {
	if !r.newEnough.Load() {
		version, err := r.git().text(ctx, "version")
		if err != nil {
			return err
		}
		if tooOld(version) {
			return fmt.Errorf("loopgate needs git 2.38 or later and found %s: upgrade git", version)
		}
		r.newEnough.Store(true)
	}
	for _, operation := range []struct{ marker, name string }{
		{"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"}, {"rebase-merge", "rebase"},
		{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	} {
		if exists(filepath.Join(r.gitDir, operation.marker)) {
			return unfinished(operation.name)
		}
	}
	if todo, err := os.ReadFile(filepath.Join(r.gitDir, "sequencer", "todo")); err == nil {
		if strings.HasPrefix(string(todo), "revert") {
			return unfinished("revert")
		}
		return unfinished("cherry-pick")
	}
	if r.readIndex(filepath.Join(r.gitDir, "index")) != nil {
		return nil // a plain index has no conflict
	}
	unmerged, err := r.git().records(ctx, "ls-files", "-z", "--unmerged")
	if err != nil || len(unmerged) == 0 {
		return err
	}
	for i, record := range unmerged {
		_, unmerged[i], _ = strings.Cut(record, "\t")
	}
	return fmt.Errorf("unresolved conflicts in %s: resolve them and `git add` the files", text.Few(slices.Compact(unmerged)))
}

// ReadyToLand is Ready, and also refuses a bisect: a change to the commit under test would falsify it.
func (r *Repo) ReadyToLand(ctx context.Context) error {
	if exists(filepath.Join(r.gitDir, "BISECT_START")) {
		return errors.New("a git bisect is in progress: end it with `git bisect reset`")
	}
	return r.Ready(ctx)
}

func unfinished(operation string) error {
	return fmt.Errorf("a git %s is in progress: finish it with `git %[1]s --continue` or drop it with `git %[1]s --abort`", operation)
}

func tooOld(version string) bool {
	var major, minor int
	_, err := fmt.Sscanf(version, "git version %d.%d", &major, &minor)
	return err == nil && (major < 2 || major == 2 && minor < 38)
}

// Head reads what is checked out now.
func (r *Repo) Head(ctx context.Context) (Head, error) {
	// One call does for the usual case, a branch with a commit.
	out, err := r.git().lines(ctx, "rev-parse", "HEAD^{commit}", "--symbolic-full-name", "HEAD")
	if err == nil && len(out) == 2 && r.isID(out[0]) && strings.HasPrefix(out[1], "refs/heads/") {
		return Head{Commit: out[0], Branch: strings.TrimPrefix(out[1], "refs/heads/")}, nil
	}
	commit, err := r.Resolve(ctx, "HEAD")
	if err != nil {
		return Head{}, err
	}
	ref, err := r.git().optional(ctx, "symbolic-ref", "-q", "HEAD")
	return Head{Commit: commit, Branch: strings.TrimPrefix(ref, "refs/heads/")}, err
}

// Resolve returns the commit that rev names, or "" if there is none.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	return r.git().optional(ctx, "rev-parse", "-q", "--verify", "--end-of-options", rev+"^{commit}")
}

// Dirty reports uncommitted changes outside .loops/, untracked files included.
func (r *Repo) Dirty(ctx context.Context) (bool, error) {
	records, err := r.git().records(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal")
	return slices.ContainsFunc(records, func(record string) bool { return len(record) > 3 && !inLoops(record[3:]) }), err
}

// Files lists the tracked files and the untracked ones that a snapshot would take.
func (r *Repo) Files(ctx context.Context) ([]string, error) {
	found, err := r.survey(ctx)
	if err != nil {
		return nil, err
	}
	files, deleted := found.untracked, setOf(found.deleted)
	for _, e := range found.tracked {
		if e.mode != modeSubmodule && !deleted[e.path] {
			files = append(files, e.path)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// Heavy names what a snapshot of the checkout would leave out, and stores nothing.
func (r *Repo) Heavy(ctx context.Context) ([]Heavy, error) {
	found, err := r.survey(ctx)
	return found.skipped, err
}

func (r *Repo) survey(ctx context.Context) (scan, error) {
	index, discard, err := r.copyOfIndex()
	if err != nil {
		return scan{}, err
	}
	defer discard()
	return r.InPlace().scan(ctx, index, r.readIndex(index.index), everyFile)
}

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}
