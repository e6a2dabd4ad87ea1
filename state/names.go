package state

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"os"
	"slices"
	"strings"

	"loopgate/internal/text"
)

// Handle is the word by which hints and screens call a run: its name, or else its slug. Store.Handle also makes sure
// that the word still means this run.
func (r *Run) Handle() string {
	if r.NameIsSlug {
		return r.ID
	}
	return cmp.Or(r.Name, r.Spec.Slug)
}

// Handle is the run's own handle, or its id once that word means another run, or several.
func (s *Store) Handle(run *Run) string {
	handle := run.Handle()
	if id, _ := s.Resolve(handle); id != run.ID || handle == run.Spec.Slug && len(s.Unfinished(handle)) > 1 {
		return run.ID
	}
	return handle
}

// SameWork reports whether two runs cannot be unfinished at once, so that the later one takes the other's place.
func (e Started) SameWork(other Started) bool {
	if e.Reviewed != nil || other.Reviewed != nil {
		return e.Spec.Slug == other.Spec.Slug && e.Reviewed.is(other.Reviewed)
	}
	if e.Issue != nil && other.Issue != nil { // a new comment does not make it other work
		return e.Spec.Slug == other.Spec.Slug && strings.EqualFold(e.Issue.URL, other.Issue.URL)
	}
	return e.Spec.Slug == other.Spec.Slug &&
		(slices.Equal(strings.Fields(e.Task), strings.Fields(other.Task)) || e.ownsSlug() || other.ownsSlug())
}

// ownsSlug picks out missions, plans and the like, whose slug names the one piece of work and not a kind of work.
func (e Started) ownsSlug() bool { return e.Params != nil && e.Name == "" }

// Successor is the id of the newest later run of the same work, or "".
func (s *Store) Successor(run *Run) string {
	ids, _ := s.IDs() // with no list, none is known
	for _, id := range ids {
		if id > run.ID && SlugOf(id) == run.Spec.Slug && s.started(id).SameWork(run.Started) {
			return id
		}
	}
	return ""
}

// Unfinished loads a spec's runs that have not ended, newest first. It leaves out those that cannot be read.
func (s *Store) Unfinished(slug string) (runs []*Run) {
	ids, _ := s.IDs()
	for _, id := range ids {
		if SlugOf(id) != slug || s.HasEnded(id) {
			continue
		}
		if run, err := s.Load(id); err == nil && !run.Status.Finished() {
			runs = append(runs, run)
		}
	}
	return runs
}

// The functions below look at one end of a journal, so that listing a thousand runs does not replay them all.

var namePattern = text.Pattern(`^[^{]*\{[^{]*\{"run":"[^"]*","name":"([^"]*)"`)

// NameOf is a run's name, or "" if it has none.
func (s *Store) NameOf(id string) string { return nameIn(s.journalPath(id)) }

func nameIn(journal string) string {
	file, err := os.Open(journal)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 512))
	if found := namePattern().FindSubmatch(head); found != nil {
		return string(found[1])
	}
	return ""
}

// HasEnded reports whether a journal's last event ends the run. If not, only Load can tell.
func (s *Store) HasEnded(id string) bool {
	_, ended := s.Ending(id)
	return ended
}

// Ending is HasEnded, with that event.
func (s *Store) Ending(id string) (ending Ended, ended bool) {
	file, err := os.Open(s.journalPath(id))
	if err != nil {
		return ending, false
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd)
	tail, _ := io.ReadAll(io.NewSectionReader(file, max(0, size-4096), 4096))
	tail, whole := bytes.CutSuffix(tail, []byte("\n"))
	event, _, _ := decodeLine(tail[bytes.LastIndexByte(tail, '\n')+1:], nil, "")
	ending, ended = event.Data.(Ended)
	return ending, whole && ended
}

func (s *Store) started(id string) (started Started) {
	if file, err := os.Open(s.journalPath(id)); err == nil {
		defer file.Close()
		line, _ := bufio.NewReader(file).ReadBytes('\n')
		event, _, _ := decodeLine(line, nil, "")
		started, _ = event.Data.(Started)
	}
	return started
}
