package state

import (
	"os"
	"sync/atomic"
	"time"
)

// Changes tells a reader when a run's journal or a transcript has grown, so that it need not poll. A nil Changes
// tells of nothing.
type Changes struct {
	store  *Store
	id     string
	events *os.File
	missed atomic.Bool // some file is not watched
	last   time.Time
}

// Changes is nil where the system cannot tell of them.
func (s *Store) Changes(id string) *Changes {
	events := openWatcher()
	if events == nil {
		return nil
	}
	c := &Changes{store: s, id: id, events: events}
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
	if !watchFile(c.events, path) {
		c.missed.Store(true)
	}
}

// Reliable reports whether Wait learns of every write made on this machine.
func (c *Changes) Reliable() bool { return c != nil && !c.missed.Load() }

// Wait returns once something was written since it last returned, and no sooner than gap after that. It returns
// false after Close. One call runs at a time.
func (c *Changes) Wait(gap time.Duration) bool {
	if c == nil {
		return false
	}
	time.Sleep(gap - time.Since(c.last))
	_, err := c.events.Read(make([]byte, 4096))
	c.last = time.Now()
	return err == nil
}

// Close ends a Wait.
func (c *Changes) Close() {
	if c != nil {
		c.missed.Store(true)
		_ = c.events.Close()
	}
}
