package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/proc"
	"loopgate/internal/text"
	"loopgate/runner/checks"
	"loopgate/specs"
	"loopgate/state"
)

const setupTimeout = 30 * time.Minute

// setupRecord describes the last setup that passed.
type setupRecord struct {
	Inputs    string   `json:"inputs"`    // a digest of all that it may have read
	Manifests string   `json:"manifests"` // a digest of what says which packages to install
	Made      []string `json:"made,omitempty"`
	Packages  []string `json:"packages,omitempty"` // the dependency folders among them
	Folders   []string `json:"folders,omitempty"`  // the other folders that it left empty
	Serves    bool     `json:"serves,omitempty"`   // it left a service running
	Ended     int64    `json:"ended"`              // in nanoseconds
	Fresh     stamp    `json:"fresh"`              // of Made, as setup left it
	Checked   stamp    `json:"checked"`            // and as the last checks did
}

// stamp tells whether a set of files has been touched.
type stamp struct {
	Files  int   `json:"files"`
	Newest int64 `json:"newest"` // change time, in nanoseconds
	newest string
}

// testCache matches what running the tests writes inside a folder that setup made.
var testCache = text.Pattern(`(^|/)(__pycache__|\.?cache|\.\w+_cache|\.vite[^/]*|\.tmp|\.gradle|target)(/|$)|\.(pyc|log|tsbuildinfo)$`)

func (w *Workspace) installedStamp() (s stamp) {
	for _, made := range w.lease.Setup.Made {
		_ = filepath.WalkDir(filepath.Join(w.Dir, made), func(file string, entry fs.DirEntry, _ error) error { // what is gone is not counted
			name := strings.TrimPrefix(file, w.Dir+"/")
			if entry == nil || entry.IsDir() || testCache().MatchString(name) {
				return nil
			}
			s.Files++
			if changed := changeTime(file).UnixNano(); changed > s.Newest {
				s.Newest, s.newest = changed, name
			}
			return nil
		})
	}
	return s
}

func (w *Workspace) cachedSinceSetup(name string) bool {
	return testCache().MatchString(name) && changeTime(filepath.Join(w.Dir, name)).After(time.Unix(0, w.lease.Setup.Ended))
}

// Setup says how to bring a workspace to what a fresh checkout would be after setup.
type Setup struct {
	Snapshot string // what setup has to have run on
	// Thorough spares nothing that a check or an agent wrote. A run's first setup always is.
	Thorough bool
	Run      func(specs.Check, *proc.Service) (state.CheckResult, error)
}

// setupIn is a Setup.Run that records nothing.
func setupIn(ctx context.Context, place checks.Place) func(specs.Check, *proc.Service) (state.CheckResult, error) {
	return func(setup specs.Check, service *proc.Service) (state.CheckResult, error) {
		return checks.Run(ctx, place.Keeping(service), setup)
	}
}

// SetupOutcome is what SetUp found and did.
type SetupOutcome struct {
	Failure   *state.CheckResult
	Patched   string // a path of setup's that somebody else had changed
	Unignored string // a path that setup wrote, and that git does not ignore
}

// SetUp removes the leftovers from a restored workspace, and runs setup unless its output is known to be up to date.
// If it does, the workspace holds the setup's snapshot afterwards.
func (w *Workspace) SetUp(ctx context.Context, s Setup) (outcome SetupOutcome, err error) {
	if w.InPlace {
		return outcome, nil
	}
	l := w.lease
	next, err := w.setupInputs(ctx, s.Snapshot)
	if err != nil {
		return outcome, err
	}
	thorough, want, now := s.Thorough || l.Inherited, l.Setup.Checked, w.installedStamp()
	if thorough {
		want = l.Setup.Fresh
	}
	touched := now.Files != want.Files || now.Newest != want.Newest
	if touched && now.Newest > want.Newest && !l.Inherited && l.Setup.Inputs != "" && !l.Setup.Serves { // a service writes its own files
		outcome.Patched = now.newest
	}
	due := touched || next.Inputs != l.Setup.Inputs || (w.Config.Setup != "" && w.routes.Stale()) || w.ServiceDown()
	if due {
		w.stopService()
		// An installer brings its own folder up to date, but may never take anything out of it.
		if _, installs, _ := readSetup(w.Config.Setup); installs && !touched && next.Manifests == l.Setup.Manifests {
			next.Made = l.Setup.Packages
		} else if l.Setup.Manifests != "" {
			_, err = w.routes.DropPatched(time.Time{})
		}
		// A setup that stops halfway must not pass for the one before it.
		l.Setup = setupRecord{Made: next.Made, Ended: l.Setup.Ended, Manifests: next.Manifests, Serves: l.Setup.Serves}
	}
	if err := errors.Join(err, w.removeLeftovers(ctx, thorough)); err != nil {
		return outcome, err
	}
	if err := w.renew(ctx); err != nil {
		return outcome, err
	}
	l.Inherited = false
	if err := l.save(); err != nil || !due || w.Config.Setup == "" {
		return outcome, err
	}
	return outcome, w.runSetup(ctx, s, next, &outcome)
}

// renew gives a restored workspace the bytes, modes and empty folders of a fresh checkout after setup.
func (w *Workspace) renew(ctx context.Context) error {
	l, snapshot := w.lease, w.lease.Whole
	l.Whole = ""
	if err := l.save(); err != nil {
		return err
	}
	if err := w.files.Renew(ctx, snapshot); err != nil {
		return err
	}
	l.Whole = snapshot
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	empty, err := w.files.EmptyFolders(among(l.Setup.Made, l.FromMaker, l.Caches))
	for _, name := range empty {
		if !slices.Contains(l.Setup.Folders, name) {
			err = errors.Join(err, w.discard(name))
		}
	}
	for _, name := range l.Setup.Folders {
		_ = root.MkdirAll(name, 0o777) // the work may have put a file there
	}
	return err
}

func (w *Workspace) runSetup(ctx context.Context, s Setup, done setupRecord, outcome *SetupOutcome) error {
	if !w.Holds(s.Snapshot) {
		if err := w.Restore(ctx, s.Snapshot); err != nil {
			return err
		}
	}
	result, err := w.startSetup(ctx, s.Run)
	if err != nil {
		return err
	} else if !result.Passed {
		outcome.Failure, w.lease.Setup.Serves = &result, false
		return w.lease.save()
	}
	done.Serves = w.service.Started()
	after, err := w.Snapshot(ctx, s.Snapshot, "")
	if err != nil {
		return err
	}
	l := w.lease
	isOthers := among(l.FromMaker)
	done.Made = slices.DeleteFunc(slices.Concat(after.Ignored, after.Installed, skippedPaths(after)), func(name string) bool { return isOthers(name) || w.isCopy(name) })
	done.Packages = slices.DeleteFunc(slices.Concat(after.Installed, skippedPaths(after)), isOthers)
	if done.Folders, err = w.files.EmptyFolders(among(done.Made, l.FromMaker, l.Caches)); err != nil {
		return err
	}
	l.Setup, l.Known = done, after.Ignored
	l.Setup.Fresh, l.Setup.Ended = w.installedStamp(), time.Now().UnixNano()
	l.Setup.Checked = l.Setup.Fresh
	changes, err := w.repo.Changes(ctx, s.Snapshot, after.Commit)
	if err = cmp.Or(err, w.files.MarkFresh(s.Snapshot), l.save()); err != nil || len(changes) == 0 {
		return err
	}
	outcome.Unignored = changes[0].Path
	return w.Restore(ctx, s.Snapshot)
}
