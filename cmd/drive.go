package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"loopgate/internal/proc"
	"loopgate/runner"
	"loopgate/runner/research"
	"loopgate/specs"
	"loopgate/state"
	"loopgate/tui"
	"loopgate/tui/route"
)

const pollEvery = 50 * time.Millisecond

// drive takes a run on in this process, on screen or in lines, and ends with its exit code.
func (a *app) drive(ctx context.Context, project *runner.Project, id string) error {
	if !a.interactive() {
		return a.driveInLines(ctx, project, id)
	}
	var warnings []string
	observer := &runner.Observer{Warn: func(text string) { warnings = append(warnings, text) }}
	err := a.show(ctx, project.Repo.Root, tui.Options{Project: project, Open: route.Watch{ID: id}, Owns: true, Drive: func(ctx context.Context, id string) error {
		_, err := research.Drive(ctx, project, id, observer)
		return err
	}})
	a.warnAll(warnings)
	if code := a.conclude(project, id); err == nil {
		return code
	}
	return err
}

func (a *app) driveInLines(ctx context.Context, project *runner.Project, id string) error {
	var progress io.Writer = a.out
	if a.json {
		progress = a.errOut
	}
	lines := &printer{out: progress}
	if run, err := project.Store.Load(id); err == nil && !run.Approved {
		lines.opening(run)
	}
	_, err := research.Drive(ctx, project, id, &runner.Observer{Event: lines.event, Output: lines.output, Warn: a.warn})
	lines.endLine()
	a.toldChange = lines.change
	if errors.As(err, new(*runner.Refusal)) {
		return err
	} else if err != nil {
		a.warn(fmt.Sprintf("%v\nThe run stands as of its last journal entry. Fix the cause, then `loopgate resume %s`", err, id))
		return exitPaused
	}
	return a.conclude(project, id)
}

// conclude reports where a run has come to rest, and returns that as an exit code.
func (a *app) conclude(project *runner.Project, id string) error {
	run, err := a.report(project, id)
	if err != nil {
		return err
	}
	return codeOf(run)
}

// browse opens screens that outlast no run: whatever they set going is detached.
func (a *app) browse(ctx context.Context, project *runner.Project, open route.Route) error {
	return a.show(ctx, project.Repo.Root, tui.Options{Project: project, Open: open, Drive: func(ctx context.Context, id string) error {
		return detach(ctx, project, id)
	}})
}

// show runs the screens in the theme of the project at root, or in the user's own if root is "".
func (a *app) show(ctx context.Context, root string, options tui.Options) error {
	config, _ := specs.LoadConfig(root) // a broken config is reported by whatever needs more of it
	options.Theme, options.In, options.Out = config.Theme, a.in, a.out
	return tui.Run(ctx, options)
}

// detach drives a run in a process of its own, and returns once that has found the agents ready, or has stopped.
func detach(ctx context.Context, project *runner.Project, id string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	follower := project.Store.Follow(id)
	if _, err := follower.Poll(); err != nil {
		return err
	}
	logPath := filepath.Join(project.Store.RunDir(id), "detached.log")
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	pid, err := proc.Detach([]string{self, "resume", id, "--plain"}, project.Repo.Root, log)
	if err != nil {
		return err
	}
	for moved := false; ctx.Err() == nil; time.Sleep(pollEvery) {
		alive := proc.Alive(pid)
		events, err := follower.Poll()
		moved = moved || len(events) > 0
		run := follower.Run
		switch {
		case err != nil:
			return err
		case moved && (run.Agents != nil || run.Status != state.Running):
			return nil
		case !alive && (run.State() == state.OnPause || moved):
			return fmt.Errorf("the detached process ended early; see %s", logPath)
		case !alive:
			return nil
		}
	}
	return nil
}
