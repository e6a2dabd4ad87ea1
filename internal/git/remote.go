package git

import (
	"context"
	"slices"
	"strings"
	"time"
)

const networkPatience = 5 * time.Minute

// Remotes lists the names of the remotes.
func (r *Repo) Remotes(ctx context.Context) ([]string, error) { return r.git().lines(ctx, "remote") }

// RemoteURL is where a remote is fetched from.
func (r *Repo) RemoteURL(ctx context.Context, remote string) (string, error) {
	return r.git().text(ctx, "remote", "get-url", "--", remote)
}

// RemoteAddresses gives a remote's address as git uses it, and then as it is written, before any insteadOf.
func (r *Repo) RemoteAddresses(ctx context.Context, remote string) ([]string, error) {
	used, err := r.RemoteURL(ctx, remote)
	if err != nil {
		return nil, err
	}
	written, err := r.git().optional(ctx, "config", "remote."+remote+".url")
	return slices.Compact([]string{used, written}), err
}

// RemoteOf returns the remote that a branch follows, else origin, else the only one, else "".
func (r *Repo) RemoteOf(ctx context.Context, branch string) (string, error) {
	remotes, err := r.Remotes(ctx)
	if err != nil {
		return "", err
	}
	followed, err := r.git().optional(ctx, "config", "branch."+branch+".remote")
	switch {
	case slices.Contains(remotes, followed):
		return followed, err
	case slices.Contains(remotes, "origin"):
		return "origin", err
	case len(remotes) == 1:
		return remotes[0], err
	}
	return "", err
}

// Tracking is the ref that holds a remote's branch as it was last fetched.
func Tracking(remote, branch string) string { return "refs/remotes/" + remote + "/" + branch }

// Fetch returns the commit of a remote's branch as it is now, or "" if the remote has no such branch.
func (r *Repo) Fetch(ctx context.Context, remote, branch string) (string, error) {
	c, ref := r.git(), "refs/heads/"+branch
	c.timeout = networkPatience
	r.unlockOwnRef(Tracking(remote, branch))
	err := c.run(ctx, "fetch", "-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--",
		remote, "+"+ref+":"+Tracking(remote, branch))
	if err != nil && strings.Contains(err.Error(), "couldn't find remote ref") {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return r.Resolve(ctx, Tracking(remote, branch))
}

// Push moves a remote's branch forward to commit, and never forces. The user's pre-push hook runs, since it may
// upload large files or look for secrets.
func (r *Repo) Push(ctx context.Context, remote, branch, commit string) error {
	hooks, err := r.HooksDir(ctx)
	if err != nil {
		return err
	}
	c := call{dir: r.Root, config: []string{"core.hooksPath=" + hooks}}
	return c.run(ctx, "push", "-q", "--no-follow-tags", "--", remote, commit+":refs/heads/"+branch)
}

// DeleteRemoteBranch deletes a remote's branch, unless it is no longer at commit.
func (r *Repo) DeleteRemoteBranch(ctx context.Context, remote, branch, commit string) error {
	c, ref := r.git(), "refs/heads/"+branch
	c.timeout = networkPatience
	return c.run(ctx, "push", "-q", "--no-follow-tags", "--force-with-lease="+ref+":"+commit, "--", remote, ":"+ref)
}

// Upstreams lists the refs that hold a branch of this name as each remote was last seen to have it.
func (r *Repo) Upstreams(ctx context.Context, branch string) ([]string, error) {
	return r.git().lines(ctx, "for-each-ref", "--format=%(refname)", Tracking("*", branch))
}

// OnRemote asks a branch's remote whether the branch is at commit there. It changes nothing.
func (r *Repo) OnRemote(ctx context.Context, branch, commit string) bool {
	remote, err := r.RemoteOf(ctx, branch)
	if err != nil || remote == "" {
		return false
	}
	c := r.git()
	c.timeout = time.Minute
	lines, _ := c.lines(ctx, "ls-remote", "--", remote, "refs/heads/"+branch) // no answer is a no
	return slices.Contains(lines, commit+"\trefs/heads/"+branch)
}
