package grill

import (
	"context"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/state"
)

// workers runs agent calls and trial checks one after another, since they share a workspace.
type workers struct {
	job     int
	started time.Time
	cancel  context.CancelFunc // nil when no job is wanted
	done    chan struct{}      // closed when the last job has ended
}

type tick struct{ job int }

const tickEvery = 120 * time.Millisecond

// start runs the job here rather than in the command, so that wait never waits for a command that is not run.
func (w *workers) start(ctx context.Context, work func(ctx context.Context, job int) tea.Msg) tea.Cmd {
	w.stop()
	ctx, w.cancel = context.WithCancel(ctx)
	before, done, job := w.done, make(chan struct{}), w.job
	w.done, w.started = done, time.Now()
	var result tea.Msg
	go func() {
		defer close(done)
		if before != nil {
			<-before
		}
		result = work(ctx, job)
	}()
	return tea.Batch(func() tea.Msg { <-done; return result }, w.tick(tick{job}))
}

// tick keeps the screen redrawing while its job runs.
func (w *workers) tick(msg tick) tea.Cmd {
	if !w.wants(msg.job) {
		return nil
	}
	return tea.Tick(tickEvery, func(time.Time) tea.Msg { return msg })
}

func (w *workers) wants(job int) bool { return w.cancel != nil && job == w.job }

// finish reports whether a job's result is still wanted.
func (w *workers) finish(job int) bool {
	if !w.wants(job) {
		return false
	}
	w.stop()
	return true
}

func (w *workers) stop() {
	if w.cancel != nil {
		w.cancel()
		w.cancel, w.job = nil, w.job+1
	}
}

func (w *workers) wait() {
	if w.done != nil {
		<-w.done
	}
}

// trial is a check tried on the spot.
type trial struct {
	command string
	running bool
	result  state.CheckResult
	err     error
}

type tried struct {
	job    int
	result state.CheckResult
	err    error
}

func (s *Screen) try() tea.Cmd {
	if s.trial.running {
		s.workers.stop()
		s.trial = trial{}
		return nil
	}
	check := s.form.CheckFor(s.interview.Item())
	s.trial = trial{command: check.Run, running: true}
	return s.workers.start(s.ctx, func(ctx context.Context, job int) tea.Msg {
		result, err := s.project.TryCheck(ctx, check)
		return tried{job, result, err}
	})
}

func (s *Screen) takeTrial(msg tried) {
	if s.workers.finish(msg.job) {
		s.trial = trial{command: s.trial.command, result: msg.result, err: msg.err}
	}
}
