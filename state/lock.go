package state

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"loopgate/internal/flock"
	"loopgate/internal/proc"
)

// Lock is the right to write one run's journal and use its workspace, or to do whatever else it is named after. It
// dies with its last holder.
type Lock struct{ File *os.File }

// Holder is who has a lock. The zero value is nobody.
type Holder struct {
	Run string `json:"run"`
	PID int    `json:"pid"`
}

// BusyError means that another process has the lock.
type BusyError struct {
	Slug   string
	Holder Holder
}

func (e *BusyError) Error() string {
	if e.Holder.Run == "" {
		return fmt.Sprintf("another loopgate process is busy with %s; try again in a moment", e.Slug)
	}
	return fmt.Sprintf("%s is already running as %s (process %d); follow it with `loopgate watch %[1]s`",
		e.Slug, e.Holder.Run, e.Holder.PID)
}

// LandingLock names the lock on which the landings of all worktrees take turns.
const LandingLock = ".landing"

// ChecksLock is the same for their checks.
const ChecksLock = ".checks"

const (
	livePatience = time.Second      // a reader passing by
	deadPatience = 30 * time.Second // the agents of a killed owner, while they are being stopped
)

// lockPath is in the git folder, so that deleting .loops cannot let a second process in, and holds nothing of the
// checkout's path, so that renaming it cannot either.
func (s *Store) lockPath(name string) string {
	if !idPattern().MatchString(name) && name != LandingLock && name != ChecksLock {
		link, _ := os.ReadFile(filepath.Join(s.Root, ".git")) // a file only in a linked worktree, which it names
		name += "@" + filepath.Base(strings.TrimSpace(string(link)))
	}
	return filepath.Join(filepath.Dir(s.keyPath), "locks", name)
}

// checkoutName tells apart the worktrees that share a git folder.
func (s *Store) checkoutName() string { return sign(nil, "", []byte(s.Root))[:8] }

// Lock takes the lock of a run by its id. A slug names the lock under which that spec's runs are started.
func (s *Store) Lock(ctx context.Context, name string) (*Lock, error) {
	return s.LockUnless(ctx, name, func(waited time.Duration, holder Holder) bool {
		return waited > deadPatience || (holder.Run != "" && waited > livePatience && !s.windingDown(holder))
	})
}

// LockUnless is Lock for a caller that decides how long to wait.
func (s *Store) LockUnless(ctx context.Context, name string, giveUp func(waited time.Duration, holder Holder) bool) (*Lock, error) {
	busy := &BusyError{Slug: name}
	if idPattern().MatchString(name) {
		if busy.Slug, busy.Holder = cmp.Or(s.NameOf(name), SlugOf(name)), s.olderHolder(name); busy.Holder.Run != "" {
			return nil, busy
		}
	}
	path := s.lockPath(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	err = flock.Wait(ctx, file, func(waited time.Duration) error {
		if busy.Holder = liveHolder(file); giveUp(waited, busy.Holder) {
			return busy
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &Lock{file}, file.Truncate(0)
}

// windingDown reports whether a holder's run has come to rest, so that it is about to let go.
func (s *Store) windingDown(holder Holder) bool {
	run, err := s.Load(holder.Run)
	return err == nil && run.Status != Running
}

// Claim tells readers which run this process is driving.
func (l *Lock) Claim(run string) error {
	data, err := json.Marshal(Holder{run, os.Getpid()})
	if err == nil {
		_, err = l.File.WriteAt(data, 0)
	}
	return err
}

// Release gives the lock up.
func (l *Lock) Release() {
	_ = l.File.Truncate(0)
	flock.Release(l.File)
}

// Holder reports who is driving a run now. A slug stands for its latest run.
func (s *Store) Holder(name string) Holder {
	if holder := holderOf(s.lockPath(name)); holder.Run != "" {
		return holder
	}
	if idPattern().MatchString(name) {
		return s.olderHolder(name)
	}
	if id, err := s.Latest(name); err == nil {
		return s.Holder(id)
	}
	return Holder{}
}

// olderHolder finds a loopgate 0.1.0 that is still driving a run. It locks the run's slug.
func (s *Store) olderHolder(id string) Holder {
	if holder := holderOf(filepath.Join(filepath.Dir(s.lockPath(id)), SlugOf(id)+"-"+s.checkoutName())); holder.Run == id {
		return holder
	}
	return Holder{}
}

func holderOf(path string) Holder {
	file, err := os.Open(path)
	if err != nil {
		return Holder{}
	}
	defer file.Close()
	if !flock.Held(file) {
		return Holder{}
	}
	return liveHolder(file)
}

func liveHolder(file *os.File) Holder {
	var holder Holder
	if json.NewDecoder(io.NewSectionReader(file, 0, 4096)).Decode(&holder) != nil || !proc.Alive(holder.PID) {
		return Holder{}
	}
	return holder
}
