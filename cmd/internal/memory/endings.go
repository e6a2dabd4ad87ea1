package memory

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/runner/learn"
	"loopgate/state/vault"
)

// ending is a run that this process brought to its end.
type ending struct {
	project *runner.Project
	id      string
}

// Endings collects the runs to reflect on.
type Endings struct {
	lock sync.Mutex
	runs []ending
}

// Add notes that a run has ended.
func (all *Endings) Add(project *runner.Project, id string) {
	all.lock.Lock()
	defer all.lock.Unlock()
	all.runs = append(slices.DeleteFunc(all.runs, func(e ending) bool { return e.id == id }), ending{project, id})
}

// Reflect comes after a command's output and exit code are settled, and writes to stderr alone.
func (all *Endings) Reflect(ctx context.Context, shared *cli.App, code int) {
	a := &app{shared}
	if len(all.runs) == 0 || vault.RefuseInRun() != nil {
		return
	}
	v, unusable := vault.Find()
	if errors.Is(unusable, vault.ErrNone) {
		return
	}
	defer func() {
		if fault := recover(); fault != nil { // not even a bug here may change a run's exit code
			a.Warn(fmt.Sprintf("the run is not in memory yet: %v", fault))
		}
	}()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // nor a reader of stderr that has left
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if code > int(cli.ExitSignal) { // Ctrl+C on a screen is a key, and no signal
		cancel()
	}
	for _, e := range all.runs {
		if run, err := e.project.Store.Load(e.id); err != nil || !learn.Reflects(run) {
			continue
		}
		done, err := learn.Reflection{}, unusable
		if err == nil {
			done, err = learn.For(e.project, v).Reflect(ctx, e.id, learn.Reflecting{Begin: a.announceReview})
		}
		if err != nil {
			a.Warn(fmt.Sprintf("the run is not in memory yet: %v\n`loopgate memory reflect %s` tries again", err, e.id))
			continue
		}
		for _, line := range reflectionLines(done, false) {
			fmt.Fprintln(a.ErrOut, "memory: "+line)
		}
	}
}
