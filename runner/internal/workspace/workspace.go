// Package workspace is where agents and checks run: a pool of private copies of the project, each with its set-up and
// its confinement.
// Layer: engine parts.
package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/fspath"
	"loopgate/internal/git"
	"loopgate/internal/proc"
	"loopgate/internal/text"
	"loopgate/runner/checks"
	"loopgate/runner/reroute"
	"loopgate/specs"
	"loopgate/state"
	"loopgate/state/vault"
)

// Workspace is a folder with all that it takes to run agents and commands there.
type Workspace struct {
	Dir     string
	InPlace bool
	Head    git.Head // what git reads as checked out there
	Config  specs.Config
	Secrets *text.Masker

	files      *git.Workspace
	repo       *git.Repo
	pool       Pool
	run        state.Started
	area       string // the private folder around Dir
	lease      *lease
	lockCopy   string
	confine    proc.Confinement
	hold       []*os.File
	routes     *reroute.Map // nil in place, and apart from the project
	lock       *state.Lock  // of a workspace that is not leased
	checks     []specs.Check
	slot       string
	env        []string // see setEnv
	routed     bool     // see prepareRoutes
	copies     string   // a digest of the files that Restore last copied in
	service    *proc.Service
	unannounce func() // see announceService
	// agentFiles are the ignored paths that hold the agents' own settings and rules.
	agentFiles []string
	// rootChanged is when an entry of Dir last came or went, before opening the workspace replaced its .git.
	rootChanged time.Time
}

// ErrInUse means that the checkout is the workspace of another run.
var ErrInUse = errors.New("another run is working in place in this checkout")

