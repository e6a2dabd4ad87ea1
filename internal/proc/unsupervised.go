package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// Quick runs a trusted, short-lived program without a supervisor. It has its
// own session, so Ctrl+C does not reach it, and on Linux it dies with us.
func Quick(ctx context.Context, c Command) (Result, error) {
	start := time.Now()
	if c.Confine != nil || len(c.Hold) > 0 {
		return Result{}, errors.New("proc: Confine and Hold need Run, not Quick")
	}
	prog, err := resolve(c)
	if err != nil {
		return Result{}, err
	}
	if ctx.Err() != nil {
		return newResult(0, Cancelled, start), nil //nolint:nilerr // cancellation is an Ending
	}
	s, err := openStreams(c)
	if err != nil {
		return Result{}, err
	}
	defer s.close()

	cmd := prog.command()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.child[0], s.child[1], s.child[2]
	cmd.SysProcAttr = diesWithParent(c.Tidies)
	// The parent-death signal follows the thread that forked, so keep it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return Result{}, fmt.Errorf("cannot start %s: %w", c.Argv[0], err)
	}
	s.start()
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the status is read from ProcessState
		close(exited)
	}()

	ending := watch(ctx, c, s, exited, io.Discard)
	if ending != Exited {
		endGroup(cmd.Process.Pid, exited)
	}
	code := exitKilled
	if cmd.ProcessState != nil {
		code = exitCode(cmd.ProcessState.Sys().(syscall.WaitStatus))
	}
	err = s.finish()
	return newResult(code, ending, start), err
}

func endGroup(leader int, exited <-chan struct{}) {
	_ = syscall.Kill(-leader, syscall.SIGTERM)
	_ = syscall.Kill(-leader, syscall.SIGCONT)
	select {
	case <-exited:
	case <-time.After(termGrace):
	}
	_ = syscall.Kill(-leader, syscall.SIGKILL)
	<-exited
}

// Detach starts a program that outlives us, with its output in log (nil discards).
func Detach(argv []string, dir string, log *os.File) (pid int, err error) {
	prog, err := resolve(Command{Argv: argv, Dir: dir})
	if err != nil {
		return 0, err
	}
	cmd := prog.command()
	if log != nil {
		cmd.Stdout, cmd.Stderr = log, log
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("cannot start %s: %w", argv[0], err)
	}
	go func() { _ = cmd.Wait() }() // leaves no zombie if we live longer
	return cmd.Process.Pid, nil
}

// Foreground prepares a program that takes over the terminal, such as an
// editor. The caller connects its streams and starts it.
func Foreground(argv []string, dir string) *exec.Cmd {
	prog, err := resolve(Command{Argv: argv, Dir: dir})
	cmd := prog.command()
	cmd.Err = err
	return cmd
}

// Suspended reports whether a process is stopped, as by Ctrl+Z.
func Suspended(pid int) bool {
	p, err := readProcess(pid)
	return pid > 0 && err == nil && p.stopped
}

// Wake lets a suspended process go on.
func Wake(pid int) {
	if Suspended(pid) {
		_ = syscall.Kill(pid, syscall.SIGCONT) // if it fails, Suspended still says so
	}
}

// DescendsFrom reports whether this process was started by another, however indirectly.
func DescendsFrom(pid int) bool {
	for p := (process{parent: os.Getppid()}); p.parent > 0; p, _ = readProcess(p.parent) {
		if p.parent == pid {
			return true
		}
	}
	return false
}

// Alive reports whether a process exists. A zombie is dead.
func Alive(pid int) bool {
	if pid <= 0 || pid != int(int32(pid)) {
		return false
	}
	if p, err := readProcess(pid); err == nil {
		return !p.zombie
	}
	// The process table may hide other users' processes.
	err := syscall.Kill(pid, 0)
	return err == nil || errors.Is(err, syscall.EPERM)
}
