package state

import (
	"crypto/hmac"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"loopgate/internal/atomicfile"
)

// RequestKind is what another process asks of a live run.
type RequestKind string

// The kinds of request.
const (
	AskNote  RequestKind = "note"
	AskWaive RequestKind = "waive" // an old failure
	AskPause RequestKind = "pause" // when the phase ends
	AskStop  RequestKind = "stop"  // now
)

// Request is a message to the process that drives a run.
type Request struct {
	ID   string      `json:"id"`
	Kind RequestKind `json:"kind"`
	Text string      `json:"text,omitempty"`
	MAC  string      `json:"mac"`
}

func (s *Store) inbox(run string) string { return filepath.Join(s.RunDir(run), "inbox") }

func (s *Store) seal(run string, r Request) string {
	return sign(s.readKey(), run, []byte(strings.Join([]string{r.ID, string(r.Kind), r.Text}, "\x00")))
}

// Post leaves a request, and returns its id.
func (s *Store) Post(run string, kind RequestKind, text string) (string, error) {
	request := Request{ID: fmt.Sprintf("%d-%d", time.Now().UnixNano(), os.Getpid()), Kind: kind, Text: text}
	request.MAC = s.seal(run, request)
	data, err := json.Marshal(request)
	if err != nil {
		return "", err
	}
	return request.ID, atomicfile.Write(filepath.Join(s.inbox(run), request.ID), data, 0o600)
}

// Requests lists the signed requests that wait, oldest first.
func (s *Store) Requests(run string) []Request {
	entries, _ := os.ReadDir(s.inbox(run)) // no folder, no requests
	var requests []Request
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			continue
		}
		var request Request
		data, err := os.ReadFile(filepath.Join(s.inbox(run), entry.Name()))
		if err == nil && json.Unmarshal(data, &request) == nil && request.ID == entry.Name() &&
			hmac.Equal([]byte(request.MAC), []byte(s.seal(run, request))) {
			requests = append(requests, request)
		}
	}
	return requests
}

// Pending reports whether a request has yet to be taken.
func (s *Store) Pending(run, id string) bool {
	_, err := os.Stat(filepath.Join(s.inbox(run), id))
	return err == nil
}

// Remove takes a request out of the inbox, and reports whether it was still there.
func (s *Store) Remove(run, id string) bool {
	return os.Remove(filepath.Join(s.inbox(run), id)) == nil
}
