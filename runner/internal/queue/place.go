// Package queue is what runs that work side by side share with no daemon: a line for the jobs, kept in kernel locks,
// and one budget and the agents' usage limits, read from their journals.
// Layer: engine parts.
package queue

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/flock"
	"loopgate/internal/proc"
	"loopgate/state"
)

// Line is the runs of a repository that work, or wait to. Each has a locked file in one of two folders, so a run that
// is killed is in nobody's way.
type Line struct{ dir string }

const (
	waiting = "waiting"
	working = "working"
	// A file's name has the run's start, by which it sorts, its limit, its process and its id.
	nameFormat = "%d %d %d %s"
)

// LineOf is the line of all the worktrees that share a git folder.
func LineOf(gitDir string) Line { return Line{filepath.Join(gitDir, "loopgate", "jobs")} }

// Place is one run's place in a line.
type Place struct {
	Run string

	line   Line
	jobs   int
	name   string
	folder string
	file   *os.File
	ahead  int
}

// Place is not in the line until it joins.
func (l Line) Place(run *state.Run) *Place {
	name := fmt.Sprintf(nameFormat, run.StartedAt.UnixNano(), run.Terms.Jobs, os.Getpid(), run.ID)
	return &Place{Run: run.ID, line: l, jobs: run.Terms.Jobs, name: name, folder: waiting}
}

// Working lists the runs that have a job.
func (l Line) Working() (runs []string) {
	for _, name := range l.names(working) {
		if l.held(working, name) {
			runs = append(runs, name[strings.LastIndex(name, " ")+1:])
		}
	}
	return runs
}

func (l Line) names(folder string) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(l.dir, folder)) // no folder, no runs
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (l Line) held(folder, name string) bool {
	file, err := os.Open(filepath.Join(l.dir, folder, name))
	if err != nil {
		return false
	}
	defer file.Close()
	return flock.Held(file)
}

// alone runs work while no other run joins the line or takes a job.
func (l Line) alone(ctx context.Context, work func() error) error {
	if err := errors.Join(os.MkdirAll(filepath.Join(l.dir, waiting), 0o755), os.MkdirAll(filepath.Join(l.dir, working), 0o755)); err != nil {
		return err
	}
	dir, err := os.Open(l.dir)
	if err != nil {
		return err
	}
	release, err := flock.Take(ctx, dir, time.Minute)
	if err != nil {
		return fmt.Errorf("the line for jobs in %s: %w", l.dir, err)
	}
	defer release()
	return work()
}

// alive clears away the file of a run that was killed. It is called only inside alone.
func (l Line) alive(folder, name string) bool {
	if l.held(folder, name) {
		return true
	}
	_ = os.Remove(filepath.Join(l.dir, folder, name))
	return false
}

func (p *Place) path(folder string) string { return filepath.Join(p.line.dir, folder, p.name) }

// Join keeps later runs from passing this one.
func (p *Place) Join(ctx context.Context) error {
	if p.file != nil {
		return nil
	}
	return p.line.alone(ctx, func() error {
		file, err := os.OpenFile(p.path(waiting), os.O_RDWR|os.O_CREATE, 0o644)
		if err == nil {
			_, err = flock.Take(ctx, file, time.Second)
		}
		if err == nil {
			p.file = file
		}
		return err
	})
}

// Working reports whether the run has a job.
func (p *Place) Working() bool { return p.folder == working }

// Try takes a job if one is free, and no earlier run is about to take it.
func (p *Place) Try(ctx context.Context) error {
	if err := p.Join(ctx); err != nil {
		return err
	}
	p.ahead, _ = slices.BinarySearch(p.line.names(waiting), p.name)
	if p.jobs > 0 && len(p.line.Working()) >= p.jobs { // most tries end here, and keep nobody waiting
		return nil
	}
	return p.line.alone(ctx, func() error {
		busy := len(slices.DeleteFunc(p.line.names(working), func(name string) bool { return !p.line.alive(working, name) }))
		for _, name := range p.line.names(waiting) {
			if name >= p.name || busy >= p.jobs {
				break
			}
			var started, jobs, pid int
			_, _ = fmt.Sscanf(name, nameFormat, &started, &jobs, &pid, new(string))
			if p.line.alive(waiting, name) && (jobs == 0 || busy < jobs) && !proc.Suspended(pid) {
				busy++
			}
		}
		if p.jobs > 0 && busy >= p.jobs {
			return nil
		}
		if err := os.Rename(p.path(waiting), p.path(working)); err != nil {
			return err
		}
		p.folder = working
		return nil
	})
}

// Interval is how long to leave between tries. Runs far back in the line seldom look.
func (p *Place) Interval() time.Duration {
	const step, longest = 40 * time.Millisecond, time.Second
	return min(longest, step*time.Duration(1+p.ahead/max(1, p.jobs)*2))
}

// Leave gives up the job, or the place in the line.
func (p *Place) Leave() {
	if p.file != nil {
		_ = os.Remove(p.path(p.folder))
		flock.Release(p.file)
		p.file, p.folder = nil, waiting
	}
}
