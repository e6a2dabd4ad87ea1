package proc

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// Run runs a command under a supervisor and returns when no descendant is
// left but those of a Service. The error is nil unless the command could not start (a missing program
// is exec.ErrNotFound) or a writer failed; cancellation is an Ending.
// The supervisor keeps Timeout, Idle and ctx's deadline while we are suspended.
func Run(ctx context.Context, c Command) (Result, error) {
	start := time.Now()
	prog, err := resolve(c)
	if err != nil {
		return Result{}, err
	}
	if ctx.Err() != nil {
		return newResult(0, Cancelled, start), nil //nolint:nilerr // cancellation is an Ending
	}
	j := job{Program: prog, Timeout: c.Timeout, Grace: termGrace}
	if c.Idle > 0 {
		j.Idle, j.MayBeBusy = c.Idle+idleGrace, c.Busy != nil
	}
	if j.Serve = c.Service != nil; j.Serve {
		j.Cleanup = c.Service.cleanup()
	}
	deadline, hasDeadline := ctx.Deadline()
	deadlineFirst := hasDeadline && (c.Timeout <= 0 || time.Until(deadline) < c.Timeout)
	if deadlineFirst {
		j.Timeout = max(time.Until(deadline), 1)
	}
	if err := j.confine(c.Confine); err != nil {
		return Result{}, fmt.Errorf("cannot confine %s: %w (LOOPGATE_SANDBOX=off runs it unconfined)", c.Argv[0], err)
	}
	s, err := openStreams(c)
	if err != nil {
		j.tidy()
		return Result{}, err
	}
	release, kept := func() { s.close(); j.tidy() }, false
	defer func() {
		if !kept {
			release()
		}
	}()
	sup, err := startSupervisor(j, s.child, c.Hold)
	if err != nil {
		return Result{}, fmt.Errorf("cannot start a supervisor for %s: %w", c.Argv[0], err)
	}
	s.start()

	c.Timeout = 0 // the supervisor's job
	reason := watch(ctx, c, s, sup.ended, sup.lifeline)
	if kept = reason == Exited && sup.report.Serving != nil; !kept {
		sup.lifeline.Close()
		<-sup.gone
	}
	if err = s.finish(); kept {
		c.Service.keep(sup, s, release)
	}

	r := sup.report
	if r.Failure != "" {
		return Result{}, fmt.Errorf("cannot start %s: %s", c.Argv[0], r.Failure)
	}
	if r.Ending == Cancelled {
		r.Ending = reason
	} else if r.Ending == TimedOut && deadlineFirst {
		<-ctx.Done() // our own timer may be a moment behind
		r.Ending = Cancelled
	}
	return newResult(r.ExitCode, r.Ending, start), err
}

// supervision is Run's side of a supervisor.
type supervision struct {
	lifeline *os.File      // closing it, or dying, ends the tree
	ended    chan struct{} // closed when report is set, and the tree is gone or serving
	gone     chan struct{} // closed when the tree is gone
	report   report
}

func startSupervisor(j job, stdio [3]*os.File, hold []*os.File) (*supervision, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	theirLifeline, lifeline, err1 := os.Pipe()
	reports, theirReports, err2 := os.Pipe()
	defer closeAll(theirLifeline, theirReports)
	files := []*os.File{theirLifeline, theirReports, stdio[0], stdio[1], stdio[2]}
	for _, f := range hold {
		if f != nil {
			files = append(files, f)
		}
	}
	// Its own stdio is /dev/null, so no library's init finds a terminal to query.
	cmd := &exec.Cmd{
		Path:        self,
		Args:        []string{backstopName, strconv.Itoa(len(files)), j.Grace.String()},
		Env:         append(os.Environ(), "GOMAXPROCS=1"),
		ExtraFiles:  files,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err = errors.Join(err1, err2); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		closeAll(lifeline, reports)
		return nil, err
	}
	closeAll(theirLifeline, theirReports)
	// This fails only if the supervisor died, which the missing report shows.
	_ = gob.NewEncoder(lifeline).Encode(j)

	sup := &supervision{lifeline: lifeline, ended: make(chan struct{}), gone: make(chan struct{})}
	go func() {
		defer close(sup.gone)
		defer reports.Close()
		if gob.NewDecoder(reports).Decode(&sup.report) != nil {
			sup.report = report{ExitCode: exitKilled, Ending: Cancelled}
		}
		if sup.report.Serving != nil {
			close(sup.ended)
		} else {
			defer close(sup.ended)
		}
		_, _ = io.Copy(io.Discard, reports) // ends when both processes have exited
		_ = cmd.Wait()
	}()
	return sup, nil
}
