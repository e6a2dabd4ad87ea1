package state

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"loopgate/specs"
)

func init() { _ = flag.Set("rapid.seed", "1") }

const sampleID = "20260102-030405-fix"

func check(t interface{ Fatal(...any) }, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

// atGate writes the journal of a run that waits for approval.
func atGate(t testing.TB) (*Store, *Journal, []byte) {
	root := t.TempDir()
	store := NewStore(root, filepath.Join(root, ".git"))
	journal, err := store.Create(Started{ID: sampleID, Spec: specs.Spec{Slug: "fix", Goal: "Fix it", MaxRounds: 2}})
	check(t, err)
	t.Cleanup(journal.Close)
	for _, event := range []Payload{
		Checked{}, RoundBegan{Round: 1}, Called{Number: 1, Role: Maker}, Returned{Usage: Usage{USD: 1, HasCost: true}},
		Made{Message: "done\n\"quoted\""}, Checked{}, Judged{Verdict: Verdict{Verdict: Pass}}, Gate{Kind: Review, Round: 1},
	} {
		_, err := journal.Append(event)
		check(t, err)
	}
	content, err := os.ReadFile(store.journalPath(sampleID))
	check(t, err)
	return store, journal, content
}

func TestReadingGivesWhatWritingDid(t *testing.T) {
	store, journal, _ := atGate(t)
	read, err := store.Load(sampleID)
	check(t, err)
	if !reflect.DeepEqual(read, journal.Run) || read.Status != AtGate {
		t.Fatalf("read  %+v\nwrote %+v", read, journal.Run)
	}
}

func TestAJournalCutAnywhereGoesOn(t *testing.T) {
	store, _, content := atGate(t)
	rapid.Check(t, func(t *rapid.T) {
		cut := content[:rapid.IntRange(bytes.IndexByte(content, '\n')+1, len(content)).Draw(t, "length")]
		check(t, os.WriteFile(store.journalPath(sampleID), cut, 0o600))
		journal, err := store.Reopen(sampleID)
		check(t, err)
		defer journal.Close()
		_, err = journal.Append(Noticed{"after the tear"})
		check(t, err)
		events, err := store.Follow(sampleID).Poll()
		if err != nil || len(events) != bytes.Count(cut, []byte("\n"))+1 || events[len(events)-1].Data != (Noticed{"after the tear"}) {
			t.Fatalf("%v after %d events", err, len(events))
		}
	})
}

func TestNoChangedByteIsActedOn(t *testing.T) {
	store, _, content := atGate(t)
	rapid.Check(t, func(t *rapid.T) {
		changed, at := slices.Clone(content), rapid.IntRange(0, len(content)-1).Draw(t, "at")
		changed[at] ^= rapid.ByteRange(1, 255).Draw(t, "bits")
		check(t, os.WriteFile(store.journalPath(sampleID), changed, 0o600))
		if journal, err := store.Reopen(sampleID); err == nil {
			defer journal.Close()
			if sound := bytes.Count(content[:at], []byte("\n")); journal.seq != sound {
				t.Fatalf("%d events were taken, and %d are sound", journal.seq, sound)
			}
		}
	})
}

func TestADeletedJournalIsPutBack(t *testing.T) {
	store, journal, _ := atGate(t)
	check(t, os.RemoveAll(store.Dir()))
	_, err := journal.Append(Decided{Action: Approve})
	check(t, err)
	run, err := store.Load(sampleID)
	if err != nil || !run.Approved || run.Damage != "" || !journal.Tampered() {
		t.Fatalf("%v: %+v", err, run)
	}
}

func TestAJournalFromElsewhereIsReadOnly(t *testing.T) {
	store, _, _ := atGate(t)
	clone := NewStore(store.Root, t.TempDir())
	if run, err := clone.Load(sampleID); err != nil || run.Status != AtGate || run.Damage == "" {
		t.Errorf("%v: %+v", err, run)
	}
	if _, err := clone.Reopen(sampleID); !errors.Is(err, ErrForeign) {
		t.Errorf("reopening gave %v", err)
	}
}

func TestANewerFormatIsRefusedAndLeftWhole(t *testing.T) {
	store, journal, content := atGate(t)
	body := []byte(`{"v":2,"seq":10,"type":"ticked","data":{}`)
	content = slices.Concat(content, body, []byte(macField+sign(journal.key, journal.mac, body)+"\"}\n"))
	check(t, os.WriteFile(store.journalPath(sampleID), content, 0o600))
	_, err := store.Reopen(sampleID)
	if after, _ := os.ReadFile(store.journalPath(sampleID)); !errors.Is(err, ErrNewer) || !bytes.Equal(after, content) {
		t.Fatalf("reopening gave %v", err)
	}
}

// An unsigned journal can hold anything, in any order.
func FuzzJournal(f *testing.F) {
	_, _, content := atGate(f)
	f.Add(content)
	f.Add([]byte(`{"seq":1,"type":"started","data":{"run":"x"}}` + "\n" + `{"seq":2,"type":"made","data":null}` + "\n" +
		`{"seq":3,"type":"ended","data":{"status":"accepted"}}` + "\n"))
	f.Fuzz(func(t *testing.T, content []byte) {
		store := NewStore(t.TempDir(), t.TempDir())
		check(t, os.MkdirAll(store.RunDir(sampleID), 0o755))
		check(t, os.WriteFile(store.journalPath(sampleID), content, 0o600))
		if run, err := store.Load(sampleID); err == nil {
			store.Report(run)
			checkHeadings(t, run.Summary())
		}
		if _, err := store.Reopen(sampleID); err == nil {
			t.Fatal("a journal signed with no key of ours was opened for writing")
		}
	})
}
