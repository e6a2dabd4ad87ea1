package proc

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const (
	// killPatience bounds the wait for what KILL cannot end: another user's
	// process, or one stuck in the kernel.
	killPatience = 10 * time.Second
	sweepEvery   = 50 * time.Millisecond
	trackEvery   = 250 * time.Millisecond
)

// identity tells a process from a later one with the same pid.
type identity struct {
	pid     int
	started int64
}

// process is a row of the system's process table.
type process struct {
	identity
	parent, group   int
	zombie, stopped bool
}

// tree is the descendants of this process, which is a supervisor or a backstop.
type tree struct {
	child       int
	keepRunning bool // continue the child whenever it is stopped
	exited      bool
	exitCode    int

	// adopts is whether orphans become our children. Where they do not, the
	// tree is what seen remembers from polling.
	adopts bool
	seen   map[identity]bool

	changed, signalled chan os.Signal
}

func newTree() *tree {
	t := &tree{
		exitCode:  exitKilled,
		adopts:    adoptOrphans(),
		changed:   make(chan os.Signal, 1),
		signalled: make(chan os.Signal, 1),
	}
	signal.Notify(t.changed, syscall.SIGCHLD)
	signal.Notify(t.signalled, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	return t
}

// wait returns when the child exits or there is a reason to end it.
func (t *tree) wait(reasons <-chan Ending) Ending {
	var track <-chan time.Time
	if !t.adopts {
		track = time.Tick(trackEvery)
	}
	for t.reap(); !t.exited; t.reap() {
		select {
		case <-t.changed:
		case <-track:
			t.members()
		case reason := <-reasons:
			return reason
		case <-t.signalled:
			return Cancelled
		}
	}
	return Exited
}

// reap collects the children that have ended and reports whether any is left.
func (t *tree) reap() bool {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG|syscall.WUNTRACED, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return false
		case pid == 0:
			return true
		case pid != t.child || t.exited:
		case !status.Stopped():
			t.exited, t.exitCode = true, exitCode(status)
		case t.keepRunning:
			_ = syscall.Kill(pid, syscall.SIGCONT)
		}
	}
}

// end asks every descendant to stop, and kills those still there after grace.
func (t *tree) end(grace time.Duration) {
	self := os.Getpid()
	start := time.Now()
	asked := map[identity]bool{}
	for first := true; time.Since(start) < grace+killPatience; first = false {
		children := t.reap()
		if t.adopts && !children {
			return // every descendant has an ancestor among our children
		}
		members := t.members()
		if !children && len(members) == 0 {
			return
		}
		force := !first && time.Since(start) >= grace
		for _, p := range members {
			switch {
			case force:
				kill(p)
			case !asked[p.identity] && (first || p.parent == self):
				// A newcomer whose parent lives is likely its TERM handler at work.
				asked[p.identity] = true
				_ = syscall.Kill(p.pid, syscall.SIGTERM)
				_ = syscall.Kill(p.pid, syscall.SIGCONT)
			}
		}
		select {
		case <-t.changed:
		case <-time.After(sweepEvery):
		}
	}
}

func kill(p process) {
	_ = syscall.Kill(p.pid, syscall.SIGKILL)
	// Its group holds only our descendants, and takes in what it forked since
	// the table was read.
	if p.group > 1 && p.group != syscall.Getpgrp() {
		_ = syscall.Kill(-p.group, syscall.SIGKILL)
	}
}

// members lists the descendants, parents first.
func (t *tree) members() []process {
	self := os.Getpid()
	byParent := map[int][]process{}
	for _, p := range listProcesses() {
		parent := p.parent
		if !t.adopts && (t.seen[p.identity] || p.group == t.child) {
			parent = self
		}
		byParent[parent] = append(byParent[parent], p)
	}
	found := byParent[self]
	delete(byParent, self)
	t.seen = map[identity]bool{}
	for i := 0; i < len(found); i++ {
		p := found[i]
		t.seen[p.identity] = true
		found = append(found, byParent[p.pid]...)
		delete(byParent, p.pid)
	}
	return found
}
