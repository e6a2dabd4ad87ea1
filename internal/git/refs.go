package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const ownRefs = "refs/loopgate/"

// Keep points refs/loopgate/<name> at commit, so that git never collects it. An empty name keeps nothing.
func (r *Repo) Keep(ctx context.Context, name, commit string) error {
	if name == "" {
		return nil
	}
	r.unlockOwnRef(ownRefs + name)
	return r.git().run(ctx, "update-ref", ownRefs+name, commit)
}

// unlockOwnRef removes a lock left by a kill.
func (r *Repo) unlockOwnRef(ref string) {
	if lock := filepath.Join(r.CommonDir, ref+".lock"); !strings.Contains(ref, "..") && outlasts(lock) {
		_ = os.Remove(lock)
	}
}

// Forget deletes the refs under refs/loopgate/<refPrefix>/, here and in submodules, and the files that its landings replaced.
func (r *Repo) Forget(ctx context.Context, refPrefix string) error {
	refPrefix = strings.Trim(refPrefix, "/")
	if !filepath.IsLocal(refPrefix) || strings.ContainsAny(refPrefix, "*?[") {
		return fmt.Errorf("cannot forget %q: name one run", refPrefix)
	}
	refs, err := r.git().lines(ctx, "for-each-ref", "--format=%(refname)", ownRefs+refPrefix)
	if err = errors.Join(err, removeAll(r.originalsRoot(refPrefix))); err != nil {
		return err
	}
	if len(refs) > 0 {
		var script strings.Builder
		for _, ref := range refs {
			r.unlockOwnRef(ref)
			fmt.Fprintf(&script, "delete %s\n", ref)
		}
		if err := r.git().input(script.String()).run(ctx, "update-ref", "--no-deref", "--stdin"); err != nil {
			return err
		}
	}
	if !exists(filepath.Join(r.Root, ".gitmodules")) {
		return nil
	}
	tracked, err := r.git().list(ctx)
	for _, link := range tracked.submodules() {
		sub, failed := r.submodule(ctx, link.path)
		if sub != nil {
			failed = sub.Forget(ctx, refPrefix)
		}
		err = errors.Join(err, failed)
	}
	return err
}

// freeBranch returns wanted, or the nearest name that no branch stands in the way of.
func (r *Repo) freeBranch(ctx context.Context, wanted string) (string, error) {
	if wanted == "" {
		wanted = "loopgate/result"
	}
	err := r.git().run(ctx, "check-ref-format", "refs/heads/"+wanted)
	if saidNo(err) || wanted == "HEAD" || wanted[0] == '-' {
		return "", fmt.Errorf("%q is not a valid branch name: see `git help check-ref-format`", wanted)
	}
	if err != nil {
		return "", err
	}
	branches, err := r.Branches(ctx)
	if err != nil {
		return "", err
	}
	head, err := r.Head(ctx)
	if err != nil {
		return "", err
	}
	// A branch is a file: its name may differ only in case on macOS, and cannot also be a folder.
	files, parents := map[string]bool{}, map[string]bool{}
	for _, branch := range append(branches, head.Branch) {
		files[strings.ToLower(branch)] = true
		for folder := range folders(strings.ToLower(branch)) {
			parents[folder] = true
		}
	}
	for folder := range folders(strings.ToLower(wanted)) {
		if files[folder] {
			wanted = strings.ReplaceAll(wanted, "/", "-")
		}
	}
	name := wanted
	for n := 2; files[strings.ToLower(name)] || parents[strings.ToLower(name)]; n++ {
		name = fmt.Sprintf("%s-%d", wanted, n)
	}
	return name, nil
}

// Branches lists the names of the local branches.
func (r *Repo) Branches(ctx context.Context) ([]string, error) {
	return r.git().lines(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
}
