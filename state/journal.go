package state

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"time"

	"loopgate/internal/atomicfile"
)

// Journal appends to one run's record. Its user holds the spec's Lock.
type Journal struct {
	Run *Run

	path    string
	key     []byte
	written []byte // all of it, to put back what anyone else changes
	seq     int
	mac     string

	tampered bool
}

// Create starts a journal.
func (s *Store) Create(started Started) (*Journal, error) {
	key, err := s.ensureKey()
	if err != nil {
		return nil, err
	}
	event := Event{1, time.Now().UTC(), started}
	line, mac, err := encodeLine(event, key, started.ID)
	if err != nil {
		return nil, err
	}
	j := &Journal{Run: &Run{Live: true}, path: s.journalPath(started.ID), key: key, written: line, seq: 1, mac: mac}
	j.Run.Apply(event)
	return j, atomicfile.Create(j.path, line, 0o600)
}

// Reopen continues a journal. A torn or forged end is moved to a file beside it.
func (s *Store) Reopen(id string) (*Journal, error) {
	follower := s.Follow(id)
	if _, err := follower.Poll(); err != nil {
		return nil, err
	}
	if follower.foreign {
		return nil, fmt.Errorf("the journal of %s was changed, or signed in another repository: it can be read but not continued; start a new run", id)
	}
	j := &Journal{Run: follower.Run, path: s.journalPath(id), key: follower.key, seq: follower.seq, mac: follower.mac}
	content, err := os.ReadFile(j.path)
	if err != nil {
		return nil, err
	}
	j.written = content[:min(int64(len(content)), follower.offset)]
	err = j.Repair()
	j.tampered = false
	return j, err
}

// Append makes an event durable, then applies it to Run. After an error the journal is as it was.
func (j *Journal) Append(data Payload) (Event, error) {
	event := Event{j.seq + 1, time.Now().UTC(), data}
	line, mac, err := encodeLine(event, j.key, j.mac)
	if err != nil {
		return Event{}, err
	}
	size := int64(len(j.written))
	if info, err := os.Stat(j.path); err != nil || info.Size() != size {
		if err := j.Repair(); err != nil {
			return Event{}, err
		}
	}
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return Event{}, fmt.Errorf("write the journal: %w", err)
	}
	defer file.Close()
	if _, err = file.Write(line); err == nil {
		err = file.Sync()
	}
	if err != nil {
		return Event{}, fmt.Errorf("write the journal: %w", errors.Join(err, file.Truncate(size)))
	}
	j.written, j.seq, j.mac = append(j.written, line...), event.Seq, mac
	j.Run.Apply(event)
	return event, nil
}

// Repair puts the file back as this journal wrote it.
func (j *Journal) Repair() error {
	found, _ := os.ReadFile(j.path) // an unreadable file is rewritten like any other
	if bytes.Equal(found, j.written) {
		return nil
	}
	j.tampered = true
	if len(found) > 0 {
		// Best effort: on a full disk, going on matters more than the copy.
		_ = atomicfile.Write(fmt.Sprintf("%s.damaged-%d", j.path, j.seq), found, 0o600)
	}
	if bytes.HasPrefix(found, j.written) {
		return os.Truncate(j.path, int64(len(j.written)))
	}
	return atomicfile.Write(j.path, j.written, 0o600)
}

// Tampered reports whether the file has needed repair since this was last asked.
func (j *Journal) Tampered() bool {
	tampered := j.tampered
	j.tampered = false
	return tampered
}
