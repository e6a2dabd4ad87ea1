package proc

import (
	"io"
	"sync/atomic"
	"time"
)

// silence is the supervisor's watch on Command.Idle, for when loopgate is suspended. Loopgate writes a byte to the
// lifeline whenever it has read output. What it has not read shows on the command's own descriptors.
type silence struct{ heard atomic.Bool }

func (s *silence) Write(p []byte) (int, error) {
	s.heard.Store(true)
	return len(p), nil
}

// await returns once the command has been silent for limit, though it was not waiting for loopgate.
func (s *silence) await(limit time.Duration) {
	step := idleStep(limit)
	var before [2]int
	for quiet := time.Duration(0); quiet < limit; quiet += step {
		time.Sleep(step)
		unread, busy := peekStreams()
		if s.heard.Swap(false) || busy || unread != before {
			quiet, before = -step, unread
		}
	}
}

func idleStep(limit time.Duration) time.Duration {
	return min(max(limit/8, time.Millisecond), time.Second)
}

// listen reports the first reason to end the command that does not come from its own tree.
func listen(lifeline io.Reader, j job) <-chan Ending {
	reasons, s := make(chan Ending, 3), &silence{}
	go func() {
		_, _ = io.Copy(s, lifeline)
		reasons <- Cancelled
	}()
	if j.Timeout > 0 {
		time.AfterFunc(j.Timeout, func() { reasons <- TimedOut })
	}
	if j.Idle > 0 {
		go func() {
			s.await(j.Idle)
			reasons <- WentIdle
		}()
	}
	return reasons
}
