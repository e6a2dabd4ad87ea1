package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/atomicfile"
	"loopgate/internal/flock"
)

// indexLockText is in an index.lock that we hold, so that one left by a kill is never mistaken for the user's.
const indexLockText = "Held by loopgate while it commits. If loopgate is not running, resume the run or delete this file.\n"

// lockWait is how long a lock of git's may last before it counts as more than a passing command's.
var lockWait = 3 * time.Second

const lockPoll = 20 * time.Millisecond

// lockLandings lets one landing at a time into the checkout. The lock dies with its process.
func (r *Repo) lockLandings(ctx context.Context) (release func(), err error) {
	dir := filepath.Join(r.gitDir, "loopgate")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(dir, "landing.flock"), os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return nil, err
	}
	if release, err = flock.Take(ctx, file, patience); err != nil {
		return nil, fmt.Errorf("wait for another landing: %w", err)
	}
	if content, _ := os.ReadFile(r.indexLock()); string(content) == indexLockText {
		_ = os.Remove(r.indexLock())
	}
	return release, nil
}

func (r *Repo) indexLock() string { return filepath.Join(r.gitDir, "index.lock") }

// outlasts waits for a lock file to go, and reports whether it stayed.
func outlasts(lock string) bool {
	for deadline := time.Now().Add(lockWait); exists(lock); time.Sleep(lockPoll) {
		if time.Now().After(deadline) {
			return true
		}
	}
	return false
}

// clearStaleLocks removes the ref locks of an interrupted landing: those that stay, and hold nothing or what we
// were writing.
func (r *Repo) clearStaleLocks(l Landing, commits ...string) {
	var locks []string
	if l.Mode == LandCommit {
		locks = append(locks, filepath.Join(r.gitDir, "HEAD.lock"))
	}
	if l.Branch != "" {
		locks = append(locks, filepath.Join(r.CommonDir, "refs", "heads", l.Branch+".lock"))
	}
	for _, lock := range locks {
		if outlasts(lock) {
			content, err := os.ReadFile(lock)
			if id := strings.TrimSpace(string(content)); err == nil && (id == "" || slices.Contains(commits, id)) {
				_ = os.Remove(lock)
			}
		}
	}
}

func (r *Repo) awaitIndex() error {
	if outlasts(r.indexLock()) {
		return fmt.Errorf("another git command is using the index: let it finish, or delete %s if none is running", r.indexLock())
	}
	return nil
}

// onlyIntended reports an entry that may be from `git add -N`, which stages a name without content.
func (r *Repo) onlyIntended(e entry) bool {
	return e.id == "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391" ||
		e.id == "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813"
}

// shiftIndex changes, in the user's index, the entries that are still as the shift found them. It is the only
// writer of that index, and takes git's lock itself in order to sign it.
func (r *Repo) shiftIndex(ctx context.Context, shift Shift, except map[string]bool) error {
	edits, err := r.edits(ctx, shift.From, shift.To)
	if edits = slices.DeleteFunc(edits, func(e edit) bool { return except[e.path()] }); err != nil || len(edits) == 0 {
		return err
	}
	if err := r.awaitIndex(); err != nil {
		return err
	}
	if err := atomicfile.Create(r.indexLock(), []byte(indexLockText), 0o644); err != nil {
		return err
	}
	defer os.Remove(r.indexLock())
	index, discard, err := r.copyOfIndex()
	if err != nil {
		return err
	}
	defer discard()
	staged, err := index.list(ctx)
	if err != nil {
		return err
	}
	var entries []entry
	var assumed, skipped []string
	for _, e := range edits {
		now := staged.find(e.path())
		if now.entry != e.from && (!e.from.absent() || !r.onlyIntended(now.entry)) {
			continue
		}
		entries = append(entries, e.to)
		if now.assumeUnchanged && !e.to.absent() {
			assumed = append(assumed, e.path())
		}
		if now.skipWorktree && !e.to.absent() {
			skipped = append(skipped, e.path())
		}
	}
	if len(entries) == 0 {
		return nil
	}
	if err := errors.Join(r.put(ctx, index, entries), index.refresh(ctx),
		index.update(ctx, assumed, "--assume-unchanged"), index.update(ctx, skipped, "--skip-worktree")); err != nil {
		return err
	}
	return publishIndex(index.index, filepath.Join(r.gitDir, "index"))
}

// publishIndex keeps the time at which git wrote the index, for the reason given at copyFile.
func publishIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(to, data, info.Mode().Perm()); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}
