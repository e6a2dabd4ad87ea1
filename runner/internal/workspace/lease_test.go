package workspace

import (
	"testing"
	"time"

	"loopgate/state"
)

// Resuming updates a run before its workspace is opened, and must not make a cleaner's deletions the maker's.
func TestAKilledAgentWorkedAtMostUntilItsTimeout(t *testing.T) {
	called := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	run := &state.Run{UpdatedAt: called.AddDate(0, 1, 0)}
	run.Spec.Timeouts.Phase = time.Hour
	if got := lastCallDeadline(run); !got.IsZero() {
		t.Errorf("with no call, an agent worked until %v", got)
	}
	run.Calls = []state.Call{{StartedAt: called.Add(-time.Minute)}, {StartedAt: called}}
	if got, want := lastCallDeadline(run), called.Add(time.Hour); !got.Equal(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
