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

// bench is a workspace with all that it takes to run agents and commands there.
type bench struct {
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

func (p *Project) newBench(ctx context.Context, run state.Started, lock *state.Lock) (*bench, error) {
	b := &bench{
		project: p, config: run.Config, head: run.Head, inPlace: run.InPlace, area: filepath.Join(p.Cache, run.Spec.Slug),
		lockCopy: filepath.Join(p.Store.Dir(), run.Spec.Slug+".phase-lock.json"),
		hold:     []*os.File{lock.File}, secrets: p.Secrets(run.Config),
	}
	err := os.MkdirAll(b.area, 0o700)
	if err != nil {
		return nil, err
	}
	if run.InPlace {
		if b.checkout, err = p.Store.Lock(ctx, inPlaceLock); err != nil {
			return nil, pause(state.BySetup, "another run is working in place in this checkout", "wait for it to stop")
		}
		b.Workspace = p.Repo.InPlace()
		// Landlock cannot guard a folder without barring new files beside it, and here that is the checkout itself.
		if proc.Sandbox() == "bubblewrap" {
			b.confine.ReadOnly = append(vaultTrees(p.Repo.Root), filepath.Join(p.Repo.Root, ".loops"), filepath.Join(p.Repo.CommonDir, "loopgate"))
		}
		return b, b.checkout.Claim(run.ID)
	}
	if b.Workspace, err = p.Repo.Workspace(ctx, run.Workspace); err != nil {
		return nil, err
	}
	b.confine = proc.Confinement{ReadOnly: append(vaultTrees(b.Dir), p.Repo.Root, p.Repo.CommonDir), Writable: []string{b.area}}
	if b.Fresh {
		_ = os.Remove(b.path("setup"))
		_ = os.Remove(b.path("ignored"))
		_ = os.Remove(b.path("installed"))
	}
	return b, b.planRoutes(ctx, run)
}

func (s *session) benchFor(ctx context.Context) (*bench, error) {
	return s.newBench(ctx, s.run.Started, s.lock)
}

func (b *bench) close() {
	if b.checkout != nil {
		b.checkout.Release()
	}
}

func (b *bench) path(name string) string { return filepath.Join(b.area, ".loopgate-"+name) }

func (b *bench) snapshot(ctx context.Context, parent, ref string) (git.Snapshot, error) {
	snapshot, err := b.Snapshot(ctx, parent, ref)
	b.looked = err == nil
	return snapshot, err
}

// restore makes the workspace a snapshot, with fresh copies of the files that the config names.
func (b *bench) restore(ctx context.Context, snapshot string) error {
	if b.inPlace {
		return nil
	}
	restore := b.Restore
	if b.looked {
		restore, b.looked = b.RestoreAtOnce, false
	}
	if err := restore(ctx, b.head, snapshot); err != nil {
		return err
	}
	return b.copyIn()
}

// clearPhaseLock never follows a link that an agent put in the place of .loops.
func (b *bench) clearPhaseLock() {
	lock := state.PhaseLockPath(b.Dir)
	if info, err := os.Lstat(filepath.Dir(lock)); err == nil && !info.IsDir() && !b.inPlace {
		_ = os.Remove(filepath.Dir(lock))
	}
	_ = os.RemoveAll(lock)
}

// place is where commands are about to run.
func (b *bench) place(run string, timeout time.Duration) checks.Place {
	b.looked = false
	return checks.Place{
		Dir: b.Dir, Env: []string{"LOOPGATE_RUN=" + run, "LOOPGATE_ROLE=check"},
		Timeout: timeout, Confine: &b.confine, Hold: b.hold, Secrets: b.secrets, Route: b.router(),
	}
}

// dueSetup returns the setup command if this snapshot needs it run, and what to call once it has passed.
func (b *bench) dueSetup(ctx context.Context, snapshot string) (setup *specs.Check, done func() error, err error) {
	if b.config.Setup == "" || b.inPlace {
		return nil, nil, nil
	}
	locks, err := b.Fingerprint(ctx, snapshot, lockFiles)
	if err != nil {
		return nil, nil, err
	}
	stamp := digest(b.config.Setup, locks)
	if python := b.routes.Identity(); python != "" {
		stamp = digest(stamp, python)
	}
	if last, _ := os.ReadFile(b.path("setup")); string(last) == stamp && !b.routes.Stale() {
		return nil, nil, nil
	}
	// A setup that stops halfway must not pass for the one before it.
	if err := os.Remove(b.path("setup")); err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, nil, fmt.Errorf("prepare for setup: %w", err)
	}
	return &specs.Check{Name: "setup", Run: b.config.Setup, Timeout: setupTimeout},
		func() error { return atomicfile.Write(b.path("setup"), []byte(stamp), 0o600) }, nil
}
