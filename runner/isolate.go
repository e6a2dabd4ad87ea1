package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"loopgate/runner/checks"
	"loopgate/specs"
	"loopgate/state"
)

// stamp tells whether a file has been touched. Unlike its mtime, a program cannot set its ctime back.
type stamp struct {
	changed unix.Timespec
	size    int64
}

// Isolate runs one command on a snapshot and on what setup and copy add to it. Nothing is left of what an agent or an
// earlier command wrote, ignored files and caches included. Memory and stdout are as in checks.Place.
func (e *Engine) Isolate(ctx context.Context, snapshot string, check specs.Check, memory int64, stdout io.Writer) (result state.CheckResult, err error) {
	if err := e.scrub(ctx, snapshot); err != nil {
		return result, err
	}
	place := e.site.place(e.run.ID, e.run.Spec.Timeouts.Check)
	place.Memory, place.Stdout = memory, stdout
	if err := e.record(state.CheckBegan{Name: check.Name}); err != nil {
		return result, err
	}
	err = e.attend(ctx, func(ctx context.Context, _ func(func() error)) (err error) {
		result, err = checks.Run(ctx, place, check)
		return err
	})
	if err != nil {
		return result, err
	}
	return result, e.checkEnded(result)
}

// scrub deletes the files that have come since setup. If any of setup's own were touched, it is run again.
func (e *Engine) scrub(ctx context.Context, snapshot string) error {
	strays, err := e.strays(ctx, snapshot)
	if err != nil {
		return err
	}
	intact := e.sealed != nil
	for name, was := range e.sealed {
		intact = intact && strays[name] == was
	}
	for name := range strays {
		if _, known := e.sealed[name]; !known || !intact {
			err = errors.Join(err, e.site.discard(name))
		}
	}
	if err != nil || intact {
		return err
	}
	if e.sealed != nil && e.run.Config.Setup != "" {
		if err := e.notice("an agent or a command changed what setup made, so setup runs again each time that happens"); err != nil {
			return err
		}
	}
	e.sealed = nil
	_ = os.Remove(e.site.path("setup"))
	if e.run.Config.Setup != "" {
		if err := e.site.restore(ctx, e.run.Base); err != nil {
			return err
		}
		if failure, err := e.setUp(ctx); err != nil {
			return err
		} else if failure != nil {
			return pause(state.BySetup, fmt.Sprintf("setup (%s) %s", failure[0].Command, failure[0].Outcome()), "fix the cause")
		}
	}
	e.sealed, err = e.strays(ctx, snapshot)
	return err
}

// strays restores a snapshot, and stamps the files that are there besides.
func (e *Engine) strays(ctx context.Context, snapshot string) (map[string]stamp, error) {
	if err := e.site.restore(ctx, snapshot); err != nil {
		return nil, err
	}
	names, err := e.site.Strays(ctx)
	stamps := make(map[string]stamp, len(names))
	for _, name := range names {
		var info unix.Stat_t
		err = errors.Join(err, unix.Lstat(filepath.Join(e.site.Dir, name), &info))
		stamps[name] = stamp{info.Ctim, info.Size}
	}
	return stamps, err
}

// discard deletes a path of the workspace and the folders that this empties, even if they were made read-only.
func (w *worksite) discard(name string) error {
	path := filepath.Join(w.Dir, name)
	if os.RemoveAll(path) != nil {
		_ = os.Chmod(filepath.Dir(path), 0o700)
		if err := removeTree(path); err != nil {
			return err
		}
	}
	for dir := filepath.Dir(path); dir != w.Dir && os.Remove(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	return nil
}
