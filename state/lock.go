package state

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"loopgate/internal/proc"
)

// Lock is the right to write the journals of one spec, and to use its workspace. It dies with its last holder.
type Lock struct{ File *os.File }

// Holder is who has a spec's lock. The zero value is nobody.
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

const (
	lockPoll     = 20 * time.Millisecond
	livePatience = time.Second      // a reader passing by
	deadPatience = 30 * time.Second // the agents of a killed owner, while they are being stopped
)

// Locks are kept beside the key, so that deleting .loops cannot let a second run in.
func (s *Store) lockPath(slug string) string {
	return filepath.Join(filepath.Dir(s.keyPath), "locks", slug+"-"+s.checkoutName())
}

// checkoutName tells apart the worktrees that share a git folder.
func (s *Store) checkoutName() string { return sign(nil, "", []byte(s.Root))[:8] }

// Lock takes a spec's lock.
func (s *Store) Lock(ctx context.Context, slug string) (*Lock, error) {
	path := s.lockPath(slug)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	for start := time.Now(); ; time.Sleep(lockPoll) {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return &Lock{file}, file.Truncate(0)
		}
		holder, patience := liveHolder(file), deadPatience
		if holder.Run != "" {
			patience = livePatience
		}
		switch {
		case !errors.Is(err, syscall.EWOULDBLOCK):
			err = fmt.Errorf("lock %s: %w", path, err)
		case ctx.Err() != nil:
			err = ctx.Err()
		case time.Since(start) > patience && (time.Since(start) > deadPatience || !s.windingDown(holder)):
			err = &BusyError{slug, holder}
		default:
			continue
		}
		return nil, errors.Join(err, file.Close())
	}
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
	_ = syscall.Flock(int(l.File.Fd()), syscall.LOCK_UN)
	_ = l.File.Close()
}

// Holder reports who is driving a run of this spec now.
func (s *Store) Holder(slug string) Holder {
	file, err := os.Open(s.lockPath(slug))
	if err != nil {
		return Holder{}
	}
	defer file.Close()
	if syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == nil {
		_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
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
