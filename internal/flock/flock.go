// Package flock waits for kernel locks, which die with their process and so never go stale.
package flock

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"
)

var errBusy = errors.New("it is still in use; try again in a moment")

// Take locks an open file or folder. It closes the file on release, or at once if it fails.
func Take(ctx context.Context, file *os.File, patience time.Duration) (release func(), err error) {
	const poll = 5 * time.Millisecond
	fd := int(file.Fd())
	for deadline := time.Now().Add(patience); ; time.Sleep(poll) {
		switch err = syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB); {
		case err == nil:
			// Closing is not enough while a child that is being started shares the file.
			return func() { _ = syscall.Flock(fd, syscall.LOCK_UN); _ = file.Close() }, nil
		case !errors.Is(err, syscall.EWOULDBLOCK):
		case ctx.Err() != nil:
			err = ctx.Err()
		case time.Now().After(deadline):
			err = errBusy
		default:
			continue
		}
		return nil, errors.Join(err, file.Close())
	}
}
