package proc

import (
	"io"
	"os"
	"slices"
	"time"
)

const (
	// settleTime is how long a process may take to follow its command out, and not count as a service.
	settleTime = 300 * time.Millisecond
	// cleanupTimeout is less than the next loopgate waits for the locks of a killed one.
	cleanupTimeout = 25 * time.Second
)

// Service is what a successful command left running. It stays under the command's supervisor until Stop, or until we
// die. What it prints from then on is dropped. The methods accept nil.
type Service struct {
	// Cleanup, if it has an Argv, stops what the command handed to a daemon. The supervisor runs it last, unconfined,
	// however the command ended.
	Cleanup Command

	pids []int
	stop func() // nil if nothing was left
}

// Started reports whether the command left anything that has not been stopped since.
func (s *Service) Started() bool { return s != nil && s.stop != nil }

// Up reports whether all of that is still running.
func (s *Service) Up() bool {
	return s.Started() && !slices.ContainsFunc(s.pids, func(pid int) bool { return !Alive(pid) })
}

// Stop returns when nothing is left.
func (s *Service) Stop() {
	if s.Started() {
		s.stop()
		s.stop = nil
	}
}

// keep takes over a supervisor that is serving, once the command's own output has been delivered.
func (s *Service) keep(sup *supervision, streams *streams, release func()) {
	for _, o := range streams.outputs {
		_ = o.from.SetReadDeadline(time.Time{})
		go func() { _, _ = io.Copy(io.Discard, o.from) }() // until release closes it
	}
	s.pids = sup.report.Serving
	s.stop = func() {
		sup.lifeline.Close()
		<-sup.gone
		release()
	}
}

// cleanup is nil if there is no such program, in which case the command cannot have used it either.
func (s *Service) cleanup() *program {
	if prog, err := resolve(s.Cleanup); err == nil {
		return &prog
	}
	return nil
}

// serve reports the command's success early, and waits for the lifeline to close, if there is anything to keep.
func (t *tree) serve(j job, reasons <-chan Ending) {
	left := t.orphans()
	for start := time.Now(); len(left) > 0 && time.Since(start) < settleTime; left = t.orphans() {
		time.Sleep(sweepEvery)
	}
	if len(left) == 0 && j.Cleanup == nil {
		return
	}
	send(report{Ending: Exited, Serving: append(left, os.Getpid())})
	t.child, t.exited = -1, false // there is none to wait for
	for ending := TimedOut; ending != Cancelled; {
		ending = t.wait(reasons)
	}
}

// orphans lists the descendants whose parents have gone.
func (t *tree) orphans() (pids []int) {
	if !t.reap() && t.adopts {
		return nil
	}
	members := t.members()
	for _, p := range members {
		if !p.zombie && !slices.ContainsFunc(members, func(other process) bool { return other.pid == p.parent }) {
			pids = append(pids, p.pid)
		}
	}
	return pids
}

func cleanUp(p program, grace time.Duration) {
	t := newTree()
	var err error
	if t.child, err = spawn(p, []uintptr{0, 1, 2}); err != nil {
		return
	}
	late := make(chan Ending, 1)
	time.AfterFunc(cleanupTimeout, func() { late <- TimedOut })
	t.wait(late)
	t.end(grace)
}
