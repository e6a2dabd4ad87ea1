package workspace

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/fspath"
	"loopgate/internal/git"
	"loopgate/internal/text"
)

// What no snapshot holds never lands, so checks that pass thanks to it would be a false pass.

// Artefact matches what test runners and compilers write.
var Artefact = text.Pattern(`(^|/)(__pycache__|\.\w+_cache|\.cache|\.tox|\.nyc_output|\.gradle|node_modules|target|coverage|htmlcov|test-results)/` +
	`|(^|/)(\.coverage[^/]*|cover(age)?\.\w+|junit\.xml)$|\.(pyc|log|out|test|prof|class|o|tmp|tsbuildinfo)$`)

// toolCache matches such folders as .ruff_cache, which are marked like dependency folders. A maker's are just deleted.
var toolCache = text.Pattern(`(^|/)\.\w+_cache/`)

// AfterChecks notes what the checks left. Their dependency and build folders last as long as the run.
func (w *Workspace) AfterChecks(after git.Snapshot) error {
	if w.InPlace {
		return nil
	}
	l := w.lease
	l.Known, l.Setup.Checked = after.Ignored, w.installedStamp()
	l.Caches = slices.DeleteFunc(slices.Clone(after.Installed), among(l.Setup.Made, l.FromMaker))
	return l.save()
}

// ChecksLeftovers lists the ignored paths and the caches that the last checks left. They are dispensable unless the
// checks or a maker installed dependencies, which a run that skips those checks would lack.
func (w *Workspace) ChecksLeftovers() (ignored, caches []string, dispensable bool) {
	l := w.lease
	installed := func(name string) bool { return !testCache().MatchString(name) && !w.isCopy(name) }
	return l.Known, l.Caches, len(l.FromMaker) == 0 && !slices.ContainsFunc(l.Caches, installed)
}

// ExpectLeftovers stands in for checks that did not run here. A maker that runs them leaves the same, and is not blamed.
func (w *Workspace) ExpectLeftovers(ignored, caches []string) error {
	l := w.lease
	l.Known, l.Caches = slices.Concat(l.Known, ignored), slices.Concat(l.Caches, caches)
	return l.save()
}

// AfterMaker moves the ignored paths that a maker wrote out of the workspace, and lists those that could be somebody's
// work. Dependency folders that it filled stay for the checks, and are listed as installed.
func (w *Workspace) AfterMaker(snapshot git.Snapshot) (moved, installed []string, err error) {
	if w.InPlace {
		return nil, nil, nil
	}
	l := w.lease
	isKnown := among(l.Known, l.Setup.Made)
	for _, name := range snapshot.Ignored {
		if isKnown(name) || w.isCopy(name) {
			continue
		}
		if err = errors.Join(err, w.moveAside(name)); !Artefact().MatchString(name) {
			moved = append(moved, name)
		}
	}
	isExplained := among(l.Setup.Made, l.Caches)
	installed = slices.DeleteFunc(slices.Clone(snapshot.Installed), func(name string) bool {
		return isExplained(name) || w.isCopy(name) || toolCache().MatchString(name)
	})
	l.FromMaker = slices.Concat(installed, slices.DeleteFunc(skippedPaths(snapshot), isExplained))
	return moved, installed, errors.Join(err, l.save())
}

// MovedTo is where the paths go that are moved out of the workspace.
func (w *Workspace) MovedTo() string { return w.path("swept") }

func skippedPaths(snapshot git.Snapshot) (paths []string) {
	for _, skipped := range snapshot.Skipped {
		paths = append(paths, skipped.Path)
	}
	return paths
}

// among makes a test for a path that one of the lists names, or that lies in a folder which one names.
func among(lists ...[]string) func(name string) bool {
	set := map[string]bool{}
	for _, name := range slices.Concat(lists...) {
		set[path.Clean(name)] = true
	}
	return func(name string) bool {
		for name = path.Clean(name); name != "." && name != "/"; name = path.Dir(name) {
			if set[name] {
				return true
			}
		}
		return false
	}
}

// isCopy reports a path that the config's copy patterns bring from the checkout.
func (w *Workspace) isCopy(name string) bool {
	return w.comesAlong(path.Clean(name)) && fspath.Exists(filepath.Join(w.repo.Root, name))
}

// removeLeftovers deletes each file that neither the snapshot, setup nor copy put there. Unless it is thorough, it
// spares this run's dependency folders, and the caches that tests fill inside setup's.
func (w *Workspace) removeLeftovers(ctx context.Context, thorough bool) error {
	l := w.lease
	if thorough {
		for _, name := range l.FromMaker {
			if !Artefact().MatchString(name + "/") {
				_ = w.moveAside(name) // it may be gone
			}
		}
		l.Known, l.Caches, l.FromMaker = nil, nil, nil
	}
	strays, err := w.files.Strays(ctx)
	isSetup, isSpared := among(l.Setup.Made), among(l.Caches, l.FromMaker)
	for _, name := range strays {
		switch {
		case isSetup(name) && (!thorough || !w.cachedSinceSetup(name)), isSpared(name), w.isCopy(name):
		default:
			err = errors.Join(err, w.discard(name))
		}
	}
	return err
}

// discard deletes a path of the workspace and the folders that this empties, even if they were made read-only.
func (w *Workspace) discard(name string) error {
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

// moveAside cannot be led out of the workspace's area by a link that an agent left.
func (w *Workspace) moveAside(name string) error {
	area, err := os.OpenRoot(w.area)
	if err != nil {
		return err
	}
	defer area.Close()
	name = strings.TrimSuffix(name, "/")
	from, to := filepath.Join(filepath.Base(w.Dir), name), filepath.Join(filepath.Base(w.MovedTo()), name)
	if _, err := area.Lstat(from); err != nil {
		return err
	}
	return errors.Join(area.RemoveAll(to), area.MkdirAll(filepath.Dir(to), 0o700), area.Rename(from, to))
}
