package runner

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"

	"loopgate/state"
)

// HandoutPath is where, in its own folder, an agent finds what a Briefer wrote for it. No snapshot holds it.
const HandoutPath = ".loops/record.md"

// Briefer is a Policy with more to tell a role than a prompt should hold.
type Briefer interface {
	// Handout returns what writes the file for this call, or nil for none.
	Handout(e *Engine, role state.Role) func(io.Writer) error
}

// handOut follows the phase lock, which has made sure that .loops is a real folder.
func (e *Engine) handOut(role state.Role) (withdraw func(), err error) {
	var write func(io.Writer) error
	if briefer, is := e.policy.(Briefer); is {
		write = briefer.Handout(e, role)
	}
	if write == nil {
		return func() {}, nil
	}
	path := filepath.Join(e.site.Dir, HandoutPath)
	_ = os.RemoveAll(path) // it may be a link that a maker left
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	out := bufio.NewWriter(file)
	withdraw = func() {
		e.site.clearPhaseLock()
		_ = os.Remove(path)
	}
	return withdraw, errors.Join(write(out), out.Flush(), file.Close())
}
