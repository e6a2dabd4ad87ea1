package workspace

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"loopgate/internal/fspath"
	"loopgate/internal/text"
	"loopgate/runner/checks"
	"loopgate/specs"
	"loopgate/state"
)

// Some file servers and globs pass over any path with a dot folder in it, such as ~/.cache. What they print then is
// also what ordinary failures print, so only a trial in another place can tell.

var passedOver = text.Pattern(`\b404\b|Not ?Found\b|(?i:dot(file| ?folder| ?director)|hidden|ignored by default|no (test )?(files|tests?|specs?)( were)? (found|match))`)

// DotFolder is the first dot folder above the workspaces, or "" if there is none or the checkout is below one too.
func (p Pool) DotFolder() string {
	if before, after, found := strings.Cut(fspath.Resolve(p.Dir), "/."); found && !strings.Contains(p.Repo.Root, "/.") {
		name, _, _ := strings.Cut(after, "/")
		return before + "/." + name
	}
	return ""
}

// SuspectsPath reports whether a failure is worth TryPlainPath. A timeout can be: a failed test may leave its server open.
func (w *Workspace) SuspectsPath(result state.CheckResult) bool {
	return !w.InPlace && w.pool.DotFolder() != "" && passedOver().MatchString(strings.ReplaceAll(result.Output, "FileNotFound", ""))
}

// TryPlainPath runs a failed check again in a workspace under no dot folder, and has a hint if it passes there.
func (w *Workspace) TryPlainPath(ctx context.Context, run, snapshot string, check specs.Check, timeout time.Duration) []state.Hint {
	temp := fspath.Resolve(os.TempDir())
	if strings.Contains(temp, "/.") || strings.HasPrefix(temp+"/", w.repo.Root+"/") {
		temp = "/tmp"
	}
	pool := w.pool
	var err error
	if pool.Dir, err = os.MkdirTemp(temp, "loopgate-trial-"); err != nil {
		return nil
	}
	dir := pool.Path("trial")
	defer func() { _, _ = removeTree(pool.Dir), os.Remove(pool.leasePath(filepath.Dir(dir))) }()
	w.stopService() // the trial's may want the same port
	trial, err := pool.Open(ctx, state.Started{ID: run, Workspace: dir, Head: w.Head, Config: w.Config, Spec: specs.Spec{Checks: w.checks}}, &state.Lock{File: w.hold[0]})
	if err != nil {
		return nil
	}
	defer trial.Close()
	if !trial.passes(ctx, trial.Place(run, timeout), snapshot, check) {
		return nil
	}
	return []state.Hint{{
		Text: "the path has the dot folder " + w.pool.DotFolder() + " in it, and the check passes in a path that has none",
		Fix:  "move the workspaces with XDG_CACHE_HOME, as in `export XDG_CACHE_HOME=~/cache`, or run with --in-place",
	}}
}

// passes is false for any fault too, since a trial that cannot be made proves nothing.
func (w *Workspace) passes(ctx context.Context, place checks.Place, snapshot string, check specs.Check) bool {
	if w.Restore(ctx, snapshot) != nil {
		return false
	}
	outcome, err := w.SetUp(ctx, Setup{Snapshot: snapshot, Run: setupIn(ctx, place)})
	if err != nil || outcome.Failure != nil {
		return false
	}
	view, err := w.View(ctx, snapshot, "chore: check the uncommitted work")
	if err != nil {
		return false
	}
	results, err := view.Together(ctx, place, []specs.Check{check})
	return err == nil && results[0].Passed
}
