package git

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// DefaultBranch returns the branch that work is merged into, as a revision that resolves.
func (r *Repo) DefaultBranch(ctx context.Context) (string, error) {
	refs, err := r.git().lines(ctx, "for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes")
	if err != nil {
		return "", err
	}
	targets := map[string]string{}
	var branches, remoteHeads []string
	for _, line := range refs {
		ref, target, _ := strings.Cut(line, " ")
		targets[ref] = target
		if name, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
			branches = append(branches, name)
		} else if target != "" && strings.HasSuffix(ref, "/HEAD") {
			remoteHeads = append(remoteHeads, target)
		}
	}
	if target := targets["refs/remotes/origin/HEAD"]; target != "" {
		return strings.TrimPrefix(target, "refs/remotes/"), nil
	}
	if len(remoteHeads) == 1 {
		return strings.TrimPrefix(remoteHeads[0], "refs/remotes/"), nil
	}
	const configured = "" // stands for the setting, which is read only if it comes to that
	for _, name := range []string{"main", "master", "trunk", configured, "develop"} {
		if name == configured {
			if name, err = r.git().optional(ctx, "config", "init.defaultBranch"); err != nil {
				return "", err
			}
		}
		if slices.Contains(branches, name) {
			return name, nil
		}
		if _, ok := targets["refs/remotes/origin/"+name]; ok {
			return "origin/" + name, nil
		}
	}
	if len(branches) == 1 {
		return branches[0], nil
	}
	return "", errors.New("found no default branch (origin/HEAD, main, master or trunk): name one with --base")
}

func (r *Repo) mustResolve(ctx context.Context, rev string) (string, error) {
	commit, err := r.Resolve(ctx, rev)
	if err == nil && commit == "" {
		err = fmt.Errorf("%q is not a branch, tag or commit of this repository: check the name, or fetch it", rev)
	}
	return commit, err
}

// MergeBase returns the commit where a and b parted.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	base, _, err := r.fork(ctx, a, b)
	return base, err
}

// fork is MergeBase, and also gives the commit that b names.
func (r *Repo) fork(ctx context.Context, a, b string) (base, second string, err error) {
	first, err := r.mustResolve(ctx, a)
	if err != nil {
		return "", "", err
	}
	if second, err = r.mustResolve(ctx, b); err != nil || first == second {
		return second, second, err
	}
	base, err = r.git().optional(ctx, "merge-base", first, second)
	switch {
	case err != nil || base != "":
		return base, second, err
	case exists(filepath.Join(r.CommonDir, "shallow")):
		return "", "", fmt.Errorf("%s and %s share no commit in this shallow clone: run `git fetch --unshallow`", a, b)
	}
	return "", "", fmt.Errorf("%s and %s share no history: name another base", a, b)
}

// Contains reports whether commit is tip or one of its ancestors.
func (r *Repo) Contains(ctx context.Context, tip, commit string) (bool, error) {
	if tip == "" || tip == commit {
		return tip != "", nil
	}
	err := r.git().run(ctx, "merge-base", "--is-ancestor", commit, tip)
	if saidNo(err) {
		return false, nil
	}
	return err == nil, err
}

func (r *Repo) editsSince(ctx context.Context, rev, tip, folder string) ([]edit, error) {
	base, head, err := r.fork(ctx, rev, tip)
	if err != nil {
		return nil, err
	}
	return r.edits(ctx, base, head, literal(folder))
}

// ChangedSince lists the files under folder that HEAD has changed since it parted from rev.
func (r *Repo) ChangedSince(ctx context.Context, rev, folder string) ([]string, error) {
	edits, err := r.editsSince(ctx, rev, "HEAD", folder)
	return pathsOf(edits), err
}

// MadeHere reports whether every change that ChangedSince lists was first committed in this clone. It compares
// content, so rebasing one's own commit keeps it, and rebasing or amending a fetched one does not adopt it.
func (r *Repo) MadeHere(ctx context.Context, rev, folder string) (bool, error) {
	return r.madeHere(ctx, rev, "HEAD", folder, false)
}

// OwnWork is MadeHere for all files of any commit. It also counts what loopgate landed here.
func (r *Repo) OwnWork(ctx context.Context, rev, tip string) (bool, error) {
	return r.madeHere(ctx, rev, tip, ".", true)
}

func (r *Repo) madeHere(ctx context.Context, rev, tip, folder string, landings bool) (bool, error) {
	edits, err := r.editsSince(ctx, rev, tip, folder)
	if err != nil || len(edits) == 0 {
		return err == nil, err
	}
	commits, err := r.ownCommits(ctx, landings)
	if err != nil || len(commits) == 0 {
		return false, err
	}
	records, err := r.git().input(strings.Join(commits, "\n")+"\n").records(ctx,
		"diff-tree", "--stdin", "--no-commit-id", "--root", "-r", "-z", "--no-renames", "--", literal(folder))
	if err != nil {
		return false, err
	}
	own := map[entry]bool{}
	for _, e := range parseEdits(records) {
		own[e.to] = true
	}
	return !slices.ContainsFunc(edits, func(e edit) bool { return !own[e.to] }), nil
}

// ownCommits reads from the reflogs what `git commit` made here, and the amendments of those commits.
func (r *Repo) ownCommits(ctx context.Context, landings bool) ([]string, error) {
	lines, err := r.git().lines(ctx, "log", "--walk-reflogs", "--all", "--no-show-signature", "--format=%H%x00%ae %at%x00%gs")
	var commits []string
	authorships, amended := map[string]bool{}, map[string]string{}
	for _, line := range lines {
		fields := strings.SplitN(line, "\x00", 3)
		if len(fields) < 3 {
			continue
		}
		switch action, _, _ := strings.Cut(fields[2], ":"); action {
		case "commit", "commit (initial)":
			commits, authorships[fields[1]] = append(commits, fields[0]), true
		case "loopgate":
			if landings && (fields[2] == "loopgate: commit" || fields[2] == "loopgate: land") {
				commits = append(commits, fields[0])
			}
		case "commit (amend)":
			amended[fields[0]] = fields[1]
		}
	}
	for commit, authorship := range amended {
		if authorships[authorship] {
			commits = append(commits, commit)
		}
	}
	slices.Sort(commits)
	return slices.Compact(commits), err
}
