package proc

import (
	"bytes"
	"io"
	"slices"
	"sync/atomic"
	"time"
)

// What loopgate writes to the lifeline.
const (
	heardOutput = iota
	heardBusy
)

// silence is the supervisor's watch on Command.Idle, for when loopgate is suspended. Loopgate writes a byte to the
// lifeline whenever the command is not silent. What it has not read shows on the command's own descriptors.
type silence struct {
	heard atomic.Bool
	busy  atomic.Bool // as loopgate last knew it
}

func (s *silence) Write(p []byte) (int, error) {
	s.heard.Store(true)
	s.busy.Store(bytes.HasSuffix(p, []byte{heardBusy}))
	return len(p), nil
}

// await returns once the command has been silent for limit, though it was not waiting for loopgate.
func (s *silence) await(limit time.Duration) {
	step := idleStep(limit)
	var before [2]int
	for quiet := time.Duration(0); quiet < limit; quiet += step {
		time.Sleep(step)
		unread, busy := peekStreams()
		if heard := s.heard.Swap(false); heard || busy || unread != before {
			quiet, before = -step, unread
			if !heard {
				s.busy.Store(false) // what loopgate has not read may be the end of that work
			}
		}
	}
}

// hasDetached reports whether a descendant of child is in another process group, as an agent's shell commands are.
// It is the only sign of one that started after loopgate was suspended.
func hasDetached(child int) bool {
	members := (&tree{adopts: true}).members()
	return slices.ContainsFunc(members, func(p process) bool { return !p.zombie && p.group != child })
}

func idleStep(limit time.Duration) time.Duration {
	return min(max(limit/8, time.Millisecond), time.Second)
}

// listen reports the first reason to end the command that does not come from its own tree.
func listen(lifeline io.Reader, j job, child int) <-chan Ending {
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
			for s.busy.Load() || j.MayBeBusy && hasDetached(child) {
				s.await(j.Idle)
			}
			reasons <- WentIdle
		}()
	}
	return reasons
}
