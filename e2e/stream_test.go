//go:build e2e

package e2e

import (
	"bytes"
	"strings"
	"sync"
	"testing"
	"time"

	"loopgate/agents"
)

// stalled stops reading once, as loopgate does when it is suspended or its own output is in a pager.
type stalled struct {
	at   string
	once sync.Once
}

func (s *stalled) Write(p []byte) (int, error) {
	if bytes.Contains(p, []byte(s.at)) {
		s.once.Do(func() { time.Sleep(40 * time.Second) })
	}
	return len(p), nil
}

// On a pipe, Claude waits 30 seconds for its reader and then drops the rest. On a terminal it goes on waiting.
func TestAdapterClaudeLosesNothingToAStalledReader(t *testing.T) {
	w := newWorld(t)
	long := "Begin. " + strings.Repeat("And so on. ", 20_000) + "End."
	w.script("claude", say(long))
	if reply := w.mustCall("claude", agents.Request{Prompt: "Hello.", Raw: &stalled{at: "And so on."}}); reply.Text != long {
		t.Errorf("got %d of %d bytes", len(reply.Text), len(long))
	}
}
