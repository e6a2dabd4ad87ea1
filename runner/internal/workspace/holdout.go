package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/fspath"
	"loopgate/internal/proc"
	"loopgate/runner/checks"
	"loopgate/specs"
	"loopgate/state"
)

// A held-out check runs in a workspace that no agent is given, so that neither a cache nor a crash can leave its files
// where a maker works.
const holdoutName = ".holdout"

// HoldoutPath is where the folder that a check names lies.
func HoldoutPath(root, folder string) string {
	if rest, inHome := strings.CutPrefix(folder, "~/"); inHome {
		home, _ := os.UserHomeDir() // without one, the folder is not found
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(folder) {
		return filepath.Clean(folder)
	}
	return filepath.Join(root, folder)
}

// Withhold keeps held-out folders out of every snapshot and workspace of the pool.
func (p Pool) Withhold(holdouts map[string]string) {
	for folder := range holdouts {
		dir := HoldoutPath(p.Repo.Root, folder)
		p.Repo.Withhold(dir, fspath.Resolve(dir))
	}
}

// CanHide reports whether the kernel keeps agents and checks from reading held-out folders.
func CanHide(inPlace bool) bool {
	return proc.Sandbox() == "bubblewrap" || (proc.Sandbox() != "" && !inPlace)
}

func (p Pool) hide(w *Workspace) error {
	if !CanHide(w.InPlace) {
		return nil
	}
	w.confine.Hidden = p.Repo.Withheld()
	area := filepath.Join(p.Dir, holdoutName)
	// Landlock would bar new files in the user's cache folder.
	if len(w.confine.Hidden) == 0 || w.area == area || proc.Sandbox() != "bubblewrap" {
		return nil
	}
	w.confine.Hidden = append(w.confine.Hidden, area)
	return os.MkdirAll(area, 0o700)
}

// eachHeld visits the files of a held-out folder, following the links to files.
func eachHeld(dir string, visit func(name string, content io.Reader, info fs.FileInfo) error) error {
	files := os.DirFS(dir)
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "__pycache__"):
			return fs.SkipDir
		case entry.IsDir() || entry.Name() == ".git":
			return nil
		}
		info, err := fs.Stat(files, name)
		if err != nil {
			return err
		} else if info.IsDir() {
			return errors.New("it holds a link to a folder; copy that folder in instead")
		} else if !info.Mode().IsRegular() {
			return nil
		}
		file, err := files.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		return visit(name, file, info)
	})
}

