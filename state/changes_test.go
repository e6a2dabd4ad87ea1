package state

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestChangesTellOfEachFileUntilClosed(t *testing.T) {
	const id = "20300101-000000-a"
	store := NewStore(t.TempDir(), t.TempDir())
	paths := []string{store.journalPath(id), store.CallPath(id, 1, TranscriptFile)}
	write := func(path string) {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		// It appends, as loopgate does. Emptying the file first would be a second change.
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := file.WriteString("\n"); errors.Join(err, file.Close()) != nil {
			t.Fatal(err)
		}
	}
	for _, path := range paths {
		write(path)
	}
	changes := store.Changes(id)
	if changes == nil {
		t.Skip("the system has no watcher left")
	}
	changes.AddCall(1)
	for _, path := range paths {
		if write(path); !changes.Wait(0) || !changes.Reliable() {
			t.Fatalf("no word of %s", path)
		}
	}
	if changes.AddCall(2); changes.Reliable() {
		t.Error("a file that is not watched must send the reader back to polling")
	}
	go changes.Close()
	if changes.Wait(0) {
		t.Error("word of a change that nobody made")
	}
}
