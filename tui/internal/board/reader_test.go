package board

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"loopgate/specs"
	"loopgate/state"
)

var accepted = state.Ended{Status: state.Accepted}

func record(t testing.TB, store *state.Store, started state.Started, events ...state.Payload) *state.Journal {
	t.Helper()
	started.Spec, started.Task = specs.Spec{Slug: "task", Autonomy: specs.L2}, started.ID
	journal, err := store.Create(started)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { journal.Close() })
	add(t, journal, events...)
	return journal
}

func add(t testing.TB, journal *state.Journal, events ...state.Payload) {
	t.Helper()
	for _, event := range events {
		if _, err := journal.Append(event); err != nil {
			t.Fatal(err)
		}
	}
}

func numbered(n int) state.Started { return state.Started{ID: fmt.Sprintf("20300101-%06d-task", n)} }

func TestTheBoardFollowsRunsAndReplaysOnlyWhatItShows(t *testing.T) {
	root := t.TempDir()
	store := state.NewStore(root, filepath.Join(root, ".git"))
	record(t, store, numbered(1), state.Ended{Status: state.NoPass, Limit: state.Conflict})
	old := record(t, store, numbered(2), state.Ended{Status: state.NoPass})
	record(t, store, numbered(3), accepted)
	newest := record(t, store, numbered(4), accepted)
	record(t, store, numbered(5), state.Gate{Kind: state.Question})
	record(t, store, state.Started{ID: numbered(6).ID, Outer: numbered(5).ID})
	record(t, store, numbered(7))
	if err := os.CopyFS(store.RunDir(numbered(8).ID), fstest.MapFS{"journal.jsonl": {Data: []byte("damaged\n")}}); err != nil {
		t.Fatal(err)
	}
	r, now := &Reader{Store: store}, time.Now()
	expect := func(later time.Duration, older int, want ...string) {
		t.Helper()
		now = now.Add(later)
		cards, left, err := r.Read(now, 1)
		Sort(cards)
		var got []string
		for _, card := range cards {
			got = append(got, card.ID[14:15]+" "+card.Standing)
		}
		if !slices.Equal(got, want) || left != older || err != nil {
			t.Fatalf("%q and %d more, %v", got, left, err)
		}
	}
	expect(0, 2, "1 conflict", "5 has a question", "7 starting", "4 accepted")
	if r.runs[numbered(3).ID].card.ID != "" {
		t.Error("a run that is not shown was replayed")
	}
	add(t, newest, state.Undone{})
	add(t, old, state.Extended{Rounds: 1})
	expect(sweepEvery, 1, "1 conflict", "5 has a question", "2 paused", "7 paused", "4 undone")
	if err := store.Delete(numbered(7).ID); err != nil {
		t.Fatal(err)
	}
	expect(conflictWaits, 2, "5 has a question", "2 paused", "4 undone")
}

func BenchmarkFiveThousandFinishedRuns(b *testing.B) {
	root := b.TempDir()
	store := state.NewStore(root, filepath.Join(root, ".git"))
	for n := range 5000 {
		record(b, store, numbered(n), accepted).Close()
	}
	r, now := &Reader{Store: store}, time.Now().Add(time.Hour)
	for name, prepare := range map[string]func(){
		"open": func() { r = &Reader{Store: store} }, "sweep": func() { now = now.Add(sweepEvery) }, "poll": func() {},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				prepare()
				if cards, older, err := r.Read(now, 8); len(cards)+older != 5000 {
					b.Fatal(len(cards), older, err)
				}
			}
		})
	}
}