// HoldoutDigest sums up a check's held-out files. Its error names none of them.
func HoldoutDigest(root string, check specs.Check) (string, error) {
	dir, sum, count := HoldoutPath(root, check.Holdout), sha256.New(), 0
	err := eachHeld(dir, func(name string, content io.Reader, info fs.FileInfo) error {
		count++
		fmt.Fprintln(sum, name, info.Size())
		_, err := io.Copy(sum, content)
		return err
	})
	if cause, is := errors.AsType[*fs.PathError](err); is {
		err = cause.Err
	} else if err == nil && count == 0 {
		err = errors.New("it is empty")
	}
	if err != nil {
		return "", fmt.Errorf("the check %s needs its held-out files in the folder %s: %w", check.Name, dir, err)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}

// heldOut runs a check on the view's snapshot with its held-out files laid over it.
func (v *View) heldOut(ctx context.Context, place checks.Place, check specs.Check) (result state.CheckResult, err error) {
	p, run := v.w.pool, v.w.run
	digest, err := HoldoutDigest(p.Repo.Root, check)
	if err != nil {
		return result, err
	}
	lock, err := p.Store.LockUnless(ctx, holdoutName, func(time.Duration, state.Holder) bool { return false })
	if err != nil {
		return result, err
	}
	defer lock.Release()
	if run.Config = v.w.Config; run.InPlace && run.Config.Setup == "" {
		run.Config.Setup = run.Config.GuessSetup(p.Repo.Root, run.Spec.Checks)
	}
	run.ID, run.InPlace, run.Workspace, run.Head = "", false, p.Path(holdoutName), v.w.Head
	w, err := p.Open(ctx, run, lock)
	if err != nil {
		return result, err
	}
	defer w.Close()
	w.confine.ReadOnly = append(w.confine.ReadOnly, p.Dir)
	place.Dir, place.Confine, place.Hold, place.Route = w.Dir, &w.confine, slices.Concat(place.Hold, w.hold), w.router()
	result, err = w.runHeldOut(ctx, place, check, v)
	if err = errors.Join(err, w.scrub(context.WithoutCancel(ctx), v.snapshot)); err != nil {
		return state.CheckResult{}, err
	}
	if !v.Reveal {
		result = result.Withheld()
	}
	if frozen := run.Holdouts[check.Holdout]; frozen != "" && frozen != digest {
		doubt(place, &result, "ran with other held-out files than the run began with")
	}
	return result, nil
}

func (w *Workspace) runHeldOut(ctx context.Context, place checks.Place, check specs.Check, of *View) (result state.CheckResult, err error) {
	if err := w.Restore(ctx, of.snapshot); err != nil {
		return result, err
	}
	outcome, err := w.SetUp(ctx, Setup{Snapshot: of.snapshot, Thorough: true, Run: setupIn(ctx, place)})
	if err != nil {
		return result, err
	}
	if failure := outcome.Failure; failure != nil {
		failure.Name, failure.Command, failure.Optional = check.Name, check.Run, check.Optional
		return *failure, nil
	}
	view, err := w.View(ctx, of.snapshot, of.message)
	if err != nil {
		return result, err
	}
	env, err := w.layOver(HoldoutPath(w.repo.Root, check.Holdout))
	if cause, is := errors.AsType[*fs.PathError](err); is {
		err = cause.Err // without the file's name
	}
	if err != nil {
		return result, fmt.Errorf("copy the held-out files of the check %s: %w", check.Name, err)
	}
	place.Env, check.Holdout = slices.Concat(place.Env, env), ""
	results, err := view.Together(ctx, place, []specs.Check{check})
	if err != nil {
		return result, err
	}
	return results[0], nil
}

// layOver copies a folder's files over the root. The variables that it returns keep what tools make of them private.
func (w *Workspace) layOver(dir string) (env []string, err error) {
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	hasGo := false
	err = eachHeld(dir, func(name string, content io.Reader, info fs.FileInfo) error {
		hasGo = hasGo || path.Ext(name) == ".go"
		for above := path.Dir(name); root.MkdirAll(path.Dir(name), 0o755) != nil && above != "."; above = path.Dir(above) {
			_ = root.Remove(above) // the work has put a file in the way, or a link that leads out
		}
		return errors.Join(root.RemoveAll(name), copyFile(root, name, content, info), root.Chtimes(name, time.Now(), time.Now()))
	})
	env = []string{"TMPDIR=" + w.temp()}
	if hasGo {
		linkGoCache(w.path("go-cache"))
		env = append(env, "GOCACHE="+w.path("go-cache"))
	}
	return env, errors.Join(err, os.MkdirAll(w.temp(), 0o700))
}

// temp has a short name, since tests put sockets there.
func (w *Workspace) temp() string { return filepath.Join(w.area, ".t") }

// linkGoCache fills a private build cache with links to the user's files. What it cannot link is compiled again.
func linkGoCache(private string) {
	shared := os.Getenv("GOCACHE")
	if cache, _ := os.UserCacheDir(); shared == "" {
		shared = filepath.Join(cache, "go-build")
	}
	_ = fs.WalkDir(os.DirFS(shared), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		} else if entry.IsDir() {
			return os.MkdirAll(filepath.Join(private, name), 0o700)
		}
		_ = os.Link(filepath.Join(shared, name), filepath.Join(private, name))
		return nil
	})
}

// scrub leaves only the snapshot and what setup made. If the check changed that, or in any doubt, it leaves nothing.
func (w *Workspace) scrub(ctx context.Context, snapshot string) error {
	w.stopService()
	err := errors.Join(removeTree(w.temp()), removeTree(w.path("go-cache")), w.Restore(ctx, snapshot), w.removeLeftovers(ctx, true))
	if now, fresh := w.installedStamp(), w.lease.Setup.Fresh; err == nil && now.Files == fresh.Files && now.Newest == fresh.Newest {
		return nil
	}
	return removeTree(w.Dir)
}
