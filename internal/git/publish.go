package git

import (
	"context"
	"slices"
	"strings"
)

// PushRemotes lists the remotes, with those first that a new branch made from this one would be pushed to.
func (r *Repo) PushRemotes(ctx context.Context, branch string) (ranked []string, err error) {
	remotes, err := r.Remotes(ctx)
	if err != nil {
		return nil, err
	}
	setting := func(key string) string {
		value, _ := r.git().optional(ctx, "config", key) // listing the remotes has read the same files
		return value
	}
	// A fork is origin even where its branches follow the parent.
	for _, name := range append([]string{setting("branch." + branch + ".pushRemote"), setting("remote.pushDefault"), "origin", setting("branch." + branch + ".remote")}, remotes...) {
		if slices.Contains(remotes, name) && !slices.Contains(ranked, name) {
			ranked = append(ranked, name)
		}
	}
	return ranked, nil
}

// BaseAt finds the branch of a remote or an address that work on a local branch is meant for: the one that it follows,
// or has the name of, or else the default. It is "" if there is none.
func (r *Repo) BaseAt(ctx context.Context, source, branch string) (string, error) {
	followed, err := r.git().optional(ctx, "config", "branch."+branch+".merge")
	if err != nil {
		return "", err
	}
	wanted := slices.DeleteFunc([]string{followed, "refs/heads/" + branch}, func(ref string) bool { return ref == "" || ref == "refs/heads/" })
	c := r.git()
	c.timeout = networkPatience
	lines, err := c.lines(ctx, append([]string{"ls-remote", "--symref", "--", source, "HEAD"}, wanted...)...)
	for _, ref := range wanted {
		if slices.ContainsFunc(lines, func(line string) bool { return strings.HasSuffix(line, "\t"+ref) }) {
			return strings.TrimPrefix(ref, "refs/heads/"), err
		}
	}
	for _, line := range lines {
		if name, is := strings.CutPrefix(line, "ref: refs/heads/"); is && strings.HasSuffix(name, "\tHEAD") {
			return strings.TrimSuffix(name, "\tHEAD"), err
		}
	}
	return "", err
}

// FetchAs keeps a branch of a remote or an address at refs/loopgate/<name>, and returns its commit.
func (r *Repo) FetchAs(ctx context.Context, source, branch, name string) (string, error) {
	c := r.git()
	c.timeout = networkPatience
	r.unlockOwnRef(ownRefs + name)
	if err := c.run(ctx, "fetch", "-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--", source, "+refs/heads/"+branch+":"+ownRefs+name); err != nil {
		return "", err
	}
	return r.Resolve(ctx, ownRefs+name)
}

// Lacking lists, as "hash subject", the commits of tip that none of others has. One of those may be --remotes=NAME.
func (r *Repo) Lacking(ctx context.Context, tip string, others ...string) ([]string, error) {
	return r.git().lines(ctx, slices.Concat([]string{"log", "--no-show-signature", "--format=%h %s", tip, "--not"}, others, []string{"--"})...)
}

// ChosenForGh reports whether `gh repo set-default` has chosen this remote's own repository.
func (r *Repo) ChosenForGh(ctx context.Context, remote string) bool {
	choice, _ := r.git().optional(ctx, "config", "remote."+remote+".gh-resolved") // no answer is a no
	return choice == "base"
}
