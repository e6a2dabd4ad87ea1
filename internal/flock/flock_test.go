package flock

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"
)

func TestALockHasOneHolderAtATime(t *testing.T) {
	dir := t.TempDir()
	take := func(ctx context.Context, patience time.Duration) (func(), error) {
		folder, err := os.Open(dir)
		if err != nil {
			t.Fatal(err)
		}
		return Take(ctx, folder, patience)
	}
	release, err := take(t.Context(), 0)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := take(t.Context(), 0); !errors.Is(err, errBusy) {
		t.Errorf("a second taker got %v", err)
	}
	ended, end := context.WithCancel(t.Context())
	end()
	if _, err := take(ended, time.Hour); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted taker got %v", err)
	}
	release()
	if release, err = take(t.Context(), 0); err != nil {
		t.Fatal(err)
	}
	release()
}

func TestAWaiterGetsTheLockOnceItIsReleased(t *testing.T) {
	dir := t.TempDir()
	open := func() *os.File {
		folder, err := os.Open(dir)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = folder.Close() })
		return folder
	}
	first, second, onlooker := open(), open(), open()
	if Held(onlooker) {
		t.Error("it is held before anyone took it")
	}
	if _, err := Take(t.Context(), first, 0); err != nil {
		t.Fatal(err)
	}
	asked := 0
	err := Wait(t.Context(), second, func(time.Duration) error {
		if asked++; asked == 2 {
			Release(first)
		}
		return nil
	})
	if err != nil || asked != 2 || !Held(onlooker) {
		t.Errorf("after %d tries: %v, held: %v", asked, err, Held(onlooker))
	}
}
