package state

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"loopgate/internal/atomicfile"
)

// Journal appends to one run's record. Its user holds the run's Lock.
type Journal struct {
	Run *Run

	path   string
	gitDir string
	key    []byte
	seq    int
	mac    string
	size   int64
	// mirror is a nameless copy, from which the file is put back if anyone else changes it.
	mirror   *os.File
	left     fs.FileInfo // the file as this journal last left it
	tampered bool
	spare    func() // gives the file its second name
}

// Create starts a journal.
func (s *Store) Create(started Started) (*Journal, error) {
	key, err := s.ensureKey()
	if err != nil {
		return nil, err
	}
	line, _, err := encodeLine(Event{1, time.Now().UTC(), started}, key, started.ID)
	if err == nil {
		err = atomicfile.Create(s.journalPath(started.ID), line, 0o600)
	}
	if err != nil {
		return nil, err
	}
	return s.Reopen(started.ID)
}

// Reopen continues a journal. A torn or forged end is moved to a file beside it.
func (s *Store) Reopen(id string) (*Journal, error) {
	follower := s.Follow(id)
	if err := follower.read(func(Event) {}); err != nil {
		return nil, err
	}
	if follower.foreign {
		return nil, fmt.Errorf("the journal of %s %w", id, ErrForeign)
	}
	j := &Journal{Run: follower.Run, path: s.journalPath(id), gitDir: filepath.Dir(filepath.Dir(s.keyPath)), key: follower.key, seq: follower.seq, mac: follower.mac, size: follower.offset}
	file, err := os.OpenFile(j.path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if j.mirror, err = os.CreateTemp(filepath.Dir(j.path), ".mirror-"); err != nil {
		return nil, err
	}
	_, err = io.CopyN(j.mirror, file, j.size)
	if err = errors.Join(err, os.Remove(j.mirror.Name())); err == nil {
		j.setAside(file)
		err = file.Truncate(j.size)
	}
	if err == nil {
		j.left, err = file.Stat()
	}
	if err != nil {
		j.Close()
		return nil, fmt.Errorf("open the journal: %w", err)
	}
	j.readTests()
	j.spare = func() { s.spare(id) }
	j.spare()
	return j, nil
}

// Close ends this journal's use.
func (j *Journal) Close() { _ = j.mirror.Close() }

// setAside is best effort: on a full disk, going on matters more than the copy.
func (j *Journal) setAside(damage io.Reader) {
	const most = 16 << 20
	if content, _ := io.ReadAll(io.LimitReader(damage, most)); len(content) > 0 {
		_ = atomicfile.Write(fmt.Sprintf("%s.damaged-%d", j.path, j.seq), content, 0o600)
	}
}

// progress reports an event that only shows how far a phase has got. Resuming does that phase again whether or not
// the event is there, so it can wait for the sync of the next event that matters.
func progress(data Payload) bool {
	switch data.(type) {
	case Entered, CheckBegan, CheckEnded:
		return true
	}
	return false
}

// Append makes an event durable, with all before it, then applies it to Run; but see progress. After an error the
// journal is as it was.
func (j *Journal) Append(data Payload) (Event, error) {
	event := Event{j.seq + 1, time.Now().UTC(), data}
	line, mac, err := encodeLine(event, j.key, j.mac)
	if err == nil {
		err = j.Repair()
	}
	if err == nil {
		err = j.write(line, !progress(data))
	}
	if err != nil {
		return Event{}, fmt.Errorf("write the journal: %w", err)
	}
	j.size, j.seq, j.mac = j.size+int64(len(line)), event.Seq, mac
	j.Run.Apply(event)
	return event, nil
}

func (j *Journal) write(line []byte, durable bool) error {
	if _, err := j.mirror.WriteAt(line, j.size); err != nil {
		return err
	}
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err = file.Write(line); err == nil && durable {
		err = file.Sync()
	}
	if err != nil {
		err = errors.Join(err, file.Truncate(j.size))
	}
	if left, statErr := file.Stat(); statErr == nil {
		j.left = left
	}
	return err
}

// Repair puts the file back if it is not as this journal left it. A change that hides from this still breaks the
// signatures, so it can stop the run but not steer it.
func (j *Journal) Repair() error {
	now, err := os.Lstat(j.path)
	if err == nil && os.SameFile(now, j.left) && now.Size() == j.size && now.ModTime().Equal(j.left.ModTime()) {
		return nil
	}
	if _, err := os.Stat(j.gitDir); err != nil { // the journal has gone along, and a copy here would be a second one
		return fmt.Errorf("the checkout was moved or deleted; resume the run from where it is now: %w", err)
	}
	j.tampered = true
	content := make([]byte, j.size)
	if _, err := j.mirror.ReadAt(content, 0); err != nil {
		return err
	}
	if err := atomicfile.Write(j.path, content, 0o600); err != nil {
		return err
	}
	j.spare()
	j.left, err = os.Lstat(j.path)
	return err
}

// Tampered reports whether the file has needed repair since this was last asked.
func (j *Journal) Tampered() bool {
	tampered := j.tampered
	j.tampered = false
	return tampered
}