// Open readies the workspace of a run, and leaves its files as they are. What runs there keeps lock held.
func (p Pool) Open(ctx context.Context, run state.Started, lock *state.Lock) (w *Workspace, err error) {
	run.Config.Env = p.Store.Unseal(run.Config.Env).With(run.Spec.Env)
	w = &Workspace{
		Dir: run.Workspace, InPlace: run.InPlace, Head: run.Head, Config: run.Config, Secrets: p.Secrets(run.Config),
		repo: p.Repo, pool: p, run: run, checks: run.Spec.Checks, area: filepath.Dir(run.Workspace),
	}
	if run.InPlace {
		if w.lock, err = p.Store.Lock(ctx, inPlaceName); err != nil {
			return nil, ErrInUse
		}
		w.Dir, w.area = p.Repo.Root, filepath.Join(p.Dir, inPlaceName)
	}
	w.lockCopy, w.rootChanged = filepath.Join(p.Store.Dir(), filepath.Base(w.area)+".phase-lock.json"), changeTime(w.Dir)
	if w.lease, err = p.openLease(w.area); err == nil {
		w.hold = []*os.File{lock.File, w.lease.file}
		err = errors.Join(w.open(ctx, run), p.hide(w))
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *Workspace) open(ctx context.Context, run state.Started) (err error) {
	repo := w.repo
	if err := os.MkdirAll(w.area, 0o700); err != nil {
		return err
	}
	if err := errors.Join(w.setEnv(ctx, run.ID), w.findAgentFiles(ctx)); err != nil {
		return err
	}
	if w.InPlace {
		w.files = repo.InPlace()
		// Landlock cannot guard a folder without barring new files beside it, and here that is the checkout itself.
		if proc.Sandbox() == "bubblewrap" {
			w.confine.ReadOnly = append(vaultTrees(repo.Root), filepath.Join(repo.Root, ".loops"), filepath.Join(repo.CommonDir, "loopgate"))
		}
		return errors.Join(w.lock.Claim(run.ID), w.lease.save())
	}
	if w.files, err = repo.Workspace(ctx, w.Dir); err != nil {
		return err
	}
	w.confine = proc.Confinement{ReadOnly: append(vaultTrees(w.Dir), repo.Root, repo.CommonDir), Writable: []string{w.area}}
	w.routes = w.newRoutes(ctx)
	if !w.files.Fresh {
		return nil
	}
	w.lease.record = record{Run: run.ID}
	return errors.Join(w.lease.save(), w.routes.Forget())
}

// OpenAside readies the workspace for what has no lease, such as a question outside any run.
func (p Pool) OpenAside(ctx context.Context, run state.Started) (*Workspace, error) {
	lock, err := p.Store.Lock(ctx, asideName)
	if err != nil {
		return nil, err
	}
	run.ID, run.InPlace, run.Workspace = "", false, p.Path(asideName)
	w, err := p.Open(ctx, run, lock)
	if err != nil {
		lock.Release()
		return nil, err
	}
	w.lock, w.lease.Inherited = lock, true
	return w, nil
}

// vaultTrees is the vault, for the kernel to keep agents out of, unless the work itself is in there.
func vaultTrees(workspace string) []string {
	v, err := vault.Find()
	if err != nil || strings.HasPrefix(workspace+"/", v.Root+"/") {
		return nil
	}
	return []string{v.Root}
}

// Close ends this process's use of the workspace. The run keeps its lease.
func (w *Workspace) Close() {
	w.stopService()
	if w.lease != nil {
		_ = w.lease.file.Close()
	}
	if w.lock != nil {
		w.lock.Release()
	}
}

func (w *Workspace) path(name string) string { return filepath.Join(w.area, ".loopgate-"+name) }

// Snapshot stores the files on top of parent. It is kept under ref, unless that is empty.
func (w *Workspace) Snapshot(ctx context.Context, parent, ref string) (git.Snapshot, error) {
	return w.files.Snapshot(ctx, parent, ref)
}

// Restore makes the workspace a snapshot, with fresh copies of the files that the config names. In place it does nothing.
func (w *Workspace) Restore(ctx context.Context, snapshot string) error {
	if w.InPlace {
		return nil
	}
	w.lease.Whole, w.lease.Resting = "", false
	if err := errors.Join(w.lease.save(), w.prepareRoutes(ctx)); err != nil {
		return err
	}
	if err := w.files.Restore(ctx, w.Head, snapshot); err != nil {
		return err
	}
	if err := errors.Join(w.copyIn(), w.files.DropWithheld(), w.setBait()); err != nil {
		return err
	}
	w.lease.Whole = snapshot
	return w.lease.save()
}

// Variant restores a snapshot, lets edit change its files, and stores the result. No crash makes that somebody's work.
func (w *Workspace) Variant(ctx context.Context, snapshot string, edit func() error) (string, error) {
	if err := w.Restore(ctx, snapshot); err != nil {
		return "", err
	}
	w.lease.Whole = ""
	if err := w.lease.save(); err != nil {
		return "", err
	}
	if err := edit(); err != nil {
		return "", err
	}
	edited, err := w.Snapshot(ctx, snapshot, "")
	return edited.Commit, err
}

// setBait leaves a file that looks older than any other, so that whatever deletes old files takes it first.
func (w *Workspace) setBait() error {
	bait := w.path("bait")
	if fspath.Exists(bait) {
		return nil
	}
	longAgo := time.Now().AddDate(-10, 0, 0)
	return errors.Join(os.WriteFile(bait, nil, 0o600), os.Chtimes(bait, longAgo, longAgo), os.RemoveAll(w.path(olderRestNote)))
}

// Cleaned reports whether a cache cleaner has been here since the last Restore. loopgate 0.1.0 set no bait, so its
// note stands in for one.
func (w *Workspace) Cleaned() bool {
	return !w.InPlace && !fspath.Exists(w.path("bait")) && !fspath.Exists(w.path(olderRestNote))
}

// Holds reports whether the workspace was last filled with a snapshot, to the end. Only then is a difference from that
// snapshot somebody's work.
func (w *Workspace) Holds(snapshot string) bool { return w.InPlace || w.lease.Whole == snapshot }

// Rest restores a snapshot, and notes that nothing will run here until the next Restore.
func (w *Workspace) Rest(ctx context.Context, snapshot string) error {
	w.stopService()
	if err := w.Restore(ctx, snapshot); err != nil {
		return err
	}
	w.lease.Resting = true
	return w.lease.save()
}

// ChangedWhileIdle picks out the paths that were changed after the last process of ours had ended here.
func (w *Workspace) ChangedWhileIdle(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		// A deletion shows in the nearest folder that is left.
		for ; !w.lease.Resting && name != "."; name = filepath.Dir(name) {
			if changed := changeTime(filepath.Join(w.Dir, name)); !changed.IsZero() {
				return !changed.After(w.lease.idleSince)
			}
		}
		return !w.lease.Resting && !w.rootChanged.After(w.lease.idleSince)
	})
}

// Place is where commands of a run are about to run.
func (w *Workspace) Place(run string, timeout time.Duration) checks.Place {
	return checks.Place{
		Dir: w.Dir, Env: w.checkEnv(run),
		Timeout: timeout, Confine: &w.confine, Hold: w.hold, Secrets: w.Secrets, Route: w.router(),
		Script: func(check specs.Check) string {
			if check.Run == w.Config.Setup {
				return ""
			}
			return scriptOf(w.Dir, check.Run)
		},
	}
}
