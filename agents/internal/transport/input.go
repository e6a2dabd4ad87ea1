package transport

import (
	"io"
	"sync"
)

const maxUnread = 4096

// Input is a CLI's stdin.
type Input struct {
	queue    chan string
	reading  string
	terminal bool

	mu                sync.Mutex
	notice            string // see OnCancel
	closed, cancelled bool
}

// TwoWay stays open until it is closed, so that a decoder can answer the CLI. The CLI's stdout is a pipe.
func TwoWay() *Input { return &Input{queue: make(chan string, maxUnread)} }

// OneWay is a prompt and nothing more. The CLI's stdout is a terminal: a pipe would be cheaper to read, but on one
// Gemini and Claude drop what a slow reader has left.
func OneWay(prompt string) *Input {
	in := TwoWay()
	in.terminal = true
	in.Send(prompt)
	in.Close()
	return in
}

// Send never waits, since the CLI may be waiting for us to read. A CLI that leaves too much unread has its input ended.
func (in *Input) Send(message string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.send(message)
}

func (in *Input) send(message string) {
	if len(in.queue) == maxUnread {
		in.close()
	}
	if !in.closed && !in.cancelled {
		in.queue <- message
	}
}

// OnCancel sets a message that tells the CLI to stop. If the call is cancelled, that is the last that it is sent.
func (in *Input) OnCancel(message string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.notice = message
}

func (in *Input) cancel() (told bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.send(in.notice)
	in.cancelled = true
	return in.notice != "" && !in.closed
}

// Close ends the input, after what has been sent.
func (in *Input) Close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.close()
}

func (in *Input) close() {
	if !in.closed {
		in.closed = true
		close(in.queue)
	}
}

func (in *Input) Read(p []byte) (int, error) {
	for in.reading == "" {
		next, open := <-in.queue
		if !open {
			return 0, io.EOF
		}
		in.reading = next
	}
	n := copy(p, in.reading)
	in.reading = in.reading[n:]
	return n, nil
}
