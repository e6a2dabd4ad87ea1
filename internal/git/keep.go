package git

import "context"

// Keep makes a commit reachable from refs/loopgate/<ref>.
func (r *Repo) Keep(ctx context.Context, ref, commit string) error { return r.keep(ctx, ref, commit) }
