package transport

import (
	"context"
	"time"
)

// cancelGrace is how long a CLI that was told to stop has to say what it spent.
const cancelGrace = time.Second

// afterNotice returns a context that ends once ctx has, and the CLI has been told and has answered or had its time.
// It keeps the deadline, which the supervisor holds.
func afterNotice(ctx context.Context, c Command) (_ context.Context, release func()) {
	later, stopTimer := context.WithoutCancel(ctx), func() {}
	if deadline, ok := ctx.Deadline(); ok {
		later, stopTimer = context.WithDeadline(later, deadline)
	}
	later, cancel := context.WithCancel(later)
	stopWatching := context.AfterFunc(ctx, func() {
		defer cancel()
		if c.Stdin.cancel() {
			select {
			case <-c.Done:
			case <-later.Done():
			case <-time.After(cancelGrace):
			}
		}
	})
	return later, func() {
		if later.Err() != nil {
			<-ctx.Done() // its timer may be a moment behind
		}
		stopWatching()
		cancel()
		stopTimer()
	}
}
