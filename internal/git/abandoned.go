package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/proc"
)

// ClearAbandonedLocks removes the locks that a killed git left in the way of a commit. One that a live process may
// hold stays, and is an error if it does not go soon.
func (r *Repo) ClearAbandonedLocks(ctx context.Context) error {
	locks := []string{r.indexLock(), filepath.Join(r.gitDir, "HEAD.lock"), filepath.Join(r.CommonDir, "reftable", "tables.list.lock")}
	head, _ := os.ReadFile(filepath.Join(r.gitDir, "HEAD")) // without it, git says what is wrong
	if ref, onBranch := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: "); onBranch && filepath.IsLocal(ref) {
		locks = append(locks, filepath.Join(r.CommonDir, ref+".lock"))
	}
	if !slices.ContainsFunc(locks, exists) {
		return nil
	}
	release, err := r.lockLandings(ctx) // another loopgate holds index.lock only under this
	if err != nil {
		return err
	}
	defer release()
	return clearAbandoned(ctx, locks, r.Root, r.CommonDir)
}

// clearAbandoned needs more than a lock's age: `git commit` keeps index.lock, closed, for as long as its editor is open.
func clearAbandoned(ctx context.Context, locks []string, folders ...string) error {
	for _, lock := range locks {
		found, err := os.Lstat(lock)
		if err != nil {
			continue
		}
		old := time.Since(found.ModTime()) > lockWait
		if (!old || proc.MayHold(ctx, lock, "git", folders)) && !outlasts(lock) {
			continue
		}
		held := proc.MayHold(ctx, lock, "git", folders)
		switch now, err := os.Lstat(lock); {
		case err != nil || !os.SameFile(found, now) || !now.ModTime().Equal(found.ModTime()): // its holder has moved on
		case held:
			return fmt.Errorf("another git command is using the repository: let it finish, or delete %s if none is running", lock)
		default:
			if err := os.Remove(lock); err != nil && !os.IsNotExist(err) {
				return err
			}
		}
	}
	return nil
}
