package state

import (
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"
)

// maxQueued is how many events can wait for a reader. The system merges those that come after.
const maxQueued = 64

// Changes tells a reader when a run's journal or a transcript has grown, so that it need not poll. A nil Changes
// tells of nothing.
type Changes struct {
	store   *Store
	id      string
	watcher *fsnotify.Watcher
	missed  atomic.Bool // some file is not watched
	closed  atomic.Bool
	last    time.Time
}

// Changes is nil where the system cannot tell of them.
func (s *Store) Changes(id string) *Changes {
	watcher, err := fsnotify.NewBufferedWatcher(maxQueued)
	if err != nil {
		return nil // the user's limit may be used up
	}
	c := &Changes{store: s, id: id, watcher: watcher}
	c.add(s.journalPath(id))
	return c
}

// AddCall comes before the first reading of a call's transcript.
func (c *Changes) AddCall(call int) {
	if c != nil {
		c.add(c.store.CallPath(c.id, call, TranscriptFile))
	}
}

func (c *Changes) add(path string) {
	if c.watcher.Add(path) != nil {
		c.missed.Store(true)
	}
}

// Reliable reports whether Wait learns of every write made on this machine.
func (c *Changes) Reliable() bool { return c != nil && !c.missed.Load() && !c.closed.Load() }

// Wait returns once something was written since it last returned, and no sooner than gap after that. It returns
// false after Close. One call runs at a time.
func (c *Changes) Wait(gap time.Duration) bool {
	if c == nil {
		return false
	}
	time.Sleep(gap - time.Since(c.last))
	select {
	case <-c.watcher.Events:
	case <-c.watcher.Errors: // events were lost, so something was written
	}
	for range len(c.watcher.Events) { // one reading covers them all
		<-c.watcher.Events
	}
	c.last = time.Now()
	return !c.closed.Load()
}

// Close ends a Wait.
func (c *Changes) Close() {
	if c != nil {
		c.closed.Store(true)
		_ = c.watcher.Close()
	}
}
