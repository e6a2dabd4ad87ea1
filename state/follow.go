package state

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
)

// The ways in which a journal cannot be continued.
var (
	ErrNoStart = errors.New("has no readable start; `loopgate clean` removes such runs")
	ErrForeign = errors.New("was changed, or signed in another repository: it can be read but not continued; start a new run")
)

// Follower reads a journal as it grows.
type Follower struct {
	Run *Run

	store   *Store
	id      string
	key     []byte
	foreign bool // signed with a key that is not here
	offset  int64
	seq     int
	mac     string
}

// Follow returns a reader that starts at the first event of a run.
func (s *Store) Follow(id string) *Follower {
	return &Follower{Run: &Run{}, store: s, id: id, key: s.readKey(), mac: id}
}

// Poll applies the events written since the last call to Run, and returns them. It stops short of a line that is
// torn or that loopgate did not sign.
func (f *Follower) Poll() (events []Event, err error) {
	err = f.read(func(event Event) { events = append(events, event) })
	return events, err
}

// Each is Poll for a long journal: it hands over one event at a time, with Run as of that event.
func (f *Follower) Each(visit func(Event)) error { return f.read(visit) }

func (f *Follower) read(each func(Event)) error {
	// The lock is looked at first: a run that ends in between then reads as ended, and never as crashed.
	f.Run.Live = f.store.Holder(f.id).Run == f.id
	file, err := os.Open(f.store.journalPath(f.id))
	if err != nil {
		return fmt.Errorf("read the journal of %s: %w", f.id, err)
	}
	defer file.Close()
	if _, err := file.Seek(f.offset, io.SeekStart); err != nil {
		return err
	}
	f.Run.Damage = ""
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		event, err := f.take(line)
		if errors.Is(err, ErrNewer) {
			return fmt.Errorf("the journal of %s was %w", f.id, err)
		} else if err != nil {
			f.Run.Damage = fmt.Sprintf("journal line %d and all after it are ignored: %v", f.seq+1, err)
			break
		}
		each(event)
	}
	if f.Run.ID == "" {
		return fmt.Errorf("the journal of %s %w", f.id, ErrNoStart)
	}
	if f.foreign && f.Run.Damage == "" {
		f.Run.Damage = "the journal was not signed in this repository, so it can be read but not acted on"
	}
	if !f.Run.Live && f.Run.Status == Running {
		f.Run.Live = f.store.Holder(f.id).Run == f.id // it may have been resumed in between
	}
	return nil
}

func (f *Follower) take(line []byte) (Event, error) {
	event, mac, err := decodeLine(line, f.key, f.mac)
	if f.seq == 0 && (len(f.key) == 0 || errors.Is(err, errUnsigned)) {
		f.key, f.foreign = nil, true
		event, mac, err = decodeLine(line, nil, "")
	}
	if err != nil {
		return Event{}, err
	}
	if _, starts := event.Data.(Started); starts != (f.seq == 0) || event.Seq != f.seq+1 {
		return Event{}, errors.New("it is out of order")
	}
	f.offset, f.seq, f.mac = f.offset+int64(len(line)), event.Seq, mac
	f.Run.Apply(event)
	return event, nil
}
