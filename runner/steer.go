package runner

import (
	"context"
	"time"

	"loopgate/state"
)

// request passes a message to the process that drives a run. It reports false if there is none to take it.
func (p *Project) request(ctx context.Context, id string, kind state.RequestKind, text string) (taken bool, err error) {
	live := func() bool { return p.Store.Holder(id).Run == id }
	if err := p.refuseAgents(); err != nil || !live() {
		return false, err
	}
	request, err := p.Store.Post(id, kind, text)
	if err != nil {
		return false, err
	}
	const patience = 2 * time.Minute
	for deadline := time.Now().Add(patience); p.Store.Pending(id, request); time.Sleep(attendEvery / 4) {
		if ctx.Err() != nil || !live() {
			return !p.Store.Remove(id, request), ctx.Err()
		}
		if time.Now().After(deadline) && p.Store.Remove(id, request) {
			return false, refuse("the process that drives %s does not answer; is it suspended?", id)
		}
	}
	return true, nil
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
		return refuse("the run is over, so the note was not sent; `loopgate resume %s -m NOTE` takes it along with more room, such as --rounds N", s.run.Spec.Slug)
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
