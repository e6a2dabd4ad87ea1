package runner

import (
	"context"
	"time"

	"loopgate/internal/proc"
	"loopgate/state"
)

// request passes a message to the process that drives a run. It reports false if there is none to take it. A request
// to stop wakes a suspended process, and returns once that has let go of the run.
func (p *Project) request(ctx context.Context, id string, kind state.RequestKind, text string) (taken bool, err error) {
	driver := p.Store.Holder(id)
	if err := p.refuseAgents(); err != nil || driver.Run != id {
		return false, err
	}
	request, err := p.Store.Post(id, kind, text)
	if err != nil {
		return false, err
	}
	const poll, patience, longestSuspended = attendEvery / 4, 2 * time.Minute, time.Second
	var suspended time.Duration
	for start := time.Now(); kind == state.AskStop || p.Store.Pending(id, request); time.Sleep(poll) {
		switch {
		case ctx.Err() != nil || p.Store.Holder(id) != driver:
			return !p.Store.Remove(id, request), ctx.Err()
		case time.Since(start) > patience:
			p.Store.Remove(id, request)
			return false, refuse("process %d, which drives %s, does not answer", driver.PID, id)
		case !proc.Suspended(driver.PID):
			continue
		}
		if suspended += poll; kind == state.AskStop && suspended > longestSuspended {
			return false, refuse("process %d, which drives %s, is suspended and does not stay awake, as when it needs its terminal; "+
				"the run will pause when you type `fg` there, or you can `kill -9 %[1]d`, which loses nothing; then try again", driver.PID, id)
		} else if kind == state.AskStop {
			proc.Wake(driver.PID) // again and again, since a background job stops each time that it touches its terminal
		} else if suspended > longestSuspended {
			return false, refuse("process %d, which drives %s, is suspended; it will take this %s when you wake it, "+
				"with `fg` in its terminal or `kill -CONT %[1]d`", driver.PID, id, kind)
		}
	}
	return true, nil
}

// dropStalePauses forgets those that were left for a process which ended before it took them.
func (s *session) dropStalePauses() {
	for _, request := range s.Store.Requests(s.run.ID) {
		if request.Kind == state.AskPause || request.Kind == state.AskStop {
			s.Store.Remove(s.run.ID, request.ID)
		}
	}
}

// Note passes a steering note to both roles, from their next calls on. It returns once the note is in the journal.
func (p *Project) Note(ctx context.Context, id, note string) error {
	note, err := cleanNote(note)
	if err != nil {
		return err
	}
	if taken, err := p.request(ctx, id, state.AskNote, note); taken || err != nil {
		return err
	}
	s, err := p.open(ctx, id)
	if err != nil {
		return err
	}
	defer s.close()
	switch {
	case s.run.Status == state.AtGate:
		return refuse("the run has reached its gate, so the note was not sent; reject with it instead")
	case s.run.Status == state.NoPass && s.run.Ending.Limit != state.Conflict:
		return refuse("the run is over, so the note was not sent; `loopgate resume %s -m NOTE` takes it along with more room, such as --rounds N", p.Store.Handle(s.run))
	case s.run.Status.Finished() || s.run.Approved:
		return refuse("the run is over, so the note was not sent")
	}
	return s.record(state.Noted{Text: note})
}

// Pause asks a live run to stop when its phase ends, or now. Unfinished work is kept either way.
func (p *Project) Pause(ctx context.Context, id string, now bool) error {
	kind := state.AskPause
	if now {
		kind = state.AskStop
	}
	if taken, err := p.request(ctx, id, kind, ""); taken || err != nil {
		return err
	}
	run, err := p.Store.Load(id)
	if err != nil || run.State() == state.OnPause {
		return err
	}
	return refuse("run %s is not running: its state is %s", id, run.State())
}
