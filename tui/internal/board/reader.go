package board

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"loopgate/state"
)

// All journals are looked at every so often. In between, only those at the top of the board are.
const (
	sweepEvery  = 10 * time.Second
	mostWatched = 200
)

// Reader keeps its place in each unfinished journal, and replays only the finished ones that are shown. One Read runs
// at a time.
type Reader struct {
	Store *state.Store

	runs  map[string]*entry
	swept time.Time
	seen  [2]time.Time // when the folder of runs and the history last changed
}

type entry struct {
	id       string
	written  time.Time
	size     int64
	ended    bool // as of that size
	conflict bool
	follower *state.Follower // while it is unfinished
	card     Card            // empty until it is replayed
}

// Read returns every unfinished run and the newest finished ones, and counts the finished ones that it leaves out.
func (r *Reader) Read(now time.Time, finished int) (cards []Card, older int, err error) {
	err = r.sweep(now)
	var ended []*entry
	for _, e := range r.runs {
		if !e.ended {
			r.replay(e, now)
		}
		if e.ended {
			ended = append(ended, e)
		} else if e.card.ID != "" && !e.card.Hidden {
			cards = append(cards, e.card)
		}
	}
	slices.SortFunc(ended, func(a, b *entry) int { return cmp.Or(b.written.Compare(a.written), cmp.Compare(b.id, a.id)) })
	for _, e := range ended {
		// A conflict may lie behind any number of later endings.
		waits := e.card.ID != "" && e.card.Kind == Gate
		if finished <= 0 && !waits && (e.card.ID != "" || !r.mayConflict(e, now)) {
			older++
			continue
		}
		if len(cards) < mostWatched {
			r.look(e)
		}
		if e.card.ID == "" {
			r.replay(e, now)
		}
		switch {
		case e.card.ID == "" || e.card.Hidden:
		case e.card.Kind != Finished:
			cards = append(cards, e.card)
		case finished > 0:
			cards, finished = append(cards, e.card), finished-1
		default:
			older++
		}
	}
	return cards, older, err
}

func (r *Reader) mayConflict(e *entry, now time.Time) bool {
	return e.conflict && now.Sub(e.written) < conflictWaits
}

// sweep finds the runs that came, went or were taken up again.
func (r *Reader) sweep(now time.Time) error {
	var seen [2]time.Time
	for i, path := range []string{r.Store.RunDir(""), filepath.Join(r.Store.Root, ".loops", "history.jsonl")} {
		if info, err := os.Stat(path); err == nil {
			seen[i] = info.ModTime()
		}
	}
	newHistory := seen[1] != r.seen[1]
	whole := newHistory || now.Sub(r.swept) >= sweepEvery
	// A run's folder is made a moment before its journal.
	if !whole && seen == r.seen && now.Sub(seen[0]).Abs() > 2*time.Second {
		return nil
	} else if whole {
		r.swept = now
	}
	ids, err := r.Store.IDs()
	runs := make(map[string]*entry, len(ids))
	for _, id := range ids {
		e := cmp.Or(r.runs[id], &entry{id: id})
		if whole || e.size == 0 {
			r.look(e)
		}
		if e.ended && e.card.Kind == Gate {
			e.card = Card{} // a conflict lapses, or a new run of its task settles it
		}
		if e.ended && e.card.Review && newHistory {
			e.card = Card{} // its fix may have landed, or been undone
		}
		runs[id] = e
	}
	r.runs, r.seen = runs, seen
	return err
}

// look forgets what it knew of a finished run whose journal has grown.
func (r *Reader) look(e *entry) {
	info, err := os.Stat(filepath.Join(r.Store.RunDir(e.id), "journal.jsonl"))
	if err != nil || e.follower != nil || info.Size() == e.size {
		return
	}
	ending, ended := r.Store.Ending(e.id)
	*e = entry{id: e.id, written: info.ModTime(), size: info.Size(), ended: ended, conflict: ending.Limit == state.Conflict}
}

func (r *Reader) replay(e *entry, now time.Time) {
	if e.follower == nil {
		e.follower = r.Store.Follow(e.id)
	}
	if err := e.follower.Each(func(state.Event) {}); err != nil {
		e.follower, e.card = nil, Card{} // it may be only just starting; `loopgate status` explains a damaged one
		return
	}
	run := e.follower.Run
	if e.card, e.ended = CardOf(r.Store, run, now), run.Status.Finished(); e.ended {
		e.follower, e.written, e.conflict = nil, run.UpdatedAt, run.InConflict()
	}
}
