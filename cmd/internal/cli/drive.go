package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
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
	var last atomic.Value // the screen may go on from a review to its fix
	last.Store(id)
	observer := &runner.Observer{Warn: func(text string) { warnings = append(warnings, text) }}
	err := a.Show(ctx, project.Repo.Root, tui.Options{Project: project, Open: route.Watch{ID: id}, Owns: true, Drive: func(ctx context.Context, id string) error {
		last.Store(id)
		_, err := project.Drive(ctx, id, observer)
		return err
	}})
	a.WarnAll(warnings)
	id = last.Load().(string)
	if errors.Is(err, tui.ErrKeepGoing) {
		if run, _ := project.Store.Load(id); run.Pause != nil && run.Pause.Cause == state.BySignal {
			return a.DriveDetached(ctx, project, id)
		}
		err = nil // it came to rest meanwhile
	}
	if code := a.Conclude(project, id); err == nil {
		return code
	}
	return err
}

// progress leaves standard output to the result, if that is JSON.
func (a *App) progress() *Printer {
	if a.JSON {
		return &Printer{Out: a.ErrOut}
	}
	return &Printer{Out: a.Out}
}

func (a *App) DriveInLines(ctx context.Context, project *runner.Project, id string) error {
	lines := a.progress()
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

// ConcludeIdle says why a run has nothing to do.
func (a *App) ConcludeIdle(project *runner.Project, id, why string) error {
	if a.progress().Line("Nothing to do: %s.", why); a.JSON {
		return a.Conclude(project, id)
	}
	return nil
}

// Browse opens screens that outlast no run: whatever they set going is detached.
func (a *App) Browse(ctx context.Context, project *runner.Project, open route.Route) error {
	return a.Show(ctx, project.Repo.Root, tui.Options{Project: project, Open: open, Drive: func(ctx context.Context, id string) error {
		return detach(ctx, project, id)
	}, DriveElsewhere: func(ctx context.Context, root, id string) error {
		other, err := runner.Open(ctx, root)
		if err != nil {
			return err
		}
		return detach(ctx, other, id)
	}})
}

// Show runs the screens in the theme of the project at root, or in the user's own if root is "".
func (a *App) Show(ctx context.Context, root string, options tui.Options) error {
	config, _ := specs.LoadConfig(root) // a broken config is reported by whatever needs more of it
	options.Theme, options.In, options.Out = config.Theme, a.In, a.Out
	return tui.Run(ctx, options)
}

// detach drives a run in a process of its own.
func detach(ctx context.Context, project *runner.Project, id string) error {
	return launch(ctx, project, []string{"resume", id, "--plain"}, []string{id})
}

// launch starts loopgate with arguments that drive these runs, and returns once each is under way or has stopped.
func launch(ctx context.Context, project *runner.Project, args, ids []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var followers []*state.Follower
	for _, id := range ids {
		followers = append(followers, project.Store.Follow(id))
		if _, err := followers[len(followers)-1].Poll(); err != nil {
			return err
		}
	}
	logPath := filepath.Join(project.Store.RunDir(ids[0]), "detached.log")
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	pid, err := proc.Detach(append([]string{self}, args...), project.Repo.Root, log)
	for i := 0; i < len(followers) && err == nil; i++ {
		err = awaitUnderWay(ctx, followers[i], pid, logPath)
	}
	return err
}

// awaitUnderWay returns once a run is queued, has found its agents ready, or has stopped.
func awaitUnderWay(ctx context.Context, follower *state.Follower, pid int, logPath string) error {
	for moved, placed := false, false; ctx.Err() == nil; time.Sleep(PollEvery) {
		alive := proc.Alive(pid)
		events, err := follower.Poll()
		run := follower.Run
		moved = moved || len(events) > 0
		placed = placed || run.Terms.Jobs == 0 || run.Wait != nil || slices.ContainsFunc(events, func(event state.Event) bool {
			_, entered := event.Data.(state.Entered)
			return entered
		})
		switch {
		case err != nil:
			return err
		case moved && (run.Queued() || placed && run.Agents != nil || run.Status != state.Running):
			return nil
		case !alive && (run.State() == state.OnPause || moved):
			return fmt.Errorf("the detached process ended early; see %s", logPath)
		case !alive:
			return nil
		}
	}
	return nil
}
