package runner

import (
	"sync"
	"testing"
	"time"

	"loopgate/internal/git"
	"loopgate/state"
)

func TestAHeadStartServesOnceAndOnlyARunThatStoodStill(t *testing.T) {
	run := &state.Run{Started: state.Started{ID: "run", Workspace: "/ws"}, UpdatedAt: time.Unix(1, 0)}
	s := &session{Project: &Project{headStarts: &sync.Map{}}, run: run}
	left := headStart{&git.Workspace{Dir: "/ws"}, run.UpdatedAt}

	s.headStarts.Store(run.ID, left)
	if s.takeHeadStart() != left.workspace {
		t.Error("the look that Start took was not used")
	}
	if s.takeHeadStart() != nil {
		t.Error("it was used twice")
	}
	s.headStarts.Store(run.ID, left)
	if run.UpdatedAt = run.UpdatedAt.Add(time.Nanosecond); s.takeHeadStart() != nil {
		t.Error("it was used after another process had driven the run")
	}
}
