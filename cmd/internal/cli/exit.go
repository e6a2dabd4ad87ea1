package cli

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

// ExitCode is an error that has been reported already.
type ExitCode int

// The exit codes. Scripts depend on them.
const (
	ExitOK     ExitCode = 0
	ExitNoPass ExitCode = 1
	ExitUsage  ExitCode = 2
	ExitGate   ExitCode = 3
	ExitPaused ExitCode = 4
	ExitSignal ExitCode = 128
)

func (c ExitCode) Error() string { return fmt.Sprintf("exit %d", int(c)) }

// Usage marks an error in what was asked. It passes nil through.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return &runner.Refusal{Err: err}
}

func CodeOf(run *state.Run) ExitCode {
	switch run.State() {
	case state.Accepted, state.Running:
		return ExitOK
	case state.AtGate:
		return ExitGate
	case state.OnPause:
		return ExitPaused
	}
	return ExitNoPass
}

// UntilSignal returns a context that a signal ends, with that signal's exit code as the cause.
func UntilSignal(parent context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		select {
		case received := <-signals:
			code := ExitSignal + ExitCode(received.(syscall.Signal))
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

// Exit is the one place that turns an error into a message and a code.
func (a *App) Exit(ctx context.Context, err error) int {
	var code ExitCode
	switch {
	case err == nil || errors.Is(err, ExitOK):
		return int(ExitOK)
	case errors.As(context.Cause(ctx), &code), errors.As(err, &code):
		return int(code)
	case errors.Is(err, tui.ErrInterrupted):
		return int(ExitSignal) + int(syscall.SIGINT)
	}
	a.Warn(err.Error())
	if errors.As(err, new(*runner.Refusal)) || errors.As(err, new(*vault.Refusal)) {
		return int(ExitUsage)
	}
	return int(ExitNoPass)
}
