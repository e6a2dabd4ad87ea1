// Package flock waits for kernel locks, which die with their process and so never go stale.
// Layer: plumbing.
package flock

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"
)

var errBusy = errors.New("it is still in use; try again in a moment")

// Wait locks an open file or folder. While another holds it, giveUp is asked after each try, and its first error ends
// the wait. If Wait fails, it closes the file. A child process that inherits the file holds the lock too.
func Wait(ctx context.Context, file *os.File, giveUp func(waited time.Duration) error) error {
	const poll = 10 * time.Millisecond
	for start := time.Now(); ; time.Sleep(poll) {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		switch {
		case err == nil:
			return nil
		case !errors.Is(err, syscall.EWOULDBLOCK):
			err = fmt.Errorf("lock %s: %w", file.Name(), err)
		case ctx.Err() != nil:
			err = ctx.Err()
		default:
			err = giveUp(time.Since(start))
		}
		if err != nil {
			return errors.Join(err, file.Close())
		}
	}
}

// Take is Wait for at most patience.
func Take(ctx context.Context, file *os.File, patience time.Duration) (release func(), err error) {
	err = Wait(ctx, file, func(waited time.Duration) error {
		if waited >= patience {
			return errBusy
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return func() { Release(file) }, nil
}

// Share takes a lock that others can share, and that keeps Take out. If it fails, it closes the file.
func Share(file *os.File) (release func(), err error) {
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_SH); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() { Release(file) }, nil
}

// Release unlocks a file and closes it. Closing is not enough while a child that is being started shares the file.
func Release(file *os.File) {
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
	_ = file.Close()
}

// Held reports whether someone else has the lock on an open file now.
func Held(file *os.File) bool {
	if syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil {
		return true
	}
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
	return false
}
