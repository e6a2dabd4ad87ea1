package state

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"
)

func TestKnownChecksServeWholeAndOnlyForAWhile(t *testing.T) {
	store, at := NewStore(t.TempDir(), t.TempDir()), time.Date(2026, 1, 2, 3, 0, 0, 0, time.UTC)
	var list []Test
	for i := range 2 * mostJournalledTests {
		list = append(list, Test{Name: fmt.Sprint("test ", i), Outcome: TestPassed})
	}
	kept := KnownChecks{Run: "one", At: at, Checked: Checked{Results: []CheckResult{{Name: "tests", Passed: true, Tests: NewTests(list)}}}}
	for _, circumstances := range []string{"a", "b"} {
		if err := store.KeepKnown(circumstances, kept); err != nil {
			t.Fatal(err)
		}
	}
	for age, want := range map[time.Duration]bool{-time.Second: false, 0: true, knownFor - time.Second: true, knownFor: false} {
		if known, found := store.Known("a", at.Add(age)); found != want || found && !reflect.DeepEqual(known, kept) {
			t.Errorf("after %s, found is %t, with %d results", age, found, len(known.Checked.Results))
		}
	}

	file := func(circumstances string) string {
		return filepath.Join(store.knownDir(), knownName(store.readKey(), circumstances))
	}
	if err := os.Link(file("a"), file("c")); err != nil {
		t.Fatal(err)
	}
	if _, found := store.Known("c", at); found {
		t.Error("results that were copied to another name were believed")
	}

	if err := os.Chtimes(file("b"), time.Time{}, time.Now().Add(-2*knownFor)); err != nil {
		t.Fatal(err)
	}
	if err := store.KeepKnown("d", kept); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(file("b")); err == nil {
		t.Error("old results were not deleted")
	}
}
