package runner

import (
	"fmt"
	"slices"
	"testing"

	"loopgate/state"
)

func TestTheCheckerSeesOpenWaivedAndLatelyFixedFindings(t *testing.T) {
	run := &state.Run{Rounds: make([]state.Round, 50)}
	run.Rounds[49].Made = &state.Made{}
	for i, c := range []struct {
		state string
		round int
	}{{state.Open, 1}, {state.Waived, 1}, {state.Fixed, 44}, {state.Fixed, 45}} {
		entry := state.Entry{State: c.state, Raised: 1, Arguments: []state.Argument{{Round: c.round, Role: state.Checker}}}
		entry.ID = fmt.Sprint("F", i+1)
		run.Ledger = append(run.Ledger, entry)
	}
	var shown []string
	for _, entry := range briefFor(run, state.Checker).Ledger {
		shown = append(shown, entry.ID)
	}
	if want := []string{"F1", "F2", "F4"}; !slices.Equal(shown, want) {
		t.Errorf("%v, want %v", shown, want)
	}
}
