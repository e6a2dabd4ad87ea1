package cli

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
	"loopgate/specs"
	"loopgate/state"
	"loopgate/tui"
	"loopgate/tui/route"
)

const PollEvery = 50 * time.Millisecond

// Drive takes a run on in this process, on screen or in lines, and ends with its exit code.
func (a *App) Drive(ctx context.Context, project *runner.Project, id string) error {
	if !a.Interactive() {
		return a.DriveInLines(ctx, project, id)
	}
	var warnings []string
	observer := &runner.Observer{Warn: func(text string) { warnings = append(warnings, text) }}
	err := a.Show(ctx, project.Repo.Root, tui.Options{Project: project, Open: route.Watch{ID: id}, Owns: true, Drive: func(ctx context.Context, id string) error {
		_, err := project.Drive(ctx, id, observer)
		return err
	}})
	a.WarnAll(warnings)
	if code := a.Conclude(project, id); err == nil {
		return code
	}
	return err
}

func (a *App) DriveInLines(ctx context.Context, project *runner.Project, id string) error {
	var progress io.Writer = a.Out
	if a.JSON {
		progress = a.ErrOut
	}
	lines := &Printer{Out: progress}
	if run, err := project.Store.Load(id); err == nil && !run.Approved {
		lines.Opening(run)
	}
	_, err := project.Drive(ctx, id, &runner.Observer{Event: lines.Event, Output: lines.Output, Warn: a.Warn})
	lines.EndLine()
	a.ToldChange = lines.Change
	if errors.As(err, new(*runner.Refusal)) {
		return err
	} else if err != nil {
		a.Warn(fmt.Sprintf("%v\nThe run stands as of its last journal entry. Fix the cause, then `loopgate resume %s`", err, id))
		return ExitPaused
	}
	return a.Conclude(project, id)
}

// Conclude reports where a run has come to rest, and returns that as an exit code.
func (a *App) Conclude(project *runner.Project, id string) error {
	run, err := a.Report(project, id)
	if err != nil {
		return err
	}
	return CodeOf(run)
}

// Browse opens screens that outlast no run: whatever they set going is detached.
func (a *App) Browse(ctx context.Context, project *runner.Project, open route.Route) error {
	return a.Show(ctx, project.Repo.Root, tui.Options{Project: project, Open: open, Drive: func(ctx context.Context, id string) error {
		return detach(ctx, project, id)
	}})
}

// Show runs the screens in the theme of the project at root, or in the user's own if root is "".
func (a *App) Show(ctx context.Context, root string, options tui.Options) error {
	config, _ := specs.LoadConfig(root) // a broken config is reported by whatever needs more of it
	options.Theme, options.In, options.Out = config.Theme, a.In, a.Out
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
	for moved := false; ctx.Err() == nil; time.Sleep(PollEvery) {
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
