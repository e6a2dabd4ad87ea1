package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"loopgate/runner"
	"loopgate/state"
	"loopgate/state/vault"
	"loopgate/tui"
)

// exitCode is an error that has been reported already.
type exitCode int

// The exit codes. Scripts depend on them.
const (
	exitOK     exitCode = 0
	exitNoPass exitCode = 1
	exitUsage  exitCode = 2
	exitGate   exitCode = 3
	exitPaused exitCode = 4
	exitSignal exitCode = 128
)

func (c exitCode) Error() string { return fmt.Sprintf("exit %d", int(c)) }

// usage marks an error in what was asked. It passes nil through.
func usage(err error) error {
	if err == nil {
		return nil
	}
	return &runner.Refusal{Err: err}
}

func codeOf(run *state.Run) exitCode {
	switch run.State() {
	case state.Accepted, state.Running:
		return exitOK
	case state.AtGate:
		return exitGate
	case state.OnPause:
		return exitPaused
	}
	return exitNoPass
}

// untilSignal returns a context that a signal ends, with that signal's exit code as the cause.
func untilSignal(parent context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		select {
		case received := <-signals:
			code := exitSignal + exitCode(received.(syscall.Signal))
			cancel(code)
			awaitImpatience(signals)
			os.Exit(int(code)) // as safe as kill -9: the supervisors clean up, and resume goes on
		case <-ctx.Done():
		}
	}()
	return ctx, func() { signal.Stop(signals); cancel(nil) }
}

// awaitImpatience returns when winding down has taken too long, or a person asks again. Signals that come at once
// after the first are only its echo, through a process group.
func awaitImpatience(signals <-chan os.Signal) {
	const echo, patience = 5 * time.Second, time.Minute
	for first, limit := time.Now(), time.After(patience); ; {
		select {
		case <-limit:
			return
		case <-signals:
			if time.Since(first) > echo {
				return
			}
		}
	}
}

// exit is the one place that turns an error into a message and a code.
func (a *app) exit(ctx context.Context, err error) int {
	var code exitCode
	switch {
	case err == nil || errors.Is(err, exitOK):
		return int(exitOK)
	case errors.As(context.Cause(ctx), &code), errors.As(err, &code):
		return int(code)
	case errors.Is(err, tui.ErrInterrupted):
		return int(exitSignal) + int(syscall.SIGINT)
	}
	a.warn(err.Error())
	if errors.As(err, new(*runner.Refusal)) || errors.As(err, new(*vault.Refusal)) {
		return int(exitUsage)
	}
	return int(exitNoPass)
}
