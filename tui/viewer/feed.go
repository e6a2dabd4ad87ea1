package viewer

import (
	"errors"
	"slices"

	"loopgate/state"
)

const (
	backlog     = 1 << 20 // bytes of a transcript that one reading takes in
	recentCalls = 6       // of a round, when it is first read
)

// feed reads a run's files. It is used by one command at a time, and shares nothing with the model.
type feed struct {
	store    *state.Store
	id       string
	follower *state.Follower
	changes  *state.Changes // nil where the system cannot tell of them

	round, pass int                       // of the last reading
	transcripts map[int]*state.Transcript // by call; nil once the call has ended and is read
}

// request says whose output to read.
type request struct {
	round int // zero for the newest
	pass  int // a new number reads the round from its start again
}

// piece is some of a call's output.
type piece struct {
	call   int
	role   state.Role
	output state.Output
}

// reading is what was written since the last one.
type reading struct {
	feed   *feed
	epoch  int
	asked  request
	events []state.Event
	live   bool
	damage string
	round  int
	afresh bool // the pieces start at the start of the round
	pieces []piece
	err    error
}

func (f *feed) read(asked request) reading {
	r := reading{feed: f, asked: asked, round: asked.round}
	r.events, r.err = f.follower.Poll()
	run := f.follower.Run
	r.live, r.damage = run.Live, run.Damage
	if r.round == 0 {
		r.round = len(run.Rounds)
	}
	if r.afresh = f.transcripts == nil || r.round != f.round || asked.pass != f.pass; r.afresh {
		f.transcripts = map[int]*state.Transcript{}
	}
	f.round, f.pass = r.round, asked.pass
	calls := slices.DeleteFunc(slices.Clone(run.Calls), func(call state.Call) bool { return call.Round != r.round })
	for _, call := range calls[max(0, len(calls)-recentCalls):] {
		transcript, known := f.transcripts[call.Number]
		if !known {
			f.changes.AddCall(call.Number)
			transcript = f.store.Transcript(f.id, call.Number, backlog)
		} else if transcript == nil {
			continue
		}
		outputs, err := transcript.Poll()
		r.err = errors.Join(r.err, err)
		if !call.EndedAt.IsZero() {
			transcript = nil
			if call.Failure != "" {
				outputs = append(outputs, state.Output{At: call.EndedAt, Kind: state.Warning, Text: call.Failure})
			}
		}
		f.transcripts[call.Number] = transcript
		for _, output := range outputs {
			r.pieces = append(r.pieces, piece{call.Number, call.Role, output})
		}
	}
	return r
}
