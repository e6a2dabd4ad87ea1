package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"loopgate/runner"
	"loopgate/runner/learn"
	"loopgate/state/vault"
)

// ending is a run that this process brought to its end.
type ending struct {
	project *runner.Project
	id      string
}

func (a *app) noteEnding(project *runner.Project, id string) {
	a.endingsLock.Lock()
	defer a.endingsLock.Unlock()
	a.endings = append(slices.DeleteFunc(a.endings, func(e ending) bool { return e.id == id }), ending{project, id})
}

// reflectOnEndings comes after a command's output and exit code are settled, and writes to stderr alone.
func (a *app) reflectOnEndings(ctx context.Context, code int) {
	if len(a.endings) == 0 || vault.RefuseInRun() != nil {
		return
	}
	v, unusable := vault.Find()
	if errors.Is(unusable, vault.ErrNone) {
		return
	}
	defer func() {
		if fault := recover(); fault != nil { // not even a bug here may change a run's exit code
			a.warn(fmt.Sprintf("the run is not in memory yet: %v", fault))
		}
	}()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // nor a reader of stderr that has left
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if code > int(exitSignal) { // Ctrl+C on a screen is a key, and no signal
		cancel()
	}
	for _, e := range a.endings {
		if run, err := e.project.Store.Load(e.id); err != nil || !learn.Reflects(run) {
			continue
		}
		done, err := learn.Reflection{}, unusable
		if err == nil {
			done, err = learn.For(e.project, v).Reflect(ctx, e.id, learn.Reflecting{Begin: a.announceReview})
		}
		if err != nil {
			a.warn(fmt.Sprintf("the run is not in memory yet: %v\n`loopgate memory reflect %s` tries again", err, e.id))
			continue
		}
		for _, line := range reflectionLines(done, false) {
			fmt.Fprintln(a.errOut, "memory: "+line)
		}
	}
}
