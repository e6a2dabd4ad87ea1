package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// RangeDiff is Diff for the arguments of a `git diff` command: revisions, --cached or --staged, and paths. Where git
// would compare with the working tree, untracked files count too.
func (r *Repo) RangeDiff(ctx context.Context, args []string, limit int) (Patch, error) {
	patch, err := r.rangeDiff(ctx, args, limit)
	if err != nil {
		return Patch{}, fmt.Errorf("git diff %s: %w", strings.Join(args, " "), err)
	}
	return patch, nil
}

// RangeEnds returns the two commits or trees that RangeDiff compares.
func (r *Repo) RangeEnds(ctx context.Context, args []string) (from, to string, err error) {
	revs, _, err := r.readRange(ctx, args)
	if err != nil {
		return "", "", err
	}
	return revs[0], revs[1], nil
}

// Messages returns at most limit bytes of the messages of the commits after from, up to to, the oldest first. A tree
// has none.
func (r *Repo) Messages(ctx context.Context, from, to string, limit int) (string, error) {
	out := capped{limit: limit}
	err := r.git().stream(ctx, &out, "log", "--reverse", "--no-show-signature", "--encoding=UTF-8", "--format=commit %h%n%B", to, "--not", from, "--")
	return strings.TrimSpace(string(out.data)), err
}

func (r *Repo) rangeDiff(ctx context.Context, args []string, limit int) (Patch, error) {
	revs, paths, err := r.readRange(ctx, args)
	if err != nil {
		return Patch{}, err
	}
	return r.compare(revs[0], revs[1], paths...).patch(ctx, limit)
}

func (r *Repo) readRange(ctx context.Context, args []string) (revs, paths []string, err error) {
	staged := false
	for i, arg := range args {
		if arg == "--" {
			paths = append(paths, args[i+1:]...)
			break
		}
		if arg == "--cached" || arg == "--staged" {
			staged = true
			continue
		}
		if strings.HasPrefix(arg, "-") {
			return nil, nil, fmt.Errorf("the option %s is not allowed: use only revisions, --cached, and paths after --", arg)
		}
		commits, err := r.endpoints(ctx, arg)
		switch {
		case err == nil:
			revs = append(revs, commits...)
		case arg != "" && exists(filepath.Join(r.Root, arg)):
			paths = append(paths, arg)
		default:
			return nil, nil, err
		}
	}
	if len(revs) > 2 || len(revs) == 2 && staged {
		return nil, nil, errors.New("too many revisions: give two, or one with --cached")
	}
	if len(revs) == 0 {
		from, err := r.Resolve(ctx, "HEAD")
		if err == nil && !staged {
			from, err = r.stagedTree(ctx)
		}
		if err != nil {
			return nil, nil, err
		}
		revs = append(revs, from)
	}
	if len(revs) == 1 {
		to, err := r.uncommitted(ctx, staged)
		if err != nil {
			return nil, nil, err
		}
		revs = append(revs, to)
	}
	return revs, paths, nil
}

func (r *Repo) uncommitted(ctx context.Context, staged bool) (string, error) {
	if staged {
		return r.stagedTree(ctx)
	}
	now, err := r.Snapshot(ctx, "")
	return now.Tree, err
}

// endpoints resolves A to one commit, and A..B, A...B or A^! to two.
func (r *Repo) endpoints(ctx context.Context, arg string) ([]string, error) {
	if rev, ok := strings.CutSuffix(arg, "^!"); ok {
		arg = rev + "^.." + rev
	}
	left, right, isRange := strings.Cut(arg, "..")
	if !isRange {
		commit, err := r.mustResolve(ctx, arg)
		return []string{commit}, err
	}
	right, fromMergeBase := strings.CutPrefix(right, ".")
	left, right = cmp.Or(left, "HEAD"), cmp.Or(right, "HEAD")
	to, err := r.mustResolve(ctx, right)
	if err != nil {
		return nil, err
	}
	var from string
	if fromMergeBase {
		from, err = r.MergeBase(ctx, left, right)
	} else {
		from, err = r.mustResolve(ctx, left)
	}
	return []string{from, to}, err
}
