package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"loopgate/internal/atomicfile"
	"loopgate/internal/git"
	"loopgate/internal/proc"
	"loopgate/internal/text"
	"loopgate/runner/checks"
	"loopgate/runner/reroute"
	"loopgate/specs"
	"loopgate/state"
)

const (
	setupTimeout = 30 * time.Minute
	inPlaceLock  = ".in-place" // no slug can have this name
)

// lockFiles are the files whose change calls for setup to run again.
var lockFiles = []string{
	"go.sum", "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb",
	"Cargo.lock", "poetry.lock", "uv.lock", "Pipfile.lock", "pdm.lock", "requirements.txt", "requirements-dev.txt",
	"Gemfile.lock", "composer.lock", "gradle.lockfile", "pom.xml", "mix.lock", "packages.lock.json", "pubspec.lock",
}

// worksite is a workspace with all that it takes to run agents and commands there.
type worksite struct {
	*git.Workspace
	project  *Project
	config   specs.Config
	head     git.Head
	inPlace  bool
	area     string // the private folder around the workspace
	lockCopy string
	confine  proc.Confinement
	hold     []*os.File
	secrets  *text.Masker
	looked   bool         // a snapshot has been taken, and nothing has run here since
	routes   *reroute.Map // nil in place
	checkout *state.Lock  // held while working in place
}

func (p *Project) newSite(ctx context.Context, run state.Started, lock *state.Lock) (*worksite, error) {
	return p.siteAfter(ctx, run, lock, nil)
}

// siteAfter is newSite for a workspace that may have been looked at ahead.
func (p *Project) siteAfter(ctx context.Context, run state.Started, lock *state.Lock, ahead *git.Workspace) (*worksite, error) {
	w, err := p.bareSite(ctx, run, lock, ahead)
	if err != nil {
		return w, err
	}
	return w, w.planRoutes(ctx, run)
}

// bareSite has no routes yet, so it will do for snapshots only.
func (p *Project) bareSite(ctx context.Context, run state.Started, lock *state.Lock, ahead *git.Workspace) (*worksite, error) {
	w := &worksite{
		project: p, config: run.Config, head: run.Head, inPlace: run.InPlace, area: filepath.Join(p.Cache, run.Spec.Slug),
		lockCopy: filepath.Join(p.Store.Dir(), run.Spec.Slug+".phase-lock.json"),
		hold:     []*os.File{lock.File}, secrets: p.Secrets(run.Config),
	}
	err := os.MkdirAll(w.area, 0o700)
	if err != nil {
		return nil, err
	}
	if run.InPlace {
		if w.checkout, err = p.Store.Lock(ctx, inPlaceLock); err != nil {
			return nil, pause(state.BySetup, "another run is working in place in this checkout", "wait for it to stop")
		}
		w.Workspace = p.Repo.InPlace()
		// Landlock cannot guard a folder without barring new files beside it, and here that is the checkout itself.
		if proc.Sandbox() == "bubblewrap" {
			w.confine.ReadOnly = append(vaultTrees(p.Repo.Root), filepath.Join(p.Repo.Root, ".loops"), filepath.Join(p.Repo.CommonDir, "loopgate"))
		}
		return w, w.checkout.Claim(run.ID)
	}
	if ahead != nil && ahead.Looked() {
		w.Workspace, w.looked = ahead, true
	} else if w.Workspace, err = p.Repo.Workspace(ctx, run.Workspace); err != nil {
		return nil, err
	}
	w.confine = proc.Confinement{ReadOnly: append(vaultTrees(w.Dir), p.Repo.Root, p.Repo.CommonDir), Writable: []string{w.area}}
	if w.Fresh {
		_ = os.Remove(w.path("setup"))
		_ = os.Remove(w.path("ignored"))
		_ = os.Remove(w.path("installed"))
	}
	return w, nil
}

func (s *session) openSite(ctx context.Context) (*worksite, error) {
	return s.newSite(ctx, s.run.Started, s.lock)
}

func (w *worksite) close() {
	if w.checkout != nil {
		w.checkout.Release()
	}
}

func (w *worksite) path(name string) string { return filepath.Join(w.area, ".loopgate-"+name) }

func (w *worksite) snapshot(ctx context.Context, parent, ref string) (git.Snapshot, error) {
	snapshot, err := w.Snapshot(ctx, parent, ref)
	w.looked = err == nil
	return snapshot, err
}

// restore makes the workspace a snapshot, with fresh copies of the files that the config names.
func (w *worksite) restore(ctx context.Context, snapshot string) error {
	if w.inPlace {
		return nil
	}
	restore := w.Restore
	if w.looked {
		restore, w.looked = w.RestoreAtOnce, false
	}
	if err := restore(ctx, w.head, snapshot); err != nil {
		return err
	}
	return w.copyIn()
}

// clearPhaseLock never follows a link that an agent put in the place of .loops.
func (w *worksite) clearPhaseLock() {
	lock := state.PhaseLockPath(w.Dir)
	if info, err := os.Lstat(filepath.Dir(lock)); err == nil && !info.IsDir() && !w.inPlace {
		_ = os.Remove(filepath.Dir(lock))
	}
	_ = os.RemoveAll(lock)
}

// place is where commands are about to run.
func (w *worksite) place(run string, timeout time.Duration) checks.Place {
	w.looked = false
	return checks.Place{
		Dir: w.Dir, Env: []string{"LOOPGATE_RUN=" + run, "LOOPGATE_ROLE=check"},
		Timeout: timeout, Confine: &w.confine, Hold: w.hold, Secrets: w.secrets, Route: w.router(),
	}
}

// dueSetup returns the setup command if this snapshot needs it run, and what to call once it has passed.
func (w *worksite) dueSetup(ctx context.Context, snapshot string) (setup *specs.Check, done func() error, err error) {
	if w.config.Setup == "" || w.inPlace {
		return nil, nil, nil
	}
	locks, err := w.Fingerprint(ctx, snapshot, lockFiles)
	if err != nil {
		return nil, nil, err
	}
	stamp := digest(w.config.Setup, locks)
	if python := w.routes.Identity(); python != "" {
		stamp = digest(stamp, python)
	}
	if last, _ := os.ReadFile(w.path("setup")); string(last) == stamp && !w.routes.Stale() {
		return nil, nil, nil
	}
	// A setup that stops halfway must not pass for the one before it.
	if err := os.Remove(w.path("setup")); err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, nil, fmt.Errorf("prepare for setup: %w", err)
	}
	return &specs.Check{Name: "setup", Run: w.config.Setup, Timeout: setupTimeout},
		func() error { return atomicfile.Write(w.path("setup"), []byte(stamp), 0o600) }, nil
}
